"""What a tool call means, in any agent's spelling: a command, an edit, a commit or a failure."""

import re
import shlex
from dataclasses import dataclass

from memory_tiered import lazy
from memory_tiered.text.cleaning import clean, printable, shorten
from pipelines.harvest.sources.recalls import Lookup, shell_lookup, tool_lookup
from pipelines.harvest.sources.values import Record, first_text
from pipelines.shell.refusals import Refusal, refusal_in
from pipelines.shell.steps import main_steps, shown

_SHELLS = {
    *("bash", "powershell", "shell", "shell_command", "exec_command", "local_shell", "container.exec"),
    *("terminal", "run_shell_command", "run_terminal_cmd", "run_command"),
}
_EDITORS = {
    *("edit", "multiedit", "write", "notebookedit", "apply_patch", "applypatch", "patch", "write_file"),
    *("replace", "strreplace", "search_replace", "edit_file", "write_to_file", "replace_file_content"),
    "multi_replace_file_content",
}
# An agent's reading, searching and planning. Their errors are slips that it mends at once.
_ROUTINE_TOOLS = {
    *("read", "read_file", "read_many_files", "view_file", "view_image", "grep", "grep_search", "glob", "ls"),
    *("list", "list_dir", "list_directory", "search_files", "search_file_content", "toolsearch", "skill"),
    *(
        "skill_view",
        "todo",
        "todowrite",
        "todoread",
        "write_todos",
        "update_plan",
        "taskcreate",
        "taskupdate",
    ),
    *("tasklist", "taskoutput", "taskstop", "killshell", "bashoutput", "memory"),
}
_ROUTINE_ERROR = lazy.regex(
    r"<tool_use_error>|The user (?:doesn't want|rejected|dismissed|has specified a rule)"
    r"|Permission (?:to use|for this)|requested permissions? to|requires? (?:explicit )?approval"
    r"|Operation [Cc]ancelled|(?:rejected|aborted|denied|cancelled) by (?:the )?user|User denied"
    r"|\[Request interrupted|Tool execution aborted|Tool permission request failed|PreToolUse:"
)
_INTERRUPTED = 130
# Programs that answer "no" with exit code 1.
_QUESTION = lazy.regex(
    r"(?:[ef]?grep|rg|diff|cmp|test|\[|which|command -v|pgrep|lsof|git (?:grep|diff|config|check-ignore)) "
)
_TROUBLE = lazy.regex(
    r"error|fail|fatal|panic|exception|denied|refused|cannot|can't|could not|unable|not found|no such|invalid"
    r"|undefined|missing|timed out|错误|失败|ошибка|не удалось"
)
_PASSING = lazy.regex(r"$|[✔✓√] |ok[ \t]|PASS|--- PASS|=== (?:RUN|PAUSE|CONT)|.{0,300}(?: PASSED|\.\.\. ok$)")
_WRONG_PATH = lazy.regex(r"(?:ls|cat|sed|head|tail|wc|nl|rg|grep|find): [^\n]{1,400}No such file or directory.{0,20}")
_PATCHED = lazy.regex(r"\*\*\* (?:Add File|Update File|Delete File|Move to): ([^\n]{1,500})")
_GIT_COMMIT = lazy.regex(r"\bgit (?:-[cC] \S{1,300} ){0,4}commit\b")
_COMMITTED = lazy.regex(r"^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] (.+)", re.MULTILINE)
_COMMIT_MESSAGE = lazy.regex(r""" -[a-z]{0,3}m ?(?:"\$\(cat <<[^\n]{1,20}\n([^\n]+)|"([^"\n$]+)["\n]|'([^'\n]+))""")
# Git joins a trailer to the subject when no blank line parts them.
_TRAILER = lazy.regex(r" [A-Z][a-z]{1,20}(?:-[A-Za-z]{1,20}){0,2}-(?:[Bb]y|Id|Checkpoint|Session): ")
_HIDES_CODE = lazy.regex(r"[|;\n]")
_OUTPUT_LENGTH = 400


@dataclass(slots=True)
class ToolCall:
    key: str
    command: str  # for a tool other than the shell, its name and subject
    files: list[str]
    lookup: Lookup | None
    is_shell: bool
    moment: int = 0  # how many calls had been sent by then, this one included
    workdir: str = ""  # where the call names a folder to run in


