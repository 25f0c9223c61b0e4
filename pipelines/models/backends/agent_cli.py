"""What the agent CLIs share when they serve as a model: an empty folder, a deadline and a diagnosis."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipelines.models.base import CALL_FOLDER_PREFIX, Backend, ModelError, Reply, Request, json_object
from pipelines.models.failures import Diagnosis
from pipelines.models.process import Finished, run
from pipelines.models.programs import prepare


@dataclass(frozen=True)
class Invocation:
    """One request to one agent CLI."""

    request: Request
    model_flags: tuple[str, ...]
    program: Path
    env: dict[str, str]
    folder: Path
    deadline: float
    diagnosis: Diagnosis

    def run(self, *arguments: str, stdin: str = "", env: dict[str, str] | None = None) -> Finished:
        argv = [str(self.program), *arguments]
        return run(argv, stdin, self.env | (env or {}), self.folder, self.deadline - time.monotonic())

    def write(self, name: str, text: str) -> str:
        """Put text in a file, where no limit on arguments applies and `ps` does not show it."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))
        return str(path)


def agent_backend(name: str, sign_in: str, model: str, ask: Callable[[Invocation], Reply]) -> Backend:
    model_flags = ("--model", model) if model else ()

    def call(request: Request, timeout: float) -> Reply:
        program, env = prepare(name, os.environ)
        diagnosis = Diagnosis(name, sign_in, request, env)
        try:
            with tempfile.TemporaryDirectory(prefix=f"{CALL_FOLDER_PREFIX}-", ignore_cleanup_errors=True) as made:
                folder, deadline = Path(made).resolve(), time.monotonic() + timeout
                return ask(Invocation(request, model_flags, program, env, folder, deadline, diagnosis))
        except OSError as error:
            raise ModelError(f"Cannot write a temporary file: {error.strerror}. Check TMPDIR.") from None

    return call


def events(output: str, kind: str) -> list[dict[str, Any]]:
    """The events of one type, among lines of JSON."""
    # Not splitlines(): JSON leaves U+2028 and its kin unescaped.
    return [event for event in map(json_object, output.split("\n")) if event.get("type") == kind]
