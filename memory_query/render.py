"""Hits as plain text, in which stored words can neither forge a hit line nor steer a terminal."""

from __future__ import annotations

from memory_query import tokens
from memory_query.search import Hit

BUDGET, WIDTH = 2000, 475  # characters of default output, and of one hit
# Control characters, and those that reverse the direction of text.
_UNSAFE = dict.fromkeys([*range(32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], " ")


def one_line(text: str) -> str:
    return " ".join((text if text.isprintable() else text.translate(_UNSAFE)).split())


def hit_lines(hits: list[Hit], budget: int | None = BUDGET) -> list[str]:
    """A line a hit, for as many as fit. The last one may be cut to the room that is left."""
    lines, room = [], budget or WIDTH * 2 * len(hits)
    for hit in hits:
        head = f"[{hit.id}] {label(dict(hit.row))}"
        if (width := min(WIDTH, room - len(head) - 1)) < min(100, len(hit.text)):
            break
        lines.append(head + excerpt(hit, width))
        room -= len(lines[-1]) + 1
    return lines


def excerpt(hit: Hit, width: int) -> str:
    """The stretch of at most `width` characters that holds most of what matched."""
    if len(text := one_line(hit.text)) <= width:
        return text
    span, step = width - 2, max(1, width // 8)
    keys = [([key.rstrip("!~^i") or key for key in term.keys], term.idf) for term in hit.matched]

    def worth(start: int) -> float:
        # The middle counts most, so that a match has some words on either side.
        views = [tokens.fold(text[start + edge : start + span - edge]) for edge in (0, step, 3 * step)]
        return sum(idf for view in views for forms, idf in keys if any(form in view for form in forms))

    start = min(max(range(0, len(text) - span + step, step), key=worth), len(text) - span)
    stretch = text[start : start + span]
    if start:
        stretch = "…" + stretch[stretch.find(" ", 0, 15) + 1 :]
    if start + span < len(text):
        space = stretch.rfind(" ", -15)
        stretch = (stretch[:space] if space > 0 else stretch) + "…"
    return stretch


def label(row: dict[str, object]) -> str:
    """What stands between an id and its text."""
    places = {"project": row.get("elsewhere"), "note": row.get("note")}
    place = "".join(one_line(f"({word} {name})") + " " for word, name in places.items() if name)
    if row["tier"] == "L1":
        speaker = {"user": "user", "assistant": row["agent"], "tool": "failed command"}.get(str(row["role"]), "session")
        return place + one_line(f"{speaker} {row['date']}:") + " "
    return place + "(draft theme) " * (row["kind"] == "draft") + "(flagged) " * bool(row["flagged"])


def quoted(text: str, most: int | None = None) -> list[str]:
    cut = text if most is None or len(text) <= most else text[:most] + "…"
    return ["  | " + line.expandtabs(4).translate(_UNSAFE) for line in cut.splitlines()]
