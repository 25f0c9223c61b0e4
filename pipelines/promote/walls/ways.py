"""The way round a failure, read from how the commands that worked differ from the one that did not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Literal

from memory_tiered import lazy
from memory_tiered.transcript import Turn
from pipelines.promote.walls.signatures import command_of, refusal_of
from pipelines.shell.refusals import Refusal, option_in
from pipelines.shell.steps import ShellStep, bare, main_steps, steps_of

Change = Literal["program", "no_program", "option", "no_option", "argument", "quotes", "instead", "after"]

_PLAIN = lazy.regex(r"[\w@%+=:,./~-]{1,100}", re.ASCII)  # all that a lesson may repeat of a command
_NAME = lazy.regex(r"[a-z][a-z_:]{0,19}(?:-[a-z]{1,20})?")
_SCRIPT = lazy.regex(r"[\w./-]+\.(?:py|[cm]?[jt]s|sh|rb|php|pl|jar)")
_RUNNERS = {"run", "exec", "-m", "npx", "bunx", "npm", "pnpm", "yarn", "make", "just"}
_ACTIVATORS = {"source", ".", "conda", "nvm"}
_TYPO = 0.75  # likeness


@dataclass(frozen=True)
class Way:
    change: Change
    command: str  # the name of what failed, such as "git diff"
    word: str = ""  # what was refused
    cure: str = ""
    is_local: bool = False  # about the project, and not the machine
    is_plain: bool = field(default=False, compare=False)  # one hit shows it
    example: tuple[str, ...] = field(default=(), compare=False)  # the words that followed `cure`


def ways_round(turn: Turn) -> list[Way]:
    """The likeliest first."""
    refusal = refusal_of(turn)
    if refusal is None:
        found = list(_other_tries(turn))
    else:
        worked = [step for command in turn.sequel for step in steps_of(command)]
        read = {"program": _other_program, "option": _other_option, "pattern": _quoted}[refusal.kind]
        # What worked unchanged soon after was installed or mended, and is a wall no more.
        found = [] if turn.resolved else [*_activated(refusal, turn.sequel), *read(refusal, worked)]
    return [way for way in found if all(map(is_plain_word, f"{way.command} {way.word} {way.cure}".split()))]


def is_plain_word(word: str) -> bool:
    return (word == "&&" or bool(_PLAIN.fullmatch(word))) and "REDACTED" not in word


def name_of(step: ShellStep, before: str = "") -> str:
    """A program with its script or its subcommands, up to the word `before`."""
    if step.program in _ACTIVATORS:
        return " ".join(step.words)
    name = [step.words[0]]
    for previous, word in zip(step.words, step.words[1:] if step.acts else (), strict=False):
        if word == before:
            break
        is_open = len(name) == 1 or name[-1] in _RUNNERS
        if _NAME.fullmatch(word) or (is_open and (_SCRIPT.fullmatch(word) or word == "-m")):
            name.append(word)
        elif not (is_open and (word.startswith("-") or previous.startswith("-"))):
            break
    return " ".join(name)


def _is_local(name: str) -> bool:
    """Whether it is a program that the project supplies, by its path or through a runner."""
    words = name.split()
    return not _RUNNERS.isdisjoint(words[:-1] or words) or any("/" in word or _SCRIPT.fullmatch(word) for word in words)


def _is_typo(wrong: str, right: str) -> bool:
    wrong, right = wrong.lstrip("-"), right.lstrip("-")
    is_variant = right.rstrip("0123456789.") in (wrong, f"g{wrong}")
    return not is_variant and (sorted(wrong) == sorted(right) or SequenceMatcher(None, wrong, right).ratio() >= _TYPO)


def _activated(refusal: Refusal, sequel: tuple[str, ...]) -> Iterator[Way]:
    """The program is there once an environment is switched on."""
    missing = refusal.word
    for before, step in (pair for command in sequel for pair in pairwise(steps_of(command))):
        if refusal.kind == "program" and before.program in _ACTIVATORS and step.words[0] == missing:
            yield Way("program", missing, missing, f"{name_of(before)} && {missing}", is_local=True, is_plain=True)


def _other_program(refusal: Refusal, worked: list[ShellStep]) -> Iterator[Way]:
    missing, arguments = refusal.word, refusal.step.words[1:]
    if any(step.words[0] == missing for step in worked):
        return
    for step in worked:
        if cure := _stand_in(refusal.step, step):
            # A path may be a guess, or right from another folder.
            is_plain = "/" not in missing and not _is_typo(missing, cure)
            is_local = "/" in missing or (_is_local(cure) and not cure.startswith(("/", "python3 -m")))
            yield Way("program", missing, missing, cure, is_local, is_plain)
        elif step.acts and len(step.words) > 1 and step.words in (arguments, arguments[1:]):
            yield Way("no_program", missing, missing, is_plain="/" not in missing)


def _stand_in(failed: ShellStep, step: ShellStep) -> str:
    """The words that took the place of the program."""
    names = [word.rpartition("/")[2].rstrip("0123456789.") for word in step.words[:4]]
    program, arguments = failed.program.rstrip("0123456789."), failed.words[1:]
    if program in names[:1] or (program in names and step.acts and not step.looks_round):
        cure = step.words[: names.index(program) + 1]
        return "" if {"install", "add", "i"}.intersection(cure) else " ".join(cure)
    cure = step.words[: len(step.words) - len(arguments)]
    is_same_job = arguments and step.words[len(cure) :] == arguments and step.acts == failed.acts
    return " ".join(cure) if is_same_job and len(cure) <= 2 else ""


def _other_option(refusal: Refusal, worked: list[ShellStep]) -> Iterator[Way]:
    failed, word = refusal.step, refusal.word
    name = name_of(failed, word)
    alike = [step for step in worked if f"{name_of(step)} ".startswith(f"{name} ")]
    if any(option_in(step, word) for step in alike):
        return
    holder = next((n for n, each in enumerate(failed.words) if word in bare(each).split(",")), 0)
    owner = failed.words[holder - 1] if holder and not word.startswith("-") else ""
    for step in alike:
        added = [each for each in step.words if each not in failed.words]
        kept = [each for each in failed.words if each in step.words]
        is_swap = added and len(kept) == len(failed.words) - 1 and len(kept) + len(added) == len(step.words)
        if owner.startswith("-"):
            if owner in step.words:
                yield Way(
                    "no_option", name, f"{owner} {word}", is_local=_is_local(name), is_plain="," in failed.words[holder]
                )
        elif is_swap and word in failed.words and all(each.startswith("-") == word.startswith("-") for each in added):
            cure = " ".join(added)
            # A subcommand that merely follows a wrong one may do something else, unless it is given the same things.
            is_sure = word.startswith("-") or failed.words[-1] != word
            yield Way("option", name, word, cure, _is_local(name), is_sure and not _is_typo(word, cure))
        elif word.startswith("-"):
            yield _dropped(failed, step, name, word)


def _dropped(failed: ShellStep, step: ShellStep, name: str, option: str) -> Way:
    if _became_argument(failed, step, option):
        return Way("argument", name, option, is_local=_is_local(name), is_plain=True)
    added = [each for each in step.words if each not in failed.words]
    is_typo = any(_is_typo(option, each.partition("=")[0]) for each in added if each.startswith("--"))
    # If an argument was rewritten too, as a pattern for `grep -P` is, leaving the option out was not enough.
    lost = [each for each in failed.words if each not in step.words]
    is_rewritten = all(any(each != bare(each) for each in words) for words in (added, lost))
    return Way("no_option", name, option, is_local=_is_local(name), is_plain=not (is_typo or is_rewritten))


def _became_argument(failed: ShellStep, step: ShellStep, option: str) -> bool:
    """Whether the option had a value, which then stood alone. Only quotes or a move tell a value from an argument."""
    value = dict(pairwise(failed.words)).get(option, "-")
    was_before, is_before = ({word: last for last, word in pairwise(each.words)} for each in (failed, step))
    if value.startswith("-") or is_before.get(value, "-").startswith("-"):
        return False
    return value != bare(value) or is_before[value] != was_before[option]


def _quoted(refusal: Refusal, worked: list[ShellStep]) -> Iterator[Way]:
    if any(word != refusal.word == re.sub(r"""['"\\]""", "", word) for step in worked for word in step.words):
        yield Way("quotes", "", is_plain=True)


def _other_tries(turn: Turn) -> Iterator[Way]:
    """The error names no word of the command, so only recurrence can show which of these is the way round."""
    tried = main_steps(command_of(turn))
    if len(tried) != 1:
        return
    failed, name = tried[0], name_of(tried[0])
    worked = [
        step for command in turn.sequel for step in steps_of(command) if step.acts or step.program == failed.program
    ]
    works_again = turn.resolved or any(step == failed for step in worked)
    for step in worked:
        other = name_of(step)
        if (wrapper := step.words[: -len(failed.words)]) and step.words[len(wrapper) :] == failed.words:
            yield Way("instead", name, cure=" ".join([*wrapper, name]), is_local=True)
        elif other == name:
            settings = [each for each in step.settings if each not in failed.settings]
            flags = [each for each in step.words if each.startswith("-") and each not in failed.words]
            if (settings or flags) and set(failed.words) <= set(step.words):
                yield Way("instead", name, cure=" ".join([*settings, name, *flags]), is_local=True)
        elif _may_be_cure(failed, step) and (works_again or _subjects(failed) & _subjects(step)):
            rest = step.words[step.words.index(other.split()[-1]) + 1 :]
            yield Way("after" if works_again else "instead", name, cure=other, is_local=True, example=rest)


def _may_be_cure(failed: ShellStep, step: ShellStep) -> bool:
    # Git refuses because of the moment's state, and what mends that is no lasting fact.
    return step.acts and "git" not in (failed.program, step.program) and not step.looks_round


def _subjects(step: ShellStep) -> set[str]:
    """What a command is about. A try at the same thing by other means names some of it again."""
    values = " ".join(word for word in step.words if not word.startswith("-"))
    return set(re.findall(r"\w{2,}", values)) - set(re.findall(r"\w+", name_of(step)))
