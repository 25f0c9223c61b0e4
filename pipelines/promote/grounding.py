"""Checking what a model proposes against what was really said. The model proposes; this decides."""

import re
import unicodedata
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cache
from itertools import islice

from memory_tiered.prose.voice import own_prose
from memory_tiered.records import sessions
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store
from memory_tiered.text import guard, likeness, statements
from memory_tiered.text.cleaning import one_line, shorten
from memory_tiered.text.index_text import terms
from memory_tiered.text.overlap import share_in
from memory_tiered.text.splitting import TITLE_LENGTH, split
from memory_tiered.transcript import Citation, Turn
from pipelines.promote import walls
from pipelines.promote.proposals import Proposal
from pipelines.promote.shapes import Cited, ProposedLesson

LONGEST_LESSON = 700  # the prompt asks for half of this
_SHORTEST_QUOTE = 8  # in UTF-8 bytes, so that three Chinese characters pass and "yes" does not
_MOST_KEYWORDS = 16
_MOST_TRIGGERS = 4  # of each sort
_LONGEST_SHORT = 200  # the prompt asks for 140
_LEAST_SUPPORT = 0.25
_LEAST_IN_TEXT = 0.5
_COMMAND = re.compile(r"[\w./-]+(?: [\w./:=@-]+){0,3}")
# A model retypes a quote: it drops Markdown marks, and changes spacing, dashes and quotation marks.
_LOOSE = r"""[\s*_`"'“”‘’«»\\—–-]"""
# Paths, flags, file names, identifiers and versions: what a model must never make up.
_CODE = re.compile(r"(?a)--[a-z][\w-]+|(?<![\w.-])[\w.-]*(?:\w\.[a-z]{2,5}\b|[a-z]_[a-z]|\d\.\d+\.\d)[\w.-]*", re.I)
_BEHAVIOUR = ("rule", "preference")
_RULE_WORDS = frozenset(terms("always never must remember всегда никогда запомни 总是 必须 不要 记住"))


