"""What a stretch of a session achieved, in whole sentences that can be read alone. In doubt, it says nothing."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise

from memory_tiered.prose import cues
from memory_tiered.prose.asks import Ask
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Exchange, Step
from memory_tiered.prose.sentences import Sentence, finished, joined, names, sentences, size
from memory_tiered.text.index_text import terms
from memory_tiered.transcript import Turn

_READ = 500  # characters of a reply, which gives its outcome first
_READ_FOR_CAUSE = 1200
_FEWEST_WORDS = 5
_SHARED = 3  # terms
_LONGEST = 220
_RESEARCH = 600  # characters of an answer that is more than a remark
_COMMIT_TYPE = re.compile(r"[a-z]{2,10}(?:\([^()]{1,40}\))?!?: ")
_NO_WORK = re.compile(r"(?:merge|wip|fixup|squash)\b", re.IGNORECASE)
_NEEDS_CONTEXT = (Cue.DANGLING, Cue.LEANS, Cue.POINTS, Cue.ROUTINE, Cue.SMALL_TALK)


def is_chatter(session: Sequence[Exchange], *, in_project: bool) -> bool:
    """For a session that changed no file. In a project, any real question is work."""
    for exchange in session:
        ask = Ask(exchange.prompt) if exchange.prompt else None
        said = [each for each in ask.said if not each.has(Cue.SMALL_TALK)] if ask else []
        is_task = any(each.has(Cue.TASK, Cue.TROUBLE) for each in said) or (ask and said and _is_order(ask))
        is_researched = any(len(reply.text) >= _RESEARCH for reply in exchange.closings)
        if said and (in_project or is_researched or is_task):
            return False
        if (said or not exchange.prompt) and _change(exchange):
            return False
    return True


def committed(subjects: Sequence[str]) -> list[str]:
    """Those that say what was done, without the prefix of a conventional commit."""
    bare = map(_without_type, subjects)
    telling = (each for each in bare if size(each) > 2 and not _NO_WORK.match(each) and _is_whole(each))
    return [finished(each) for each in telling]


def changes(session: Sequence[Exchange]) -> list[str]:
    """A sentence for each exchange that reports a change."""
    found = (_change(each, is_first=each is session[0]) for each in _standing(session))
    return list(dict.fromkeys(filter(None, found)))


def topic(title: str, session: Sequence[Exchange]) -> str:
    """A title that code took from a prompt, a plan or a commit, if it can stand in a report."""
    title = _without_type(title)
    is_task = cues.marks(title, Cue.TASK, Cue.TROUBLE) or names(title.lower())
    is_spoken = cues.marks(title, *_NEEDS_CONTEXT, Cue.QUESTION, Cue.NARRATION, Cue.PERSISTS, Cue.APPLIED)
    is_clear = len(terms(title)) > _SHARED or not any(each.closings for each in session)  # else it is all there is
    return finished(title) if is_task and is_clear and not is_spoken and _is_whole(title) else ""


def _without_type(subject: str) -> str:
    found = _COMMIT_TYPE.match(subject)
    return subject[found.end() :] if found else subject


def solutions(session: Sequence[Exchange]) -> list[str]:
    """A cause is told only together with what mended it."""
    found = []
    for reply in (reply for exchange in _standing(session) for reply in reversed(exchange.closings)):
        for cause, remedy in pairwise(sentences(reply, _READ_FOR_CAUSE)):
            is_pair = cause.has(Cue.CAUSE) and remedy.has(Cue.REMEDY, Cue.APPLIED)
            if is_pair and all(_is_statement(each) and size(each.text) >= _FEWEST_WORDS for each in (cause, remedy)):
                found.append(joined([cause.text, remedy.after(Cue.MYSELF).text]))
    return found


def _standing(session: Sequence[Exchange]) -> Iterator[Exchange]:
    """The exchanges whose outcome the person did not turn down."""
    for exchange, following in zip(session, [*session[1:], None], strict=False):
        if not (following and following.prompt and _turns_down(following.prompt)):
            yield exchange


def _turns_down(prompt: Step) -> bool:
    overrules = prompt.opens_with(Cue.CONTRAST) and Ask(prompt).correction
    return bool(overrules) or prompt.opens_with(Cue.OBJECTION, Cue.PERSISTS)


def _change(exchange: Exchange, *, is_first: bool = False) -> str:
    ask = Ask(exchange.prompt) if exchange.prompt else None
    return next(filter(None, (_reported(reply, ask, is_first) for reply in exchange.closings)), "")


def _reported(reply: Turn, ask: Ask | None, is_first: bool) -> str:
    asked = set(terms(" ".join(each.text for each in ask.said))) if ask else set()
    told = [each for each in sentences(reply, _READ)[:4] if not each.is_item and not each.heading]
    reports = [each.after(Cue.FILLER, Cue.CONCESSION, Cue.MYSELF).before(Cue.ASIDE) for each in told]
    reports = [each for each in reports if each.has(Cue.APPLIED, Cue.FINISHED) and not each.has(Cue.ROUTINE)]
    for report in (_without_colon(each, asked) for each in reports):
        if _reads_alone(report) and _names_its_subject(report, asked):
            return finished(report.text)
    # "Added." says only that the order was carried out. The first order leans on nothing, so it can say what.
    is_carried_out = reports and not any(each.has(Cue.TROUBLE, Cue.UNFINISHED) for each in told)
    if is_carried_out and is_first and ask and ask.said and _is_order(ask) and _reads_alone(ask.said[0]):
        return finished(ask.said[0].text)
    return ""


def _is_order(ask: Ask) -> bool:
    """A polite opening marks one too, and `said` has lost that."""
    first = ask.said[0]
    return any(each.quote == first.quote and each.has(Cue.TASK) for each in (first, *ask.step.sentences))


def _without_colon(sentence: Sentence, asked: Set[str]) -> Sentence:
    """A lead-in such as "Removed the `start` command:" is whole without its list."""
    text = sentence.text.rstrip(":： ")
    last = text.rpartition(" ")[2]
    is_simple = sentence.has(Cue.APPLIED) and names(text) and terms(last) and not sentence.has(Cue.PURPOSE)
    ends_well = is_simple or names(last) or set(terms(last)[-1:]) & asked
    is_complete = sentence.introduces and not sentence.snippet and ends_well
    return sentence._replace(text=text, gist=sentence.gist[: len(text)]) if is_complete else sentence


def _reads_alone(sentence: Sentence) -> bool:
    is_sentence = _is_statement(sentence) and size(sentence.text) + bool(names(sentence.text)) >= _FEWEST_WORDS
    return is_sentence and not sentence.has(*_NEEDS_CONTEXT, Cue.NARRATION, Cue.REMEDY, Cue.UNFINISHED)


def _names_its_subject(report: Sentence, asked: Set[str]) -> bool:
    """By a name, or in the words of the request. "The check is now in `hooks.go`" does not say which check."""
    subject = report.text if report.has(Cue.APPLIED) else report.before(Cue.VERB).text
    shared = set(terms(cues.without(report.text, Cue.APPLIED))) & asked
    return bool(names(subject)) or (len(shared) >= _SHARED and size(subject) > 2)


def _is_statement(sentence: Sentence) -> bool:
    is_doubtful = sentence.asks or sentence.introduces or sentence.has(Cue.HEDGE, Cue.ECHO)
    return not is_doubtful and _is_whole(sentence.text)


def _is_whole(text: str) -> bool:
    is_paired = text.count("`") % 2 == 0 and text.count("(") == text.count(")")
    return is_paired and len(text) <= _LONGEST and not text.endswith(("…", "..."))
