"""What every backend takes, returns and raises."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory_tiered.errors import MemoryTieredError

# The marks by which our own calls are known: the harvest looks for the first two, the prompt hook for the last.
OWN_PROMPT = "[memory-tiered request]"
CALL_FOLDER_PREFIX = "memory-tiered-call"
CALL_VARIABLE = "MEMORY_TIERED_CALL"
_ABANDONED_SECONDS = 3600


def remove_abandoned_calls() -> None:
    """A night that is killed leaves the folder of its call, where the agent may have saved what it was sent."""
    for folder in Path(tempfile.gettempdir()).glob(f"{CALL_FOLDER_PREFIX}-*"):
        with suppress(OSError):
            if abs(time.time() - folder.stat().st_mtime) > _ABANDONED_SECONDS:
                shutil.rmtree(folder)


@dataclass(frozen=True)
class Request:
    system: str
    prompt: str
    schema: dict[str, Any]
    agent: str | None = None  # whose sessions it shows, if it shows any


@dataclass(frozen=True)
class Reply:
    text: str  # as the model gave it: there may be prose round the JSON, or the end may be missing
    input_tokens: int | None = None
    output_tokens: int | None = None


# The number is the time-out in seconds. Several threads may call one backend at once.
Backend = Callable[[Request, float], Reply]


class ModelError(MemoryTieredError):
    """A call failed. `retry` says whether another try is worth it now, after `wait` seconds."""

    def __init__(self, message: str, *, retry: bool = False, wait: float = 0.0) -> None:
        super().__init__(message)
        self.retry = retry
        self.wait = wait


class NotReadyError(MemoryTieredError):
    """The answer is not there yet. This is no failure, so it is not a ModelError."""


def with_schema(text: str, schema: dict[str, Any]) -> str:
    """The text, followed by the schema, for a model that has no other way to see it."""
    shape = json.dumps(schema, ensure_ascii=False)
    return f"{text}\n\nReply with one JSON value that fits this JSON Schema, and with nothing else:\n{shape}"


def json_object(text: str) -> dict[str, Any]:
    """The object that the text holds, or an empty one."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def dig(value: Any, *path: str | int) -> Any:
    """What lies at that path in someone else's JSON, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def tokens(*counts: object) -> int | None:
    """The sum of those counts that were reported, or None if none was."""
    known = [count for count in counts if type(count) is int and 0 <= count < 10**9]
    return sum(known) if known else None