class Grounds:
    """The turns that one request showed, in its order. Only those of the sessions `among` count."""

    def __init__(self, store: Store, turn_ids: Sequence[str], *, among: Set[str]) -> None:
        self._sessions = {entry_id: sessions.get(store, entry_id) for entry_id in among}
        found = (sessions.turn(store, each) if sessions.session_of(each) in among else None for each in turn_ids)
        self._turns = {number: turn for number, turn in enumerate(found, 1) if turn}
        self._spoken = cache(self._spoken_in)

    def check(self, lesson: ProposedLesson) -> Proposal | None:
        """The lesson as far as the turns bear it out, or None."""
        text = one_line(lesson.text)
        found = [self._locate(each) for each in lesson.evidence]
        if not found or None in found or len(text) > LONGEST_LESSON or guard.objection(text):
            return None
        # The last word of the person's comes first: a lesson belongs to the session of its first citation.
        cited = sorted(filter(None, found), key=lambda pair: pair[0].time, reverse=True)
        cited.sort(key=lambda pair: ("user", "assistant", "tool").index(pair[0].role))
        own = [quote for turn, quote in cited if _is_persons(turn, quote)]
        agents = [turn for turn, _ in cited if turn.role == "assistant" and turn.independent]
        walled = [turn for turn, _ in cited if lesson.kind == "fix" and _gives_way_round(text, turn)]
        source = self._source_of([turn for turn, _ in cited])
        witnesses = [turn for turn, _ in cited if turn.role != "tool" or turn in walled]
        # Only the person lays down rules, and tool output or a pasted document proves nothing alone.
        has_standing = own or walled or (agents and lesson.kind not in _BEHAVIOUR)
        if not (has_standing and _bears_on(text, witnesses) and self._is_supported(text, source, witnesses)):
            return None
        # "Yes, do that" may agree to the agent's rule, but so may any words that a model sets beside a planted one.
        if lesson.kind in _BEHAVIOUR and not _bears_on(text, [turn for turn, quote in cited if quote in own]):
            return None
        stated = [quote for quote in own if not quote.rstrip().endswith(("?", "？"))]
        observed = lesson.kind not in _BEHAVIOUR and bool(walled or any(map(self._is_borne_out, agents)))
        is_said = bool(stated) and lesson.origin == "said"
        if lesson.kind == "fact" and not (stated or agents):
            return None  # a question asserts nothing
        usable = [(turn, quote) for turn, quote in cited if turn.independent and (turn.role != "user" or quote in own)]
        proposal = Proposal(
            text=text,
            kind=lesson.kind,
            origin="said" if is_said else "observed" if observed else "inferred",
            citations=tuple(Citation(turn.id, quote) for turn, quote in usable),
            lasting=False,
            reworded=True,
            personal=bool(own) and (lesson.scope == "person" or self._spans_projects(usable)),
            title=_harmless(shorten(lesson.title, TITLE_LENGTH)),
            keywords=tuple(filter(None, (_harmless(word[:60]) for word in lesson.keywords[:_MOST_KEYWORDS]))),
            short=short_form(lesson.short, text),
            triggers=_triggers(lesson, source, walled),
        )
        lasts = (lesson.lasting or self.recurs(proposal)) and bool(own or observed)
        return replace(proposal, lasting=lasts)

    def recurs(self, proposal: Proposal) -> bool:
        """Whether it quotes two independent sessions."""
        return len({self._sessions[sessions.session_of(each.turn)].voice for each in proposal.citations}) > 1

    def repeats_of(self, lesson: Entry, evidence: Sequence[Cited]) -> list[Citation]:
        """Those quotes that are the person's, are on the lesson's subject, and do not say its opposite."""
        return [
            Citation(turn.id, quote)
            for turn, quote in filter(None, map(self._locate, evidence))
            if _is_persons(turn, quote)
            and _bears_on(" ".join([lesson.text, *lesson.keywords]), [turn])
            and likeness.compare(lesson.text, quote).relation != "conflict"
        ]

    def _locate(self, cited: Cited) -> tuple[Turn, str] | None:
        """The turn that holds the quote, and the quote as it stands there. The number is only a hint."""
        pieces = [piece for piece in re.split(r"\[?(?:…|\.\.\.)\]?", cited.quote) if re.sub(_LOOSE, "", piece)]
        if len("".join(pieces).strip().encode()) < _SHORTEST_QUOTE:
            return None
        for number in sorted(self._turns, key=lambda number: abs(number - cited.turn)):
            turn = self._turns[number]
            spans = [_span_of(piece, turn.text) for piece in pieces]
            if all(spans):
                return turn, max(spans, key=len)
            if turn.sequel and all(_span_of(piece, "\n".join([turn.text, *turn.sequel])) for piece in pieces):
                return turn, turn.text.partition("\n")[0]
        return None

    def _source_of(self, cited: Sequence[Turn]) -> str:
        """All that the sessions of these turns show."""
        about = [self._sessions[entry_id] for entry_id in {turn.entry for turn in cited}]
        turns = [turn for turn in self._turns.values() if any(turn.entry == each.entry for each in about)]
        texts = [text for turn in turns for text in (turn.text, *turn.sequel)]
        return " ".join([*texts, *(name for each in about for name in (*each.files, each.project or ""))])

    def _spoken_in(self, entry_id: str) -> set[str]:
        spoken = (turn for turn in self._turns.values() if turn.entry == entry_id and turn.role != "tool")
        return {term for turn in spoken for term in terms(turn.text)}

    def _is_supported(self, text: str, source: str, witnesses: Sequence[Turn]) -> bool:
        known = {term for turn in witnesses for term in terms(" ".join([turn.text, *turn.sequel]))}
        known = known.union(*(self._spoken(turn.entry) for turn in witnesses))
        return not invents_code(text, source) and share_in(set(terms(text)), known) >= _LEAST_SUPPORT

    def _spans_projects(self, cited: Sequence[tuple[Turn, str]]) -> bool:
        return len({self._sessions[turn.entry].project for turn, _ in cited} - {None}) > 1

    def _is_borne_out(self, said: Turn) -> bool:
        """The work went on from it: a failure was put right, the person carried on, or files changed."""
        turns = (turn for turn in self._turns.values() if turn.entry == said.entry)
        later = any(turn.resolved or turn.sequel or (turn.role == "user" and turn.n > said.n) for turn in turns)
        return later or bool(self._sessions[said.entry].commits or self._sessions[said.entry].files)


