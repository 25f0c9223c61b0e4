"""Telling what the person says in a turn from what they pasted into it."""

import re
from collections.abc import Sequence

from memory_tiered import lazy
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.sentences import Sentence, sentences
from memory_tiered.transcript import Turn

_TYPED = 1500  # people seldom type more characters than this; a longer turn holds a document
_BRIEF = 900
_ROLE = lazy.regex(r"(?:You are|You're|Act as) (?:an?|the) |你是一[个名位]|Ты — ")
_READ = 6000
_TAGGED = lazy.regex(r"^<[a-z][\w-]{1,40}[ >]|\[Pasted ", re.MULTILINE)
_ERROR = lazy.regex(
    r"\b(?:(?:[A-Z]\w{0,30})?(?:Error|Exception)|(?:[Ee]rror|ERROR|fatal|FATAL|panic))(?:\[\w{1,10}\])?: [^\n]{8,}"
    r"|\b(?:[Ff]ailed to|[Cc]annot find|[Cc]an't resolve|Module not found"
    r"|[Pp]ermission denied|[Cc]onnection refused|No module named)\b[^\n]*"
)
# Markup, a bare exit code, a path on one machine, or a line that goes on.
_UNFIT = lazy.regex(r"<|[Ee]xit (?:code|status)|/(?:Users|home|tmp)/|\\$")
_LONGEST_ERROR = 110


def own_sentences(turn: Turn) -> list[Sentence]:
    """The sentences that are surely the person's. In a long turn, an unannounced paste may follow the opening."""
    said = _unpasted(turn, _READ)
    if len(turn.text) <= _TYPED:
        return said
    return [each for each in said if each.paragraph == said[0].paragraph or _is_surely_own(each)]


def own_prose(turn: Turn) -> str:
    """Every sentence outside what is marked as pasted, as it stands in the turn, a line each."""
    return "\n".join(sentence.quote for sentence in _unpasted(turn, len(turn.text)))


def _unpasted(turn: Turn, limit: int) -> list[Sentence]:
    tagged = _TAGGED.search(turn.text, 0, limit)
    found = sentences(turn._replace(text=turn.text[: tagged.start()]) if tagged else turn, limit)
    for n, sentence in enumerate(found):
        if sentence.heading:
            return found[:n]
        if sentence.has(Cue.PASTE) and not sentence.has(Cue.REMEMBER) and not _fences_off(sentence, turn):
            # What announces a paste ends in a colon. Any other sign of one is part of it.
            return found[: n + sentence.introduces] + _after_log(sentence, found[n + 1 :], turn)
    return found


def _after_log(announcement: Sentence, rest: Sequence[Sentence], turn: Turn) -> list[Sentence]:
    """Nothing shows where a pasted document ends, but a log ends before a last paragraph of plain prose."""
    pasted, _, last = turn.text.partition(announcement.quote)[2].rpartition("\n\n")
    if not rest or not _ERROR.search(pasted, 0, _READ) or _ERROR.search(last, 0, _READ) or "\n" in last:
        return []
    return [each for each in rest if each.paragraph == rest[-1].paragraph and each.quote in last]


def _fences_off(announcement: Sentence, turn: Turn) -> bool:
    """Whether the paste is set in a block of its own, so that the person goes on after it."""
    return turn.text.partition(announcement.quote)[2].lstrip().startswith(("```", ">"))


def _is_surely_own(sentence: Sentence) -> bool:
    return sentence.after(Cue.FILLER).has(Cue.REMEMBER, Cue.PERSONAL)


def is_brief(turn: Turn) -> bool:
    """Whether it sets out a whole task, as a template or another agent does, rather than speaks in passing."""
    return len(turn.text) > _BRIEF or bool(_ROLE.match(turn.text))


def error_message(text: str) -> str:
    """The first short line that reads as a program's complaint, or nothing."""
    for found in _ERROR.finditer(text, 0, _TYPED):
        message = found[0].strip(" :")
        if len(message) <= _LONGEST_ERROR and not _UNFIT.search(message):
            return message
    return ""
