"""Finding, among the commands that succeed after a failure, those that were the next try at the same thing."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

from memory_tiered.transcript import Message
from pipelines.shell.refusals import Refusal
from pipelines.shell.steps import ShellStep, abridged, main_steps, shown, steps_of

_SOON = 12  # commands
_KEPT = 3
_LEAST = 0.4
_SAME_PROGRAM = 0.3
_SOONER = 0.05  # for each command that it comes before another


@dataclass(slots=True)
class _Open:
    message: Message
    command: str
    tried: list[ShellStep]
    refusal: Refusal | None
    moment: int
    left: int = _SOON
    scores: dict[str, float] = field(default_factory=dict)
    last_act: tuple[str, ShellStep] | None = None  # the latest command that may have cleared the way


class Sequels:
    def __init__(self, cleaned: Callable[[str], str]) -> None:
        self._cleaned = cleaned
        self._open: list[_Open] = []

    def failed(self, message: Message, command: str, refusal: Refusal | None, moment: int) -> None:
        tried = [refusal.step] if refusal else main_steps(command)
        self._open = [*self._open[-_SOON:], _Open(message, command, tried, refusal, moment)]

    def edited(self) -> None:
        """From here on, a command that works may owe that to the edit."""
        for failure in self._open:
            if not failure.refusal:
                failure.left = 0

    def succeeded(self, command: str, moment: int) -> list[Message]:
        """The failures whose sequel this changes."""
        self._open = [failure for failure in self._open if failure.left > 0]
        # A call that was sent before the error came back is no answer to it.
        waiting = [failure for failure in self._open if failure.moment < moment]
        steps = steps_of(command) if waiting and not _may_hide_failure(command) else []
        return [failure.message for failure in waiting if self._weigh(failure, command, steps)]

    def _weigh(self, failure: _Open, command: str, steps: list[ShellStep]) -> bool:
        failure.left -= 1
        found = {}
        if command != failure.command:
            pairs = [(_likeness(tried, step, failure.refusal), step) for tried in failure.tried for step in steps]
            score, step = max(pairs, key=lambda pair: pair[0], default=(0.0, None))
            found = {shown(command, step, self._cleaned): score + failure.left * _SOONER} if score >= _LEAST else {}
        if all(tried in steps for tried in failure.tried):
            failure.left = 0
            if failure.last_act and main_steps(command) == main_steps(failure.command):
                found[shown(*failure.last_act, self._cleaned)] = math.inf
        elif acts := [step for step in steps if step.acts]:
            failure.last_act = command, acts[0]
        failure.scores = failure.scores | {each: max(found[each], failure.scores.get(each, 0)) for each in found}
        best = tuple(sorted(failure.scores, key=lambda each: -failure.scores[each])[:_KEPT])
        changed, failure.message.sequel = best != failure.message.sequel, best
        return changed


def _may_hide_failure(command: str) -> bool:
    return "||" in command or ("2>/dev/null" in command and ("|" in command or ";" in command))


@lru_cache(maxsize=64)  # each step is compared with every step of every open failure
def _pieces(words: tuple[str, ...]) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", " ".join(map(abridged, words))))


def _likeness(tried: ShellStep, step: ShellStep, refusal: Refusal | None) -> float:
    if "--help" in step.words or step.program in ("which", "command", "type", "man"):
        return 0.0
    if step.looks_round and not tried.looks_round:
        return 0.0
    before, after = _pieces(tried.words), _pieces(step.words)
    shared = 2 * len(before & after) / (len(before) + len(after) or 1)
    was_missing = refusal and refusal.kind == "program"
    if tried.program == step.program or (was_missing and step.program.startswith(tried.program)):
        return shared + _SAME_PROGRAM + (was_missing or 0) * _SAME_PROGRAM
    # Another program that is given the same file is more often a look at it.
    return shared if step.acts or was_missing else 0.0
