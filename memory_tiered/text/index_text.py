"""What goes into the search index for a text: its passages, their terms, and the other ways to find them."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import chain, repeat
from operator import add, itemgetter
from pathlib import Path

from memory_query import tokens
from memory_tiered import lately, lazy

# What a match counts for. A draft theme only repeats its lessons, so it stands behind them.
_WORTH = {"user": 1.15, "assistant": 1.0, "tool": 0.8, "narration": 0.8, "session": 0.9, "draft": 0.7, "note": 1.2}
_LESSON_WORTH = 1.5
# An agent that says what it is about to do has not found anything yet.
_NARRATION = lazy.regex(
    # Each form opens with a letter and not with \b, which lets the search skip to the next such letter.
    r"l(?<!\wl)et(?: me|['’]s)\b|n(?<!\wn)ow i\b|i(?<!\wi)(?:['’]ll| will|(?:['’]m| am) (?:\w+ly |now |also )?\w+ing)\b"
    r"|с(?<!\wс)ейчас я\b|д(?<!\wд)авайте\b|让我|我来|我先"
)

_TERMS, _ALIASES = itemgetter(0), itemgetter(1)
_OPENERS = "\"'`*,:;!?()[]{}<>|"
_CLOSERS = f"{_OPENERS}."  # a dot counts only in front, as in .env
_LATER_READINGS = lazy.regex(",.*")
_HAN = lazy.regex("[一-鿿]{2,}")
_THAI = lazy.regex("[ก-๎]{2,}")
# In Chinese or Russian text, the words in Latin letters are English.
_OTHER_SCRIPT = lazy.regex("[\u0370-\u1dff\u3040-\ud7ff]")
_ENGLISH = """the and that with this you not it from are when should is to of for on in be by as or if i we my use
    never always before after only must has have"""
_NOT_ENGLISH = """der die das und ist ein eine mit von zu den im nicht het een de van en zijn og er på att är och el la
    los las que y un una por con del le les des du et est il di che per da em um não și cu pe ve bir bu için ja ei
    az és yang dan w z na się nie je se v của và là"""
_FOREIGN_SIGNS = frozenset(_NOT_ENGLISH.split())
_LANGUAGE_SIGNS = _FOREIGN_SIGNS.union(_ENGLISH.split())
_MONTHS = (
    "january январь", "february февраль", "march март", "april апрель", "may май", "june июнь", "july июль",
    "august август", "september сентябрь", "october октябрь", "november ноябрь", "december декабрь",
)  # fmt: skip


def terms(text: str) -> list[str]:
    """The stems of a text's words, in order, without stop words."""
    found: list[tuple[str, str]] = []
    for chunk in _chunks(text):
        # Outside ASCII, a chunk may be a whole sentence, whose aliases are costly and not wanted here.
        found += [_chunk_terms(chunk)] if chunk.isascii() else map(_word_terms, tokens.words(chunk))
    return " ".join(map(_TERMS, found)).split()


def _chunks(text: str) -> list[str]:
    """What stands between spaces. Without the punctuation round them, far more of these have been seen before."""
    return [chunk.lstrip(_OPENERS).rstrip(_CLOSERS) for chunk in text.split()]


def narrates(text: str) -> bool:
    return bool(_NARRATION.search(text.lower()))


def worth(kind: str, text: str) -> float:
    """`kind` is an entry's kind or a turn's role."""
    if kind == "assistant" and narrates(text):
        kind = "narration"
    return _WORTH.get(kind, _LESSON_WORTH)


def body_and_aliases(text: str, labels: str = "") -> tuple[str, str]:
    """The terms of a text, and those that lead to it without being in it, such as the terms of its labels."""
    chunks = _chunks(text)
    aliases = list(map(_latin_roots, chunks)) if _may_be_foreign(text) else []
    aliases += [part for chunk in labels.split() for part in (*_chunk_terms(chunk), _latin_roots(chunk))]
    return _joined(list(map(_chunk_terms, chunks)), aliases)


