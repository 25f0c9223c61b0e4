"""The words that mark what a sentence does, read from one table a language.

A table has a section for each cue. A section lists lower-case regular expressions, separated by
" | " or a line break. One that opens with ^ must open the sentence. Where the language has spaces,
each must match whole words. Repeats are bounded, so that matching takes linear time.
"""

import re
from collections.abc import Callable
from enum import StrEnum, auto
from functools import cache
from pathlib import Path

from memory_tiered import lazy

Finder = Callable[[str], re.Match[str] | None]


class Cue(StrEnum):
    # Either speaker
    FILLER = auto()  # an opening that can be cut without loss
    QUESTION = auto()
    HEDGE = auto()  # a guess or a supposition
    MOMENT = auto()  # tied to the work at hand
    DANGLING = auto()  # opens by pointing at something outside the sentence
    TROUBLE = auto()  # something went wrong
    # What the person says that may last
    REMEMBER = auto()  # an opening that asks for the rest to be kept
    IN_PASSING = auto()  # one of those openings that is also a figure of speech
    REMINDER = auto()  # an opening that may ask for that, or only jog the agent's memory
    RULE = auto()  # words a rule or a custom as standing
    PREFERENCE = auto()
    SCOPE = auto()  # widens an order, perhaps beyond the task
    CONDITION = auto()  # names an occasion that comes again
    BAN = auto()  # forbids or withdraws something
    PRACTICE = auto()  # an order about how to work
    FACT = auto()  # says how something is, or ought to be
    CONTRAST = auto()
    SEQUEL = auto()  # gives the reason for the previous sentence
    PERSONAL = auto()
    HERE = auto()  # names the project as the place where something holds
    THIS_PROJECT = auto()  # a saved lesson can only mean the project that it was written in
    EVERY_PROJECT = auto()  # unless it also says this
    CLAUSE = auto()  # where a rule starts in the middle of an order
    PURPOSE = auto()  # an order goes on to say how its result is to behave
    ERRAND = auto()  # where a rule turns into an order for the task
    TAG = auto()  # a closing "ok?" that asks nothing
    LEANS = auto()  # a word that needs the surrounding talk
    RELATIVE = auto()  # sets something against how things were a moment ago
    LOOKS = auto()  # about how one screen looks
    NO_RULE = auto()  # looks like a rule and is none
    REPORTED = auto()  # passes on what someone else says
    PASTE = auto()  # announces someone else's text
    # The rest of a prompt
    TASK = auto()  # an order about what to do
    OBJECTION = auto()
    PERSISTS = auto()  # the trouble is still there
    COURTESY = auto()  # the polite opening of a request
    CHATTER = auto()  # steers the conversation and asks for nothing new
    # The agent's report, for a summary
    NARRATION = auto()
    MYSELF = auto()  # the "I" that opens a report
    ASIDE = auto()  # where a statement turns into narration
    CONCESSION = auto()  # an opening that grants the person's point
    APPLIED = auto()  # a change that was made
    ECHO = auto()  # repeats a rule file or recalled memory
    # A day's report
    UNFINISHED = auto()  # says that something is not done yet
    DEFERRED = auto()  # puts something off
    FINISHED = auto()  # says that something is done, in the passive or as a state
    VERB = auto()  # where the subject of such a sentence ends
    POINTS = auto()  # refers to an item that only the talk explains
    NO_REPORT = auto()  # speaks to the person, gives a status, or says "the script" as if the reader knew which
    TRAILER = auto()  # a clause at the end that a report is whole without
    LEAD_IN = auto()  # the last words before a colon, which only the list completes
    CAUSE = auto()
    REMEDY = auto()
    ROUTINE = auto()  # commits, pushes and green checks, which go with any work
    UNCOMMITTED = auto()
    NEXT_STEP = auto()  # carrying out or checking what a session worked out
    PLAN = auto()
    SMALL_TALK = auto()
    AGENT = auto()  # a summary's opening that names the agent


# English is always tried, because people mix it into every language.
_SCRIPTS = {"zh": lazy.regex("[一-鿿]"), "ru": lazy.regex("[а-яё]"), "ko": lazy.regex("[가-힣]")}
_SPACED = ("en", "ru")


def languages_in(lowered: str) -> tuple[str, ...]:
    if lowered.isascii():
        return ("en",)
    return (*(code for code, script in _SCRIPTS.items() if script.search(lowered)), "en")


def _lowered(text: str) -> str:
    return text.lower().replace("ё", "е")


def marks(text: str, *any_of: Cue) -> bool:
    lowered = _lowered(text)
    return any(finder(lowered) for finder in finders(any_of, languages_in(lowered)))


def without(text: str, *any_of: Cue) -> str:
    """In lower case, and with a space for each of these cues."""
    rest = _lowered(text)
    for finder in finders(any_of, languages_in(rest)):
        while (found := finder(rest)) and found[0].strip():
            rest = f"{rest[: found.start()]} {rest[found.end() :]}"
    return rest


@cache
def finders(any_of: tuple[Cue, ...], languages: tuple[str, ...]) -> tuple[Finder, ...]:
    return tuple(finder for cue in any_of for language in languages for finder in _compiled(cue, language))


@cache
def table(language: str) -> dict[Cue, list[str]]:
    sections: dict[Cue, list[str]] = {}
    phrases: list[str] = []
    for line in Path(__file__).with_name(f"{language}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("== "):
            phrases = sections[Cue(line.removeprefix("== "))] = []
        elif line and not line.startswith("# "):
            phrases += line.split(" | ")
    return sections


@cache
def _compiled(cue: Cue, language: str) -> list[Finder]:
    """Openings are kept apart, so that they are tried once and not at every word."""
    phrases = table(language).get(cue, [])
    edge = r"(?!\B\w)" if language in _SPACED else ""  # anywhere but inside a word
    compiled: list[Finder] = []
    if openings := "|".join(phrase[1:] for phrase in phrases if phrase.startswith("^")):
        compiled.append(re.compile(f"(?:{openings}){edge}").match)
    if others := "|".join(phrase for phrase in phrases if not phrase.startswith("^")):
        compiled.append(re.compile(f"{edge}(?:{others}){edge}").search)
    return compiled
