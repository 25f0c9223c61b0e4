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

Finder = Callable[[str], re.Match[str] | None]


class Cue(StrEnum):
    # Either speaker
    FILLER = auto()  # an opening that can be cut without loss
    QUESTION = auto()
    HEDGE = auto()  # a guess or a supposition
    MOMENT = auto()  # tied to the work at hand
    DANGLING = auto()  # points at something outside the sentence
    SEQUEL = auto()  # carries the previous sentence on
    TROUBLE = auto()  # something went wrong
    BECAUSE = auto()
    CONTRAST = auto()
    BEHAVIOUR = auto()  # a limit or a habit of a tool
    DECISION = auto()
    # The person
    REMEMBER = auto()  # an opening that asks for the rest to be kept
    INSIST = auto()  # asks for that so plainly that a "might" after it is no guess
    STRESS = auto()  # an opening that calls a statement important
    CLAUSE = auto()  # where a rule starts in the middle of an order
    TAG = auto()  # a closing "ok?" that asks nothing
    RULE = auto()
    PREFERENCE = auto()
    PERSONAL = auto()
    CUSTOM = auto()  # how things are done here
    HERE = auto()  # names the project as the place where something holds
    SCOPE = auto()  # widens an order beyond the task
    CONDITION = auto()  # says when something holds
    BAN = auto()
    PRACTICE = auto()  # an order about how to work
    NORM = auto()  # says how something ought to be
    TASK = auto()  # an order about what to do
    CRAFT = auto()  # about how software is made, which outlasts any one feature
    LOOKS = auto()  # about how one screen looks
    PARTICULAR = auto()  # an order whose object is one known thing
    NO_RULE = auto()  # looks like a rule and is none
    PASTE = auto()  # announces someone else's text
    OBJECTION = auto()
    PERSISTS = auto()  # the trouble is still there
    APPROVAL = auto()
    COURTESY = auto()  # the polite opening of a request
    CHATTER = auto()  # steers the conversation and asks for nothing new
    # The agent
    NARRATION = auto()
    INTENTION = auto()  # opens a sentence about what the agent does next
    PIVOT = auto()  # where one sentence turns from a cause to its fix
    PLANNED = auto()  # opens an intention that is itself a fix
    MYSELF = auto()  # the "I" that opens a report
    ASIDE = auto()  # where a statement turns into narration
    CONCESSION = auto()  # an opening that grants the person's point
    TESTED = auto()  # an opening that reports the result of a check
    FOUND = auto()  # announces that a cause comes next
    CAUSE = auto()  # an opening that names the rest as the cause
    FIX = auto()  # an opening that names the rest as the fix
    REMEDY = auto()  # a change that is needed
    APPLIED = auto()  # a change that was made
    ACTED = auto()  # any deed of the agent's, which is a fix if the failed command then passed
    REPAIRED = auto()  # names both a trouble and the change that ended it
    UNCHANGED = auto()  # stands where a fix would, and changes nothing
    CHOICES = auto()  # offers alternatives, none of them tried
    SUCCESS = auto()
    UNPROVEN = auto()  # takes a word of success back
    SLIP = auto()  # a mistake that teaches nothing
    OWN_WORK = auto()  # about something that the agent has just written
    LEANS = auto()  # a word that needs the surrounding talk
    RETRACTION = auto()
    ECHO = auto()  # repeats a rule file or recalled memory


# English is always tried, because people mix it into every language.
_SCRIPTS = {"zh": re.compile("[一-鿿]"), "ru": re.compile("[а-яё]"), "ko": re.compile("[가-힣]")}
_SPACED = ("en", "ru")


def languages_in(lowered: str) -> tuple[str, ...]:
    if lowered.isascii():
        return ("en",)
    return (*(code for code, script in _SCRIPTS.items() if script.search(lowered)), "en")


def marks(text: str, *any_of: Cue) -> bool:
    lowered = text.lower()
    return any(finder(lowered) for finder in finders(any_of, languages_in(lowered)))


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
