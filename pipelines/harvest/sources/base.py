"""What a source hands to the harvest, and the helpers that find transcripts on disk."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from memory_tiered.transcript import Session


@dataclass(frozen=True)
class Problem:
    """Something that was not read. It names the file, the line and the cause, and never quotes content."""

    message: str
    retry: bool = False  # the cause, such as a lock, can pass while the transcript stays as it is


@dataclass(frozen=True)
class Transcript:
    """A file, or one session of a database. Its `stamp` changes whenever its content may have."""

    agent: str
    name: str
    stamp: str
    read: Callable[[], Iterator[Session | Problem]]


def descend(path: Path, *names: str) -> Path:
    """Go down an agent's usual layout from whichever level `path` names."""
    for name in names:
        if os.path.isdir(path / name):
            path /= name
    return path


def unreadable(path: object, error: OSError) -> Problem:
    return Problem(f"Cannot read {path}: {error.strerror or type(error).__name__}.", retry=True)


def files_under(path: Path, wanted: Callable[[Path], bool]) -> tuple[list[Path], list[Problem]]:
    """The wanted files below a folder, by name. A file that is named outright is always wanted."""
    if not os.path.isdir(path):
        return [path], []
    files: list[Path] = []
    errors: list[OSError] = []
    visited: set[str] = set()
    for folder, below, names in os.walk(path, onerror=errors.append, followlinks=True):
        # Project folders are often links into a synced folder, and links can form a loop.
        real = os.path.realpath(folder)
        if real in visited:
            below.clear()
            continue
        visited.add(real)
        below.sort()
        # Dot-files are editors' swap files and the "._" twins that macOS leaves on other systems.
        found = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        files.extend(file for file in found if wanted(file) and os.path.isfile(file))
    return files, [unreadable(error.filename, error) for error in errors]


def file_transcripts(
    agent: str, files: list[Path], read: Callable[[Path], Iterator[Session | Problem]]
) -> Iterator[Transcript | Problem]:
    for file in files:
        try:
            status = file.stat()
        except OSError as error:
            yield unreadable(file, error)
        else:
            yield Transcript(agent, str(file), f"{status.st_size}:{status.st_mtime_ns}", partial(read, file))
