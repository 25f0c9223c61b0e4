"""What an agent sends to the hook, and the form in which it takes the answer. SQLite does the JSON."""

import os
import sqlite3

_AS_CLAUDE = "json_object('hookSpecificOutput', json_object('hookEventName', ?1, 'additionalContext', ?2))"
_ANSWERED_IN_JSON = {
    **dict.fromkeys(("claude", "codex", "gemini"), _AS_CLAUDE),
    "copilot": "json_object('additionalContext', ?2)",
    "cursor": "json_object('additional_context', ?2)",
}
_ANSWERED_IN_TEXT = ("opencode", "hermes")
# Gemini loses the person's prompt when its start event gives context, Copilot's does not follow a compaction,
# and the other two have no such event.
_START_WITH_A_PROMPT = ("gemini", "copilot", "opencode", "hermes")
_SILENT_AFTER_COMPACTION = ("copilot", "cursor")  # so what they announce beforehand has to count
_CURSOR_EVENTS = ("sessionStart", "postToolUse", "postToolUseFailure", "preCompact", "sessionEnd")

_FIELDS = """
SELECT key, CAST(atom AS TEXT) FROM json_each(?1) WHERE type IN ('text', 'true')
UNION ALL SELECT outside.key || '.' || inside.key, inside.atom
FROM json_each(?1) outside, json_each(CASE outside.type WHEN 'object' THEN outside.value ELSE '{}' END) inside
WHERE inside.type = 'text'"""
# A command's result is JSON inside a string.
_CURSOR = """
SELECT CAST(ifnull(json_extract(?1, '$.workspace_roots[0]'), '') AS TEXT), json_extract(result, '$.exitCode'),
       printf('%s\n%s', ifnull(json_extract(result, '$.output'), json_extract(result, '$.stdout')),
              json_extract(result, '$.stderr'))
FROM (SELECT CASE WHEN json_valid(given) THEN given END AS result
      FROM (SELECT json_extract(?1, '$.tool_output') AS given))"""


class HookCall:
    """One run of the hook. `fields` holds the strings of the agent's JSON object, also as "tool_input.command"."""

    def __init__(self, agent: str, home: str, db: str, fields: dict[str, str]) -> None:
        self.agent, self.home, self.db, self.fields = agent, home, db, fields
        self.event = fields.get("hook_event_name") or "UserPromptSubmit"
        self.session = fields.get("session_id", "")
        # A subagent reports its parent's session, and has none of its context.
        self.listener = "_".join(filter(None, [self.session, self.session and fields.get("agent_id")]))
        self.folder = fields.get("cwd") or os.curdir
        self.is_prompt = self.event in ("UserPromptSubmit", "BeforeAgent")
        self.empties = self.event == "PreCompress" or fields.get("source") in ("compact", "clear")
        self.empties |= self.event == "PreCompact" and agent in _SILENT_AFTER_COMPACTION
        self.starts_with_a_prompt = agent in _START_WITH_A_PROMPT
        self.cache = os.path.join(home, "cache")


def read(argv: list[str], body: bytes) -> HookCall:
    """Raises ValueError or sqlite3.Error on anything that is not `AGENT [--home DIR] [--db FILE]` and JSON."""
    words = [part for word in argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    options = {}
    for name in ("--home", "--db"):
        if name in words[:-1]:
            place = words.index(name)
            options[name] = words[place + 1]
            del words[place : place + 2]
    (agent,) = words
    if agent not in _ANSWERED_IN_JSON and agent not in _ANSWERED_IN_TEXT:
        raise ValueError(f"no hook for {agent}")
    home = options.get("--home") or os.environ.get("MEMORY_TIERED_HOME") or os.path.join("~", ".memory-tiered")
    # As in load_config, a home that is named outright has a store of its own.
    db = options.get("--db") or ("--home" not in options and os.environ.get("MEMORY_TIERED_DB"))
    return HookCall(agent, _absolute(home), _absolute(db or os.path.join(home, "memory.db")), _fields(agent, body))


def _fields(agent: str, body: bytes) -> dict[str, str]:
    # SQLite would end a string at an escaped NUL.
    text = body.decode(errors="replace").removeprefix("\ufeff").replace("\\u0000", "\\u0020")
    fields = {row[0]: row[1] for row in _evaluate(_FIELDS, text)}
    if agent == "cursor":
        return _from_cursor(fields, text)
    if "cursor_version" in fields:
        raise ValueError("Cursor also runs Claude Code's hooks, and is answered through its own")
    return _from_copilot(fields) if agent == "copilot" else fields


def _from_copilot(fields: dict[str, str]) -> dict[str, str]:
    """In Claude Code's words. A command that failed is a success, whose text ends with the exit code."""
    output, _, code = fields.get("tool_result.text_result_for_llm", "").rpartition("\n<")
    has_failed = code.endswith(">") and code.partition(" with exit code ")[2][:1] not in ("", "0")
    return fields | {
        "hook_event_name": "PostToolUseFailure" if has_failed else fields.get("hook_event_name", ""),
        "session_id": fields.get("parent_agent_id") or fields.get("session_id", ""),
        "tool_input.command": fields.get("tool_input.command") or fields.get("tool_input", ""),  # a patch
        "tool_input.file_path": fields.get("tool_input.path", ""),
        "error": output,
    }


def _from_cursor(fields: dict[str, str], text: str) -> dict[str, str]:
    """In Claude Code's words. It runs the hook in ~/.cursor, and often leaves `cwd` empty."""
    ((root, code, output),) = _evaluate(_CURSOR, text)
    event = fields.get("hook_event_name", "")
    if event not in _CURSOR_EVENTS:
        raise ValueError("an answer to any other event could block an action")
    is_error = fields.get("failure_type", "error") == "error"  # and not a denial or a timeout
    return fields | {
        "hook_event_name": "PostToolUseFailure" if code else event[:1].upper() + event[1:],
        "session_id": fields.get("conversation_id") or fields.get("session_id", ""),
        # On Windows a root is written "/c:/Users".
        "cwd": fields.get("cwd") or (root[1:] if root[:1] + root[2:3] == "/:" else root),
        "error": fields.get("error_message", output) if is_error else "",
    }


def reply(call: HookCall, context: str) -> bytes:
    if context and call.agent in _ANSWERED_IN_JSON:
        ((context,),) = _evaluate(f"SELECT {_ANSWERED_IN_JSON[call.agent]}", call.event, context)
        if os.name == "nt":  # PowerShell may pass it on through a code page that lacks its letters
            context = "".join(letter if letter.isascii() else _escaped(letter) for letter in context)
    return f"{context}\n".encode() if context else b""


def _escaped(letter: str) -> str:
    return "\\u" + letter.encode("utf-16-be").hex(" ", 2).replace(" ", "\\u")


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _evaluate(sql: str, *values: str) -> list[tuple[str, ...]]:
    conn = sqlite3.connect(":memory:")
    conn.text_factory = lambda text: text.decode(errors="replace")  # a prompt may hold half an emoji
    try:
        return conn.execute(sql, values).fetchall()
    finally:
        conn.close()
