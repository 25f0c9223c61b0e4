"""A long answer comes a page at a time, since the agent pays for all that it is given."""

import json
from collections.abc import Iterable, Iterator, Sequence

from memory_tiered.errors import RefusedError

PAGE = 4_000  # characters


def of_lines(lines: Iterable[str], page: int, size: int = PAGE) -> str:
    chosen, note = _choose([piece for line in lines for piece in _pieces(line, size // 2)], page, size)
    return "\n".join([*chosen, *note])


def of_records(records: Sequence[object], page: int) -> list[str]:
    """A JSON list of whole records. The note on pages is a second text, so that the first one parses."""
    chosen, note = _choose([json.dumps(each, ensure_ascii=False) for each in records], page, 2 * PAGE)
    return [f"[{', '.join(chosen)}]", *note]


def _choose(items: list[str], page: int, size: int) -> tuple[list[str], list[str]]:
    pages: list[list[str]] = [[]]
    room = size
    for item in items:
        if pages[-1] and len(item) > room:
            pages.append([])
            room = size
        pages[-1].append(item)
        room -= len(item) + 1
    if page > len(pages):
        raise RefusedError(f"There is no page {page}: this has {len(pages)} page(s).")
    return pages[page - 1], [f"Page {page} of {len(pages)}."] if len(pages) > 1 else []


def _pieces(line: str, width: int) -> Iterator[str]:
    """A long line is broken at a space. The rest is marked, so that stored words cannot pass for a line of ours."""
    while len(line) > 2 * width:
        end = line.rfind(" ", width - 100, width) + 1 or width
        yield line[:end]
        line = "…" + line[end:]
    yield line
