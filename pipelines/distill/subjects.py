"""What lessons are about: a phrase or a name that stands in the opening of each, word for word."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from memory_query.tokens import STOP_WORDS, fold, stem
from memory_tiered import lately
from memory_tiered.records.entries import Entry
from memory_tiered.text import names
from memory_tiered.text.cleaning import shorten

_OPENING = 200  # characters; what a long note names later, it names in passing
_SHORTEST, _LONGEST = 2, 4  # words; a longer stretch that lessons share is a formula or a copy
_WORD = re.compile(r"[一-鿿]|(?:(?<![\w.-])(?:--|\.))?[^\W一-鿿]+(?:[./'’-][^\W一-鿿]+)*")
_CODE_NAME = re.compile(r"(?:--|\.)\w{2}.*|.*\w{2}[._][a-z]{2}.*", re.IGNORECASE)
# The next word is the verb of a rule.
_BEFORE_VERB = frozenset(["always", "never", "don't", "don’t", "must", "should", "we", "i", "всегда", "никогда", "не"])
_RUSSIAN_VERB = re.compile(r".{2,}(?:[аяу]й(?:те)?|[аяи]ть|т[ь]?ся|[аяу](?:ем|ет|ют))")
_RUSSIAN_OBLIQUE = re.compile(r"[а-яё]+(?:[аыия]х|[ое]го|[аыия]ми?|[ое]й|[ое][мв]|[ую]|[бвгдзклмнпрстфх]е)\b", re.I)
_ADDRESS = re.compile(r"\w+://\S+")
# Notes are framed in these, whatever they are about.
_FRAME = (
    "user agent assistant prefer cause lesson note пользователь агент под над 用户 记住 以后 一定 必须 一律 永远 原因"
)
_stem = lately.remembered(30_000)(stem)


@dataclass(frozen=True, slots=True)
class SharedSubject:
    title: str
    lessons: tuple[str, ...]
    is_phrase: bool


class _Token(NamedTuple):
    """A telling word at its place in a lesson."""

    stem: str
    lesson: str
    opening: str
    start: int
    end: int
    next: "_Token | None"  # with nothing but spaces between them


_Span = tuple[_Token, _Token]  # the first word and the last
_Phrase = tuple[tuple[str, ...], dict[str, str]]  # its stems, and how each lesson spells it


def shared_by(lessons: Iterable[Entry], fewest: int) -> list[SharedSubject]:
    """The subjects of at least `fewest` lessons. A phrase says more than a name, so phrases come first."""
    starts: dict[str, list[_Token]] = defaultdict(list)
    named: dict[str, dict[str, str]] = defaultdict(dict)
    for lesson in filter(has_own_words, lessons):
        opening = _ADDRESS.sub(";", shorten(lesson.text.replace("\n", " ; "), _OPENING))
        for token in _tokens(lesson.id, opening):
            starts[token.stem].append(token)
        for name in _names(opening):
            named[name.casefold()].setdefault(lesson.id, name)
    common = {
        key: _subject(spellings, is_phrase=True)
        for word, tokens in starts.items()
        for key, spellings in _longer((word,), zip(tokens, tokens, strict=True), fewest)
    }
    found = [common[key] for key in _whole(common) if _SHORTEST <= _length(key) <= _LONGEST]
    found += [_subject(holders, is_phrase=False) for holders in named.values() if len(holders) >= fewest]
    found = [each for each in found if each.title]
    return sorted(found, key=lambda each: (not each.is_phrase, -len(each.lessons), -len(each.title), each.title))


def has_own_words(lesson: Entry) -> bool:
    """Code words every wall from one template, so what walls have in common is no subject."""
    return not any(trigger.startswith("error:") for trigger in lesson.triggers)


def _subject(spellings: dict[str, str], *, is_phrase: bool) -> SharedSubject:
    """In its commonest form that can stand alone, or with no title. "Платёжному шлюзу" cannot."""
    counts = Counter(form for form in spellings.values() if not _RUSSIAN_OBLIQUE.match(form))
    title = min(counts, key=lambda form: (-counts[form], len(form), form), default="")
    return SharedSubject(title, tuple(spellings), is_phrase)


def _whole(phrases: dict[tuple[str, ...], SharedSubject]) -> list[tuple[str, ...]]:
    """Those that are not always part of one longer phrase. In Chinese, only this shows where a word ends."""
    parts = {
        part
        for key, subject in phrases.items()
        for part in (key[1:], key[:-1])
        if part in phrases and len(phrases[part].lessons) == len(subject.lessons)
    }
    return [key for key in phrases if key not in parts]


def _length(key: tuple[str, ...]) -> float:
    return sum(0.5 if _is_chinese(word) else 1 for word in key)


def _is_chinese(word: str) -> bool:
    return "一" <= word[0] <= "鿿"


def _longer(key: tuple[str, ...], spans: Iterable[_Span], fewest: int) -> Iterator[_Phrase]:
    """The shared phrases that start with `key`, up to the first that is too long, which shows its parts to be parts.

    Only a shared phrase can grow into another, so the many that one lesson has alone are never listed.
    """
    grown: dict[str, list[_Span]] = defaultdict(list)
    for first, last in spans:
        if last.next:
            grown[last.next.stem].append((first, last.next))
    for word, found in grown.items():
        spellings: dict[str, str] = {}
        for first, last in found:
            spellings.setdefault(first.lesson, first.opening[first.start : last.end])
        if len(spellings) >= fewest:
            yield (*key, word), spellings
            if _length((*key, word)) <= _LONGEST:
                yield from _longer((*key, word), found, fewest)


def _tokens(lesson: str, opening: str) -> Iterator[_Token]:
    for run in _runs(opening):
        tokens: list[_Token] = []
        for word in reversed(run):
            tokens.append(_Token(_stem(fold(word[0])), lesson, opening, *word.span(), tokens[-1] if tokens else None))
        yield from reversed(tokens)


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    """Stretches of telling words with nothing but spaces between them."""
    run: list[re.Match[str]] = []
    before = ""
    for word in _WORD.finditer(text):
        if before not in _BEFORE_VERB and _is_telling(word):
            if run and text[run[-1].end() : word.start()].strip():
                yield run
                run = []
            run.append(word)
        before = word[0].lower()
    yield run


def _is_telling(word: re.Match[str]) -> bool:
    folded = fold(word[0])
    if folded in STOP_WORDS:
        return False
    if _is_chinese(folded):
        pairs = (word.string[max(start, 0) : start + 2] for start in (word.start() - 1, word.start()))
        return not any(pair in _everyday() or pair in STOP_WORDS for pair in pairs)
    if len(folded) < 2 or folded[0].isdigit() or re.search("['’]", folded):
        return False
    return _stem(folded) not in _everyday() and not _RUSSIAN_VERB.fullmatch(word[0].lower())


def _names(text: str) -> list[str]:
    """Tools, services, people, files and flags. A capital alone does not show that a word is a name."""
    known = [name for name, kind in names.names_in(text).items() if kind != "name"]
    return [*known, *filter(_CODE_NAME.fullmatch, _WORD.findall(text))]


@cache
def _everyday() -> frozenset[str]:
    lines = files("memory_query").joinpath("everyday.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(stem(word) for line in (*lines, _FRAME) if not line.startswith("#") for word in line.split())
