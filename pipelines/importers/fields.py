"""Turning a source's loosely typed values into the fields of a note."""

import json
import re
from collections.abc import Mapping

from memory_tiered import clock
from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from memory_tiered.text.cleaning import printable

_TIERS = {"l1": "L1", "1": "L1", "l2": "L2", "2": "L2", "l3": "L3", "3": "L3"}
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0", "")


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
            date=clock.read_loose_day(fields.get("date")),
            expires=clock.read_loose_day(fields.get("expires")),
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


def words(value: object) -> tuple[str, ...]:
    """From a list, a JSON array in a string, or a string with commas."""
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.lstrip().startswith("[") else re.split("[,，]", value)
        except (ValueError, RecursionError):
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
