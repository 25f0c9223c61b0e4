"""Listing the notes in the followed folders without opening one, and telling absence from deletion."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from memory_tiered.config import Config
from memory_tiered.errors import RefusedError
from memory_tiered.files import read_text
from memory_tiered.text.cleaning import printable

# A cloud drive lists such a file and fetches it when it is opened: macOS's SF_DATALESS, and Windows's OFFLINE,
# RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS.
_DATALESS, _RECALLED = 0x40000000, 0x1000 | 0x40000 | 0x400000
_PLACEHOLDER = ".icloud"  # older iCloud leaves ".Name.md.icloud" in place of "Name.md"
# Where Obsidian and its plugins record which notes are templates.
_TEMPLATES = {
    "templates.json": "folder",
    "daily-notes.json": "template",
    "plugins/templater-obsidian/data.json": "templates_folder",
}


class NoteFile(NamedTuple):
    file: str
    name: str
    size: int
    modified: int  # nanoseconds
    is_offloaded: bool


@dataclass
class FoundNotes:
    notes: dict[str, NoteFile] = field(default_factory=dict)  # by the path as the store spells it
    unseen: list[str] = field(default_factory=list)  # folders and files of which nothing can be said tonight
    problems: list[str] = field(default_factory=list)

    def deleted(self, paths: set[str]) -> set[str]:
        below = tuple(f"{each}/" for each in self.unseen)
        return {path for path in paths - self.notes.keys() if not f"{path}/".startswith(below)}


def list_notes(config: Config) -> FoundNotes:
    listed, seen = FoundNotes(), set[str]()
    for root in config.notes:
        real = os.path.realpath(root)
        if trouble := _trouble_with(root):
            listed.unseen.append(_stored(str(root)))
            listed.problems.append(
                f"The notes folder {root} {trouble}, so what it said is kept."
                f" Bring it back, or correct `notes` in {config.file}."
            )
            continue
        # Our own vault may be the followed folder itself. Its pages are then told by their marks.
        skipped = {os.path.realpath(each) for each in (config.vault, config.home, *not_notes(root))} - {real}
        if real not in seen:
            _Walk(listed, seen, skipped).enter(str(root), root.name)
    return listed


def _trouble_with(root: Path) -> str | None:
    try:
        # A drive that is not mounted leaves an empty folder.
        return None if set(os.listdir(root)) - {".DS_Store"} else "is empty"
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"cannot be read ({error.strerror})"


def not_notes(folder: Path) -> Iterator[Path]:
    """The templates of the vault that the folder lies in, and what Obsidian was told to exclude."""
    vault = next((each for each in (folder, *folder.parents) if os.path.isdir(each / ".obsidian")), folder)
    for file, key in (_TEMPLATES | {"app.json": "userIgnoreFilters"}).items():
        with suppress(RefusedError, ValueError, LookupError, TypeError):
            value = json.loads(read_text(vault / ".obsidian" / file))[key]
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, str) and (name := each.strip("/ ")) and "\0" not in name:
                    yield from (vault / name, vault / f"{name}.md")


def _stored(path: str) -> str:
    return printable(path).replace(os.sep, "/")


def _is_offloaded(status: os.stat_result) -> bool:
    return bool(getattr(status, "st_flags", 0) & _DATALESS or getattr(status, "st_file_attributes", 0) & _RECALLED)


@dataclass
class _Walk:
    listed: FoundNotes
    seen: set[str]  # real paths of folders, since links can form a loop and followed folders can overlap
    skipped: set[str]

    def enter(self, folder: str, name: str) -> None:
        real = os.path.realpath(folder)
        if real in self.seen or real in self.skipped:
            return
        self.seen.add(real)
        try:
            # Links come last, so that a folder is known by its own name.
            for item in sorted(os.scandir(folder), key=lambda each: (each.is_symlink(), each.name)):
                if f"{real}{os.sep}{item.name}" not in self.skipped:
                    self._look_at(item, folder, name)
        except OSError as error:
            self.listed.unseen.append(_stored(folder))
            self.listed.problems.append(
                f"A folder in {name.partition('/')[0]} cannot be read ({error.strerror}), so what it said is kept."
            )

    def _look_at(self, item: os.DirEntry[str], folder: str, name: str) -> None:
        if item.name.startswith("."):
            if item.name.endswith(_PLACEHOLDER):
                self.listed.unseen.append(_stored(os.path.join(folder, item.name[1 : -len(_PLACEHOLDER)])))
        elif item.is_symlink() and not os.path.exists(item.path):
            self.listed.unseen.append(_stored(item.path))
        elif item.is_dir():
            self.enter(item.path, f"{name}/{item.name}")
        elif item.name.lower().endswith(".md") and item.is_file():
            status = item.stat()
            self.listed.notes[_stored(item.path)] = NoteFile(
                item.path, f"{name}/{item.name[:-3]}", status.st_size, status.st_mtime_ns, _is_offloaded(status)
            )
