"""Finding a source's files, and going on when one of them cannot be read."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from memory_tiered.editing.importing import Item
from memory_tiered.errors import NotFoundError, RefusedError
from pipelines.harvest.sources.base import files_under

Found = Iterator[Item | RefusedError]


def roots(path: Path | None, usual: Iterable[Path], what: str) -> list[Path]:
    """The place that the person named, or else those of the agent's usual ones that exist."""
    wanted = [path] if path else list(dict.fromkeys(usual))
    if existing := [each for each in wanted if each.exists()]:
        return existing
    raise NotFoundError(f"Found no {what} at {' or '.join(map(str, wanted))}. Check the path, or name another.")


def each_file(files: Iterable[Path], read: Callable[[Path], Found]) -> Found:
    for file in files:
        try:
            yield from read(file)
        except RefusedError as error:
            yield error


def each_note(folder: Path, read: Callable[[Path], Found]) -> Found:
    """Those below a folder, less hidden ones such as Obsidian's trash."""

    def is_note(file: Path) -> bool:
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        return file.suffix.lower() in (".md", ".markdown", ".txt") and not is_hidden

    files, problems = files_under(folder, is_note)
    yield from (RefusedError(problem.message) for problem in problems)
    yield from each_file(files, read)
