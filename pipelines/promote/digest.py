"""A session's turns made compact for a model, in as many parts as it takes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from memory_tiered.transcript import Turn

PART_LENGTH = 48_000
_NARRATION = 110  # shorter than this, what the agent says between two steps is "Now the tests."
_LONGEST = {"person": 24_000, "agent": 5000, "context": 4000, "failure": 700}
_MARKUP_LENGTH = 40


@dataclass(frozen=True)
class Line:
    turn: Turn
    who: str
    text: str


def parts(turns: Iterable[Turn]) -> Iterator[list[Line]]:
    """Filled from the start, so that the earlier parts stay the same when the session grows."""
    part: list[Line] = []
    length = 0
    for line in _lines(turns):
        size = len(line.text) + _MARKUP_LENGTH
        if part and length + size > PART_LENGTH:
            yield part
            part, length = [], 0
        part.append(line)
        length += size
    if part:
        yield part


def _lines(turns: Iterable[Turn]) -> Iterator[Line]:
    for turn, following in pairwise(chain(turns, [None])):
        assert turn
        who = _who(turn)
        goes_on = following is not None and following.role == "assistant" and following.independent
        if not (who == "agent" and goes_on and len(turn.text.encode()) < _NARRATION and _announces(turn.text)):
            yield Line(turn, who, _without_middle(turn.text, _LONGEST[who]))


def _who(turn: Turn) -> str:
    if turn.role == "tool":
        return "failure"
    if not turn.independent:
        return "context"
    return "person" if turn.role == "user" else "agent"


def _announces(text: str) -> bool:
    """One sentence. With a second, the first is often a finding: "The flag is gone. Let me fix that." """
    return not any(end in text[:-1] for end in (". ", "。", " - ", " — "))


def _without_middle(text: str, limit: int) -> str:
    """A message opens with its subject and closes with its conclusion."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[… {len(text) - limit:,} characters left out …]\n{text[-limit // 2 :]}"
