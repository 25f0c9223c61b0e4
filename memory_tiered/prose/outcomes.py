"""What a stretch of a session achieved, in whole sentences that can be read alone. In doubt, it says nothing."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import pairwise
from typing import TypeVar

from memory_tiered import lazy
from memory_tiered.prose import cues
from memory_tiered.prose.asks import Ask
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Exchange, Step
from memory_tiered.prose.sentences import Sentence, finished, joined, names, sentences, size
from memory_tiered.text.index_text import terms
from memory_tiered.transcript import Turn

_T = TypeVar("_T")

_READ = 500  # characters of a reply, which gives its outcome first
_READ_FOR_CAUSE = 1200
_FEWEST_WORDS = 5
_SHARED = 3  # terms
_OPENING_EXCHANGES = 2
_LOOKED_AHEAD = 5  # exchanges
_LONGEST = 220
_RESEARCH = 600  # characters of an answer that is more than a remark
_COMMIT_TYPE = lazy.regex(r"(?P<type>[a-z]{2,10})(?:\((?P<scope>[^()]{1,40})\))?!?: ")
# The steps of getting a change merged, which say nothing of the change.
_NO_WORK = lazy.regex(
    r"^(?:merge|wip|fixup|squash|fix (?:ci|lint\w*|typos?))\b|\b(?:review|pr) (?:comments?|feedback)$", re.IGNORECASE
)
# A quoted heading does not say where it stands, and a ticket's number or a hash does not say what it is about.
_NO_NAME = lazy.regex(r'(?<![`\w])["“][^"”]{1,80}["”]|\b[A-Z]{2,10}-\d+\b|`[0-9a-f]{7,40}`')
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
    """Those that say what was done, and to what."""
    telling = (each for each in subjects if size(_without_type(each)) > 2 and not _NO_WORK.search(_without_type(each)))
    return [_as_line(each) for each in telling if _is_whole(each)]


def _as_line(subject: str) -> str:
    """A conventional commit keeps its scope, and "fix" too, since what follows that may be the fault itself."""
    found, bare = _COMMIT_TYPE.match(subject), _without_type(subject)
    is_fault = found and found["type"] == "fix" and not cues.marks(bare, Cue.TASK)
    scope = f" ({found['scope']})" if found and found["scope"] else ""
    return finished(f"{'Fix: ' if is_fault else ''}{bare.rstrip('.。') if scope else bare}{scope}")


def changes(session: Sequence[Exchange], *, in_project: bool) -> list[str]:
    """A sentence for each exchange that reports a change, unless a later one went over the same thing."""
    places = {id(each): place for place, each in enumerate(session)}

    def last_word(exchange: Exchange) -> str:
        place = places[id(exchange)]
        # Deep into work on code, both sides know what is meant, so there a sentence has to name it.
        change = _change(exchange, needs_name=in_project and place >= _OPENING_EXCHANGES)
        return "" if change and _is_redone(change, session[place + 1 : place + 1 + _LOOKED_AHEAD]) else change

    return list(dict.fromkeys(_standing(session, last_word)))


def _is_redone(change: str, later: Sequence[Exchange]) -> bool:
    reports = (each.text for exchange in later for reply in exchange.closings for each in _reports(_opening(reply)))
    named, words = names(change), set(terms(cues.without(change, Cue.APPLIED)))
    return any(named & names(each) or len(words & set(terms(each))) >= _SHARED for each in reports)


def order_carried_out(session: Sequence[Exchange]) -> str:
    """The first order, which leans on nothing, if the agent answered it with the like of "Added."."""
    return next(_standing(session[:2], lambda each: _order_in(each) if each is session[0] else ""), "")


def _order_in(first: Exchange) -> str:
    ask = Ask(first.prompt) if first.prompt else None
    if not (ask and ask.said and _is_order(ask) and _reads_alone(ask.said[0])):
        return ""
    is_confirmed = any(
        _reports(told) and not any(each.has(Cue.TROUBLE, Cue.UNFINISHED) for each in told)
        for told in map(_opening, first.closings)
    )
    return finished(ask.said[0].text) if is_confirmed else ""


def topic(title: str, session: Sequence[Exchange]) -> str:
    """A title that code took from a plan, a commit or a prompt, if it can stand in a report."""
    title = _without_type(title)
    is_task = cues.marks(title, Cue.TASK, Cue.TROUBLE)
    is_spoken = cues.marks(title, *_NEEDS_CONTEXT, Cue.QUESTION, Cue.NARRATION, Cue.PERSISTS, Cue.APPLIED)
    is_clear = len(terms(title)) > _SHARED or not any(each.closings for each in session)  # else it is all there is
    return finished(title) if is_task and is_clear and not is_spoken and _is_whole(title) else ""


def was_typed(title: str, session: Sequence[Exchange]) -> bool:
    """A prompt is written for an agent that has the work in front of it, and a title for any reader."""
    answered = (each.prompt.turn.text for each in session if each.prompt and each.closings)
    wording = " ".join(terms(title))
    return any(wording in " ".join(terms(prompt)) for prompt in answered)


def _without_type(subject: str) -> str:
    found = _COMMIT_TYPE.match(subject)
    return subject[found.end() :] if found else subject


def solutions(session: Sequence[Exchange]) -> list[str]:
    """A cause is told only together with what mended it."""
    return [each for found in _standing(session, _solutions_in) for each in found]


def _solutions_in(exchange: Exchange) -> list[str]:
    found = []
    for reply in reversed(exchange.closings):
        for cause, remedy in pairwise(sentences(reply, _READ_FOR_CAUSE)):
            is_pair = cause.has(Cue.CAUSE) and remedy.has(Cue.REMEDY, Cue.APPLIED)
            if is_pair and all(_is_statement(each) and size(each.text) >= _FEWEST_WORDS for each in (cause, remedy)):
                found.append(joined([cause.text, remedy.after(Cue.MYSELF).text]))
    return found


def _standing(session: Sequence[Exchange], outcome_of: Callable[[Exchange], _T]) -> Iterator[_T]:
    """The outcomes that the person did not turn down. Most exchanges have none, so that is asked first."""
    for exchange, following in zip(session, [*session[1:], None], strict=False):
        outcome = outcome_of(exchange)
        if outcome and not (following and following.prompt and _turns_down(following.prompt)):
            yield outcome


def _turns_down(prompt: Step) -> bool:
    overrules = prompt.opens_with(Cue.CONTRAST) and Ask(prompt).correction
    return bool(overrules) or prompt.opens_with(Cue.OBJECTION, Cue.PERSISTS)


def _change(exchange: Exchange, *, needs_name: bool = False) -> str:
    for report in (each for reply in exchange.closings for each in _reports(_opening(reply))):
        said = Ask(exchange.prompt).said if exchange.prompt else []
        asked = set(terms(" ".join(each.text for each in said)))
        for wording in (_without_colon(report, asked), report.before(Cue.TRAILER)):
            if _is_report(wording) and _reads_alone(wording) and _names_its_subject(wording, asked, needs_name):
                return finished(wording.text)
    return ""


def _opening(reply: Turn) -> list[Sentence]:
    return [each for each in sentences(reply, _READ)[:4] if not each.is_item and not each.heading]


def _reports(told: Sequence[Sentence]) -> list[Sentence]:
    bare = (each.after(Cue.FILLER, Cue.CONCESSION, Cue.MYSELF).before(Cue.ASIDE) for each in told)
    return list(filter(_is_report, bare))


def _is_report(sentence: Sentence) -> bool:
    return sentence.has(Cue.APPLIED, Cue.FINISHED) and not sentence.has(Cue.ROUTINE)


def _is_order(ask: Ask) -> bool:
    """A polite opening marks one too, and `said` has lost that."""
    first = ask.said[0]
    return any(each.quote == first.quote and each.has(Cue.TASK) for each in (first, *ask.step.sentences))


def _without_colon(sentence: Sentence, asked: Set[str]) -> Sentence:
    """A lead-in such as "Removed the `start` command:" is whole without its list."""
    if not sentence.introduces or sentence.snippet:
        return sentence
    text = sentence.text.rstrip(":： ")
    bare = sentence._replace(text=text, gist=sentence.gist[: len(text)]).before(Cue.LEAD_IN)
    last = bare.text.rpartition(" ")[2]
    is_simple = bare.has(Cue.APPLIED) and names(bare.text) and terms(last) and not bare.has(Cue.PURPOSE)
    follows_noun = size(text) - size(bare.text) > 1  # "a 1.5 section that lists", unlike "`load` checks that"
    ending = " ".join(bare.text.split()[-2:]) if follows_noun else last
    return bare if is_simple or names(ending) or set(terms(last)[-1:]) & asked else sentence


def _reads_alone(sentence: Sentence) -> bool:
    is_sentence = _is_statement(sentence) and size(sentence.text) + bool(names(sentence.text)) >= _FEWEST_WORDS
    return is_sentence and not sentence.has(*_NEEDS_CONTEXT, Cue.NARRATION, Cue.REMEDY, Cue.UNFINISHED)


def _names_its_subject(report: Sentence, asked: Set[str], needs_name: bool) -> bool:
    """By a name, or in the words of the request. "The check is now in `hooks.go`" does not say which check."""
    if report.has(Cue.NO_REPORT):
        return False
    subject = _NO_NAME.sub("…", report.text if report.has(Cue.APPLIED) else report.before(Cue.VERB).text)
    if needs_name:  # and among other scripts, a Latin word is then not enough
        return bool(names(subject.encode("ascii", "replace").decode()))
    shared = set(terms(cues.without(report.text, Cue.APPLIED))) & asked
    return bool(names(subject)) or (len(shared) >= _SHARED and size(subject) > 2)


def _is_statement(sentence: Sentence) -> bool:
    is_doubtful = sentence.asks or sentence.introduces or sentence.has(Cue.HEDGE, Cue.ECHO)
    return not is_doubtful and _is_whole(sentence.text)


def _is_whole(text: str) -> bool:
    is_paired = text.count("`") % 2 == 0 and text.count("(") == text.count(")")
    return is_paired and len(text) <= _LONGEST and not text.endswith(("…", "..."))
