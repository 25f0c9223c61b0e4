"""Reading a text as a statement: its subjects and values, and which of them it denies."""

import re
from collections.abc import Collection, Iterator
from itertools import zip_longest
from typing import NamedTuple

from memory_query import tokens
from memory_tiered import lately
from memory_tiered.text import lexicon
from memory_tiered.text.lexicon import Meaning

_NUMBER = re.compile(r"v?(-?\d+(?:[.,:/-]\d+)*)")
_PUNCTUATION = frozenset(",;:.!?()—–-。、…")
_WEIGHTS = {"weak": 0.3, "order": 0.5}
_CHARACTER_WEIGHT = 0.5  # a Chinese word that the tables lack is about two characters
_NEGATORS = ("negator", "ban")
_LEADS = ("chooser", "placer", "scoper", "source", "target")


class Word(NamedTuple):
    term: str
    role: str  # word, name, number, label, or a class of subjects in words.txt
    family: str = ""  # words of one family are alternatives
    weight: float = 1
    lead: str = ""  # the class of the little word before it
    clause: int = 0
    denied: bool = False
    little: tuple[str, ...] = ()  # the little words between it and the word before
    aside: bool = False  # part of a reason, which two texts need not share

    @property
    def is_value(self) -> bool:
        return self.role in ("number", "value")


class Hinge(NamedTuple):
    """The joint of "X before Y", "X without Y" or "X unless Y". A "never" in front denies the whole, not X."""

    word: str
    place: int  # how many words come before it
    denied: bool


class Statement(NamedTuple):
    wording: tuple[str, ...]  # all that matters to its meaning, in order
    words: tuple[Word, ...]
    weights: dict[str, float]
    affirmed: frozenset[str]
    denied: frozenset[str]  # and affirmed nowhere in the text
    is_chinese: bool
    hinge: Hinge | None
    skeleton: tuple[str, ...]  # the wording without its negators
    negators: int
    ending: tuple[str, ...]  # the little words after the last word, as in "the flag is on"


@lately.remembered(768)  # a statement takes about 10 KB
def read(text: str) -> Statement:
    spans = _spans(text)
    clauses = _Clauses(spans)
    words = tuple(clauses.words)
    affirmed = frozenset(word.term for word in words if not word.denied)
    weights = {word.term: word.weight * (0.4 if word.aside else 1) for word in reversed(words)}
    denied = frozenset(weights.keys() - affirmed)
    return Statement(
        wording=_wording(spans),
        words=words,
        weights=weights,
        affirmed=affirmed,
        denied=denied,
        is_chinese=not text.isascii() and bool(re.search("[一-鿿]", text)),
        hinge=clauses.hinge,
        skeleton=_wording([span for span in spans if span.meaning.role not in _NEGATORS]),
        negators=_count_negators(spans),
        ending=clauses.little,
    )


@lately.remembered(8192)
def subjects(text: str) -> Collection[str]:
    """What it speaks of, in terms that its synonyms and translations share."""
    return tuple(read(text).weights)


def wording(text: str) -> tuple[str, ...]:
    """The same as `read(text).wording`, at less cost."""
    return _wording(_spans(text))


class _Span(NamedTuple):
    written: str
    stem: str
    meaning: Meaning


def _spans(text: str) -> list[_Span]:
    spans: list[_Span] = []
    found = list(_phrases(text))
    for span, after in zip_longest(found, found[1:]):
        if span.meaning.role != "ceaser":
            spans.append(span)
        elif not (after and _ceases(span, spans, after)):
            spans.append(span._replace(meaning=Meaning("word", span.stem)))
        elif spans and spans[-1].meaning.role == "negator":
            spans.pop()  # "never stop tagging" asks for tagging
        else:
            spans.append(span._replace(meaning=Meaning("negator")))
    return spans


def _ceases(ceaser: _Span, before: list[_Span], after: _Span) -> bool:
    """Whether it ends a practice, and does not stop a thing as in "stop the server"."""
    if ceaser.written.isascii():
        return after.written.lower().endswith("ing") and after.meaning.role != "scope"
    if tokens.is_unspaced(ceaser.written):
        return all(span.meaning.role in ("filler", "negator", "break") for span in before)
    return True


