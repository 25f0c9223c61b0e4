"""The word tables of words.txt, and finding their phrases in a text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memory_query import tokens
from memory_tiered import lately, lazy

# The stemmer makes one word of "product" and "production", which is right for search and too loose here.
DERIVED = re.compile(r"([a-z]{3,}(?:ion|ment|al|ive|ity|ness|ure|[ae]nt|[ae]nce|able|or|ly))s?")

_SUBJECT_CLASSES = ("value", "order", "scope", "same", "weak")
_LONGEST_PHRASE = 5
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])"
_PIECE = re.compile(
    rf"[{_UNSPACED}]"
    rf"|(?<![\w.-])-?\d++(?>[.,:/-]\d++)*+(?=(?:ms|s|min|h|d|[kKmMgG][bB]|[ap]m)\b)"
    rf"|(?:(?<![A-Za-z0-9.])(?:--?|~?/|\.))?{_LETTER}++(?>(?:[./\\@-]++|:/*+|(?<=\d),(?=\d{{3}}\b)){_LETTER}++)*+[+#]*+"
    r"|!=|[^\s\"'`*«»“”„‘’「」\[\]\ufe0f]"
)
_MAY_BE_SHORT = re.compile(r"['’]|nt\b|cannot", re.IGNORECASE)
_SHORT_FORMS = (
    (r"\b(?:can['’]?t|cannot)\b", "can not"),
    (r"\bwon['’]t\b", "will not"),
    (r"n['’]t\b|(?<=\bdo)nt\b", " not"),
    (r"\blet['’]s\b", "let us"),
    (r"(?<=\w)['’](?:s|re|m|ve|ll|d)\b", ""),
)
_EXPANSIONS = [(lazy.regex(short, re.IGNORECASE), full) for short, full in _SHORT_FORMS]


class Meaning(NamedTuple):
    role: str  # its class in words.txt
    term: str = ""  # what it shares with its synonyms
    family: str = ""  # what it shares with its rivals, or what a unit measures
    size: float = 0  # of a number or a unit


@dataclass
class _Tables:
    written: dict[tuple[str, ...], Meaning] = field(default_factory=dict)
    stemmed: dict[tuple[str, ...], Meaning] = field(default_factory=dict)
    starts: dict[str, Meaning] = field(default_factory=dict)
    units: dict[str, Meaning] = field(default_factory=dict)
    labels: set[str] = field(default_factory=set)
    openers: set[str] = field(default_factory=set)  # the stems with which a phrase of several words begins


def pieces(text: str) -> list[str]:
    """Words, code words, signs, and single characters of scripts without spaces."""
    text = unicodedata.normalize("NFKC", text).replace("\n", " ; ")
    for short, full in _EXPANSIONS if _MAY_BE_SHORT.search(text) else ():
        text = short.sub(full, text)
    return [part for piece in _PIECE.findall(text) for part in _parts(piece)]


def _parts(piece: str) -> list[str]:
    """People write "force push" with a hyphen or without. A flag or a host's name stays whole."""
    parts = piece.split("-")
    return parts if all(map(str.isalpha, parts)) else [piece]


@lately.remembered(30_000)
def forms(piece: str) -> tuple[str, str]:
    """A piece folded, and its stem."""
    folded = _folded(piece)
    return folded, tokens.stem(folded) if folded.isalpha() else folded


def _folded(piece: str) -> str:
    """A flag keeps its case, because -d and -D differ."""
    return piece if piece.startswith("-") else tokens.fold(piece) or piece


def phrases(found: Sequence[str]) -> Iterator[tuple[int, int, Meaning | None]]:
    """The start, end and meaning of each known phrase, longest first, and of each piece between them."""
    tables = _tables()
    folded = tuple(forms(piece)[0] for piece in found)
    stems = tuple(forms(piece)[1] for piece in found)
    start = 0
    while start < len(found):
        longest = _LONGEST_PHRASE if stems[start] in tables.openers else 1
        for end in range(min(start + longest, len(found)), start, -1):
            if meaning := tables.written.get(folded[start:end]) or tables.stemmed.get(stems[start:end]):
                break
        yield start, end, meaning or _by_start(folded[start])
        start = end


def unit(word: str) -> Meaning | None:
    return _tables().units.get(word)


def is_label(word: str) -> bool:
    return word in _tables().labels


@lately.remembered(30_000)
def _by_start(word: str) -> Meaning | None:
    starts = _tables().starts
    return next((starts[word[:end]] for end in range(len(word), 2, -1) if word[:end] in starts), None)


@cache
def _tables() -> _Tables:
    tables = _Tables()
    for line in Path(__file__).with_name("words.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            head, _, items = line.partition(":")
            _add_line(tables, head.split(), items.split())
    tables.openers = {forms(phrase[0])[1] for phrase in tables.written if len(phrase) > 1}
    tables.openers |= {phrase[0] for phrase in tables.stemmed if len(phrase) > 1}
    return tables


def _add_line(tables: _Tables, head: list[str], items: list[str]) -> None:
    role = head[0]
    if role == "label":
        tables.labels.update(map(tokens.fold, items))
    elif role == "unit":
        tables.units.update(dict.fromkeys(map(tokens.fold, items), Meaning(role, "", head[1], float(head[2]))))
    elif role in _SUBJECT_CLASSES:
        for synonyms in (item.split("=") for item in items):
            family = "" if role in ("same", "weak") else items[0].partition("=")[0]
            _add_subject(tables, synonyms, Meaning(role, synonyms[0], family))
    else:
        meaning = Meaning(role, size=float(head[1]) if role == "number" else 0)
        tables.written.update(dict.fromkeys((tuple(map(_folded, _pieces_of(item))) for item in items), meaning))


def _add_subject(tables: _Tables, synonyms: list[str], meaning: Meaning) -> None:
    for word in synonyms:
        if word.endswith("*"):
            tables.starts[tokens.fold(word[:-1])] = meaning
        elif meaning.role == "scope" and DERIVED.fullmatch(word):
            tables.written[word,] = tables.written[f"{word}s",] = meaning
        else:
            tables.written[(tokens.fold(word),)] = meaning  # snake_case is one piece
            tables.stemmed[tuple(forms(piece)[1] for piece in _pieces_of(word))] = meaning


def _pieces_of(item: str) -> list[str]:
    return pieces(item.replace("_", " "))
