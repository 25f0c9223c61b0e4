"""The vault on the disk: where each of our notes is now, and what else is there."""

import os
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple, Self

from memory_tiered.errors import RefusedError
from memory_tiered.files import TEMPORARY, read_text
from memory_tiered.records.vault import WrittenFiles
from memory_tiered.storage.store import hashed
from obsidian_sync import note
from obsidian_sync.catalog import Catalog

OFFLOADED = "offloaded"
_NAMESAKES = 3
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


def numbered(path: str) -> Iterator[str]:
    """The path, and those that stand in for it while it is taken."""
    return (path if number == 1 else f"{path[:-3]} - {number}.md" for number in count(1))


def left_at(catalog: Catalog, record: WrittenFiles, page: str) -> File | None:
    """The file as we left it, if that was where the page belongs. The record has only a hash of any other path."""
    written = record.get(page)
    if not (written and catalog.exists(page)):
        return None
    paths = islice(numbered(catalog.path(page)), _NAMESAKES)
    return next((File(path, written.stamp) for path in paths if place_of(path) == written.place), None)


def name_of(path: str) -> str:
    """What a link calls the file."""
    return unicodedata.normalize("NFC", path.rpartition("/")[2].removesuffix(".md"))


def id_in_name(path: str) -> str | None:
    found = _ID_IN_NAME.search(path)
    return found[1] if found else None


def is_conflict_copy(path: str) -> bool:
    """A sync tool marks the end of a name. Before the id, the words are the entry's own."""
    return not id_in_name(path) and _CONFLICT_COPY.search(path.rpartition("/")[2]) is not None


def obsidian_root(folder: Path) -> Path | None:
    """The Obsidian vault that `folder` is, or lies in."""
    return next((each for each in (folder, *folder.parents) if (each / ".obsidian").is_dir()), None)


def _stamp(path: str) -> str | None:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class Folder:
    """It knows only the files that are put in `paths`, until `survey` has looked at every one."""

    def __init__(self, root: Path, store_key: str = "") -> None:
        self.root = root
        self.is_surveyed = False
        self.paths: dict[str, str] = {}  # of our files, by page
        self.touched: dict[str, File] = {}  # those that are not as the store's record has them, or not where
        self.missing: set[str] = set()  # pages in the record that have no file
        self.others: list[File] = []  # the other notes in our folder
        self.leftovers: list[str] = []  # temporary files of a sync that was killed
        self.other_store = False  # whether it holds notes that another store wrote
        self.has_closed_part = False  # whether there is a folder in it that may not be read
        self._store_key = store_key
        # By place, the page and the stamp of what is yet to be found. As one string, they take half the memory.
        self._expected: dict[str, str] = {}

    def survey(self, recorded: Iterable[tuple[str, str, str]] = (), *, cut_short: bool = False) -> Self:
        """`recorded` gives the page, the place and the stamp of each file that we wrote."""
        for page, place, stamp in recorded:
            if place in self._expected:
                self.missing.add(self._expected[place].partition(" ")[0])
            self._expected[place] = f"{page} {stamp}"
        is_unrecorded = cut_short or not self._expected
        self.others = self._recognise(self._list(str(self.root), "", set()))
        self.missing.update(each.partition(" ")[0] for each in self._expected.values())
        # A sync that was killed may have left its notes in folders that had none before.
        self._follow(everywhere=is_unrecorded or bool(self.missing))
        self.is_surveyed = True
        return self

    def _list(self, folder: str, prefix: str, seen: set[str]) -> Iterator[File]:
        real = os.path.realpath(folder)
        if real in seen:
            return
        seen.add(real)
        try:
            items = os.scandir(folder)
        except (FileNotFoundError, PermissionError) as error:
            self.has_closed_part |= isinstance(error, PermissionError) and not prefix.startswith("../")
            return
        with items:
            for item in items:
                name = item.name
                if name.startswith("."):
                    yield from self._hidden(folder, prefix, name)
                elif item.is_dir():
                    yield from self._list(item.path, f"{prefix}{name}/", seen)
                elif name.lower().endswith((".md", ".txt")) and (stamp := _stamp(item.path)):
                    yield File(prefix + name, stamp)

    def _hidden(self, folder: str, prefix: str, name: str) -> Iterator[File]:
        if placeholder := _ICLOUD_PLACEHOLDER.fullmatch(name):
            if not os.path.exists(os.path.join(folder, placeholder[1])):
                yield File(prefix + placeholder[1], OFFLOADED)
        elif TEMPORARY.fullmatch(name):
            self.leftovers.append(prefix + name)

    def _recognise(self, files: Iterator[File]) -> list[File]:
        """Note which of `files` are where we left them, and return the others."""
        others = []
        for file in files:
            if expected := self._expected.pop(place_of(file.path), None):
                page, _, stamp = expected.partition(" ")
                self.paths.setdefault(page, file.path)
                self.missing.discard(page)
                if stamp != file.stamp:
                    self.touched[page] = file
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

    def _follow(self, *, everywhere: bool) -> None:
        """Know again, by the marker in them, notes that were moved or that the store has no record of."""
        homes = {path.rpartition("/")[0] for path in self.paths.values()} if self.others else set()
        others, self.others = sorted(self.others), []
        for file in others:
            is_likely = everywhere or file.path.rpartition("/")[0] in homes or id_in_name(file.path)
            if not (is_likely and self._adopt(file)):
                self.others.append(file)
        if self.missing:
            around = sorted(self.outside)
            self.outside[:] = [file for file in around if not (self.missing and self._adopt(file, among=self.missing))]

    def _adopt(self, file: File, among: Container[str] | None = None) -> bool:
        found = note.parse(self.peek(file) or "")
        if found.page is None or is_conflict_copy(file.path) or not file.path.isprintable():
            return False
        if found.store != self._store_key:
            self.other_store |= among is None
            return False
        if found.page in self.paths or (among is not None and found.page not in among):
            return False
        self.paths[found.page] = file.path
        self.touched[found.page] = file
        self.missing.discard(found.page)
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
        return _stamp(os.path.join(self.root, path))

    def is_free(self, path: str) -> bool:
        return not os.path.lexists(self.root / path) and not self._placeholder(path).exists()

    def free_path(self, beside: str, name: str) -> str:
        folder = "".join(beside.rpartition("/")[:2])
        return next(filter(self.is_free, numbered(f"{folder}{name}.md")))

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
