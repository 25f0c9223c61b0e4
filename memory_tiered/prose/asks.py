"""What the person asked for in a session, and where they put the agent right."""

import re
from collections.abc import Sequence
from functools import cached_property

from memory_tiered import lazy
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Step
from memory_tiered.prose.sentences import Sentence, joined, names, plain, sentences, size
from memory_tiered.prose.voice import error_message
from memory_tiered.transcript import Turn

_FEWEST_WORDS = 3
_CHATTER = 9  # words at most; a longer sentence says something after all
_OPENING = 500  # characters
_URL = lazy.regex(r"https?://(?:www\.|github\.com/)?")
_PLAN_LABEL = lazy.regex(r"(?:\w{1,20} )?(?:plan|计划|план)\s?[:：] ?", re.IGNORECASE)


class Ask:
    """One prompt, read for a summary."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.turn = step.turn

    @cached_property
    def said(self) -> list[Sentence]:
        """The first sentences that say something. A prompt that is all pasted is told by what was pasted."""
        trimmed = map(_as_order, (self.step.sentences or sentences(self.turn, _OPENING))[:5])
        return [each for each in trimmed if size(each.text) > 1 and not _is_chatter(each)][:3]

    @property
    def wording(self) -> str:
        """In its own words. One that is all log is told by its error."""
        message = error_message(self.turn.text)
        if message and not (self.said and self.said[0].has(Cue.TASK, Cue.NARRATION, Cue.QUESTION)):
            return message
        return _URL.sub("", joined(each.text for each in self.said))

    @property
    def headline(self) -> str:
        """The sentence that names the task, if it can stand alone."""
        tasks = [each for each in self.said if each.has(Cue.TASK, Cue.TROUBLE)]
        return next((each.text for each in tasks[:1] + self.said[:1] if _is_whole(each) and "://" not in each.text), "")

    @property
    def is_new_task(self) -> bool:
        if not self.said or not self.said[0].has(Cue.TASK, Cue.TROUBLE):
            return False
        return _is_whole(self.said[0]) and not self.step.opens_with(Cue.OBJECTION, Cue.PERSISTS)

    @property
    def correction(self) -> str:
        """What the person says instead, if this prompt objects or lays a rule down."""
        if not self.step.sentences:
            return ""
        objects = self.step.opens_with(Cue.OBJECTION)
        told = [each for each in self.said if (objects or _overrules(each)) and not (each.asks or each.introduces)]
        text = joined(each.text for each in told[:2])
        return text if size(text) > _FEWEST_WORDS or names(text) else ""


def _as_order(whole: Sentence) -> Sentence:
    sentence = whole.after(Cue.FILLER)
    order = sentence.after(Cue.COURTESY)
    if order is sentence:
        return sentence
    text = order.text.rstrip("?？ ")
    return order._replace(text=text, gist=order.gist[: len(text)])


def _is_chatter(sentence: Sentence) -> bool:
    return (size(sentence.text) <= _CHATTER and sentence.has(Cue.CHATTER)) or sentence.text.startswith("/")


def _is_whole(sentence: Sentence) -> bool:
    return size(sentence.text) > _FEWEST_WORDS and not sentence.has(Cue.DANGLING)


def _overrules(sentence: Sentence) -> bool:
    if sentence.has(Cue.RULE, Cue.REMEMBER, Cue.BAN):
        return True
    return sentence.has(Cue.CONTRAST) and sentence.has(Cue.PRACTICE, Cue.FACT)


def opening_plan(turns: Sequence[Turn]) -> list[str]:
    """The title and the first sentence of the plan that a session starts from, if it starts from one."""
    if not turns or turns[0].role != "assistant" or turns[0].independent:
        return []
    first_line = turns[0].text.partition("\n")[0][:_OPENING]
    title = plain(first_line.lstrip("# ")) if first_line.startswith("#") else ""
    if label := _PLAN_LABEL.match(title):
        title = title[label.end() :]
    return [text for text in [title, *(each.text for each in sentences(turns[0], _OPENING)[:1])] if text]
