"""JSON with comments and trailing commas, edited in place."""

import json
import re
from typing import NamedTuple

from memory_app.install.formats import Keys

_STRING = r'"(?>[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int  # of the key, or of the value in a list
    value: int
    end: int


def load(text: str) -> object:
    plain = _plain(text)
    try:
        return json.loads(plain) if plain.strip() else {}
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}: {error.msg}") from None


def put(text: str, keys: Keys, value: object) -> str:
    plain = _plain(text)
    if not plain.strip():
        return text + ("\n" if text.strip() else "") + _written({keys[0]: value}, "", "  ") + "\n"
    opening, members, closing = _container(plain, keys[:-1])
    step = _step(plain)
    if old := _named(members, keys[-1]):
        return text[: old.value] + _written(value, _margin(text, old.start), step) + text[old.end :]
    label = "" if isinstance(keys[-1], int) else f"{json.dumps(keys[-1])}: "
    if not members:
        outer = _margin(text, opening)
        added = f"\n{outer}{step}{label}{_written(value, outer + step, step)}"
        return f"{text[:closing].rstrip()}{added}\n{outer}{text[closing:]}"
    last = members[-1]
    if "\n" not in plain[opening : last.start]:
        return f"{text[: last.end]}, {label}{json.dumps(value, ensure_ascii=False)}{text[last.end :]}"
    margin = _margin(text, last.start)
    added = f"\n{margin}{label}{_written(value, margin, step)}"
    # After any comment on the last member, and with a trailing comma if that is the file's habit.
    place = len(text[:closing].rstrip())
    if _comma_after(text, last) is not None:
        return f"{text[:place]}{added},{text[place:]}"
    return f"{text[: last.end]},{text[last.end : place]}{added}{text[place:]}"


def drop(text: str, keys: Keys) -> str:
    opening, members, closing = _container(_plain(text), keys[:-1])
    member = _named(members, keys[-1])
    assert member
    if not (text[opening + 1 : member.start] + text[member.end : closing]).strip():
        return text[: opening + 1] + text[closing:]
    comma = _comma_after(text, member)
    if comma is None and len(members) > 1:
        comma = _comma_after(text, members[-2])
    start = len(text[: member.start].rstrip())
    rest = text[member.end :].lstrip(" \t,")
    # The line break before the member must stay if it ends a comment, and more follows on this line.
    if not rest.startswith(("\n", "\r")) and "\n" in text[start : member.start]:
        start = member.start
    for first, after in sorted([(start, member.end), *([(comma, comma + 1)] if comma else [])], reverse=True):
        text = text[:first] + text[after:]
    return text


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)


def _plain(text: str) -> str:
    """Strict JSON in which every character keeps its place."""
    try:
        json.loads(text)  # most files are strict already, and some are megabytes long
    except ValueError:
        return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))
    return text


def _container(plain: str, keys: Keys) -> tuple[int, list[_Member], int]:
    """Where the object or list at `keys` opens, its members, and where it closes."""
    opening = _next(plain, 0)
    for key in keys:
        member = _named(_members(plain, opening), key)
        assert member
        opening = member.value
    members = _members(plain, opening)
    return opening, members, _next(plain, members[-1].end if members else opening + 1)


def _members(plain: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    end = opening + 1
    while plain[start := _next(plain, end)] not in "]}":
        key, after_key = _DECODER.raw_decode(plain, start) if plain[opening] == "{" else (len(members), start)
        value = _next(plain, after_key)
        _, end = _DECODER.raw_decode(plain, value)
        members.append(_Member(key, start, value, end))
    return members


def _next(plain: str, place: int) -> int:
    gap = _BETWEEN.match(plain, place)
    return gap.end() if gap else place


def _named(members: list[_Member], key: str | int) -> _Member | None:
    """Of two members with one name, the last counts."""
    return next((member for member in reversed(members) if member.key == key), None)


def _comma_after(text: str, member: _Member) -> int | None:
    found = re.compile(r"(?>\s|//[^\n]*|/\*.*?\*/)*+,", re.DOTALL).match(text, member.end)
    return found.end() - 1 if found else None


def _margin(text: str, place: int) -> str:
    line = text[text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(plain: str) -> str:
    found = re.search(r'\n([ \t]+)"', plain)
    return found[1] if found else "  "


def _written(value: object, margin: str, step: str) -> str:
    return json.dumps(value, ensure_ascii=False, indent=step).replace("\n", f"\n{margin}")