def _phrases(text: str) -> Iterator[_Span]:
    found = lexicon.pieces(text)
    for start, end, meaning in lexicon.phrases(found):
        if end == start + 1:
            yield _single(found[start], meaning)
        elif meaning:
            yield _Span("".join(found[start:end]), "".join(lexicon.forms(p)[1] for p in found[start:end]), meaning)


@lately.remembered(30_000)
def _single(piece: str, meaning: Meaning | None) -> _Span:
    folded, stem = lexicon.forms(piece)
    if piece in _PUNCTUATION:
        return _Span(piece, "", Meaning("break"))
    if piece in ("A", "Go"):  # inside a sentence these are names, as in "plan A"
        return _Span(piece, stem, Meaning("letter", stem))
    if number := _NUMBER.fullmatch(folded):
        digits = re.sub(r",(?=\d{3}\b)", "", number[1])
        return _Span(piece, digits, Meaning("number", digits))
    if meaning and meaning.role == "number":
        return _Span(piece, f"{meaning.size:g}", Meaning("number", f"{meaning.size:g}"))
    # The stemmer leaves much of a Russian verb's ending on, so long words are compared by their start.
    term = stem[:6] if tokens.script_of(stem) == "CYRILLIC" else stem
    return _Span(piece, stem, meaning or Meaning("word", term))


def _wording(spans: list[_Span]) -> tuple[str, ...]:
    kept: list[str] = []
    for place, span in enumerate(spans):
        role = span.meaning.role
        if role == "negator" and span.stem in ("not", "never", "не", "никогд", "不要", "别"):
            # "Никогда не" is one denial. The comma tells "no, use X" from "no use".
            kept += [] if kept[-1:] == ["not"] else ["not"]
        elif span.written == "?" or (span.written == "," and kept[-1:] == ["not"]):
            kept.append(span.written)
        elif span.stem and role != "filler" and (role != "letter" or place):
            kept.append(_form_in_wording(span))
    return tuple(kept)


def _count_negators(spans: list[_Span]) -> int:
    """A run of negators counts once, and the "no" of "no, use X" not at all."""
    return sum(
        span.meaning.role in _NEGATORS
        and not (after and after.meaning.role in _NEGATORS)
        and not (after and after.written == "," and span.written.lower() in ("no", "нет", "不", "不是"))
        for span, after in zip_longest(spans, spans[1:])
    )


def _form_in_wording(span: _Span) -> str:
    if derived := lexicon.DERIVED.fullmatch(span.written.lower()):
        return derived[1]
    return "用" if span.stem == "使用" else span.stem


