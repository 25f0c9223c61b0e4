"""Running one program for one call, and leaving none of its processes behind."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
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


@dataclass(frozen=True)
class _Running:
    name: str
    process: subprocess.Popen[bytes]
    out: IO[bytes]
    err: IO[bytes]

    def wait(self, timeout: float, *, for_output: bool = False) -> Finished:
        """Until the program ends, or has printed something. The code is 0 while it runs."""
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(min(left, 0.2))
            if self.process.returncode is not None:
                _end(self.process)  # its children may still be writing
            if self.process.returncode is not None or (for_output and _size(self.out)):
                return Finished(self.process.returncode or 0, _read(self.out), _read(self.err))
            if any(_size(file) > _MOST_OUTPUT for file in (self.out, self.err)):
                raise ModelError(f"{self.name} printed without end and was stopped. Check that it works by hand.")
        raise timed_out(self.name)


def run(argv: Sequence[str], stdin: str, env: Mapping[str, str], folder: Path, timeout: float) -> Finished:
    with _started(argv, stdin, env, folder) as running:
        return running.wait(timeout)


@contextlib.contextmanager
def serving(argv: Sequence[str], env: Mapping[str, str], folder: Path, timeout: float) -> Iterator[Finished]:
    """What a server printed on starting. Its input stays open for as long as it is wanted."""
    with _started(argv, None, env, folder) as running:
        yield running.wait(timeout, for_output=True)


def timed_out(name: str) -> ModelError:
    return ModelError(
        f"{name} timed out and was stopped. If this goes on, check that it works by hand, "
        "or raise model.timeout_seconds in config.yaml.",
        retry=True,
    )


def stop_calls() -> None:
    """End the programs that other threads are waiting for. Ctrl-C does not reach them by itself."""
    for process in _running.copy():
        _end(process)


@contextlib.contextmanager
def _started(argv: Sequence[str], stdin: str | None, env: Mapping[str, str], folder: Path) -> Iterator[_Running]:
    try:
        # Files, not pipes: a child that outlives the program would hold a pipe open, and us with it.
        with (
            tempfile.TemporaryFile() as source,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as err,
        ):
            source.write((stdin or "").encode(errors="replace"))
            source.seek(0)
            with subprocess.Popen(
                argv,
                stdin=subprocess.PIPE if stdin is None else source,
                stdout=out,
                stderr=err,
                cwd=folder,
                env={**env, "PWD": str(folder), CALL_VARIABLE: "1"},
                start_new_session=True,
                creationflags=_FLAGS,
            ) as process:
                _running.add(process)
                try:
                    yield _Running(Path(argv[0]).name, process, out, err)
                finally:
                    _end(process)
                    _running.discard(process)
    except OSError as error:
        raise ModelError(f"Cannot run {argv[0]}: {error.strerror}. Check that it works by hand.") from None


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


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MOST_OUTPUT).decode("utf-8-sig", errors="replace")
