"""Finding the fix that belongs to a claim."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memory_tiered.prose.assertions import Assertion, Ground, stands
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Step
from memory_tiered.prose.sentences import MAX_LESSON, Sentence, finished, names, size, terms
from memory_tiered.transcript import Citation

_SEARCHED = 40  # sentences after a claim
_SHARED = 3  # terms that tie a fix to a claim when nothing else does
_ENOUGH = 2.5  # points, of those that _points gives
_BRIEF = 140  # characters
_LABEL = 12  # characters kept free for the label of a fix
_JOINTS = (", ", "; ", " — ", "，", "；")


class Remedy(NamedTuple):
    text: str
    sentence: Sentence
    distance: int  # sentences between the claim and this one
    is_labelled: bool  # the agent itself calls it the fix

    @property
    def citation(self) -> Citation:
        return self.sentence.citation


def remedy_for(assertion: Assertion, work: Sequence[Step], next_exchange: Sequence[Step]) -> Remedy | None:
    """The sentence that best says what was done about the claim. `work` is the rest of its own exchange."""
    if assertion.ground in (Ground.REPAIRED, Ground.DECIDED):
        return None
    about, room = terms(assertion.text), MAX_LESSON - len(assertion.text) - _LABEL
    if not assertion.is_cause:
        return next(
            (each for each in _remedies([*assertion.rest, *_told(work)], room) if _acts_on(each, assertion)), None
        )
    scored = [(_points(each, assertion, about), each) for each in _remedies([*assertion.rest, *_told(work)], room)]
    if fitting := [(points, each) for points, each in scored if points >= _ENOUGH]:
        return max(fitting, key=lambda pair: pair[0])[1]
    late = (each for each in _remedies(_told(next_exchange), room) if len(about & terms(each.text)) >= _SHARED)
    return next((each._replace(distance=_SEARCHED) for each in late), None)


def deed_after(assertion: Assertion) -> Remedy | None:
    """What the agent did straight after naming a cause. Only a command that then passed makes it the fix."""
    for whole in assertion.rest[:1] if assertion.is_cause else ():
        deed = whole.after(Cue.FILLER)
        if deed.has(Cue.ACTED) and not deed.asks and not deed.has(Cue.HEDGE, Cue.UNCHANGED):
            deed = deed.after(Cue.MYSELF).before(Cue.ASIDE)
            if text := _first_clauses(deed.text, MAX_LESSON - len(assertion.text) - _LABEL):
                return Remedy(finished(text), deed, 0, is_labelled=False)
    return None


def _acts_on(remedy: Remedy, assertion: Assertion) -> bool:
    """A fact needs no fix, so it takes one only if that is brief, and is called so or changes what the fact names."""
    quoted = {name for name in names(assertion.text) if f"`{name}" in assertion.text.lower()}
    is_related = (remedy.is_labelled and remedy.sentence.has(Cue.APPLIED, Cue.REMEDY)) or any(
        name in remedy.text.lower() for name in quoted
    )
    return is_related and len(remedy.text) <= _BRIEF


def _points(remedy: Remedy, assertion: Assertion, about: set[str]) -> float:
    adjoins = remedy.distance < (min(len(assertion.rest), 2) or 1)
    shared = min(len(about & terms(remedy.text)), _SHARED)
    return shared + _ENOUGH * adjoins + 1.5 * remedy.is_labelled + 0.5 * remedy.sentence.has(Cue.CONTRAST)


def _told(work: Sequence[Step]) -> list[Sentence]:
    replies = (step for step in work if step.turn.role == "assistant")
    return list(islice((sentence for reply in replies for sentence in reply.sentences), _SEARCHED))


def _remedies(following: Sequence[Sentence], room: int) -> Iterator[Remedy]:
    """Each sentence that tells of a change, other than one from a list of choices."""
    among_choices = announced = False
    for n, whole in enumerate(following[:_SEARCHED]):
        if not whole.is_item:
            among_choices = whole.introduces and whole.has(Cue.CHOICES)
        bare = whole.after(Cue.FILLER)
        sentence = bare.after(Cue.FIX)
        is_labelled = announced or sentence is not bare or whole.is_under(Cue.FIX)
        announced = sentence is not bare and not sentence.text
        if not (is_labelled or sentence.has(Cue.APPLIED, Cue.REMEDY, Cue.PLANNED)):
            continue
        sentence = sentence.after(Cue.PLANNED, Cue.MYSELF).before(Cue.ASIDE)
        if among_choices or whole.is_under(Cue.CHOICES) or sentence.has(Cue.CHOICES, Cue.UNCHANGED):
            continue
        text = _first_clauses(_with_command(sentence, following[n + 1 : n + 2]), room)
        if size(text) > 1 and stands(sentence) and not (is_labelled and sentence.has(Cue.DANGLING)):
            yield Remedy(finished(text), sentence, n, is_labelled)


def _with_command(fix: Sentence, following: Sequence[Sentence]) -> str:
    """With the one line of code that it, or a few words after it, introduces."""
    lead_ins = (each for each in following if each.paragraph == fix.paragraph and size(each.text) < 5)
    snippet = next((each.snippet for each in [fix, *lead_ins] if each.snippet), "")
    return f"{fix.text.rstrip('.:。：')}: `{snippet}`" if snippet else fix.text


def _first_clauses(text: str, room: int) -> str:
    """As much as fits and ends with a clause, which may be nothing."""
    if len(text) <= room:
        return text
    cut = text[: max(*(text.rfind(joint, 0, room) for joint in _JOINTS), 0)]
    return cut if cut.count("`") % 2 == 0 and cut.count("(") == cut.count(")") else ""