class _Clauses:
    """Walks through a text and gives each word its clause, its lead and its polarity."""

    def __init__(self, spans: list[_Span]) -> None:
        self.words: list[Word] = []
        self.hinge: Hinge | None = None
        self.little: tuple[str, ...] = ()
        self._spans = spans
        roles = {span.meaning.role for span in spans}
        self._is_change = "changed_to" in roles or ("changing" in roles and bool(roles & {"target", "placer"}))
        # Among Chinese or Russian words, a Latin one is a name.
        self._is_foreign = any(span.written >= "\u0400" and span.written.isalpha() for span in spans)
        self._clause, self._start = 0, 0
        self._lead = ""
        self._denying = self._aside = self._leaving = self._prefers = False
        place = 0
        while place < len(spans):
            place += self._take(place)

    def _take(self, place: int) -> int:
        """Read the span at `place`, and return how many spans that used."""
        span = self._spans[place]
        role = span.meaning.role
        if role == "number":
            return self._take_number(place)
        if role in ("order", "without", "proviso") and not self.hinge:
            self.hinge = Hinge(span.meaning.term or role, len(self.words), self._denying)
        if role in (*_LEADS, "glue", "without", "proviso", "changed_to") or (
            role == "break" and span.written.isalpha()
        ):
            self.little += (role if role == "chooser" else span.stem,)
        if span.written.lower() == "over" and self._prefers:
            self._deny("negator")
        elif span.meaning.term and (role != "letter" or place):
            self._take_subject(span, place)
        elif role in ("negator", "ban", "without", "proviso"):
            self._deny(role)
        elif role in ("break", "reason"):
            self._next_clause()
            self._aside = role == "reason" or (self._aside and span.written not in ".;。")
        elif role in (*_LEADS, "changed_to"):
            self._prefers |= span.stem == "prefer"
            self._take_lead(role)
        return 1

    def _take_lead(self, role: str) -> None:
        if self._is_change and role == "source":
            self._leaving = self._denying = True
        elif role == "changed_to" or (self._is_change and role in ("target", "placer")):
            self._denying &= not self._leaving
            self._leaving, role = False, "chooser"
        self._lead = role

    def _take_subject(self, span: _Span, place: int) -> None:
        meaning, written = span.meaning, span.written
        role, weight = meaning.role, _WEIGHTS.get(meaning.role, 1)
        if role == "order" and self._denying:
            self._deny("proviso")
        if role in ("word", "letter"):
            opens_sentence = place == 0 or self._spans[place - 1].written in ".!?;"
            if tokens.is_unspaced(written):
                weight = _CHARACTER_WEIGHT
            elif (written.isascii() and self._is_foreign) or _looks_like_name(written, opens_sentence):
                role = "name"
        self._add(Word(meaning.term, role, meaning.family, weight))

    def _take_number(self, place: int) -> int:
        span = self._spans[place]
        digits = span.meaning.term or f"{span.meaning.size:g}"
        following = [tokens.fold(each.written) for each in self._spans[place + 1 : place + 4]]
        if hour := _hour(digits, following):
            self._add(Word(hour, "number", "hour"))
            return 1 if ":" in digits and following[:1] not in (["am"], ["pm"]) else 2
        for count in range(len(following), 0, -1):
            if (unit := lexicon.unit("".join(following[:count]))) and re.fullmatch(r"\d+(\.\d+)?", digits):
                self._add(Word(f"{float(digits) * unit.size:.12g} {unit.family}", "number", unit.family))
                return 1 + count
        before = tokens.fold(self._spans[place - 1].written) if place else ""
        # Node is a label in "node 3" and a program in "Node 20".
        is_label = (lexicon.is_label(before) and before != "node") or before in ("#", "№")
        family = "date" if re.fullmatch(r"\d{4}-\d\d-\d\d", digits) else "count"
        self._add(Word(f"#{digits}", "label") if is_label and digits.isdigit() else Word(digits, "number", family))
        return 1

    def _add(self, word: Word) -> None:
        place = (self._lead, self._clause, self._denying, self.little, self._aside)
        self.words.append(Word(word.term, word.role, word.family, word.weight, *place))
        self.little = ()
        if word.role != "weak":
            self._lead = ""

    def _deny(self, role: str) -> None:
        if role == "ban" or (role in ("without", "proviso") and self._denying):
            self._denying = role == "ban"
            self.words[self._start :] = [word._replace(denied=self._denying) for word in self.words[self._start :]]
        elif role == "proviso":
            self._next_clause()
        else:
            self._denying = True

    def _next_clause(self) -> None:
        self._clause += 1
        self._start = len(self.words)
        self._denying = self._leaving = False
        self._lead = ""


def _looks_like_name(written: str, opens_sentence: bool) -> bool:
    return not (written.isalpha() and written[1:].islower() and (written.islower() or opens_sentence))


def _hour(digits: str, following: list[str]) -> str | None:
    """A time of day in one form, if the number is one."""
    suffix = following[0] if following else ""
    match = re.fullmatch(r"(\d\d?)(?::(\d\d))?", digits)
    if not match or not (match[2] or suffix in ("am", "pm", "点", "утра")):
        return None
    return f"{int(match[1]) % 12 + 12 if suffix == 'pm' else int(match[1])}:{match[2] or '00'}"
