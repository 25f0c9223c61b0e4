"""A command line as the simple commands that it runs. Unlike shlex, it takes a cut line and keeps the quotes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count, takewhile

from memory_tiered import lazy
from memory_tiered.text.cleaning import clean, one_line, shorten

_LONGEST = 20_000
_COMMAND_LENGTH = 200
_LONG_WORD = 60
_HEREDOC = lazy.regex(r"<<-? ?['\"]?(\w{1,40})['\"]?([^\n]*)\n.*?(?:\n\s*\1\b|\Z)", re.DOTALL)
_TOKEN = lazy.regex(
    r"""(?>"(?>[^"\\]|\\.)*+"?|\$'(?>[^'\\]|\\.)*+'?|'[^']*+'?|\\.|[<>]&|&>|[^\s;|&"'\\])++|[;|&\n]++""", re.DOTALL
)
_SETTING = lazy.regex(r"[A-Za-z_]\w*=")
_REDIRECTION = lazy.regex(r"[\d&]?[<>]")
_KEYWORDS = {"do", "then", "else", "if", "!", "time", "{", "(", "…"}
_FILLERS = {"cd", "echo", "printf", "pwd", "true", "sleep", "export", "set", "head", "tail", "done", "fi"}
_LOOKERS = {"cat", "sed", "nl", "ls", "find", "grep", "rg", "wc", "sort", "which", "command", "type"}
_LOOKS = {"status", "view", "list", "ls", "show", "log", "logs", "diff", "info", "get", "help", "version", "ps"}


@dataclass(frozen=True, slots=True)
class ShellStep:
    settings: tuple[str, ...]  # variables set for this command alone
    words: tuple[str, ...]  # as typed, with their quotes, and without redirections

    @property
    def program(self) -> str:
        return bare(self.words[0]).rpartition("/")[2]

    @property
    def text(self) -> str:
        return " ".join((*self.settings, *self.words))

    @property
    def acts(self) -> bool:
        """False for one that only prepares a command, trims its output or looks at something."""
        return self.program not in _FILLERS and self.program not in _LOOKERS

    @property
    def looks_round(self) -> bool:
        """Whether its subcommand only shows how things stand, as an agent asks after any failure."""
        return not _LOOKS.isdisjoint(self.words[1:3])

    def within(self, limit: int, named: str = "") -> str:
        """Long quoted values go first, so that the flags after them stay. The word `named` stays in any case."""
        if len(self.text) <= limit:
            return one_line(self.text)
        text = " ".join(map(abridged, (*self.settings, *self.words)))
        if named and text.rfind(named) + len(named) >= limit:
            return f"{shorten(text, max(limit - len(named) - 1, limit // 2))} {named}"[:limit]
        return shorten(text, limit)


def bare(word: str) -> str:
    return word.strip("'\"")


def abridged(word: str) -> str:
    opening = re.search("['\"]", word) if len(word) > _LONG_WORD else None
    return f"{word[: opening.end()]}…{opening[0]}" if opening else word


def steps_of(command: str) -> list[ShellStep]:
    return list(_steps(command[:_LONGEST]))


@lru_cache(maxsize=16)  # a command is asked about checkouts, refusals and each failure before it
def _steps(command: str) -> list[ShellStep]:
    script = (_HEREDOC.sub(r"\2", command) if "<<" in command else command).replace("\\\n", " ")
    runs: list[list[str]] = [[]]
    for token in _TOKEN.findall(script):
        if token[0] in ";|&\n":
            runs.append([])
        elif runs[-1] or token not in _KEYWORDS:
            runs[-1].append(token)
    return [step for step in map(_step, runs) if step.words and not step.words[0].startswith("#")]


def main_steps(command: str) -> list[ShellStep]:
    """Those that the command was run for."""
    steps = steps_of(command)
    return [step for step in steps if step.acts] or [step for step in steps if step.program not in _FILLERS]


def shown(command: str, step: ShellStep | None, cleaned: Callable[[str], str] = clean, named: str = "") -> str:
    """A command on one line. Of a long one, the step that matters."""
    whole = cleaned(command)
    if step and (len(whole) > _COMMAND_LENGTH or "\n" in whole):
        # Secrets are known by their surroundings, so the step is cut from the cleaned command.
        before, after = steps_of(command), steps_of(whole)
        if len(before) == len(after) and step in before:
            return "… " * (len(after) > 1) + after[before.index(step)].within(_COMMAND_LENGTH - 2, named)
    return shorten(whole, _COMMAND_LENGTH)


def _step(tokens: list[str]) -> ShellStep:
    settings = tuple(takewhile(_SETTING.match, tokens))
    end = next(compress(count(), map(_REDIRECTION.match, tokens)), len(tokens))
    return ShellStep(settings, tuple(tokens[len(settings) : end]))
