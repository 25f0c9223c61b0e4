"""Replacing each secret in a text with a marker. `secrets/` finds them, in linear time on any input."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memory_tiered.text.secrets.copies import spellings
from memory_tiered.text.secrets.forms import by_form
from memory_tiered.text.secrets.nearby import by_word
from memory_tiered.text.secrets.values import (
    MARKER,
    SHORTEST,
    Span,
    has_digit,
    is_generated,
    is_random,
    is_wild,
    lower_case,
)

__all__ = ["MARKER", "Secret", "distinctive_secrets", "redact", "secret_in", "secrets_in", "without"]

_LONGEST_KEPT = 16_000
_ROUNDS = 12


class Secret(NamedTuple):
    value: str
    kind: str

    @property
    def is_distinctive(self) -> bool:
        """It could be told anywhere. A password such as "postgres" is also an ordinary word."""
        value = self.value
        if len(value) < SHORTEST or MARKER in value:
            return False
        return has_digit(value) or is_random(value, bits=0) or is_wild(value) or is_generated(value)


def _spans(text: str, known: Iterable[Span] = ()) -> list[Span]:
    """In order, and with those that overlap joined."""
    lowered = lower_case(text)
    joined: list[Span] = []
    for start, end, kind in sorted(
        [*by_form(text, lowered), *by_word(text, lowered), *known], key=lambda span: span[0]
    ):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1]), joined[-1][2]
        elif re.search(r"\w", text[start:end].replace(MARKER, "")) or MARKER not in text[start:end]:
            joined.append((start, end, kind))
    return joined


def _replaced(text: str, spans: list[Span]) -> str:
    kept, place = [], 0
    for start, end, _ in spans:
        kept += [text[place:start], MARKER]
        place = end
    return "".join(kept) + text[place:]


def _read(text: str) -> tuple[str, tuple[Secret, ...]]:
    """A marker is shorter than most secrets, and so may bring another value near a word. Hence the rounds."""
    found: list[Secret] = []
    for _ in range(_ROUNDS):
        if len(text) < SHORTEST or not (spans := _spans(text)):
            break
        found += [Secret(text[start:end], kind) for start, end, kind in spans]
        text = _replaced(text, spans)
    return text, tuple(found)


# A reader asks for a message's secrets, and the store then redacts the same message.
_read_lately = lru_cache(maxsize=1024)(_read)
_read_last = lru_cache(maxsize=1)(_read)


def _reading(text: str) -> tuple[str, tuple[Secret, ...]]:
    return _read_last(text) if len(text) > _LONGEST_KEPT else _read_lately(text)


def secrets_in(text: str) -> tuple[Secret, ...]:
    return _reading(text)[1]


def secret_in(text: str) -> str | None:
    """What kind of secret the text holds, if any."""
    return next((secret.kind for secret in secrets_in(text)), None)


def distinctive_secrets(text: str) -> list[str]:
    """With each of their spellings."""
    return [each for secret in secrets_in(text) if secret.is_distinctive for each in spellings(secret.value)]


def without(secrets: Iterable[str], text: str) -> str:
    """For secrets that were named once, and may be repeated with nothing to mark them. The rest is redacted with them.

    Both are found in the same text, because a known value may be a part of a longer secret, or hold a shorter one.
    """
    known = [
        (match.start(), match.end(), "")
        for secret in secrets
        if secret in text
        for match in re.finditer(re.escape(secret), text)
    ]
    return redact(_replaced(text, _spans(text, known))) if known else text


def redact(text: str) -> str:
    """Call this before cutting text: half a secret no longer looks like one."""
    return _reading(text)[0]
