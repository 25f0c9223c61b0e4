"""One request to a model backend, and ways to make and to fail it."""

import json
from pathlib import Path

import pytest

from memory_tiered.config import load_config
from pipelines.models.backends import open_backends
from pipelines.models.base import ModelError, Request

SCHEMA = {
    "type": "object",
    "properties": {"lessons": {"type": "array", "items": {"type": "string"}}},
    "required": ["lessons"],
    "additionalProperties": False,
}
PROMPT = "[memory-tiered request]\nThe launch date of the teapot shop is private.\nМы превысили quota. 飞书限流。"
REQUEST = Request("Find the lessons in this session.", PROMPT, SCHEMA)
ANSWER = '{"lessons": ["Кэшируй токен", "先看日志"]}'


def backend(**model):
    folder = Path.home() / ".memory-tiered"
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps({"model": model}))
    return open_backends(load_config()).get(model.get("backend"))


def failure(ask, timeout=60):
    """The error of a call that must fail. Every one is a single line without the prompt."""
    with pytest.raises(ModelError) as raised:
        ask(REQUEST, timeout)
    message = str(raised.value)
    assert message.isprintable()
    assert len(message) < 450
    assert "teapot" not in message
    return raised.value
