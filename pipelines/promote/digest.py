"""A session's turns made compact for a model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from memory_tiered.prose.exchanges import Exchange
from memory_tiered.text.cleaning import shorten
from memory_tiered.text.index_text import narrates
from memory_tiered.text.splitting import split
from memory_tiered.transcript import Turn
from pipelines.models.tasks import size_of

_ANNOUNCEMENT = 240
_REMARK = 40  # shorter than this, it is "Good." or "Now the tests."
_LONGEST = {"person": 12_000, "agent": 3000, "context": 2000, "failure": 700}
_BETWEEN_STEPS = 800  # an agent puts what matters into the reply that it ends on
_MARKUP = 40
_SHORTEST_IN_GIST = 200


@dataclass(frozen=True)
class Line:
    turn: Turn
    who: str
    text: str

    @property
    def size(self) -> int:
        return size_of(self.text) + sum(map(size_of, self.turn.sequel)) + _MARKUP


def lines(turns: Iterable[Turn], room: int) -> Iterator[Line]:
    """None is longer than `room`."""
    for turn, following in pairwise(chain(turns, [None])):
        assert turn
        who, text = _who(turn), turn.text
        goes_on = who == "agent" and following is not None and following.role != "user"
        if goes_on and not (text := _findings(text)):
            continue
        longest = min(_BETWEEN_STEPS if goes_on else _LONGEST[who], room * len(text) // size_of(text))
        yield Line(turn, who, without_middle(text, longest))


def gist(talk: Sequence[Exchange], room: int) -> list[Line]:
    """The prompts and the replies that close them, cut to fit `room`. A reply opens with its outcome."""
    turns = [turn for each in talk for turn in [*([each.prompt.turn] if each.prompt else []), *each.closings[:1]]]
    if len(turns) > (most := max(room // _SHORTEST_IN_GIST, 2)):
        turns = turns[: most // 3] + turns[most // 3 - most :]
    kept: dict[str, Line] = {}
    # The short ones go first, so that the long ones share the room that they leave.
    for left, turn in zip(range(len(turns), 0, -1), sorted(turns, key=lambda turn: len(turn.text)), strict=True):
        share = max(room // left, _SHORTEST_IN_GIST) - _MARKUP
        kept[turn.id] = Line(turn, _who(turn), shorten(turn.text, share * len(turn.text) // size_of(turn.text)))
        room -= kept[turn.id].size
    return [kept[turn.id] for turn in turns]


def _findings(text: str) -> str:
    """What an agent says between two steps, less the short sentences in which it announces the next."""
    kept = "".join(each for each in split(text) if not (narrates(each) and size_of(each) < _ANNOUNCEMENT)).strip()
    return kept if size_of(kept) >= _REMARK else ""


def _who(turn: Turn) -> str:
    if turn.role == "tool":
        return "failure"
    if not turn.independent:
        return "context"
    return "person" if turn.role == "user" else "agent"


def without_middle(text: str, limit: int) -> str:
    """A message opens with its subject and closes with its conclusion."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[… {len(text) - limit:,} characters left out …]\n{text[-limit // 2 :]}"
