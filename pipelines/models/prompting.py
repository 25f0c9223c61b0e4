"""Requests, made from the templates that each stage keeps in its prompts/ folder."""

import json
import re
from functools import cache
from pathlib import Path

import jinja2

from memory_tiered.records.sessions import session_of
from memory_tiered.storage.store import hashed
from pipelines.models.base import OWN_PROMPT, Request
from pipelines.models.replies import Shape, schema_of


def request(name: str, shape: type[Shape], *, agent: str | None = None, **values: object) -> Request:
    system, prompt = (_templates().get_template(f"{name}.{part}.j2").render(values) for part in ("system", "prompt"))
    # By its first line the harvest knows one of our own calls, should an agent save it as a transcript.
    return Request(system, f"{OWN_PROMPT}\n{prompt}", schema_of(shape), agent)


def fingerprint(request: Request) -> str:
    return hashed(request.system, request.prompt, json.dumps(request.schema))


def _as_data(text: str) -> str:
    """Stored text cannot close the element that holds it, or open another."""
    return re.sub(
        r"<(?=\s*/?\s*(?:turn|session|report|note|lesson|principle|summary|then|known)s?\b)",
        "‹",
        text,
        flags=re.IGNORECASE,
    )


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(sorted(Path(__file__).parents[1].glob("*/prompts"))),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["data"] = _as_data
    templates.filters["session_of"] = session_of
    return templates