@lru_cache(maxsize=4096)
def setting(day: str, project: str | None) -> str:
    """The words by which a query may name a day or a project."""
    month = _MONTHS[int(day[5:7]) - 1]
    return " ".join(terms(f"{day} {month} {day[8:].lstrip('0')} {project or ''}"))


@cache
def pinyin_readings() -> dict[str, str]:
    """The commonest reading of each character, without its tone.

    This reads pypinyin's data file, because importing the package takes ten times as long.
    """
    spec = find_spec("pypinyin")
    assert spec
    assert spec.origin
    table = json.loads(Path(spec.origin).with_name("pinyin_dict.json").read_bytes())
    codes = range(ord("一"), ord("鿿") + 1)
    lines = "\n".join([table.get(str(code), "") for code in codes])
    toneless = _LATER_READINGS.sub("", unicodedata.normalize("NFD", lines).encode("ascii", "ignore").decode())
    return {chr(code): reading for code, reading in zip(codes, toneless.split("\n"), strict=True) if reading}


def pinyin_rows() -> list[tuple[str, str]]:
    characters = defaultdict(list)
    for character, syllable in pinyin_readings().items():
        characters[syllable].append(character)
    return [(syllable, "".join(found)) for syllable, found in characters.items()]


def _may_be_foreign(text: str) -> bool:
    """Whether its Latin letters may be another language than English, whose words loose roots would confuse."""
    words = _LANGUAGE_SIGNS.intersection(text.lower().split())
    signs = len(words) - 2 * len(words & _FOREIGN_SIGNS)
    return signs < 0 or (signs == 0 and not _OTHER_SCRIPT.search(text))


@lately.remembered(30_000)
def _chunk_terms(chunk: str) -> tuple[str, str]:
    """The terms and the aliases of what stands between two spaces."""
    found = list(map(_word_terms, tokens.words(chunk)))
    if chunk.isascii():
        return found[0] if len(found) == 1 else _joined(found)
    return _joined(found, _unspaced_aliases(unicodedata.normalize("NFKC", chunk)))


def _joined(found: list[tuple[str, str]], more_aliases: Iterable[str] = ()) -> tuple[str, str]:
    aliases = chain(map(_ALIASES, found), more_aliases)
    return " ".join(filter(None, map(_TERMS, found))), " ".join(filter(None, aliases))


@lately.remembered(30_000)
def _word_terms(word: str) -> tuple[str, str]:
    if word in tokens.STOP_WORDS:
        return "", word + tokens.STOP_MARK
    return tokens.stem(word), "" if word.isascii() or tokens.script_of(word) == "LATIN" else _root(word)


@lately.remembered(30_000)
def _latin_roots(chunk: str) -> str:
    words = (word for word in tokens.words(chunk) if word not in tokens.STOP_WORDS)
    return " ".join(filter(None, (_root(word) for word in words if tokens.script_of(word) == "LATIN")))


@lately.remembered(30_000)
def _root(word: str) -> str:
    has_forms = not tokens.is_unspaced(word) and (word.isalpha() or not word.isascii())
    return tokens.root(word) if has_forms else ""


def _unspaced_aliases(chunk: str) -> list[str]:
    """What a query too short for a term asks for, and the pinyin of each two or three Chinese characters."""
    aliases = list(map(_character_alias, chunk))
    aliases += [run[at : at + 2] for run in _THAI.findall(chunk) for at in range(len(run) - 1)]
    for run in _HAN.findall(chunk):
        readings = list(map(pinyin_readings().get, run, repeat("")))
        pairs = list(map(add, readings, readings[1:]))
        names = [*pairs, *map(add, pairs, readings[2:])]
        aliases += [name + tokens.PINYIN_MARK for name in names if len(name) >= tokens.SHORTEST_PINYIN]
    return aliases


@cache
def _character_alias(character: str) -> str:
    if not (tokens.is_unspaced(character) and character.isalpha()):
        return ""
    return character + tokens.STOP_MARK if character in tokens.STOP_WORDS else character
