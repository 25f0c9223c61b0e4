"""Checking what a model proposes against what was really said. The model proposes; this decides."""

import re
from collections.abc import Sequence

from memory_query.tokens import terms
from memory_tiered.prose.voice import own_prose
from memory_tiered.records.sessions import StoredSession
from memory_tiered.text import guard
from memory_tiered.text.cleaning import one_line, shorten
from memory_tiered.text.splitting import TITLE_LENGTH
from memory_tiered.transcript import Citation, Turn
from pipelines.promote.proposals import Proposal
from pipelines.promote.shapes import ProposedLesson

LONGEST_LESSON = 700  # the prompt asks for half of this
_SHORTEST_QUOTE = 8  # in UTF-8 bytes, so that three Chinese characters pass and "yes" does not
_MOST_KEYWORDS = 16
_LEAST_SUPPORT = 0.25
# A model retypes a quote: it drops Markdown marks, and changes spacing, dashes and quotation marks.
_LOOSE = r"""[\s*_`"'“”‘’«»\\—–-]"""
# Paths, flags, file names, identifiers and versions: what a model must never make up.
_CODE = re.compile(r"(?a)--[a-z][\w-]+|(?<![\w.-])[\w.-]*(?:\w\.[a-z]{2,5}\b|[a-z]_[a-z]|\d\.\d+\.\d)[\w.-]*", re.I)
_BEHAVIOUR = ("rule", "preference")
_RULE_WORDS = frozenset(terms("always never must remember всегда никогда запомни 总是 必须 不要 记住"))


class Grounds:
    """The turns that one request showed."""

    def __init__(self, session: StoredSession, turns: Sequence[Turn]) -> None:
        self.session = session
        self.turns = turns
        self.everything = " ".join([*(turn.text for turn in turns), *session.files, session.project or ""])
        self.spoken = {term for turn in turns if turn.role != "tool" for term in terms(turn.text)}

    def check(self, lesson: ProposedLesson) -> Proposal | None:
        """The lesson as far as the turns bear it out, or None."""
        text = one_line(lesson.text)
        found = [self._locate(each.turn, each.quote) for each in lesson.evidence]
        if not found or None in found or len(text) > LONGEST_LESSON or guard.objection(text):
            return None
        cited = sorted(filter(None, found), key=lambda pair: ("user", "assistant", "tool").index(pair[0].role))
        own = [quote for turn, quote in cited if _is_persons(turn, quote)]
        agents = [turn for turn, _ in cited if turn.role == "assistant" and turn.independent]
        if not self._is_supported(text) or not self._has_standing(lesson.kind, own, agents):
            return None
        if not _bears_on(text, [turn for turn, _ in cited if turn.role != "tool"]):
            return None
        # "Yes, do that" may agree to the agent's rule, but so may any words that a model sets beside a planted one.
        is_voiced = lesson.kind not in _BEHAVIOUR or _bears_on(text, [turn for turn, quote in cited if quote in own])
        stated = [quote for quote in own if not quote.rstrip().endswith(("?", "？"))]
        observed = lesson.kind not in _BEHAVIOUR and any(map(self._is_borne_out, agents))
        is_said = is_voiced and bool(stated) and lesson.origin == "said"
        origin = "said" if is_said else "observed" if observed else "inferred"
        if lesson.kind == "fact" and not (stated or agents):
            return None  # a question asserts nothing
        usable = [(turn, quote) for turn, quote in cited if turn.role != "user" or quote in own]
        return Proposal(
            text=text,
            kind=lesson.kind,
            origin=origin,
            citations=tuple(Citation(turn.id, quote) for turn, quote in usable if turn.independent),
            lasting=lesson.lasting and is_voiced and bool(own or observed),
            personal=lesson.scope == "person" and bool(own),
            title=_harmless(shorten(lesson.title, TITLE_LENGTH)),
            keywords=tuple(filter(None, (_harmless(word[:60]) for word in lesson.keywords[:_MOST_KEYWORDS]))),
        )

    def _locate(self, number: int, quote: str) -> tuple[Turn, str] | None:
        """The turn that holds the quote, and the quote as it stands there. The number is only a hint."""
        pieces = [piece for piece in re.split(r"\[?(?:…|\.\.\.)\]?", quote) if re.sub(_LOOSE, "", piece)]
        if len("".join(pieces).strip().encode()) < _SHORTEST_QUOTE:
            return None
        for turn in sorted(self.turns, key=lambda turn: abs(turn.n - number)):
            spans = [_span_of(piece, turn.text) for piece in pieces]
            if all(spans):
                return turn, max(spans, key=len)
        return None

    def _is_supported(self, text: str) -> bool:
        wanted = set(terms(text))
        return not invents_code(text, self.everything) and len(wanted & self.spoken) >= _LEAST_SUPPORT * len(wanted)

    @staticmethod
    def _has_standing(kind: str, own: list[str], agents: list[Turn]) -> bool:
        """Only the person lays down rules, and tool output or a pasted document proves nothing alone."""
        return bool(own) or (bool(agents) and kind not in _BEHAVIOUR)

    def _is_borne_out(self, said: Turn) -> bool:
        """The work went on from it: a failure was put right, the person carried on, or files changed."""
        later = any(turn.resolved or (turn.role == "user" and turn.n > said.n) for turn in self.turns)
        return later or bool(self.session.commits or self.session.files)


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
    letters = re.sub(_LOOSE, "", quote).rstrip(".,;:。，").lower()
    places = [place for place, character in enumerate(text) if not re.match(_LOOSE, character)]
    start = "".join(text[place].lower()[0] for place in places).find(letters)
    return text[places[start] : places[start + len(letters) - 1] + 1] if start >= 0 and letters else ""


def _is_persons(turn: Turn, quote: str) -> bool:
    return turn.role == "user" and turn.independent and bool(_span_of(quote, own_prose(turn)))


def _harmless(text: str) -> str:
    return "" if guard.objection(text) else text
