"""The shapes that replies are asked to have, and finding such a reply in whatever a model sent."""

import json
import re
from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
NUMBER: Schema = {"type": "integer"}

_OBJECTS_TRIED = 200


def record(**fields: Schema) -> Schema:
    """Strict backends insist that every field is required and no other allowed."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def many(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def one_of(*words: str) -> Schema:
    return {"type": "string", "enum": list(words)}


def parse(text: str, schema: Schema) -> dict[str, Any] | None:
    """The reply, less any items of the wrong shape. None for nonsense, and for a reply that was cut off."""
    lists = [name for name, field in schema["properties"].items() if field["type"] == "array"]
    answer = text.rpartition("</think>")[2]
    for start in list(re.finditer(r'\{\s*"', answer))[:_OBJECTS_TRIED]:
        try:
            value, _ = json.JSONDecoder(strict=False).raw_decode(answer, start.start())
            if all(isinstance(value.get(name), list) for name in lists):
                return dict(_conform(value, schema))
        except (ValueError, RecursionError):
            continue
    return None


def _conform(value: Any, schema: Schema) -> Any:
    """Small models leave out empty fields and quote numbers, which is forgiven. The rest is a ValueError."""
    match schema["type"], value:
        case "object", dict():
            return {name: _conform(value.get(name), field) for name, field in schema["properties"].items()}
        case "array", list() | None:
            return _conforming_items(value or [], schema["items"])
        case "string", str() if "enum" in schema and value.lower() in schema["enum"]:
            return value.lower()
        case "string", str() | None if "enum" not in schema:
            return (value or "").strip()
        case "integer", int() | str():
            return int(value)
        case "boolean", bool() | None:
            return bool(value)
    raise ValueError("wrong shape")


def _conforming_items(items: list[Any], schema: Schema) -> list[Any]:
    kept = []
    for item in items:
        try:
            kept.append(_conform(item, schema))
        except ValueError:
            continue
    if items and not kept:
        raise ValueError("a list of nothing but faults must not pass for an empty one")
    return kept
