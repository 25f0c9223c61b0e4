"""The layout of a note: putting its parts together, and taking a file apart again.

A note records digests of what we wrote in it. So an edit is told from the note alone, even when a
sync tool or a crash has left a note that is older or newer than the store's record of it.
"""

import json
import re
import string
import unicodedata
import zlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from memory_tiered.records.vault import OwnPart
from memory_tiered.storage.store import hashed
from memory_tiered.text.cleaning import one_line
from memory_tiered.text.front_matter import split_front_matter
from obsidian_sync import escaping

# A property has one type across the person's whole vault, so ours keep out of the way of theirs.
PROPERTY_PREFIX = "memory_"
TAG_PREFIX = "memory/"

Value = str | int | bool | date | None

_TEXT_START = re.compile(r"<!-- text\b[^<>]*-->")
_TEXT_END = "<!-- /text -->"
_MARKER = re.compile(r"<!-- memory-tiered (\S+) (\w+) (\w+\.\w+) -->")
_LABEL = re.compile(r"^\*\*([^*\n]+[:：])\*\*(?:(?<=：\*\*) )?", re.MULTILINE)
_TICK_OR_TARGET = re.compile(r"\[(?:[xX]\]|\[[^\]|\n]{0,300}+\|)")
_LAYOUT = (string.punctuation + string.whitespace).encode()
_KEY_BYTES = 4


class Note(NamedTuple):
    """A file, taken apart. What the file lacks is None."""

    front: str | None
    text: str | None  # the entry's text, as it would be stored
    body: str  # the rest of what we made
    own: str | None
    page: str | None
    store: str | None
    mark: str | None


def text_block(text: str, hint: str, *, labelled: bool) -> str:
    """An entry's text, between the comments that let it be found again."""
    lines = escaping.prose(text).split("\n")
    if labelled:
        lines = [_bold_label(line) for line in lines]
    # Two spaces keep a line break in the viewers that would join the lines.
    shown = re.sub(r"(?<=\S)\n(?=[^\n])", "  \n", "\n".join(lines))
    return f"<!-- text: {hint} -->\n\n{shown}\n\n<!-- /text -->"


def _bold_label(line: str) -> str:
    return re.sub(r"^([^\W_]{2,12}(?::(?= )|：)) ?(?<!： )", r"**\1** ", line)


def front_matter(properties: Mapping[str, Value], tags: Sequence[str], aliases: Sequence[str], own: OwnPart) -> str:
    lines = [f"{PROPERTY_PREFIX}{name}: {_yaml(value)}" for name, value in properties.items() if value is not None]
    for name, ours, theirs in (
        ("aliases", aliases, own.aliases),
        ("tags", [TAG_PREFIX + tag for tag in tags], own.tags),
    ):
        items = [*map(escaping.quoted, ours), *(json.dumps(item, ensure_ascii=False) for item in theirs)]
        if items:
            lines += [f"{name}:", *(f"  - {item}" for item in dict.fromkeys(items))]
    return "\n".join(filter(None, [*lines, own.properties]))


def _yaml(value: Value) -> str:
    return escaping.quoted(value) if isinstance(value, str) else str(value).lower()


def compose(page: str, store: str, front: str, body: str, own: str) -> tuple[str, str, bytes]:
    """The whole file, its mark, and the keys of its lines."""
    text, rest = _split_body(body)
    keys = line_keys(rest)
    mark = f"{text_digest(text or '')}.{body_digest(keys)}"
    content = f"---\n{front}\n---\n{body}\n<!-- memory-tiered {page} {store} {mark} -->\n"
    return content + (f"\n{own}\n" if own else ""), mark, b"".join(keys + line_keys(front))


def parse(content: str) -> Note:
    front, rest = split_front_matter(content)
    marker = _MARKER.search(rest)
    text, body = _split_body(rest[: marker.start()] if marker else rest)
    page, store, mark = marker.groups() if marker else (None, None, None)
    own = rest[marker.end() :].strip() if marker else None
    return Note(front, text, body, own, page, store, mark)


def is_foreign(found: Note) -> bool:
    """Whether a file has words in it, and no sign that we wrote it."""
    signed = found.page or found.text is not None or TAG_PREFIX in (found.front or "")
    return not signed and bool(found.body.strip())


def _split_body(body: str) -> tuple[str | None, str]:
    start = _TEXT_START.search(body)
    text, end, rest = body[start.end() :].partition(_TEXT_END) if start else ("", "", "")
    if not (start and end):
        return None, body
    lines = "\n".join(line.rstrip(" \t") for line in text.strip().split("\n"))
    return escaping.unescape(_LABEL.sub(r"\1", lines)), body[: start.start()] + rest


def text_digest(text: str) -> str:
    """The same for a text that an editor has only re-wrapped or re-encoded."""
    return hashed(unicodedata.normalize("NFC", one_line(text)))[:8]


def line_key(line: str) -> bytes:
    """Empty for a line that says nothing. Layout, ticks and link targets are left out, since editors change them."""
    words = _TICK_OR_TARGET.sub("", line) if "[" in line else line
    said = unicodedata.normalize("NFC", words).encode().translate(None, _LAYOUT)
    return zlib.crc32(said).to_bytes(_KEY_BYTES) if said else b""


def line_keys(body: str) -> list[bytes]:
    return [key for line in body.split("\n") if line and (key := line_key(line))]


def body_digest(keys: Iterable[bytes]) -> str:
    return f"{zlib.crc32(b''.join(keys)):08x}"


def was_written(line: str, written_keys: bytes) -> bool:
    key = line_key(line)
    return any(written_keys.startswith(key, start) for start in range(0, len(written_keys), _KEY_BYTES))


def added_passages(body: str, written_keys: bytes) -> list[str]:
    """The stretches of `body` that lie between the lines that we wrote."""
    runs = groupby(body.split("\n"), lambda line: bool(line_key(line)) and was_written(line, written_keys))
    passages = ("\n".join(lines) for is_ours, lines in runs if not is_ours)
    return [_trimmed(passage) for passage in passages if line_key(passage)]


def _trimmed(passage: str) -> str:
    lines = passage.split("\n")
    filled = [place for place, line in enumerate(lines) if line.strip("> ")]
    return "\n".join(lines[filled[0] : filled[-1] + 1])
