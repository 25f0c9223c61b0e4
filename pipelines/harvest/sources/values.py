"""Typed views of parsed JSON, in which a value of the wrong type reads as empty."""

import hashlib
import json
from typing import Any

Record = dict[str, Any]

_COUNTS_KEPT = 100_000


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def as_records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def first_text(record: Record, *names: str) -> str:
    for name in names:
        if value := as_text(record.get(name)):
            return value
    return ""


def text_parts(content: object) -> list[str]:
    """The texts of content that is a string, or a list of strings and parts. Reasoning is left out."""
    texts = []
    for part in content if isinstance(content, list) else [content]:
        text = part.get("text") if isinstance(part, dict) and not part.get("thought") else part
        if text and isinstance(text, str):
            texts.append(text)
    return texts


def joined(content: object) -> str:
    return content if isinstance(content, str) else "\n".join(text_parts(content))


def decoded(value: object) -> Any:
    """The value of JSON that was stored as a string, or None. Any other value is returned as it is."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return None


def key_of(*parts: object) -> str:
    data = "\0".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(data, digest_size=16).hexdigest()


class Occurrences:
    """Keys for formats with no ids: the same words get another key each time that they are said."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}
        self._round = 0

    def key(self, *parts: object) -> str:
        if len(self._counts) >= _COUNTS_KEPT:
            self._counts.clear()
            self._round += 1
        base = key_of(*parts)
        self._counts[base] = count = self._counts.get(base, 0) + 1
        return f"{base}.{self._round}.{count}"
