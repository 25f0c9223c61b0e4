"""The vault on the disk: where each of our notes is now, and what else is there."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from memory_tiered.errors import RefusedError
from memory_tiered.files import TEMPORARY, read_text
from memory_tiered.records.vault import Written
from memory_tiered.storage.store import hashed
from obsidian_sync import note

OFFLOADED = "offloaded"
_LARGEST_NOTE = 5_000_000
_ICLOUD_PLACEHOLDER = re.compile(r"\.(.+\.md)\.icloud")
_ID_IN_NAME = re.compile(r"\((L[123]-\d+)\)(?: - \d+)?\.md\Z")
_CONFLICT_COPY = re.compile(
    r"(?i)conflicted copy|sync-conflict|\(conflict|冲突副本|конфликтующая копия|"
    r"(\) \d+|\) \(\d+\)|\)-(?-i:[A-Z\d-]+)| copy)\.\w+$"  # iCloud, Google Drive, OneDrive, Finder
)


class File(NamedTuple):
    path: str  # from our folder, with forward slashes; it starts with ".." for a note that was moved out
    stamp: str


def place_of(path: str) -> str:
    return hashed(unicodedata.normalize("NFC", path))[:16]


def name_of(path: str) -> str:
    """What a link calls the file."""
    return unicodedata.normalize("NFC", path.rpartition("/")[2].removesuffix(".md"))


def id_in_name(path: str) -> str | None:
    found = _ID_IN_NAME.search(path)
    return found[1] if found else None


def is_conflict_copy(path: str) -> bool:
    return _CONFLICT_COPY.search(path.rpartition("/")[2]) is not None


def obsidian_root(folder: Path) -> Path | None:
    """The Obsidian vault that `folder` is, or lies in."""
    return next((each for each in (folder, *folder.parents) if (each / ".obsidian").is_dir()), None)


class Folder:
    def __init__(self, root: Path, store_key: str, written: Mapping[str, Written], *, cut_short: bool) -> None:
        self.root = root
        self.files: dict[str, File] = {}  # ours, by page
        self.followed: set[str] = set()  # pages that were not where the store's record has them
        self.leftovers: list[str] = []  # temporary files of a sync that was killed
        self.other_store = False  # whether it holds notes that another store wrote
        self.has_closed_part = False  # whether there is a folder in it that may not be read
        self._store_key = store_key
        self._page_at = {each.place: page for page, each in written.items()}
        self.others = self._recognise(self._list(str(root), "", set()))  # the other notes in our folder
        self._follow(written, cut_short)

    def _list(self, folder: str, prefix: str, seen: set[str]) -> Iterator[File]:
        real = os.path.realpath(folder)
        if real in seen:
            return
        seen.add(real)
        try:
            with os.scandir(folder) as found:
                items = list(found)
        except (FileNotFoundError, PermissionError) as error:
            self.has_closed_part |= isinstance(error, PermissionError) and not prefix.startswith("../")
            return
        for item in items:
            if placeholder := _ICLOUD_PLACEHOLDER.fullmatch(item.name):
                if not os.path.exists(os.path.join(folder, placeholder[1])):
                    yield File(prefix + placeholder[1], OFFLOADED)
            elif item.name.startswith("."):
                if TEMPORARY.fullmatch(item.name):
                    self.leftovers.append(prefix + item.name)
            elif item.is_dir():
                yield from self._list(item.path, f"{prefix}{item.name}/", seen)
            elif item.name.lower().endswith((".md", ".txt")) and (stamp := self.stamp(prefix + item.name)):
                yield File(prefix + item.name, stamp)

    def _recognise(self, files: Iterator[File]) -> list[File]:
        """Note which of `files` are where we left them, and return the others."""
        others = []
        for file in files:
            if page := self._page_at.get(place_of(file.path)):
                self.files[page] = file
            else:
                others.append(file)
        return others

    @cached_property
    def outside(self) -> list[File]:
        """The person's notes in the Obsidian vault around our folder. It may be large, so this is seldom asked."""
        top = obsidian_root(self.root)
        if top is None or top == self.root or not self.root.is_dir():
            return []
        up = "../" * len(self.root.relative_to(top).parts)
        return self._recognise(self._list(str(top), up, {os.path.realpath(self.root)}))

    def _follow(self, written: Mapping[str, Written], cut_short: bool) -> None:
        """Know again, by the marker in them, notes that were moved or that the store has no record of."""
        homes = {file.path.rpartition("/")[0] for file in self.files.values()}
        # A sync that was killed may have left its notes in folders that had none before.
        everywhere = cut_short or not written or not written.keys() <= self.files.keys()
        for file in sorted(self.others):
            if (everywhere or file.path.rpartition("/")[0] in homes or id_in_name(file.path)) and self._adopt(file):
                self.others.remove(file)
        if not written.keys() <= self.files.keys():
            for file in sorted(self.outside):
                if written.keys() <= self.files.keys():
                    break
                if self._adopt(file, among=written):
                    self.outside.remove(file)

    def _adopt(self, file: File, among: Mapping[str, Written] | None = None) -> bool:
        found = note.parse(self.peek(file) or "")
        if found.page is None or is_conflict_copy(file.path) or not file.path.isprintable():
            return False
        if found.store != self._store_key:
            self.other_store |= among is None
            return False
        if found.page in self.files or (among is not None and found.page not in among):
            return False
        self.files[found.page] = file
        self.followed.add(found.page)
        return True

    def peek(self, file: File) -> str | None:
        """The text of a file that may be anybody's, or None if it cannot be had without a download."""
        path = self.root / file.path
        try:
            status = path.stat()
            only_in_the_cloud = status.st_size > 4096 and getattr(status, "st_blocks", 1) == 0
            return None if only_in_the_cloud or status.st_size > _LARGEST_NOTE else read_text(path)
        except (OSError, RefusedError):
            return None

    def copies(self) -> int:
        """How many of the other notes in our folder were made from one of ours."""
        return sum(note.parse(self.peek(file) or "").store == self._store_key for file in self.others)

    @cached_property
    def their_text(self) -> str:
        """The lines with a link in them, from all the notes that are not ours."""
        texts = (self.peek(file) or "" for file in (*self.others, *self.outside))
        lines = (line for text in texts for line in text.split("\n") if "[[" in line or "](" in line)
        return "\n".join(lines)

    def stamp(self, path: str) -> str | None:
        try:
            status = os.stat(os.path.join(self.root, path))
        except (FileNotFoundError, NotADirectoryError):
            return None
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

    def is_free(self, path: str) -> bool:
        return not os.path.lexists(self.root / path) and not self._placeholder(path).exists()

    def free_path(self, beside: str, name: str) -> str:
        folder = "".join(beside.rpartition("/")[:2])
        paths = (f"{folder}{name}{f' - {number}' if number > 1 else ''}.md" for number in count(1))
        return next(filter(self.is_free, paths))

    def _placeholder(self, path: str) -> Path:
        full = self.root / path
        return full.with_name(f".{full.name}.icloud")

    def move(self, old: str, new: str) -> None:
        (self.root / new).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        (self.root / old).rename(self.root / new)
        left = (self.root / old).parent
        if left != self.root and not any(left.iterdir()):
            left.rmdir()

    def remove(self, path: str) -> None:
        (self.root / path).unlink(missing_ok=True)
        self._placeholder(path).unlink(missing_ok=True)
