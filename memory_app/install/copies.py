"""Backups of the agents' files. They hold no pinned entry, so that `forget` has nothing to look for in them."""

from datetime import UTC, datetime
from pathlib import Path

from memory_app.install import block, disk
from memory_tiered.config import Config
from memory_tiered.files import write_if_changed
from memory_tiered.storage.store import hashed

_KEPT = 5


def folder_of(config: Config) -> Path:
    return config.backups / "agents"


def back_up(config: Config, path: Path, text: str) -> None:
    folder = _folder_for(config, path)
    copy = folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{path.name}"
    write_if_changed(copy, disk.encoded(path, block.without_pins(text)))
    for old in sorted(folder.glob("[0-9]*"))[:-_KEPT]:
        old.unlink()


def original(config: Config, path: Path) -> str | None:
    """The file before our first change, or None if there was none."""
    return disk.read(_folder_for(config, path) / "original")


def set_original(config: Config, path: Path, text: str | None) -> None:
    copy = _folder_for(config, path) / "original"
    if text is None:
        copy.unlink(missing_ok=True)
    else:
        write_if_changed(copy, disk.encoded(path, text))


def _folder_for(config: Config, path: Path) -> Path:
    return folder_of(config) / f"{path.name.lstrip('.')}-{hashed(str(path))[:8]}"
