"""The shapes that replies are asked to have, and finding such a reply in whatever a model sent."""

import json
import re
from functools import cache
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from memory_tiered.errors import RefusedError
from memory_tiered.text.cleaning import clean

Text = Annotated[str, BeforeValidator(lambda value: clean(value) if isinstance(value, str) else value)]
ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

_MARK = re.compile(r'\{\s*"|<(?P<closes>/?)(?P<tag>think|thinking|thought|reasoning|scratchpad)>', re.IGNORECASE)
_MARKS_TRIED = 5000


class Shape(BaseModel):
    """Small models leave out empty fields and quote numbers, which is forgiven. So is a faulty item among good ones."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given

    @field_validator("*", mode="wrap")
    @classmethod
    def _without_faulty_items(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(given)
        except ValidationError as error:
            faulty = {each["loc"][:1] for each in error.errors()}
            kept = [item for at, item in enumerate(given) if (at,) not in faulty] if isinstance(given, list) else []
            if not kept:  # a list of nothing but faults must not pass for an empty one
                raise
            return validate(kept)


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
        return {"type": node["type"]} | ({"enum": node["enum"]} if "enum" in node else {})

    return strict(whole)


def parse(text: str, shape: type[S]) -> S | None:
    """None for nonsense, and for a reply that was cut off."""
    try:
        return read(text, shape)
    except RefusedError:
        return None


def read(text: str, shape: type[S]) -> S:
    """The last object of that shape, outside any thinking. The error says what is wrong with the reply."""
    found: S | None = None
    fault, is_thinking, end = "", False, 0
    for mark in islice(_MARK.finditer(text), _MARKS_TRIED):
        if mark.start() < end:
            continue
        if mark["tag"]:
            # What came before a closing tag was a draft, even if the opening tag was not sent.
            is_thinking, found, fault = not mark["closes"], None if mark["closes"] else found, ""
        elif not is_thinking:
            try:
                value, after = json.JSONDecoder(strict=False).raw_decode(text, mark.start())
                found, end = shape.model_validate(value), after
            except (ValueError, RecursionError) as error:
                fault = fault or _fault(error)
    if found is None:
        raise RefusedError(f"The reply {fault or 'holds no JSON object'}.")
    return found


def _fault(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return f"is cut off or is not valid JSON ({error})"
    faults = (f"`{'.'.join(map(str, each['loc']))}`: {each['msg']}" for each in error.errors()[:3])
    return f"does not follow the schema. {'; '.join(faults)}"
