"""The shapes that replies are asked to have, and finding such a reply in whatever a model sent."""

import json
import re
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidatorFunctionWrapHandler, field_validator, model_validator

from memory_tiered.text.cleaning import clean

Text = Annotated[str, BeforeValidator(lambda value: clean(value) if isinstance(value, str) else value)]
ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

_OBJECTS_TRIED = 200


class Shape(BaseModel):
    """Small models leave out empty fields and quote numbers, which is forgiven. So is a faulty item among good ones."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given

    @field_validator("*", mode="wrap")
    @classmethod
    def _not_only_faults(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        if (kept := validate(given)) == [] and given:
            raise ValueError("a list of nothing but faults must not pass for an empty one")
        return kept


S = TypeVar("S", bound=Shape)


@cache
def schema_of(shape: type[Shape]) -> dict[str, Any]:
    """Strict backends follow no reference, and insist that every field is required and no other allowed."""
    whole = shape.model_json_schema()

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        node = whole["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        if node["type"] == "object":
            fields = {name: strict(field) for name, field in node["properties"].items()}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        if node["type"] == "array":
            return {"type": "array", "items": strict(node["items"])}
        return {key: node[key] for key in ("type", "enum") if key in node}

    return strict(whole)


def parse(text: str, shape: type[S]) -> S | None:
    """None for nonsense, and for a reply that was cut off."""
    answer = text.rpartition("</think>")[2]
    for start in list(re.finditer(r'\{\s*"', answer))[:_OBJECTS_TRIED]:
        try:
            return shape.model_validate(json.JSONDecoder(strict=False).raw_decode(answer, start.start())[0])
        except (ValueError, RecursionError):
            continue
    return None
