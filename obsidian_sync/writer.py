"""Writing pages: giving each its file, rendering it, and recording what was written."""

from collections.abc import Collection
from itertools import count
from urllib.parse import quote

from memory_tiered.files import write_if_changed
from memory_tiered.records import entries, vault
from memory_tiered.records.vault import OwnPart, Written, WrittenFiles
from memory_tiered.report import Report
from memory_tiered.storage.store import hashed
from memory_tiered.words import LANGUAGES, words_for
from obsidian_sync import note, pages
from obsidian_sync.catalog import BRIEFS, HOME, READ_AT_ONCE, REVIEW, Catalog, key_of, kind_of
from obsidian_sync.folder import OFFLOADED, File, Folder, left_at, name_of, numbered, obsidian_root, place_of
from obsidian_sync.rendering import Renderer

_TABLES = "Memory.base"
_SAVED_AT_ONCE = 100  # pages


def _may_clash(page: str, path: str) -> bool:
    """No other page wants a name that ends in this one's id."""
    return not path.endswith(f"({page}).md")


class Writer:
    def __init__(self, catalog: Catalog, folder: Folder, written: WrittenFiles, store_key: str, report: Report) -> None:
        self.catalog, self.folder, self.written, self.report = catalog, folder, written, report
        self.store, self.store_key = catalog.store, store_key
        self.paths = folder.paths
        self.stamps = {page: file.stamp for page, file in folder.touched.items()}  # where the record has another
        self.names = {name_of(path).casefold() for page, path in self.paths.items() if _may_clash(page, path)}
        self.renderer = Renderer(catalog, self._name_for)
        self.queue: list[str] = []
        self.has_new_brief = False
        self.links: dict[str, set[str]] = {}
        self.linked: set[str] = set()  # by the page that is being rendered

    def write(self, due: set[str], renamed: set[str], held: Collection[str]) -> None:
        try:
            moved = {page for page in self.catalog.read_ahead(sorted(due)) if self._settle(page)}
            due |= vault.pages_linking_to(self.store, moved | renamed)
            # Home and the list of briefs show which pages there are, so they come last.
            self.queue = sorted((page for page in due if page not in (HOME, BRIEFS)), reverse=True)
            are_briefs_due = BRIEFS in due
            due.clear()  # it may name every page
            self._drain(held)
            self.queue += [HOME, BRIEFS] if are_briefs_due or self.has_new_brief else [HOME]
            self._drain(held)
        finally:
            self._record()
        self._furnish()

    def _drain(self, held: Collection[str]) -> None:
        for done in count(1):
            if not self.queue:
                return
            if done % READ_AT_ONCE == 1:
                self.catalog.entries(self.queue[-READ_AT_ONCE:])
            page = self.queue.pop()
            if page in self.paths and page not in held and self.catalog.exists(page):
                self._write(page)
            if len(self.links) >= _SAVED_AT_ONCE:
                self._record()
            if self.report.on_progress:
                self.report.on_progress(done, done + len(self.queue))

    def _record(self) -> None:
        self.written.save(self.links)
        self.links.clear()

    def _file(self, page: str, written: Written | None) -> File:
        """As it was last seen. One that is yet to be written has no stamp."""
        return File(self.paths[page], self.stamps.get(page, written.stamp if written else ""))

    def _settle(self, page: str) -> bool:
        """Give a page its file, move it or remove it. Returns whether the links to it are now wrong."""
        written = self.written.get(page)
        if not self.catalog.exists(page):
            self._remove(page)
            return written is not None
        if page not in self.paths:
            path = self._claim(page)
            return written is not None and written.place != place_of(path)
        file = self._file(page, written)
        if written is None or written.moved or not self._should_move(page, file):
            return False
        if self.folder.stamp(file.path) != file.stamp:  # offloaded, or being edited: its turn comes at the next sync
            return False
        self.names.discard(name_of(file.path).casefold())
        path = self._claim(page)
        if not self.store.dry_run:
            self.folder.move(file.path, path)
            self.stamps[page] = self.folder.stamp(path) or ""
        self.written.put(written._replace(place=place_of(path)))
        self.report.counts["notes renamed"] += 1
        return name_of(path) != name_of(file.path)

    def _should_move(self, page: str, file: File) -> bool:
        """A name follows its title, unless the person has linked to it and none of its words were erased."""
        wanted, now = self.catalog.path(page), file.path
        if place_of(now.casefold()) == place_of(wanted.casefold()) or now.startswith(f"{wanted[:-3]} - "):
            return False
        name, entry = name_of(now), self.catalog.entry(page) if kind_of(page) == "entry" else None
        if name == name_of(wanted):
            return True
        titles = [each.title for each in entries.history(self.store, page)]
        if entry and not any(name.startswith(self.catalog.entry_name(entry, title)) for title in titles):
            return True
        theirs = [self.folder.their_text, *(f"{own.text} {own.properties}" for own in self.catalog.own.values())]
        spellings = (f"[[{name}", f"/{name}", f"{name.replace(' ', '%20')}.md", f"{quote(name)}.md")
        return not any(spelling in text for text in theirs for spelling in spellings)

    def _claim(self, page: str) -> str:
        """A path for the page that no other file has, and whose name no other page has."""
        paths = numbered(self.catalog.path(page))
        path = next(each for each in paths if name_of(each).casefold() not in self.names and self.folder.is_free(each))
        if _may_clash(page, path):
            self.names.add(name_of(path).casefold())
        self.paths[page] = path
        self.has_new_brief |= kind_of(page) in ("day", "week")
        if self.written.get(page) or page in self.stamps:
            self.stamps[page] = ""
        return path

    def _remove(self, page: str) -> None:
        if path := self.paths.pop(page, None):
            if not self.store.dry_run:
                self.folder.remove(path)
            self.names.discard(name_of(path).casefold())
            self.report.counts["notes removed"] += 1
        if self.written.get(page):
            self.written.remove(page)

    def _name_for(self, page: str) -> str | None:
        """A page that is linked to is also written, so no link is dead, even to an entry newer than this sync."""
        if page not in self.paths:
            if not self.catalog.exists(page):
                return None
            if not self._find(page):
                self._claim(page)
                self.queue.append(page)
        self.linked.add(page)
        name = name_of(self.paths[page])
        return self._in_vault(self.paths[page])[: -len(".md")] if page in (HOME, REVIEW) else name

    def _find(self, page: str) -> bool:
        """Whether the page has a file after all, in a folder that has not been looked through."""
        if self.folder.is_surveyed:
            return False
        if file := left_at(self.catalog, self.written, page):
            self.paths[page] = file.path
        elif self.written.get(page):
            self.folder.survey(self.written.places())
        return page in self.paths

    def _days(self) -> list[str]:
        """Those that have a brief, newest first."""
        pages = self.written.pages("day:").union(page for page in self.paths if page.startswith("day:"))
        return sorted(map(key_of, pages), reverse=True)

    def _in_vault(self, path: str) -> str:
        """For the few plain names, which the person's own vault may well have too."""
        top = obsidian_root(self.folder.root)
        if top is None or path.startswith("../"):
            return path.rpartition("/")[2]
        return (self.folder.root.relative_to(top) / path).as_posix()

    def _write(self, page: str) -> None:
        self.linked = self.links[page] = set()
        built, own = pages.build(self.catalog, page, self._days), self.catalog.own.get(page, OwnPart())
        front = note.front_matter(built.properties, built.tags, built.aliases, own)
        body = f"{self.renderer.render(built.template + '.md', built.values)}\n## {self.catalog.words['own_notes']}\n"
        content, mark, lines = note.compose(page, self.store_key, front, body, own.text)
        written, digest = self.written.get(page), hashed(content)[:16]
        file = self._file(page, written)
        before = written if file.stamp else None
        if before and before.digest == digest:
            self.written.put(before._replace(stamp=file.stamp))
        elif file.stamp == OFFLOADED:
            self.report.problem(f"The note of {page} is offloaded to iCloud. It is updated once you download it.")
        elif stamp := self._save(file, content):
            moved = bool(before and before.moved)
            self.written.put(Written(page, place_of(file.path), moved, stamp, digest, mark, lines))
            self.stamps.pop(page, None)

    def _save(self, file: File, content: str) -> str | None:
        """Returns the new stamp, or None if the person has just changed the file: the next sync reads it first."""
        if self.store.dry_run:
            self.report.counts["notes written"] += 1
            return "dry run"
        if (self.folder.stamp(file.path) or "") != file.stamp:
            self.report.outcome = "unfinished"
            return None
        self.report.counts["notes written"] += write_if_changed(self.folder.root / file.path, content.encode())
        return self.folder.stamp(file.path)

    def _furnish(self) -> None:
        """The inbox, and the tables. Obsidian saves a table's layout into its file, so a changed one is left be."""
        if self.store.dry_run:
            return
        root = self.folder.root
        for leftover in self.folder.leftovers:
            (root / leftover).unlink(missing_ok=True)
        (root / self.catalog.words["folders"]["inbox"]).mkdir(exist_ok=True, mode=0o700)
        untouched = (
            self.renderer.render(_TABLES, {"w": words_for("vault", code), "released": released}).encode()
            for code in LANGUAGES
            for released in (False, True)
        )
        if self.folder.is_free(_TABLES) or ((root / _TABLES).is_file() and (root / _TABLES).read_bytes() in untouched):
            write_if_changed(root / _TABLES, self.renderer.render(_TABLES, {"released": False}).encode())
