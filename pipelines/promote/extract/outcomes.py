"""Whether the rest of a session bears an agent's claim out, or refutes it."""

from collections.abc import Sequence
from functools import cached_property

from memory_tiered.prose.assertions import Assertion, Ground
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Exchange, Step
from memory_tiered.prose.sentences import Sentence, names, terms
from memory_tiered.prose.voice import error_message
from memory_tiered.text.overlap import overlap

_HORIZON = 3  # exchanges; by then the talk has moved on
_SAME_SUBJECT = 0.25
_OPENING = 500  # characters of a turn that say what it is about


def reports_success(sentence: Sentence) -> bool:
    return sentence.has(Cue.SUCCESS) and not sentence.asks and not sentence.has(Cue.UNPROVEN)


def _touches(step: Step, about: set[str], fewest: int) -> bool:
    said = terms(step.turn.text[:_OPENING])
    return len(about & said) >= fewest and overlap(about, said) >= _SAME_SUBJECT


def _is_conceded(exchange: Exchange) -> bool:
    """A doubt can be put very mildly. That the agent gives way shows what it was."""
    return any(step.turn.role == "assistant" and step.opens_with(Cue.CONCESSION) for step in exchange.work[:2])


class Sequel:
    """What followed a claim, which was made at one step of one exchange."""

    def __init__(self, assertion: Assertion, session: Sequence[Exchange], exchange: int, step: int) -> None:
        self.assertion = assertion
        self.exchange = session[exchange]
        self.reply, *self.work = self.exchange.steps[step:]
        self.later = session[exchange + 1 : exchange + 1 + _HORIZON]
        self.answer = self.later[0].prompt if self.later else None

    def refutes(self) -> bool:
        if any(step.turn.role == "assistant" and step.opens_with(Cue.RETRACTION) for step in self.work):
            return True
        if self.answer and (self.answer.opens_with(Cue.PERSISTS) or self._error_recurs(self.answer)):
            return True
        about = terms(self.assertion.text)
        if self.answer and _is_conceded(self.later[0]) and _touches(self.answer, about, 2) and not self._succeeded:
            return True
        for distance, exchange in enumerate(self.later):
            for step in exchange.steps:
                cues = (Cue.PERSISTS, Cue.OBJECTION) if step.turn.role == "user" else (Cue.RETRACTION,)
                if step.opens_with(*cues) and _touches(step, about, 2 + distance):
                    return True
        return False

    def _error_recurs(self, answer: Step) -> bool:
        message = error_message(self.exchange.prompt.turn.text) if self.exchange.prompt else ""
        return bool(message) and message in answer.turn.text

    def bears_out(self) -> bool:
        if self.assertion.ground is Ground.CONCEDED:
            return True
        failures = [step.turn for step in self.exchange.work if step.turn.role == "tool"]
        if any(failure.resolved for failure in failures):
            return True
        people = [step for step in [*self.work, self.answer] if step and step.turn.role == "user"]
        if any(step.opens_with(Cue.APPROVAL) for step in people):
            return True
        if self._succeeded or (self._told and self.assertion.ground is Ground.TESTED):
            return True
        return not failures and self._is_accepted(any(sentence.has(Cue.APPLIED) for sentence in self._told))

    @cached_property
    def _told(self) -> list[Sentence]:
        """What was said from the claim on, and after the last failure."""
        told = list(self.reply.sentences)
        for step in self.work:
            if step.turn.role == "tool":
                told.clear()
            told += step.sentences
        return told

    @property
    def _succeeded(self) -> bool:
        return any(map(reports_success, self._told))

    def _is_accepted(self, changed: bool) -> bool:
        """The person met the trouble themselves, and after the answer they did not bring it up again."""
        prompt = self.exchange.prompt
        if prompt is None:
            return False
        if self.answer:
            explains = self.assertion.ground is Ground.ANNOUNCED and self.assertion.has(Cue.BEHAVIOUR)
            return changed or explains or self.exchange.reports_trouble
        seen = prompt.turn.text[:_OPENING].lower()
        return (
            changed and self.assertion.has(Cue.BEHAVIOUR) and any(name in seen for name in names(self.assertion.text))
        )
