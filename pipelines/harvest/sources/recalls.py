"""Recognising the moments at which an agent read our memory, or worked on it."""

import re
import shlex
from typing import NamedTuple

from memory_tiered import lazy
from pipelines.harvest.sources.values import Record, joined

_ID = r"L[123]-\d{1,12}(?:\.\d{1,9})?"
_SHOWN = lazy.regex(rf'\[({_ID})\]|"id\\?": ?\\?"({_ID})')
_FRAME = lazy.regex(r"(?:<|&lt;)memory-tiered\b")
_FRAME_END = lazy.regex(r"(?:<|&lt;)/memory-tiered")
# After a call's result it stands on lines of its own, and a result that was cut short may lack its end.
_APPENDED = lazy.regex(
    r"(?:<hook_context>|^)(?:<|&lt;)memory-tiered(?:>|&gt;)\r?\n"
    r".*?(?:^(?:<|&lt;)/memory-tiered(?:>|&gt;)(?:</hook_context>)?|\Z)",
    re.DOTALL | re.MULTILINE,
)
_TOOL = lazy.regex(r"memory[-_]tiered[-_./:]{1,2}(search|show|recent|primer)$")
_PROGRAM = lazy.regex(r"(?:^|[/\\])(?:memory_query(?:\.py|\.exe)?|memory-tiered(?:\.exe)?)$")
_LEARN_TOOL = lazy.regex(r"learn_(?:next|submit)$")
_LEARN_COMMAND = lazy.regex(r"memory[-_](?:tiered|app)[^\n|;&]{0,300}? learn\b[^\n|;&]{0,300}? (?:next|submit)\b")
_OPTIONS_WITH_VALUE = {"--tier", "--project", "--agent", "--since", "--as-of", "--limit", "--db"}
_LONGEST_COMMAND = 10_000


class Lookup(NamedTuple):
    query: str | None  # None for all but a search


def entries_in(output: str) -> list[str]:
    return list(dict.fromkeys(plain or quoted for plain, quoted in _SHOWN.findall(output)))


def framed_entries(text: str) -> list[str]:
    """The entries that the hook put into `text`."""
    if "memory-tiered" not in text:
        return []
    return entries_in("\n".join(_FRAME_END.split(frame, 1)[0] for frame in _FRAME.split(text)[1:]))


def split_off_frames(output: str) -> tuple[str, str]:
    """What a tool itself printed, and what the hook added to that."""
    frames = _APPENDED.findall(output) if "memory-tiered" in output else []
    return (_APPENDED.sub("", output).rstrip(), "\n".join(frames)) if frames else (output, "")


def tool_lookup(name: str, arguments: Record) -> Lookup | None:
    if "tiered" not in name or not (tool := _TOOL.search(name)):
        return None
    query = joined(arguments.get("query") or arguments.get("keywords")).replace("\n", " ")
    return Lookup(query if tool[1] == "search" else None)


def is_learning(name: str, command: str) -> bool:
    """Whether a call is one of `learn`'s. Its reply often follows in the same command, so that is not parsed."""
    return bool(_LEARN_TOOL.search(name) or ("learn" in command and _LEARN_COMMAND.search(command)))


def shell_lookup(command: str) -> Lookup | None:
    if ("memory_query" not in command and "memory-tiered" not in command) or len(command) > _LONGEST_COMMAND:
        return None
    for words in _simple_commands(command):
        program = next((n for n, word in enumerate(words) if _PROGRAM.search(word)), len(words))
        action, *keywords = _without_options(words[program + 1 :]) or [""]
        reads = action in ("primer", "recent") or (action in ("search", "show") and keywords)
        if reads and not {"-h", "--help"} & set(keywords):
            return Lookup(" ".join(keywords) if action == "search" else None)
    return None


def _simple_commands(command: str) -> list[list[str]]:
    lexer = shlex.shlex(re.sub(r" [12]>", " >", command), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    lexer.escape = ""  # a backslash is more often part of a Windows path
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word.strip("();<>|&\n"):
                commands[-1].append(word)
            else:
                commands.append([])
    except ValueError:
        return commands[:-1]
    return commands


def _without_options(words: list[str]) -> list[str]:
    kept: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            kept.extend(rest)
        elif word in _OPTIONS_WITH_VALUE:
            next(rest, None)
        elif word != "--json" and word.partition("=")[0] not in _OPTIONS_WITH_VALUE:
            kept.append(word)
    return kept