def describe_call(key: str, name: str, arguments: Record) -> ToolCall | None:
    """None for a call whose outcome does not matter."""
    kind = name.lower()
    if kind in _ROUTINE_TOOLS:
        return None
    if kind in _SHELLS:
        command = _command(arguments.get("command") or arguments.get("cmd") or arguments.get("CommandLine"))
        workdir = first_text(arguments, "workdir", "cwd", "Cwd", "dir_path", "directory", "working_directory")
        return ToolCall(key, command.strip(), _patched(command), shell_lookup(command), is_shell=True, workdir=workdir)
    if kind in _EDITORS:
        file = first_text(arguments, "file_path", "filePath", "path", "notebook_path", "TargetFile")
        files = [file] if file else _patched(first_text(arguments, "input", "patch", "patchText"))
        return ToolCall(key, name, files, None, is_shell=False) if files else None
    subject = first_text(arguments, "url", "query", "description")
    return ToolCall(key, f"{name} {subject}".strip(), [], tool_lookup(name, arguments), is_shell=False)


def _command(value: object) -> str:
    if not isinstance(value, list):
        return value if isinstance(value, str) else ""
    words = [word for word in value if isinstance(word, str)]
    if len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command", "/c"):
        return words[-1]
    return shlex.join(words)


def _patched(patch: str) -> list[str]:
    return [file.strip() for file in _PATCHED.findall(patch)] if "*** Begin Patch" in patch else []


def commit_subjects(command: str, output: str, succeeded: bool) -> list[str]:
    """Git's own confirmation counts even when a later part of the command failed."""
    if "commit" not in command or not (commit := _GIT_COMMIT.search(command)):
        return []
    if subjects := _COMMITTED.findall(output):
        return [_TRAILER.split(subject, maxsplit=1)[0] for subject in subjects]
    quiet = succeeded and re.search(r" (?:-q[a-z]{0,3}|--quiet)\b", command[commit.end() :])
    message = _COMMIT_MESSAGE.search(command, commit.end()) if quiet else None
    return [message[1] or message[2] or message[3]] if message else []


def refusal_of(call: ToolCall, output: str, code: int) -> Refusal | None:
    """A pipe, a `;` or an `|| true` reports success for a command that was refused, but its complaint still shows."""
    if not call.is_shell or (code == 0 and not _HIDES_CODE.search(call.command)):
        return None
    return refusal_in(call.command, printable(output if code else output[:_OUTPUT_LENGTH]))


def describe_failure(call: ToolCall, output: str, code: int, refusal: Refusal | None = None) -> str | None:
    """The command and the telling part of its output. None for a failure that teaches nothing."""
    is_edit = call.files and not call.is_shell
    if is_edit or not call.command or code == _INTERRUPTED or _ROUTINE_ERROR.search(output, 0, 300):
        return None
    if refusal:
        return f"{shown(call.command, refusal.step, named=refusal.word)}\n{_from_line(refusal.line, output)}"
    if call.is_shell and (_WRONG_PATH.fullmatch(output.strip()) or (code == 1 and _answered_no(call.command, output))):
        return None
    told = _telling_part(clean(output)) or f"Exit code {code}"
    acting = main_steps(call.command) if call.is_shell else []
    return f"{shown(call.command, acting[0] if len(acting) == 1 else None)}\n{told}"


def _from_line(line: str, output: str) -> str:
    """A refusal is often followed by pages of usage."""
    told, line = clean(output), clean(line)
    if len(told) <= _OUTPUT_LENGTH:
        return told
    return "\n".join(_fitting(told[max(told.find(line), 0) :].splitlines(), _OUTPUT_LENGTH)).strip()


def _answered_no(command: str, output: str) -> bool:
    unquoted = re.sub(r""""[^"]{0,1000}"|'[^']{0,1000}'""", "''", command[:5000])
    steps = re.split(r"&&|[;|\n]", unquoted)
    asks = _QUESTION.match(steps[-1].strip())
    return bool(asks) and (len(steps) == 1 or not _TROUBLE.search(output.lower()))


def _telling_part(output: str) -> str:
    """From the first line that names trouble, and the last such line; without one, the end."""
    if len(output) <= _OUTPUT_LENGTH:
        return output
    lines = list(dict.fromkeys(line for line in map(str.strip, output.splitlines()) if not _PASSING.match(line)))
    troubled = [n for n, line in enumerate(lines) if _TROUBLE.search(line.lower())]
    ending = _fitting(lines[::-1], _OUTPUT_LENGTH)[::-1]
    # Linters print their findings first and the word "error" last.
    if not troubled or troubled[0] >= len(lines) - len(ending):
        return "\n".join(ending)
    verdict = shorten(lines[troubled[-1]], _OUTPUT_LENGTH // 2)
    kept = _fitting(lines[troubled[0] :], _OUTPUT_LENGTH - len(verdict) // 2)
    return "\n".join(kept if troubled[0] + len(kept) > troubled[-1] else [*kept, verdict])


def _fitting(lines: list[str], room: int) -> list[str]:
    kept: list[str] = []
    for line in lines:
        short = shorten(line, _OUTPUT_LENGTH * 2 // 3)
        room -= len(short) + 1
        if kept and room < 0:
            break
        kept.append(short)
    return kept
