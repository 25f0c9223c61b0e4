"""Which of the person's sentences hold beyond the task, and how sure that is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory_tiered.prose.cues import Cue
from memory_tiered.prose.sentences import MAX_LESSON, Sentence, joined, names, size
from memory_tiered.prose.voice import error_message, is_brief, own_sentences
from memory_tiered.transcript import Citation, Turn

REMARK = 350  # characters of a prompt that was typed in passing
_FEWEST_WORDS = 4  # of a sentence with no mark; a marked one may have half as many
_MOST_WORDS = 30  # of a sentence that nobody asked to have kept; a longer one specifies a feature


@dataclass(frozen=True)
class Remark:
    """Something that the person said, which is neither a question, a guess nor an order for the task."""

    sentences: tuple[Sentence, ...]  # the remark, and its reason if one follows
    kind: str
    is_stated: bool  # the person asked to have it kept, or worded it as standing
    is_hinted: bool  # worded so that it may be standing, or may be meant for the task
    is_clear: bool  # it needs nothing from the talk around it
    overturns: bool

    @property
    def text(self) -> str:
        return joined(each.text.rstrip("?？") for each in self.sentences)

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(each.citation for each in self.sentences)

    @property
    def is_personal(self) -> bool:
        return self.sentences[0].has(Cue.PERSONAL) and not self.sentences[0].has(Cue.HERE)


def remarks(turn: Turn) -> Iterator[Remark]:
    said = own_sentences(turn)
    objects = any(each.has(Cue.OBJECTION) for each in said[:2])
    to_keep = False  # under a line such as "Remember:"
    reported = None  # the paragraph in which someone else has begun to speak
    for n, whole in enumerate(said):
        bare = _standing_clause(whole.after(Cue.FILLER).before(Cue.TAG))
        is_marked = bare.has(Cue.REMEMBER) and not (n and _is_flourish(bare))
        is_asked = is_marked or (to_keep and (whole.is_item or said[n - 1].introduces))
        to_keep = (is_marked and whole.introduces) or (to_keep and whole.is_item)
        is_own = whole.after(Cue.FILLER).has(Cue.REMEMBER)
        if not is_own and whole.has(Cue.REPORTED):
            reported = whole.paragraph
        if is_own or whole.paragraph != reported:
            remark = _remark(turn, bare, said[n + 1 : n + 2], is_asked, objects)
            if remark and len(remark.text) <= MAX_LESSON:
                yield remark


def _is_flourish(sentence: Sentence) -> bool:
    """A line such as "Remember, consistency is key" rounds off a speech. A request names a thing, or gives an order."""
    rest = sentence.after(Cue.IN_PASSING)
    if rest is sentence or names(rest.text[1:]) or any(map(str.isdigit, rest.text)):
        return False
    return not rest.has(Cue.BAN, Cue.PRACTICE, Cue.TASK, Cue.FACT, Cue.HERE, Cue.PERSONAL)


def _standing_clause(sentence: Sentence) -> Sentence:
    """The rule in "Fix the login, and always use UTC". That in "Make it wait, and never block" is part of the task."""
    head = sentence.before(Cue.CLAUSE)
    if head is sentence or head.has(Cue.RULE, Cue.REMEMBER, Cue.REMINDER, Cue.PREFERENCE):
        return sentence
    clause = sentence.starting_at(Cue.CLAUSE)
    follows_order = head.has(Cue.TASK) and not head.after(Cue.COURTESY).has(Cue.PURPOSE, Cue.PRACTICE)
    return clause if follows_order or clause.has(Cue.REMEMBER, Cue.PREFERENCE, Cue.HERE) else sentence


def _remark(turn: Turn, bare: Sentence, following: Sequence[Sentence], is_asked: bool, objects: bool) -> Remark | None:
    sentence = bare.after(Cue.REMEMBER, Cue.REMINDER, Cue.FILLER)
    is_reminder = not is_asked and bare.has(Cue.REMINDER)
    is_worded = sentence.has(Cue.RULE, Cue.PREFERENCE) or (is_reminder and sentence.has(Cue.CONDITION))
    directs = sentence.has(Cue.BAN, Cue.PRACTICE)
    is_hinted = is_worded or is_reminder or (sentence.has(Cue.SCOPE) and (directs or not sentence.has(Cue.TASK)))
    if is_asked or is_worded:
        sentence = sentence.before(Cue.ERRAND)
    elif not (is_hinted or directs or _is_fact(sentence, objects)) or size(sentence.text) < _FEWEST_WORDS:
        return None
    if not _is_statement(sentence, is_asked, is_polite=is_asked and bare.has(Cue.COURTESY)):
        return None
    # The orders of a brief, and of a list of requirements, hold for its task however they are worded.
    is_for_task = not is_asked and (is_brief(turn) or (sentence.is_item and len(turn.text) > REMARK))
    is_clear = not is_for_task and _is_clear(sentence, is_asked)
    return Remark(
        (sentence, *(each for each in following if _gives_reason(each, sentence))),
        _kind(sentence, is_asked),
        is_stated=is_asked or is_worded,
        is_hinted=is_hinted,
        is_clear=is_clear,
        overturns=is_clear and (objects or sentence.has(Cue.BAN)),
    )


def _is_fact(sentence: Sentence, objects: bool) -> bool:
    if sentence.has(Cue.TASK, Cue.TROUBLE):
        return False
    return sentence.has(Cue.FACT) or (objects and sentence.has(Cue.CONTRAST) and bool(names(sentence.text)))


def _is_statement(sentence: Sentence, is_asked: bool, is_polite: bool) -> bool:
    if sentence.introduces or (sentence.asks and not is_polite) or size(sentence.text) < _FEWEST_WORDS // 2:
        return False
    if sentence.has(Cue.MOMENT, Cue.NO_RULE):
        return False
    # "Always ask before anything that could delete data" is no guess.
    return is_asked or not (error_message(sentence.text) or sentence.before(Cue.RULE).has(Cue.HEDGE))


def _is_clear(sentence: Sentence, is_asked: bool) -> bool:
    if sentence.has(Cue.DANGLING, Cue.LEANS):
        return False
    return is_asked or (size(sentence.text) <= _MOST_WORDS and not sentence.has(Cue.LOOKS, Cue.RELATIVE))


def _gives_reason(sentence: Sentence, rule: Sentence) -> bool:
    is_apart = sentence.paragraph != rule.paragraph or sentence.is_item or sentence.asks or sentence.introduces
    return not is_apart and sentence.has(Cue.SEQUEL) and not sentence.has(Cue.MOMENT)


def _kind(sentence: Sentence, is_asked: bool) -> str:
    if sentence.has(Cue.PREFERENCE):
        return "preference"
    if sentence.has(Cue.RULE, Cue.BAN, Cue.SCOPE) or (is_asked and sentence.has(Cue.PRACTICE, Cue.TASK)):
        return "rule"
    return "workflow" if sentence.has(Cue.PRACTICE, Cue.TASK) else "fact"
