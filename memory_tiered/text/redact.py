"""Replacing each secret in a text with a marker. `secrets/` finds them, in linear time on any input."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memory_tiered.text.secrets.forms import by_form
from memory_tiered.text.secrets.nearby import by_word
from memory_tiered.text.secrets.values import MARKER, Span, has_digit, is_random

__all__ = ["MARKER", "Secret", "distinctive_secrets", "redact", "secret_in", "secrets_in", "without"]

_SHORTEST = 6  # characters of the shortest text that can name a secret and hold it
_LONGEST_KEPT = 16_000
_ROUNDS = 12


class Secret(NamedTuple):
    value: str
    kind: str

    @property
    def is_distinctive(self) -> bool:
        """It could be told anywhere. A password such as "postgres" is also an ordinary word."""
        value = self.value
        return len(value) >= _SHORTEST and MARKER not in value and (has_digit(value) or is_random(value, bits=0))


def _spans(text: str) -> list[Span]:
    """In order, and with those that overlap joined."""
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    joined: list[Span] = []
    for start, end, kind in sorted([*by_form(text, lowered), *by_word(text, lowered)], key=lambda span: span[0]):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1]), joined[-1][2]
        elif re.search(r"\w", text[start:end].replace(MARKER, "")) or MARKER not in text[start:end]:
            joined.append((start, end, kind))
    return joined


def _read(text: str) -> tuple[str, tuple[Secret, ...]]:
    """A marker is shorter than most secrets, and so may bring another value near a word. Hence the rounds."""
    found: list[Secret] = []
    for _ in range(_ROUNDS):
        if len(text) < _SHORTEST or not (spans := _spans(text)):
            break
        kept, place = [], 0
        for start, end, kind in spans:
            kept += [text[place:start], MARKER]
            found.append(Secret(text[start:end], kind))
            place = end
        text = "".join(kept) + text[place:]
    return text, tuple(found)


# A reader asks for a message's secrets, and the store then redacts the same message.
_read_lately = lru_cache(maxsize=1024)(_read)


def _reading(text: str) -> tuple[str, tuple[Secret, ...]]:
    return _read(text) if len(text) > _LONGEST_KEPT else _read_lately(text)


def secrets_in(text: str) -> tuple[Secret, ...]:
    return _reading(text)[1]


def secret_in(text: str) -> str | None:
    """What kind of secret the text holds, if any."""
    return next((secret.kind for secret in secrets_in(text)), None)


def distinctive_secrets(text: str) -> list[str]:
    return [secret.value for secret in secrets_in(text) if secret.is_distinctive]


def without(secrets: Iterable[str], text: str) -> str:
    """For secrets that were named once, and may be repeated with nothing to mark them."""
    for secret in sorted((each for each in secrets if each in text), key=len, reverse=True):
        text = text.replace(secret, MARKER)
    return text


def redact(text: str) -> str:
    """Call this before cutting text: half a secret no longer looks like one."""
    return _reading(text)[0]
