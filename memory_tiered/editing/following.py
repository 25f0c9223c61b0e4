"""Keeping the entries of the person's own notes in step with what the notes say.

An entry is known by its text and its project. So it follows a passage into another note, and a line that a thousand
daily notes repeat is stored once. Entries end only in `finish`, when every note has had the chance to take them up.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from memory_tiered.editing import passages
from memory_tiered.editing.importing import Item
from memory_tiered.records import entries, projects, sealing, versions
from memory_tiered.records.entries import NOTE, Content, Entry
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.index_text import terms

_ALIKE = 0.5  # the share of their terms that two wordings of one statement have in common
_MOST_COMPARED = 250_000  # pairs of an old and a new statement in one note
_BATCH = 500  # entries in a transaction
_OF_NOTE = "id IN (SELECT entry FROM note_statements WHERE home = ? AND path = ?)"


@dataclass(frozen=True)
class OwnNote:
    path: str
    name: str
    about: str = ""  # the project that its properties name
    day: str = ""  # of its last edit
    items: Sequence[Item] = ()  # cleaned, and passed by the guard


def has_notes(store: Store) -> bool:
    """Whether a folder is followed, or was until now."""
    kept = "SELECT 1 FROM note_files UNION ALL SELECT 1 FROM note_statements LIMIT 1"
    return bool(store.config.notes or store.conn.execute(kept).fetchone())


class Follower:
    """One pass over the followed folders. Call `lose` first, and `finish` last."""

    def __init__(self, store: Store, report: Report) -> None:
        self.store, self.counts = store, report.counts
        self.home = sealing.home_of(store)
        self._stamps = dict(self._rows("SELECT key, stamp FROM note_files WHERE home = ?"))
        self._misplaced = self._find_misplaced()
        self._by_text: dict[tuple[str | None, str], str] | None = None
        self._lost: defaultdict[str, list[str]] = defaultdict(list)  # for a text, the vanished notes that said it

    def _rows(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        return list(map(tuple, self.store.conn.execute(sql, (self.home, *values))))

    def _find_misplaced(self) -> set[str]:
        """The store may get to know a project after a note has named it."""
        rows = self._rows(
            "SELECT DISTINCT path, about, project FROM note_statements JOIN entries ON id = entry"
            " WHERE home = ? AND about != '' AND NOT sealed"
        )
        known = {about: projects.find(self.store, about) for about in {row[1] for row in rows}}
        return {path for path, about, project in rows if known[about] != project}

    def paths(self) -> set[str]:
        """The notes that have entries."""
        return {path for (path,) in self._rows("SELECT DISTINCT path FROM note_statements WHERE home = ?")}

    def is_current(self, path: str, stamp: str) -> bool:
        return self._stamps.get(hashed(path)) == stamp and path not in self._misplaced

    def mark_read(self, path: str, stamp: str) -> None:
        with self.store.write() as conn:
            conn.execute("REPLACE INTO note_files VALUES (?, ?, ?)", (self.home, hashed(path), stamp))

    def lose(self, gone: Collection[str], present: Iterable[str]) -> None:
        """These notes are no longer there under their names. Any that is not `present` is read afresh on its return."""
        stale = self._stamps.keys() - map(hashed, present)
        if not (gone or stale):
            return
        with self.store.write() as conn:
            conn.executemany("DELETE FROM note_files WHERE home = ? AND key = ?", [(self.home, key) for key in stale])
            for path in gone:
                self._drop(path)
                for entry in self._entries_of(path):
                    self._lost[entry.text].append(path)

    def take(self, note: OwnNote) -> None:
        """The note now says this and nothing else."""
        with self.store.write() as conn:
            former = self._former_path(note)
            project = self._project_of(note, former)
            self._drop(note.path)
            old = [each for entry in self._entries_of(former) if (each := self._brought_along(entry, project))]
            ids = self._entries_for(note, project, old)
            is_sealed = projects.is_sealed(self.store, project)
            conn.executemany(
                "REPLACE INTO note_statements VALUES (?, ?, ?, ?, ?, ?, 0)",
                [(self.home, note.path, each, note.name, note.about, is_sealed) for each in ids],
            )

    def finish(self) -> None:
        """End what no note says any more. What another note still says takes that one's name."""
        rows = self._rows("SELECT DISTINCT entry FROM note_statements WHERE home = ? AND dropped")
        for start in range(0, len(rows), _BATCH):
            with self.store.write() as conn:
                for entry in entries.with_ids(self.store, (row[0] for row in rows[start : start + _BATCH])):
                    conn.execute("DELETE FROM note_statements WHERE entry = ? AND dropped", (entry.id,))
                    self._settle(entry)

    def _settle(self, entry: Entry) -> None:
        names = self._names_saying(entry.id)
        if entry.status == "current" and not names:
            versions.revise(self.store, entry.id, "end", "import", status="ended", date=self.store.today())
            self.counts["ended"] += 1
        elif entry.status == "current" and entry.title not in names:
            versions.revise(self.store, entry.id, "refine", "import", title=names[0])
            self.counts["moved"] += 1

    def _drop(self, path: str) -> None:
        self.store.conn.execute("UPDATE note_statements SET dropped = 1 WHERE home = ? AND path = ?", (self.home, path))

    def _entries_of(self, path: str) -> list[Entry]:
        return entries.select(self.store, _OF_NOTE, (self.home, path), notes=True)

    def _names_saying(self, entry_id: str) -> list[str]:
        query = "SELECT name FROM note_statements WHERE entry = ? AND NOT dropped ORDER BY name"
        return [row[0] for row in self.store.conn.execute(query, (entry_id,))]

    def _former_path(self, note: OwnNote) -> str:
        """A new note that says much of what a vanished one did is that one, renamed."""
        shared = Counter(path for item in note.items for path in self._lost.get(item.text, ()))
        for path, count in () if self._entries_of(note.path) else shared.most_common(1):
            if 2 * count >= min(len(note.items), len(self._entries_of(path))):
                return path
        return note.path

    def _project_of(self, note: OwnNote, former: str) -> str | None:
        """A sealed note stays sealed wherever it is moved, as it would if its folder were only renamed."""
        earlier = self._rows(
            "SELECT project FROM note_statements n JOIN entry_records e ON id = entry"
            " WHERE home = ? AND path = ? AND n.sealed AND e.sealed LIMIT 1",
            former,
        )
        seal = sealing.seal_over_note(self.store, note.path, note.name, note.about) or (earlier and earlier[0][0])
        # Notes name all sorts of things as their project, so a name alone does not make one.
        return seal or (projects.find(self.store, note.about) if note.about else None)

    def _brought_along(self, entry: Entry, project: str | None) -> Entry | None:
        """The entry in the note's present project, or None if it has to stay where it is."""
        if entry.project == project:
            return entry
        if entry.sealed or self._names_saying(entry.id):
            return None
        projects.move(self.store, entry.id, project)
        return self._remember(entries.get(self.store, entry.id))

    def _entries_for(self, note: OwnNote, project: str | None, old: list[Entry]) -> list[str]:
        left = {entry.text: entry for entry in old}
        ids, new = [], []
        for item in {item.text: item for item in note.items}.values():
            if entry := left.pop(item.text, None) or self._saying(project, item.text):
                ids.append(self._resumed(entry, note))
            elif passages.is_forgotten(self.store, item.text, *item.earlier_texts[:1]):
                self.counts["forgotten earlier"] += 1
            else:
                new.append(item)
        free = [each for each in left.values() if each.status == "current" and not self._names_saying(each.id)]
        reworded = _pair(new, free)
        return ids + [self._save(note, project, item, reworded.get(item.text)) for item in new]

    def _saying(self, project: str | None, text: str) -> Entry | None:
        if self._by_text is None:
            rows = self.store.conn.execute(
                "SELECT project, text, id FROM entries WHERE kind = ? ORDER BY status = 'current'", (NOTE,)
            )
            self._by_text = {(row[0], row[1]): row[2] for row in rows}
        entry_id = self._by_text.get((project, text))
        entry = entries.find(self.store, entry_id) if entry_id else None  # it may have changed since, or been forgotten
        return entry if entry and (entry.project, entry.text) == (project, text) else None

    def _remember(self, entry: Entry) -> Entry:
        if self._by_text is not None:
            self._by_text[entry.project, entry.text] = entry.id
        return entry

    def _resumed(self, entry: Entry, note: OwnNote) -> str:
        """What ended with its note comes back with it. What the person or an agent ended does not."""
        if entry.status == "ended" and entry.actor == "import":
            today = self.store.today()
            versions.revise(self.store, entry.id, "refine", "import", status="current", date=today, title=note.name)
            self.counts["added"] += 1
        return entry.id

    def _save(self, note: OwnNote, project: str | None, item: Item, before: Entry | None) -> str:
        if before:
            day = max(note.day, before.date)
            entry = versions.revise(
                self.store, before.id, "change", "import", text=item.text, title=note.name, tags=item.tags, date=day
            )
        else:
            content = Content(
                title=note.name,
                text=item.text,
                kind=NOTE,
                origin="imported",
                project=project,
                date=min(item.date or note.day, self.store.today()),
                tags=item.tags,
            )
            entry = versions.create(self.store, "L2", content, "import")
        self.counts["changed" if before else "added"] += 1
        return self._remember(entry).id


def _pair(new: Sequence[Item], old: Sequence[Entry]) -> dict[str, Entry]:
    """For a new text, the entry that it rewords. The closest pairs are made first."""
    if not (new and old) or len(new) * len(old) > _MOST_COMPARED:
        return {}
    before = {entry: set(terms(entry.text)) for entry in old}
    after = {item.text: set(terms(item.text)) for item in new}
    close = [
        (share, text, entry)
        for text, words in after.items()
        for entry, others in before.items()
        if (share := len(words & others) / max(len(words), len(others), 1)) >= _ALIKE
    ]
    pairs: dict[str, Entry] = {}
    for _, text, entry in sorted(close, key=lambda each: -each[0]):
        if text not in pairs and before.pop(entry, None) is not None:
            pairs[text] = entry
    return pairs
