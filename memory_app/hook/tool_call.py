"""What an agent's tool call runs, edits and ran into, whichever agent reports it."""

import os

from memory_app.hook.protocol import HookCall

EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "AfterTool")

_LONGEST_COMMAND = 4000
_LONGEST_OUTPUT = 3000  # half from its start and half from its end
_PATCHED = ("*** Update File: ", "*** Add File: ")
_READERS = ("read", "read_file", "view")
_SEPARATORS = ";|&()`\n"
# Words that stand before a program without being one.
_LEADS = {"sudo", "time", "timeout", "env", "exec", "nohup", "xargs", "if", "then", "else", "do", "!", "{"}


class ToolUse:
    """`steps` holds the words of each simple command. `output` is all that is known of a call that may have failed."""

    def __init__(self, call: HookCall) -> None:
        fields = call.fields
        command, file = fields.get("tool_input.command", ""), fields.get("tool_input.file_path", "")
        is_patch = command.lstrip().startswith(("*** Begin Patch", "apply_patch"))
        files = _patched(command) if is_patch else [file] * (fields.get("tool_name", "").lower() not in _READERS)
        self.steps = [] if is_patch else _steps(command[:_LONGEST_COMMAND])
        self.folder = _spelt(fields.get("cwd", ""))
        self.paths = [_spelt(os.path.join(fields.get("cwd", ""), each)) for each in files if each]
        error = _error(call) if self.steps else ""
        self.failed = bool(error)
        # Codex gives no sign of a failure but the output itself.
        self.output = _ends(error or (fields.get("tool_response", "") if call.agent == "codex" and self.steps else ""))


def _patched(patch: str) -> list[str]:
    return [line.partition(": ")[2].strip() for line in patch.splitlines() if line.startswith(_PATCHED)]


def _spelt(path: str) -> str:
    """As a trigger's pattern expects it."""
    return "/" + path.lower().replace("\\", "/").strip("/") + "/"


def _error(call: HookCall) -> str:
    if call.event == "PostToolUseFailure":
        return "" if call.fields.get("is_interrupt") else call.fields.get("error", "")
    output, _, code = call.fields.get("tool_response.llmContent", "").rpartition("\nExit Code: ")
    return output if code[:1] in tuple("123456789") else ""


def _ends(output: str) -> str:
    half = _LONGEST_OUTPUT // 2
    return output if len(output) <= _LONGEST_OUTPUT else f"{output[:half]}\n{output[-half:]}"


def _steps(command: str) -> list[list[str]]:
    steps = []
    for step in _unquoted(_without_documents(command.replace("\\\n", " "))).splitlines():
        words = step.split()
        while words and (words[0] in _LEADS or "=" in words[0] or words[0][0] in "-0123456789"):
            del words[0]
        if words:
            steps.append([words[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe"), *words[1:]])
    return steps


def _without_documents(command: str) -> str:
    """A here-document is text, though its lines may read like commands."""
    kept, end = [], ""
    for line in command.splitlines():
        if end:
            end = "" if line.strip() == end else end
        else:
            kept.append(line)
            end = "".join(line.partition("<<")[2].lstrip("-").split()[:1]).strip("'\"")
            end = end if end.isidentifier() else ""
    return "\n".join(kept)


def _unquoted(command: str) -> str:
    """A line for each simple command. What stood in quotes becomes one word."""
    characters, quote = [], ""
    for character in command:
        if character == quote or (not quote and character in "'\""):
            quote = "" if quote else character
        elif quote:
            characters.append("_" if character.isspace() else character)
        else:
            characters.append("\n" if character in _SEPARATORS else character)
    return "".join(characters)
