"""Turning a source's loosely typed values into the fields of a note."""

import json
import re
from collections.abc import Mapping
from datetime import date

from memory_tiered import clock
from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from memory_tiered.text.cleaning import printable

_TIERS = {"l1": "L1", "1": "L1", "l2": "L2", "2": "L2", "l3": "L3", "3": "L3"}
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0", "")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?")


def item_from(place: str, fields: Mapping[str, object]) -> Item | RefusedError:
    """A note from values under the names of our own JSON form."""
    try:
        return Item(
            place=place,
            text=string(fields, "text"),
            title=string(fields, "title"),
            tier=_tier(string(fields, "tier")),
            kind=string(fields, "kind").lower(),
            origin=string(fields, "origin").lower() or None,
            ended=_has_ended(string(fields, "status").lower()),
            pinned=_flag(fields.get("pinned")),
            project=string(fields, "project") or None,
            agent=string(fields, "agent") or None,
            date=day(fields.get("date")),
            expires=day(fields.get("expires")),
            category=string(fields, "category"),
            applies=string(fields, "applies"),
            tags=words(fields.get("tags")),
            key=string(fields, "key") or None,
            names=words([fields.get("id")]),
            links=words(fields.get("sources")),
        )
    except RefusedError as error:
        return RefusedError(f"{place}: {error}")


def string(fields: Mapping[str, object], name: str) -> str:
    value = fields.get(name)
    if isinstance(value, list | dict | bool):
        raise RefusedError(f'"{name}" must be a string.')
    return "" if value is None else printable(str(value)).strip()


def day(value: object) -> str | None:
    """A day from a year-first date, a time, or seconds or milliseconds since 1970."""
    if value is None or not (written := str(value).strip()):
        return None
    if re.fullmatch(r"\d{9,13}(\.\d+)?", written) and (time := clock.read_time(float(written))):
        return clock.local_day(time)
    if parts := _YEAR_FIRST.match(written):
        written = "{}-{:0>2}-{:0>2}".format(*parts.groups()) + written[parts.end() :]
    return clock.read_day(value if isinstance(value, date) else written)


def words(value: object) -> tuple[str, ...]:
    """From a list, a JSON array in a string, or a string with commas."""
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.lstrip().startswith("[") else re.split("[,，]", value)
        except ValueError:
            value = str(value).strip("[] ").split(",")
    listed = value if isinstance(value, list) else [value]
    return tuple(word for each in listed if each is not None and (word := str(each).strip().lstrip("#")))


def _tier(value: str) -> str:
    if value and value.lower() not in _TIERS:
        raise RefusedError(f"The tier cannot be {value!r}. Use L1, L2 or L3.")
    return _TIERS.get(value.lower(), "L2")


def _has_ended(status: str) -> bool:
    if status not in ("", "current", "ended", "merged"):
        raise RefusedError(f"The status cannot be {status!r}. Use current or ended.")
    return status in ("ended", "merged")


def _flag(value: object) -> bool:
    word = "" if value is None else str(value).strip().lower()
    if word not in _YES + _NO:
        raise RefusedError('"pinned" must be true or false.')
    return word in _YES
