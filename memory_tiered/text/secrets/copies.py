"""A known secret as it stands in a text that was made from another: escaped, in another case, or cut short."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from memory_tiered.text.secrets.values import SHORTEST, lower_case

_LONG = 16  # characters


def spellings(secret: str) -> list[str]:
    """A string in code has it with backslashes, and an address with percent signs."""
    if secret.isalnum():
        return [secret]
    plain = [re.sub(r"""\\([\\"'/$`!])""", r"\1", secret), unquote(secret, errors="ignore")]
    escaped = [re.sub(r'[\\"]', r"\\\g<0>", secret), quote(secret, safe="", errors="ignore")]
    # Where a value with punctuation starts and ends is not always plain, so its middle is sought as well.
    middles = [each[2:-1] for each in (secret, *plain) if len(each) >= _LONG]
    return [each for each in dict.fromkeys([secret, *plain, *escaped, *middles]) if len(each) >= SHORTEST]


def shared_start(a: str, b: str) -> int:
    """How many characters the two open with alike."""
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def copies_in(secrets: Iterable[str], text: str) -> Iterator[tuple[str, str]]:
    """Each secret that the text holds, with its spelling there."""
    lowered = lower_case(text)
    for secret in secrets:
        wanted, start = lower_case(secret), -1
        while (start := lowered.find(wanted[:SHORTEST], start + 1)) >= 0:
            end = start + shared_start(lowered[start : start + len(wanted)], wanted)
            if end - start == len(wanted) or text.startswith("…", end):
                yield secret, text[start:end]
