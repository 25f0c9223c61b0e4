"""The commands and the paths that a lesson mentions.

Nothing here knows which programs exist. Words that only look like a command do no harm, since nobody runs them.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from memory_query.tokens import STOP_WORDS
from memory_tiered import lazy

_LONGEST = 1000  # characters that are read; a longer entry is a document, and mentions all sorts of things
_CODE = lazy.regex(r"`([^`\n]+)`")
_SETTING = lazy.regex(r"^(?:\$ |\w+=\S* )+")
_WORD = lazy.regex(r"(?a)[a-z][\w:.-]*")
_PROGRAM = lazy.regex(r"(?a)[\w./~-]*[a-z][\w.-]*")
_PLAIN_RUN = lazy.regex(r"(?a)(?<![\w./'-])[a-z][\w:-]*\w(?: [a-z][\w:-]*\w)+(?![\w/'-])")
_PATH = lazy.regex(r"(?<![\w./*~:@-])[\w.*~-]+(?:/[\w.*-]*)*", re.ASCII)
_FILE = lazy.regex(r"(?:[\w*-]{2,}|\*|^)\.[a-z][\w-]{0,11}$|^[A-Z][a-z]+file$")


def commands(text: str) -> Iterator[str]:
    """A program with up to two words after it. In plain prose a program alone is just a word."""
    for code in _CODE.findall(text[:_LONGEST]):
        for step in re.split(r"&&|[;|]", code):
            program, *rest = _SETTING.sub("", step.strip()).split() or [""]
            if _PROGRAM.fullmatch(program):
                yield " ".join([program, *takewhile(_WORD.fullmatch, [word for word in rest if word != "-m"][:2])])
    for run in _PLAIN_RUN.findall(_CODE.sub(",", text[:_LONGEST])):
        words = run.split()
        for start in range(len(words)):
            if len(stretch := list(takewhile(lambda word: word not in STOP_WORDS, words[start : start + 3]))) > 1:
                yield " ".join(stretch if stretch[1] == "run" else stretch[:2])  # the sentence runs on


def paths(text: str) -> Iterator[str]:
    for found in _PATH.findall(text[:_LONGEST]):
        path = found.rstrip(".")
        if re.search("[A-Za-z]", path) and ("/" in path or _FILE.search(path)):
            yield path
