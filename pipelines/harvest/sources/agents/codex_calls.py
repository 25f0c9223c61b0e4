"""Codex's tool calls, which one rollout may record as events, as function calls, or inside scripts."""

import re

from memory_tiered import lazy
from pipelines.harvest.sources.draft import Draft, remember
from pipelines.harvest.sources.values import Record, as_record, as_records, as_text, decoded, first_text, joined, key_of

_EXITED = lazy.regex(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = lazy.regex(r"^(?:Process running with session|Script running with cell) ID (\w{1,40})", re.MULTILINE)
_FAILED = ("Script failed", "apply_patch verification failed", "failed in sandbox", "execution error")
_STRING = r'("(?>[^"\\]|\\.)*+")'
_SCRIPT_COMMAND = lazy.regex(rf'\b(?:cmd|command)"?: ?{_STRING}')
_SCRIPT_TOOL = lazy.regex(rf'tools\.(\w{{1,100}})\(\{{ ?(?:"?query"?: ?{_STRING})?')
_PRINTED_RESULT = lazy.regex(r'\{"(?:chunk_id|exit_code|wall_time_seconds|output)"')


class CodexCalls:
    def __init__(self, draft: Draft, thread: str) -> None:
        self.thread = thread
        self._draft = draft
        self._script = ""
        self._questions: dict[str, list[Record]] = {}
        self._continued: dict[str, str] = {}  # a running process, or a call that polls it: the first call

    def _start(self, call: str, name: str, arguments: Record) -> None:
        self._draft.started(call, key_of(self.thread, call), name, arguments)

    def event(self, event: Record) -> None:
        """A finished action, which says more than the function's output and comes before it."""
        kind, call = event.get("type"), first_text(event, "call_id", "id")
        code = event.get("exit_code")
        if kind in ("CommandExecution", "exec_command_end"):
            if event.get("status") == "declined" or event.get("source") == "user_shell":
                self._draft.cancelled(call)
                return
            self._start(call, "shell", event)
            output = first_text(event, "aggregated_output", "stderr", "stdout")
            self._draft.finished(call, output, code if isinstance(code, int) else None)
            self._draft.cancelled(self._script)
        elif kind in ("McpToolCall", "mcp_tool_call_end"):
            self._mcp(call, event)
            self._draft.cancelled(self._script)
        elif kind in ("FileChange", "patch_apply_end") and event.get("status", "completed") == "completed":
            for file in as_record(event.get("changes")):
                self._start(f"{call} {file}", "edit", {"path": file})
                self._draft.finished(f"{call} {file}", "", 0 if event.get("success", True) else 1)

    def _mcp(self, call: str, event: Record) -> None:
        invocation, outcome = as_record(event.get("invocation")) or event, as_record(event.get("result"))
        name = f"{as_text(invocation.get('server'))}.{as_text(invocation.get('tool'))}"
        result = as_record(outcome.get("Ok")) or outcome
        error = as_text(outcome.get("Err")) or as_text(as_record(event.get("error")).get("message"))
        failed = error or result.get("isError") or event.get("status") == "failed"
        self._start(call, name, as_record(invocation.get("arguments")))
        self._draft.finished(call, error or joined(result.get("content")), -1 if failed else 0)

    def item(self, item: Record) -> bool:
        """Take a call or its output. False for any other item."""
        kind, call = item.get("type"), as_text(item.get("call_id"))
        if kind == "function_call":
            name = first_text(item, "namespace") + "." + as_text(item.get("name"))
            self._function(call, name.removeprefix("."), as_record(decoded(item.get("arguments"))))
        elif kind == "local_shell_call":
            self._start(call, "shell", as_record(item.get("action")))
        elif kind == "custom_tool_call" and item.get("name") == "exec":
            self._script = call
            self._start_script(call, as_text(item.get("input")))
        elif kind == "custom_tool_call":
            self._start(call, as_text(item.get("name")), item)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._output(self._continued.pop(call, call), joined(item.get("output")))
        else:
            return False
        return True

    def _function(self, call: str, name: str, arguments: Record) -> None:
        if name in ("write_stdin", "wait"):
            process = f"process {arguments.get('session_id', arguments.get('cell_id'))}"
            remember(self._continued, call, self._continued.get(process, ""))
        elif name == "request_user_input":
            remember(self._questions, call, as_records(arguments.get("questions")))
        else:
            self._start(call, name, arguments)

    def _start_script(self, call: str, script: str) -> None:
        """Some versions record only the JavaScript that ran the tools, so the calls are read from it."""
        commands = [as_text(decoded(string)) for string in _SCRIPT_COMMAND.findall(script)]
        if commands:
            self._start(call, "shell", {"command": "; ".join(commands)})
        elif (tool := _SCRIPT_TOOL.search(script)) and tool[1].startswith("mcp__"):
            self._start(call, tool[1], {"query": decoded(tool[2])})

    def _output(self, call: str, output: str) -> None:
        if call in self._questions:
            answers = as_record(as_record(decoded(output)).get("answers"))
            for question in self._questions.pop(call):
                answer = joined(as_record(answers.get(as_text(question.get("id")))).get("answers"))
                words = answer.replace("user_note: ", "").removeprefix("None of the above\n")
                self._draft.answered(key_of(self.thread, call), as_text(question.get("question")), words)
        elif not self._draft.awaits(call):
            return
        elif running := _RUNNING.search(output, 0, 200):
            remember(self._continued, f"process {running[1]}", call)
        else:
            self._draft.finished(call, *_outcome(output))


def _outcome(output: str) -> tuple[str, int | None]:
    """What a call printed, and its exit code."""
    cut = output.find("\nOutput:\n", 0, 300)
    head, body = (output[:cut], output[cut + len("\nOutput:\n") :]) if cut >= 0 else (output[:300], output)
    if exited := _EXITED.search(head):
        return body, int(exited[1])
    if head.startswith(_FAILED):
        return body, -1
    if _PRINTED_RESULT.match(body := body.strip()) and (result := as_record(decoded(body))):
        code = (as_record(result.get("metadata")) or result).get("exit_code")
        return as_text(result.get("output")), code if isinstance(code, int) else None
    return body, None
