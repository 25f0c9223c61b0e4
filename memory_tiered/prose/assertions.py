"""What an agent asserts in a reply: the cause of a failure, or how something really behaves."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Step
from memory_tiered.prose.sentences import Sentence, joined, names, size

_FEWEST_WORDS = 5
_LONGEST = 290  # characters, which leaves room for a fix
_CODE = re.compile("`[^`]*`")
_SYMBOL = re.compile(r"`[\w.]{0,60}(?:[a-z][A-Z]|\w\(\))")
_PROPER_NOUN = re.compile(r"(?<=[^\W\d_A-Z][ ,])[A-Z][a-z]")
_PASSING = re.compile(
    r"\b(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[0-9a-f]{7,40}\b|#\d|/tmp/|/var/folders/|\b[A-Z]{2,5}-\d{2,3}\b(?<!-256)"
)


class Ground(Enum):
    """Why a sentence counts as an assertion."""

    ANNOUNCED = auto()  # "The root cause is ..."
    EXPLAINED = auto()  # "... failed because ..."
    TESTED = auto()  # "It turns out that ..."
    CONCEDED = auto()  # "You're right, ..."
    REPAIRED = auto()  # "Fixed ... by ..."
    DECIDED = auto()  # "Chose ... because ..."
    DESCRIBED = auto()  # "... does not support ..."


_OPENINGS = (
    (Cue.CONCESSION, Ground.CONCEDED),
    (Cue.TESTED, Ground.TESTED),
    (Cue.FOUND, Ground.ANNOUNCED),
    (Cue.CAUSE, Ground.ANNOUNCED),
)


@dataclass(frozen=True)
class Assertion:
    sentences: tuple[Sentence, ...]
    ground: Ground
    rest: Sequence[Sentence]  # what follows it in the reply

    @property
    def text(self) -> str:
        return joined(sentence.text for sentence in self.sentences)

    @property
    def is_cause(self) -> bool:
        return self.ground in (Ground.ANNOUNCED, Ground.EXPLAINED)

    @property
    def opens_with_name(self) -> bool:
        first = self.text.replace("The `", "`", 1).partition(" ")[0]
        return first[0] == "`" or (first[0].isascii() and bool(names(first)))

    @property
    def is_about_own_code(self) -> bool:
        """It names functions or types, and no product."""
        return bool(_SYMBOL.search(self.text)) and not _PROPER_NOUN.search(_CODE.sub("`", self.text))

    def has(self, *any_of: Cue) -> bool:
        return any(sentence.has(*any_of) for sentence in self.sentences)


def assertions(step: Step, after_failure: bool) -> Iterator[Assertion]:
    reply = step.sentences
    pending: Ground | None = None  # set by a sentence that only announces the next one
    for n, whole in enumerate(reply):
        if whole.heading and (n == 0 or reply[n - 1].heading != whole.heading) and whole.is_under(Cue.FOUND):
            pending = Ground.ANNOUNCED
        if whole.has(Cue.INTENTION) or (whole.is_item and not pending and not whole.has(Cue.CAUSE)):
            pending = None
            continue
        sentence, ground = _opened(whole)
        ground, pending = ground or pending, None
        if not sentence.text:
            pending = ground
            continue
        if ground is None and step.is_essay:
            continue
        ground = ground or _ground(sentence, after_failure and n == 0)
        if ground and (assertion := _assertion(sentence, ground, reply[n + 1 :])):
            yield assertion


def _assertion(whole: Sentence, ground: Ground, following: Sequence[Sentence]) -> Assertion | None:
    cause = whole.before(Cue.PIVOT)
    if cause is not whole:
        following = [whole.starting_at(Cue.PIVOT), *following]
    sentence = _without_narration(cause)
    if not stands(sentence) or sentence.has(Cue.FIX, Cue.DANGLING):
        return None
    parts = _carried_on(sentence, following[:2], ground)
    assertion = Assertion(parts, ground, following[len(parts) - 1 :])
    fits = size(assertion.text) + 2 * len(names(assertion.text)) >= _FEWEST_WORDS and len(assertion.text) <= _LONGEST
    return assertion if fits and not _is_cut_off(parts) else None


def _opened(whole: Sentence) -> tuple[Sentence, Ground | None]:
    """The sentence without its opening, and what the opening says about it."""
    ground = None
    sentence = whole.after(Cue.FILLER)
    for cue, meaning in _OPENINGS:
        if (rest := sentence.after(cue)) is not sentence:
            sentence, ground = rest.after(Cue.FILLER), meaning
    return sentence, ground


def _ground(sentence: Sentence, follows_failure: bool) -> Ground | None:
    if not follows_failure and not sentence.has(Cue.TROUBLE, Cue.BEHAVIOUR, Cue.DECISION, Cue.REPAIRED):
        return None
    sentence = sentence.before(Cue.PIVOT).before(Cue.ASIDE)
    if sentence.has(Cue.REPAIRED):
        return Ground.REPAIRED
    if sentence.after(Cue.DECISION) is not sentence and sentence.has(Cue.BECAUSE):
        return Ground.DECIDED
    if sentence.has(Cue.APPLIED):
        return None
    if follows_failure or (sentence.has(Cue.TROUBLE) and sentence.has(Cue.BECAUSE)):
        return Ground.EXPLAINED
    return Ground.DESCRIBED if sentence.has(Cue.BEHAVIOUR) else None


def _without_narration(sentence: Sentence) -> Sentence:
    """Of "Since X holds, I'll do Y", only "X holds" is left."""
    statement = sentence.before(Cue.ASIDE)
    return statement.after(Cue.MYSELF) if statement is sentence else statement.after(Cue.BECAUSE)


def stands(sentence: Sentence) -> bool:
    """Whether it asserts something that does not depend on the moment."""
    if not sentence.text or sentence.asks or _PASSING.search(sentence.text):
        return False
    return not sentence.has(Cue.NARRATION, Cue.HEDGE, Cue.MOMENT, Cue.ECHO)


def _carried_on(first: Sentence, following: Sequence[Sentence], ground: Ground) -> tuple[Sentence, ...]:
    """With the next sentences of the paragraph, as long as they go on explaining."""
    parts = [first]
    for whole in following:
        sentence = whole.before(Cue.ASIDE)
        if sentence.paragraph != first.paragraph or sentence.is_item or sentence.introduces:
            break
        explains = sentence.has(Cue.SEQUEL) or (
            ground is Ground.ANNOUNCED and sentence.has(Cue.BECAUSE, Cue.CONTRAST, Cue.TROUBLE)
        )
        if not explains or not stands(sentence) or sentence.has(Cue.FIX, Cue.APPLIED, Cue.REMEDY, Cue.OWN_WORK):
            break
        if len(joined(part.text for part in [*parts, sentence])) > _LONGEST:
            break
        parts.append(sentence)
    return tuple(parts)


def _is_cut_off(parts: Sequence[Sentence]) -> bool:
    """Whether it only leads into a list or a block of code."""
    return parts[-1].introduces and not parts[-1].has(Cue.BECAUSE, Cue.CONTRAST, Cue.BEHAVIOUR, Cue.REPAIRED)
