"""Finding a session's folder where the agent records only a hash or a slug of its path."""

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memory_tiered import lazy
from memory_tiered.config import Config
from pipelines.harvest.sources.values import as_text, decoded

# In JSON text: a whole string that is a path, which may hold spaces, or a path inside a longer string.
_PATHS = (
    re.compile(r'"((?:/|[A-Za-z]:\\\\)(?:[^"\\\n]|\\\\|\\u){2,400})"'),
    re.compile(r"/(?<![\w./<-]/)[^\s\"'`\\<>:,)]{2,400}"),
)
_SEPARATOR = lazy.regex(r"(?<=.)[/\\]")
_CHARACTERS_SEARCHED = 2**18


def find_folder(evidence: Iterable[Path], config: Config | None, fits: Callable[[str], bool]) -> str | None:
    """The folder that `fits`: among the paths in some files, their ancestors, and the projects in the config."""
    tried: set[str] = set()
    for paths in (_mentioned(evidence), _configured(config)):
        for path in paths:
            ancestors = [path[: found.start()] for found in _SEPARATOR.finditer(path)]
            for folder in [path, *reversed(ancestors)]:
                if folder in tried:
                    break
                if fits(folder):
                    return folder
                tried.add(folder)
    return None


def folder_of_slug(
    project: Path, slug_of: Callable[[str], str], evidence: Iterable[Path], config: Config | None
) -> str | None:
    """The folder after whose path an agent has named `project`."""
    slug = slug_of(project.name)
    named = find_folder(evidence, config, lambda folder: slug_of(folder) == slug)
    return named or _on_disk(project.anchor, slug, slug_of)


def _on_disk(folder: str, slug: str, slug_of: Callable[[str], str]) -> str | None:
    """A slug cannot tell a dash from a slash, but the folders that exist can."""
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            below = os.path.join(folder, name)
            if slug_of(name) and f"{slug}-".startswith(f"{slug_of(below)}-") and os.path.isdir(below):
                found = below if slug_of(below) == slug else _on_disk(below, slug, slug_of)
                if found:
                    return found
    return None


def openings(files: Iterable[Path]) -> Iterator[str]:
    for file in files:
        with suppress(OSError), open(file, encoding="utf-8", errors="replace") as opened:
            yield opened.read(_CHARACTERS_SEARCHED)


def _mentioned(files: Iterable[Path]) -> Iterator[str]:
    for text in openings(files):
        for pattern in _PATHS:
            for path in dict.fromkeys(pattern.findall(text)):
                yield as_text(decoded(f'"{path}"'))


def _configured(config: Config | None) -> Iterator[str]:
    """A session that mentions no path must still be sealed or excluded along with its project."""
    for pattern in (*config.sealed, *config.exclude, *config.include) if config else ():
        if os.path.isabs(folder := os.path.expanduser(pattern).rstrip("/\\")):
            yield from glob.iglob(folder)
            yield from glob.iglob(os.path.join(folder, "*"))