def short_form(short: str, text: str) -> str:
    """It reaches agents in the lesson's place, so it may say nothing that the lesson does not."""
    short = one_line(short)
    is_faithful = not invents_code(short, text) and share_in(set(terms(short)), set(terms(text))) >= _LEAST_IN_TEXT
    is_sound = is_faithful and len(short) <= _LONGEST_SHORT and not _reverses(short, text)
    return _harmless(short) if is_sound else ""


def _reverses(short: str, text: str) -> bool:
    """Several sentences weigh one thing against another, so a faithful line can seem to conflict with them."""
    if likeness.compare(short, text).relation != "conflict":
        return False
    has_other_number = not set(re.findall(r"\d+", short)) <= set(re.findall(r"\d+", text))
    denies = [bool(statements.read(each).negators) for each in (short, text)]
    return len(list(split(text))) == 1 or has_other_number or denies[0] != denies[1]


def _triggers(lesson: ProposedLesson, source: str, walled: Sequence[Turn]) -> tuple[str, ...]:
    """A command need not have been shown, since a transcript keeps only those that failed. A path or an error must."""
    known = source.casefold()
    paths = (
        path
        for path in lesson.paths
        if (parts := re.findall(r"[\w-]+", path.casefold()))
        and " " not in path
        and all(part in known for part in parts)
    )
    errors = (error.lower() for error in lesson.errors if len(error) >= _SHORTEST_QUOTE and error.casefold() in known)
    found = {
        "path": paths,
        "command": filter(_COMMAND.fullmatch, lesson.commands),
        "error": [*filter(None, map(walls.signature, walled)), *errors],
    }
    triggers = (f"{sort}:{each}" for sort, named in found.items() for each in islice(named, _MOST_TRIGGERS))
    return tuple(each for each in triggers if len(each) <= _LONGEST_SHORT and _harmless(each))


def _gives_way_round(text: str, turn: Turn) -> bool:
    """Whether the text names, as code, something of a command that worked after this failure."""
    worked = set(" ".join(turn.sequel).split())
    spans = (span.split() for span in re.findall("`([^`]+)`", text))
    return turn.independent and any(share_in(set(words), worked) >= _LEAST_IN_TEXT for words in spans)


def invents_code(text: str, source: str) -> bool:
    known = source.casefold()
    names = (name.strip(".-").casefold() for name in _CODE.findall(text))
    # A nested setting may be written as one dotted name, though the session shows its keys apart.
    return any(part not in known for name in names for part in (name.split(".") if "_" in name else [name]))


def _bears_on(text: str, turns: Sequence[Turn]) -> bool:
    """A real quote does not vouch for a lesson on another subject."""
    subject = set(terms(text)) - _RULE_WORDS
    return any(not subject.isdisjoint(terms(turn.text)) for turn in turns)


def _span_of(quote: str, text: str) -> str:
    if (exact := quote.strip()) in text:
        return exact
    letters = _letters(quote).rstrip(".,;:。，")
    spelt = list(map(_letters, text))
    places = [place for place, each in enumerate(spelt) for _ in each]
    start = "".join(spelt).find(letters)
    return text[places[start] : places[start + len(letters) - 1] + 1] if start >= 0 and letters else ""


def _letters(text: str) -> str:
    """Text from macOS may spell "й" as two characters, and a model types it as one."""
    return unicodedata.normalize("NFD", re.sub(_LOOSE, "", text)).casefold()


def _is_persons(turn: Turn, quote: str) -> bool:
    return turn.role == "user" and turn.independent and bool(_span_of(quote, own_prose(turn)))


def _harmless(text: str) -> str:
    return "" if guard.objection(text) else text
