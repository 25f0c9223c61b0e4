"""A session as a row of exchanges: what the person asked, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from memory_tiered.prose.cues import Cue
from memory_tiered.prose.sentences import Sentence, size
from memory_tiered.prose.voice import own_sentences
from memory_tiered.transcript import Turn

_NOD = 3  # words, as in "yes, do it"


@dataclass
class Step:
    """A turn, cut into sentences when they are first needed."""

    turn: Turn

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Only a prompt's, and of those only the person's own."""
        return own_sentences(self.turn) if self.turn.role == "user" else []

    def opens_with(self, *any_of: Cue) -> bool:
        return any(sentence.has(*any_of) for sentence in self.sentences[:2])


@dataclass
class Exchange:
    prompt: Step | None  # None where a session opens with a plan, or a window opens in mid-reply
    work: list[Step] = field(default_factory=list)  # replies, failed calls, and the person's nods

    @property
    def steps(self) -> list[Step]:
        return [self.prompt, *self.work] if self.prompt else self.work

    @property
    def closings(self) -> list[Turn]:
        """The replies after which the agent waited for the person, the last one first."""
        spoken = [step.turn for step in self.work if step.turn.role != "tool"]
        runs = (list(turns) for role, turns in groupby(spoken, lambda turn: turn.role) if role == "assistant")
        return [run[-1] for run in runs][::-1]


def exchanges(turns: Sequence[Turn]) -> list[Exchange]:
    """Of the turns that can be evidence."""
    found: list[Exchange] = []
    for step in (Step(turn) for turn in turns if turn.independent):
        if step.turn.role == "user" and not (found and _is_nod(step)):
            found.append(Exchange(step))
        elif found:
            found[-1].work.append(step)
        else:
            found.append(Exchange(None, [step]))
    return found


def _is_nod(step: Step) -> bool:
    return size(step.turn.text[:100]) <= _NOD and not step.opens_with(Cue.OBJECTION, Cue.PERSISTS, Cue.TROUBLE)
