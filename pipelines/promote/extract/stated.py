"""Lessons in the person's own words: rules, preferences, corrections, decisions and facts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory_tiered.prose import cues
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import REMARK, Exchange, Step
from memory_tiered.prose.sentences import MAX_LESSON, Sentence, joined, names, size, terms
from memory_tiered.prose.voice import error_message, is_error_line
from memory_tiered.text.overlap import overlap
from pipelines.promote.proposals import Proposal

_FEWEST_WORDS = 3
_SHORT = 6  # words; a shorter unmarked sentence leans on the talk around it
_MOST_WORDS = 60
_SAME_RULE = 0.65  # the share of terms that two wordings have in common


@dataclass(frozen=True)
class _Reading:
    kind: str
    origin: str
    lasting: bool


_RULE = _Reading("rule", "said", True)
_CORRECTION = _Reading("rule", "inferred", True)
_HABIT = _Reading("workflow", "inferred", False)


@dataclass(frozen=True)
class _Setting:
    """What the rest of the turn, and the reply to it, say about each of its sentences."""

    objects: bool
    is_conceded: bool
    sets_task: bool
    is_remark: bool  # short and free of logs, so that even an unmarked sentence is surely the person's


def stated_lessons(session: Sequence[Exchange]) -> Iterator[Proposal]:
    steps = [step for exchange in session for step in exchange.steps]
    previous: list[Proposal] = []
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        if step.turn.role == "user":
            setting = _setting(step, following)
            current = list(_lessons(step.sentences, setting))
            yield from (each for each in previous if not (setting.objects and _is_taken_back(each, current)))
            previous = current
    yield from previous


def _is_taken_back(lesson: Proposal, corrections: Sequence[Proposal]) -> bool:
    """As "Always use port 8080" is by "No wait, always use port 9090"."""
    return any(overlap(terms(lesson.text), terms(each.text)) >= _SAME_RULE for each in corrections)


def _setting(step: Step, reply: Step | None) -> _Setting:
    conceded = reply is not None and reply.turn.role == "assistant" and cues.marks(reply.turn.text[:50], Cue.CONCESSION)
    bare = [sentence.after(Cue.FILLER) for sentence in step.sentences]
    return _Setting(
        objects=step.opens_with(Cue.OBJECTION),
        is_conceded=conceded,
        sets_task=any(each.has(Cue.TASK) and not each.has(Cue.PRACTICE) for each in bare),
        is_remark=len(step.turn.text) <= REMARK and not error_message(step.turn.text),
    )


def _lessons(said: Sequence[Sentence], setting: _Setting) -> Iterator[Proposal]:
    to_keep = False  # under a line such as "Remember:"
    used = -1
    for n, whole in enumerate(said):
        bare = _rule_clause(whole.after(Cue.FILLER).before(Cue.TAG))
        sentence = bare.after(Cue.REMEMBER)
        marked, sentence = sentence is not bare, sentence.after(Cue.FILLER, Cue.REMEMBER)
        is_stressed = whole.has(Cue.STRESS) and setting.is_remark and not whole.has(Cue.TROUBLE, Cue.LOOKS)
        kept = marked or is_stressed or (to_keep and (whole.is_item or said[n - 1].introduces))
        to_keep = (marked and whole.introduces) or (to_keep and whole.is_item)
        if n <= used or not _is_claim(sentence, marked and bare.has(Cue.COURTESY), bare.has(Cue.INSIST)):
            continue
        reading = _declared(sentence, kept) or (_implied(sentence, setting) if setting.is_remark else None)
        before = _antecedent(said, n, used) if sentence.has(Cue.DANGLING) else []
        if reading is None or before is None or (before and reading.origin != "said"):
            continue
        after = _sequel(said, n)
        parts = [*before, sentence, *after]
        if len(text := joined(part.text.rstrip("?？") for part in parts)) <= MAX_LESSON:
            used = n + len(after)
            citations = tuple(part.citation for part in parts)
            personal = sentence.has(Cue.PERSONAL) and not sentence.has(Cue.HERE)
            yield Proposal(text, reading.kind, reading.origin, citations, reading.lasting, personal)


def _rule_clause(sentence: Sentence) -> Sentence:
    """The rule in "Fix the login, and always use UTC"."""
    order = sentence.before(Cue.CLAUSE)
    if order is sentence or not order.has(Cue.TASK) or order.has(Cue.PRACTICE, Cue.RULE, Cue.REMEMBER):
        return sentence
    return sentence.starting_at(Cue.CLAUSE)


def _is_claim(sentence: Sentence, is_polite: bool, insists: bool) -> bool:
    if sentence.introduces or (sentence.asks and not is_polite):
        return False
    is_rule = sentence.has(Cue.RULE)
    fewest = _FEWEST_WORDS - 1 if is_rule or sentence.has(Cue.BAN) else _FEWEST_WORDS
    if not fewest <= size(sentence.text) <= _MOST_WORDS:
        return False
    if sentence.has(Cue.MOMENT, Cue.NO_RULE) or is_error_line(sentence.text):
        return False
    # "Always ask before anything that could delete data" is no guess.
    return insists or not (sentence.before(Cue.RULE) if is_rule else sentence).has(Cue.HEDGE)


def _declared(sentence: Sentence, kept: bool) -> _Reading | None:
    """What the words themselves state as lasting."""
    if sentence.has(Cue.PREFERENCE) or (sentence.has(Cue.PERSONAL) and sentence.has(Cue.CUSTOM)):
        return _Reading("preference", "said", True)
    if sentence.has(Cue.RULE, Cue.CUSTOM):
        return _RULE
    directs = sentence.has(Cue.BAN, Cue.PRACTICE)
    if kept:
        return _RULE if directs or sentence.has(Cue.TASK, Cue.NORM, Cue.SCOPE) else _Reading("fact", "said", True)
    if directs and (sentence.has(Cue.HERE) or (sentence.has(Cue.SCOPE) and not sentence.has(Cue.LOOKS))):
        return _RULE
    return None


def _implied(sentence: Sentence, setting: _Setting) -> _Reading | None:
    """What is not called lasting, yet has the shape of a lesson."""
    argued = sentence.has(Cue.CONTRAST, Cue.BECAUSE)
    # With neither a reason nor a name, a remark means little to someone who did not see what it answered.
    is_specific = argued or bool(names(sentence.text))
    if sentence.has(Cue.DECISION) and (setting.objects or argued):
        return _Reading("decision", "observed", is_specific)
    if sentence.has(Cue.LOOKS):
        return None
    if sentence.has(Cue.BAN, Cue.PRACTICE):
        return _directive(sentence, setting, firm=argued or sentence.has(Cue.BAN))
    if sentence.has(Cue.TASK, Cue.NARRATION, Cue.PERSISTS):
        return None
    is_full = size(sentence.text) >= _SHORT
    if sentence.has(Cue.NORM):
        return _directive(sentence, setting, firm=is_full) if argued or sentence.has(Cue.CRAFT) else None
    if sentence.has(Cue.BEHAVIOUR) and names(sentence.text):
        return _Reading("fact", "observed", setting.objects)
    if setting.objects and is_full and not sentence.has(Cue.OBJECTION, Cue.TROUBLE, Cue.LEANS):
        return _Reading("fact", "observed", is_specific)
    return None


def _directive(sentence: Sentence, setting: _Setting, firm: bool) -> _Reading:
    """An order on how to work lasts if it corrects the agent, or is firm, general and not part of a task."""
    general = not sentence.has(Cue.PARTICULAR) or (sentence.has(Cue.BAN) and sentence.has(Cue.CONDITION))
    if setting.objects or setting.is_conceded:
        return _CORRECTION if firm or general else _HABIT
    # A long order that names nothing is the detail of one feature.
    general &= size(sentence.text) <= 2 * _SHORT or sentence.has(Cue.CRAFT) or bool(names(sentence.text))
    return _CORRECTION if firm and general and not setting.sets_task else _HABIT


def _antecedent(said: Sequence[Sentence], n: int, used: int) -> list[Sentence] | None:
    """The sentence that "that" points at in "Never do that again", or None if there is none."""
    if n - 1 <= used:
        return None
    previous = said[n - 1].after(Cue.FILLER)
    if size(previous.text) <= _FEWEST_WORDS or previous.asks or previous.has(Cue.DANGLING):
        return None
    return [previous]


def _sequel(said: Sequence[Sentence], n: int) -> list[Sentence]:
    """The next sentence, if it gives the reason for this one or what to do instead."""
    if n + 1 == len(said):
        return []
    sentence, following = said[n], said[n + 1]
    if following.paragraph != sentence.paragraph or following.is_item or following.asks or following.introduces:
        return []
    alternative = sentence.has(Cue.BAN) and following.has(Cue.PRACTICE, Cue.CUSTOM)
    return [following] if (alternative or following.has(Cue.SEQUEL)) and not following.has(Cue.MOMENT) else []
