"""What goes into the search index for a text: its passages, their terms, and the other ways to find them."""

import json
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from memory_query import tokens
from memory_tiered import lazy

# What a match counts for. A draft theme only repeats its lessons, so it stands behind them.
_WORTH = {"user": 1.15, "assistant": 1.0, "tool": 0.8, "narration": 0.8, "session": 0.9, "draft": 0.7, "note": 1.2}
_LESSON_WORTH = 1.5
# An agent that says what it is about to do has not found anything yet.
_NARRATION = lazy.regex(
    r"\b(?:let me|let['’]s|now i|i['’]ll|i will|i(?:['’]m| am) (?:\w+ly |now |also )?\w+ing)\b"
    r"|\b(?:сейчас я|давайте)\b|让我|我来|我先"
)

_PUNCTUATION = "\"'`*,:;!?()[]{}<>|"
_HAN = lazy.regex("[一-鿿]{2,}")
_THAI = lazy.regex("[ก-๎]{2,}")
# In Chinese or Russian text, the words in Latin letters are English.
_OTHER_SCRIPT = lazy.regex("[\u0370-\u1dff\u3040-\ud7ff]")
_ENGLISH = """the and that with this you not it from are when should is to of for on in be by as or if i we my use
    never always before after only must has have"""
_NOT_ENGLISH = """der die das und ist ein eine mit von zu den im nicht het een de van en zijn og er på att är och el la
    los las que y un una por con del le les des du et est il di che per da em um não și cu pe ve bir bu için ja ei
    az és yang dan w z na się nie je se v của và là"""
_LANGUAGE_SIGNS = dict.fromkeys(_ENGLISH.split(), 1) | dict.fromkeys(_NOT_ENGLISH.split(), -1)
_MONTHS = (
    "january январь", "february февраль", "march март", "april апрель", "may май", "june июнь", "july июль",
    "august август", "september сентябрь", "october октябрь", "november ноябрь", "december декабрь",
)  # fmt: skip


def terms(text: str) -> list[str]:
    """The stems of a text's words, in order, without stop words."""
    return [tokens.stem(word) for word in tokens.words(text) if word not in tokens.STOP_WORDS]


def narrates(text: str) -> bool:
    return bool(_NARRATION.search(text.lower()))


def worth(kind: str, text: str) -> float:
    """`kind` is an entry's kind or a turn's role."""
    if kind == "assistant" and narrates(text):
        kind = "narration"
    return _WORTH.get(kind, _LESSON_WORTH)


def body_and_aliases(text: str, labels: str = "") -> tuple[str, str]:
    """The terms of a text, and those that lead to it without being in it, such as the terms of its labels."""
    # Without the punctuation round them, far more of the chunks have been seen before.
    chunks = [chunk.strip(_PUNCTUATION) for chunk in text.split()]
    found = list(map(_chunk_terms, chunks))
    aliases = [each[1] for each in found]
    if _may_be_foreign(text):
        aliases += map(_latin_roots, chunks)
    aliases += [part for chunk in labels.split() for part in (*_chunk_terms(chunk), _latin_roots(chunk))]
    return " ".join([each[0] for each in found if each[0]]), " ".join(filter(None, aliases))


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
    toneless = cache(lambda reading: unicodedata.normalize("NFD", reading).encode("ascii", "ignore").decode())
    codes = (code for code in range(ord("一"), ord("鿿") + 1) if str(code) in table)
    return {chr(code): toneless(table[str(code)].partition(",")[0]) for code in codes}


def pinyin_rows() -> list[tuple[str, str]]:
    characters = defaultdict(list)
    for character, syllable in pinyin_readings().items():
        characters[syllable].append(character)
    return [(syllable, "".join(found)) for syllable, found in characters.items()]


def _may_be_foreign(text: str) -> bool:
    """Whether its Latin letters may be another language than English, whose words loose roots would confuse."""
    signs = sum(_LANGUAGE_SIGNS[word] for word in _LANGUAGE_SIGNS.keys() & text.lower().split())
    return signs < 0 or (signs == 0 and not _OTHER_SCRIPT.search(text))


@lru_cache(maxsize=100_000)
def _chunk_terms(chunk: str) -> tuple[str, str]:
    """The terms and the aliases of what stands between two spaces."""
    terms, aliases = [], []
    for word in tokens.words(chunk):
        if word in tokens.STOP_WORDS:
            aliases.append(word + tokens.STOP_MARK)
        else:
            terms.append(_stem(word))
            if not word.isascii() and tokens.script_of(word) != "LATIN":
                aliases.append(_root(word))
    if not chunk.isascii():
        aliases += _unspaced_aliases(unicodedata.normalize("NFKC", chunk))
    return " ".join(terms), " ".join(filter(None, aliases))


@lru_cache(maxsize=100_000)
def _latin_roots(chunk: str) -> str:
    words = (word for word in tokens.words(chunk) if word not in tokens.STOP_WORDS)
    return " ".join(filter(None, (_root(word) for word in words if tokens.script_of(word) == "LATIN")))


_stem = lru_cache(maxsize=100_000)(tokens.stem)


@lru_cache(maxsize=100_000)
def _root(word: str) -> str:
    has_forms = not tokens.is_unspaced(word) and (word.isalpha() or not word.isascii())
    return tokens.root(word) if has_forms else ""


def _unspaced_aliases(chunk: str) -> list[str]:
    """What a query too short for a term asks for, and the pinyin of each two or three Chinese characters."""
    aliases = [character for character in chunk if tokens.is_unspaced(character) and character.isalpha()]
    aliases = [c + tokens.STOP_MARK if c in tokens.STOP_WORDS else c for c in aliases]
    aliases += [run[at : at + 2] for run in _THAI.findall(chunk) for at in range(len(run) - 1)]
    for run in _HAN.findall(chunk):
        readings = [pinyin_readings().get(character, "") for character in run]
        names = ("".join(readings[at : at + size]) for size in (2, 3) for at in range(len(run) - size + 1))
        aliases += [name + tokens.PINYIN_MARK for name in names if len(name) >= tokens.SHORTEST_PINYIN]
    return aliases
