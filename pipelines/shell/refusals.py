"""Errors that name the word of the command which could not be taken: a program, an option or a pattern."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from memory_tiered import lazy
from pipelines.shell.steps import ShellStep, bare, steps_of

Refused = Literal["program", "option", "pattern"]

_WORD = r"""['"`‘“]?(?P<word>[^\s'"`‘’“”]{1,200})['"`’”]?"""
# As shells and the common option parsers put it. Each comes with words that are cheap to look for first.
_WORDINGS: tuple[tuple[Refused, str, str], ...] = (
    ("program", "not found", r"command not found: WORD$"),
    ("program", "not found", r"(?<!\S)WORD: (?:command )?not found$"),
    ("program", "未找到命令", r"(?<!\S)WORD[:：] ?未找到命令"),
    ("program", "не найдена", r"(?<!\S)WORD: команда не найдена"),
    ("program", "recognized", r"(?<!\S)WORD is not recognized as"),
    ("program", "no such file", r"(?<=\d: )no such file or directory: WORD$"),
    ("program", "no such file", r"(?:(?<=sh: )|(?<=\d: )|(?<=env: ))WORD: no such file or directory$"),
    ("pattern", "no matches", r"no matches found(?=: WORD)"),
    ("option", "not defined", r"flag provided but not defined: WORD"),
    ("option", "is not a", r"(?<!\S)WORD is not a \w{1,20} command"),
    ("option", "missing script", r"missing script: WORD"),
    (
        "option",
        "unknown|unrecogni|invalid|illegal|unexpected|unsupported|no such|bad ",
        r"\b(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|unsupported|no such|bad) (?:\w{1,12} )?"
        r"(?:flag|option|argument|switch|(?:sub)?command|field|choice|primary|predicate)s?:? (?:-- )?WORD",
    ),
)
_FORMS = [(kind, cues.split("|"), lazy.regex("(?im)" + form.replace("WORD", _WORD))) for kind, cues, form in _WORDINGS]
_READ = 2000


@dataclass(frozen=True, slots=True)
class Refusal:
    kind: Refused
    word: str  # taken from the command, never from the error
    step: ShellStep
    said: str  # the stretch of the error
    line: str


def refusal_in(command: str, output: str) -> Refusal | None:
    """Only a word that the command has counts, so a log or a source file that it prints is not taken for an error."""
    for kind, found in _complaints(output[:_READ]):
        for step in steps_of(command):
            if word := _named(kind, found["word"].rstrip(".,:;"), step):
                line = found.string[found.string.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
                return Refusal(kind, word, step, found[0], line)
    return None


def _complaints(output: str) -> Iterator[tuple[Refused, re.Match[str]]]:
    lowered = output.lower()
    for kind, cues, form in _FORMS:
        if any(map(lowered.__contains__, cues)) and (found := form.search(output)):
            yield kind, found


def _named(kind: Refused, name: str, step: ShellStep) -> str | None:
    if kind == "program":
        return name if name == bare(step.words[0]) else None
    if kind == "pattern":
        return name if name in step.words else None
    return option_in(step, name.partition("=")[0])


def option_in(step: ShellStep, name: str) -> str | None:
    """As it is typed. Parsers report it with or without its dashes, and out of a cluster such as `-oP` or a list."""
    letters = name.lstrip("-")
    for word in step.words[1:] if letters else ():
        typed = word.partition("=")[0]
        if typed == name or (typed.startswith("-") and typed.lstrip("-") == letters):
            return typed
        if len(letters) == 1 and re.fullmatch("-[A-Za-z]{2,5}", typed) and letters in typed:
            return f"-{letters}"
        if name in bare(word).split(",") and "," in word:
            return name
    return None
