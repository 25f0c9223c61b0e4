// Gives OpenCode the shared memory. Written by `memory-tiered install opencode`; edits to this file are lost.
import { execFile } from "node:child_process";

const HOOK = [];
const NAME = "memory-tiered";

/** The hook's answer. Whatever goes wrong, it is empty: memory must never hold up a prompt. */
function callHook(event) {
  return new Promise((resolve) => {
    const done = (error, output) => resolve(error ? "" : output.trim());
    const child = execFile(HOOK[0], HOOK.slice(1), { timeout: 5000, windowsHide: true }, done);
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(event));
  }).catch(() => "");
}

/** A command or an edit as the hook knows it. */
function described(tool, input) {
  if (tool === "bash" || tool === "shell") return { tool_name: "Bash", tool_input: { command: input.command } };
  if (input.patchText) return { tool_name: "apply_patch", tool_input: { command: input.patchText } };
  if (tool === "edit" || tool === "write") {
    return { tool_name: "Edit", tool_input: { file_path: input.filePath ?? input.path } };
  }
}

/** The moments at which both versions call the hook. */
function momentsIn(cwd) {
  const tell = (hook_event_name, session_id, more) => callHook({ hook_event_name, session_id, cwd, ...more });
  return {
    prompted: (session, prompt) => tell("UserPromptSubmit", session, { prompt }),
    compacted: (session) => tell("SessionStart", session, { source: "compact" }),
    // A session has no end in OpenCode, so each finished answer counts as one.
    answered: (session) => tell("SessionEnd", session),
    called: async (session, tool, input, exit, output) => {
      const call = described(tool, input ?? {});
      if (!call) return "";
      return exit ? tell("PostToolUseFailure", session, { ...call, error: output }) : tell("PostToolUse", session, call);
    },
  };
}

/** OpenCode 1. */
async function server({ directory }) {
  const moments = momentsIn(directory);
  // A subagent's prompts are written by a model, and its work is harvested with its parent's.
  const subagents = new Set();
  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length || subagents.has(sessionID)) return;
      const text = await moments.prompted(sessionID, typed.map((part) => part.text).join("\n"));
      if (!text) return;
      // Parts are sorted by id, so this one follows the prompt. `synthetic` keeps it out of the harvest.
      const id = `${parts.at(-1).id}m`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const text = await moments.called(sessionID, tool, args, result?.metadata?.exit, result?.output);
      if (text && result) result.output += `\n\n${text}`;
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      if (subagents.has(properties?.sessionID)) return;
      if (type === "session.compacted") await moments.compacted(properties.sessionID);
      if (type === "session.idle") await moments.answered(properties.sessionID);
    },
  };
}

/** OpenCode 2. */
async function setup({ location, session, tool }) {
  const moments = momentsIn(location.directory);
  const isSubagent = (sessionID) => session.get({ sessionID }).then((info) => Boolean(info.parentID), () => true);

  // The text is saved beside the prompt and joined to it in each request, so the person's own words stay as typed.
  await session.hook("prompt", async (input) => {
    const { sessionID, prompt } = input;
    if (await isSubagent(sessionID)) return;
    const text = await moments.prompted(sessionID, prompt.text);
    if (text) input.metadata = { ...input.metadata, [NAME]: text };
  });
  await session.hook("context", ({ messages }) => {
    for (const { content, metadata } of messages) {
      if (metadata?.[NAME]) content.push({ type: "text", text: metadata[NAME] });
    }
  });

  await tool.hook("execute.after", async (call) => {
    if (!Array.isArray(call.result?.content)) return;
    const { content, metadata, output } = call.result;
    const text = await moments.called(call.sessionID, call.tool, call.input, metadata?.exit, output?.output);
    if (text) call.result = { ...call.result, content: [...content, { type: "text", text }] };
  });

  // Hooks and not events, because `opencode run --standalone` ends without waiting for those who listen.
  const unlessSubagent = (moment) => async ({ sessionID }) => {
    if (!(await isSubagent(sessionID))) await moment(sessionID);
  };
  await session.hook("compaction", unlessSubagent(moments.compacted));
  await session.hook("experimental.idle", unlessSubagent(moments.answered));
}

export default { id: NAME, server, setup };
