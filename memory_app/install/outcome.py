"""What installing or uninstalling one agent does, and carrying that out."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from memory_app.install import copies, disk
from memory_app.install.parts import Part
from memory_tiered.config import Config


@dataclass(frozen=True)
class FileChange:
    path: Path
    old: str | None  # None where there is no file
    new: str | None
    labels: tuple[str, ...]

    @property
    def action(self) -> str:
        return "create" if self.old is None else "delete" if self.new is None else "change"

    @property
    def diff(self) -> str:
        return disk.diff(self.path, self.old, self.new)

    def apply(self, config: Config, mode: int = 0o600) -> None:
        if self.old is not None:
            copies.back_up(config, self.path, self.old)
        if self.new is None:
            self.path.unlink()
        else:
            disk.write(self.path, self.new, mode)


@dataclass
class Outcome:
    agent: str
    changes: list[FileChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)  # left for the person to do
    problems: list[str] = field(default_factory=list)


def by_file(parts: Iterable[Part]) -> dict[Path, list[Part]]:
    files = defaultdict(list)
    for part in parts:
        files[disk.real(part.path)].append(part)
    return files


def without(parts: Iterable[Part], text: str, before: str) -> str:
    for part in parts:
        text = part.remove(text, before)
    return text


def labels(parts: Iterable[Part]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.label for part in parts))


def install_lock(config: Config) -> FileLock:
    config.cache.mkdir(parents=True, exist_ok=True, mode=0o700)
    return FileLock(config.cache / "install.lock", mode=0o600)
