"""How a failure showed itself, in the words by which it will be looked up."""

from typing import NamedTuple

from memory_tiered.prose import cues
from memory_tiered.prose.assertions import Assertion, Ground, stands
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Step
from memory_tiered.prose.sentences import finished, size, terms
from memory_tiered.prose.voice import error_message
from memory_tiered.transcript import Citation

_FEWEST_WORDS = 5
_LONGEST_REPORT = 140
_LONGEST_COMMAND = 40


class Symptom(NamedTuple):
    text: str
    citation: Citation


def symptom_of(assertion: Assertion, source: Step | None) -> Symptom | None:
    """From the call that had just failed, or from the person's prompt."""
    if source is None or assertion.ground is Ground.CONCEDED:
        return None
    return _message(assertion, source) or _report(source)


def _message(assertion: Assertion, source: Step) -> Symptom | None:
    message = error_message(source.turn.text)
    answers_it = assertion.is_cause and assertion.sentences[0].paragraph < 2
    if not message or _gives_orders(message) or not (answers_it or terms(message) & terms(assertion.text)):
        return None
    command = source.turn.text.partition("\n")[0].removesuffix(" 2>&1")
    named = f"`{command}`: " if source.turn.role == "tool" and len(command) <= _LONGEST_COMMAND else ""
    return Symptom(f'{named}"{message}"', Citation(source.turn.id, message))


def _gives_orders(message: str) -> bool:
    """A program's output must not smuggle an instruction into memory."""
    return cues.marks(message.partition(": ")[2], Cue.RULE, Cue.REMEMBER, Cue.PRACTICE, Cue.TASK)


def _report(prompt: Step) -> Symptom | None:
    for whole in prompt.sentences[:2]:
        report = whole.after(Cue.FILLER)
        fits = size(report.text) >= _FEWEST_WORDS and len(report.text) <= _LONGEST_REPORT and not report.introduces
        if fits and report.has(Cue.TROUBLE) and stands(report) and not report.has(Cue.DANGLING, Cue.TASK, Cue.PERSISTS):
            return Symptom(finished(report.text), report.citation)
    return None
