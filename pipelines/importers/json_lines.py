"""Reading a file of JSON objects so that one bad line costs only that line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory_tiered.errors import RefusedError
from memory_tiered.files import encoding_of

_UNDECODED = re.compile("[\udc80-\udcff]")


def objects(path: Path) -> Iterator[tuple[str, dict[str, Any] | RefusedError]]:
    """Each object with its place. The file may also be one JSON array, as `list --json` prints."""
    text = _decoded(path)
    return ((place, _as_object(place, value)) for place, value in _whole(path, text) or _by_line(path, text))


def _as_object(place: str, value: object) -> dict[str, Any] | RefusedError:
    return value if isinstance(value, dict | RefusedError) else RefusedError(f"{place}: This is not a JSON object.")


def _decoded(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise RefusedError(f"Cannot read {path}: {error.strerror}.") from None
    encoding = encoding_of(data)
    return data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")


def _whole(path: Path, text: str) -> Iterator[tuple[str, Any]] | None:
    if not _UNDECODED.search(text):
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
            if isinstance(value, list):
                return ((f"{path}, item {number}", each) for number, each in enumerate(value, 1))
            return iter([(f"{path}, line 1", value)])
    return None


def _by_line(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    # Not splitlines(): a JSON string may hold a bare U+2028.
    for number, raw in enumerate(re.split("\r\n|\r|\n", text), 1):
        if line := raw.strip().strip("\ufeff\x1a").removesuffix(","):
            place = f"{path}, line {number}"
            yield place, _parsed(place, line)


def _parsed(place: str, line: str) -> object:
    if _UNDECODED.search(line):
        return RefusedError(f"{place}: This is not UTF-8 text. Save the file as UTF-8.")
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        return RefusedError(f"{place}: This is not valid JSON ({getattr(error, 'msg', 'too large')}).")
