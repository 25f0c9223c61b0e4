"""What makes two failures the same wall."""

import re

from memory_tiered import lazy
from memory_tiered.transcript import Turn
from pipelines.shell.refusals import Refusal, refusal_in
from pipelines.shell.steps import steps_of

_SHORTEST, _LONGEST = 14, 80
_OPENING = lazy.regex(r"(?:\S+\s*){0,6}")  # enough words to know an error by, and too few to carry an order
_LACKS_MODULE = lazy.regex(r"""no module named '?[\w.]+'?|cannot find (?:module|package) '[\w@][^'\n]*'""")
# A place in a source file, a stack, or a test runner's verdict: the trouble is in the work at hand.
_OWN_WORK = lazy.regex(
    r"\w\.[a-z]{1,6}(?::\d|\(\d+,\d)|\btraceback\b|\bassert|^\W*fail\b|\(fail\)|\b\d+ (?:tests? )?(?:fail|pass)"
    r"|\btests? failed|\bbuild failed|\bfound \d+ (?:error|warning)|\b\d+ (?:error|problem|issue)|^panic:|[✗✖×●]",
    re.MULTILINE,
)
# A guessed path, or a wrapper that only passes on an exit code.
_SAYS_NOTHING = lazy.regex(
    r"no such file|did not match any|exit(?:ed)? (?:with )?(?:code|status)|task failed|command failed|^warning|^hint"
)
_ERROR = lazy.regex(
    r"error|fatal|denied|refused|cannot|can't|could not|unable|not (?:found|allowed|permitted|supported|installed)"
    r"|invalid|unknown|illegal|missing|unmatched|deprecated|failed|错误|失败|ошибка|не удалось"
)
_VARYING = lazy.regex(r"""(?<!\w)'[^']*'|"[^"]*"|`[^`]*`|‘[^’]*’|(?<!\S)\S*[/\\\d…]\S*|\[?redacted\S*""")


def command_of(turn: Turn) -> str:
    return turn.text.partition("\n")[0]


def refusal_of(turn: Turn) -> Refusal | None:
    command, _, output = turn.text.partition("\n")
    return refusal_in(command, output)


def signature(turn: Turn) -> str:
    """A stretch of the error's own text in lower case, the same in every session. "" for what is no wall."""
    if turn.role != "tool":
        return ""
    if refusal := refusal_of(turn):
        return refusal.said.lower()
    output = turn.text.partition("\n")[2].lower()
    if lacking := _LACKS_MODULE.search(output):
        return lacking[0]
    if _OWN_WORK.search(output):
        return ""
    lines = output.splitlines()
    is_own_line = len(lines) == len(steps_of(command_of(turn))) == 1
    telling = next((line for line in lines if _ERROR.search(line)), lines[0] if is_own_line else "")
    return "" if _SAYS_NOTHING.search(telling) else _steady_part(telling)


def _steady_part(line: str) -> str:
    """The longest stretch between the names, paths and numbers that differ from one time to the next."""
    stretch = max((part.strip(" :,.;-([") for part in _VARYING.split(line)), key=len)
    opening = _OPENING.findall(stretch)[0][:_LONGEST].strip(" :,.;")
    return opening if len(opening.encode()) >= _SHORTEST else ""
