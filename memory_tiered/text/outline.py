"""The shape of a session's summary: a few labelled lines, in the language of the session."""

import re
from collections.abc import Mapping
from functools import cache

from memory_tiered.words import LANGUAGES, words_for

PARTS = ("asked", "done", "corrected", "failed", "ended", "open")


def write(parts: Mapping[str, str], language: str) -> str:
    """A line for each of PARTS that has text."""
    labels = words_for("summary", language)["labels"]
    return "\n".join(labels[part] + " ".join(parts[part].split()) for part in PARTS if parts.get(part))


def read(summary: str) -> dict[str, str]:
    """The parts of a summary. A line with no label, as a person may write, counts as "done"."""
    parts: dict[str, str] = {}
    for line in filter(str.strip, summary.splitlines()):
        label, *rest = re.split("[:：]", line, maxsplit=1)
        part, text = (_parts_by_label()[label], rest[0]) if rest and label in _parts_by_label() else ("done", line)
        parts[part] = f"{parts.get(part, '')} {text.strip()}".strip()
    return parts


@cache
def _parts_by_label() -> dict[str, str]:
    labels = (pair for language in LANGUAGES for pair in words_for("summary", language)["labels"].items())
    return {label.rstrip(":： "): part for part, label in labels}
