"""Running one program for one call, and leaving none of its processes behind."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from pipelines.models.base import CALL_VARIABLE, ModelError

_MOST_OUTPUT = 16_000_000
_running: set[subprocess.Popen[bytes]] = set()
if sys.platform == "win32":
    _FLAGS = subprocess.CREATE_NO_WINDOW  # or each call of a scheduled night would open a console on the desktop
else:
    _FLAGS = 0


@dataclass(frozen=True)
class Finished:
    code: int
    out: str
    err: str


def run(argv: Sequence[str], stdin: str, env: Mapping[str, str], folder: Path, timeout: float) -> Finished:
    name = Path(argv[0]).name
    try:
        # Files, not pipes: a child that outlives the program would hold a pipe open, and us with it.
        with (
            tempfile.TemporaryFile() as source,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as err,
        ):
            source.write(stdin.encode(errors="replace"))
            source.seek(0)
            process = subprocess.Popen(
                argv,
                stdin=source,
                stdout=out,
                stderr=err,
                cwd=folder,
                env={**env, "PWD": str(folder), CALL_VARIABLE: "1"},
                start_new_session=True,
                creationflags=_FLAGS,
            )
            _running.add(process)
            try:
                code = _wait(process, name, (out, err), timeout)
            finally:
                _end(process)
                _running.discard(process)
                process.wait()
            return Finished(code, _read(out), _read(err))
    except OSError as error:
        raise ModelError(f"Cannot run {argv[0]}: {error.strerror}. Check that it works by hand.") from None


def stop_calls() -> None:
    """End the programs that other threads are waiting for. Ctrl-C does not reach them by itself."""
    for process in _running.copy():
        _end(process)


def _wait(process: subprocess.Popen[bytes], name: str, outputs: Sequence[IO[bytes]], timeout: float) -> int:
    deadline = time.monotonic() + timeout
    while (left := deadline - time.monotonic()) > 0:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(min(left, 0.2))
        if any(os.fstat(file.fileno()).st_size > _MOST_OUTPUT for file in outputs):
            raise ModelError(f"{name} printed without end and was stopped. Check that it works by hand.")
    raise ModelError(
        f"{name} timed out and was stopped. If this goes on, check that it works by hand, "
        "or raise model.timeout_seconds in config.yaml.",
        retry=True,
    )


def _end(process: subprocess.Popen[bytes]) -> None:
    alive = process.poll() is None
    if sys.platform == "win32":
        if alive:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        return
    for group in _groups_under(process.pid) if alive else {process.pid}:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


def _groups_under(leader: int) -> set[int]:
    """The leader's process group, and those that its descendants have started."""
    groups = {leader}
    with contextlib.suppress(psutil.Error):
        for descendant in psutil.Process(leader).children(recursive=True):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                groups.add(os.getpgid(descendant.pid))
    return groups


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MOST_OUTPUT).decode("utf-8-sig", errors="replace")
