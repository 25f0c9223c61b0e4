"""The stage that follows the folders of the person's own notes. It only ever reads them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import islice
from pathlib import Path

from memory_tiered.editing.following import Follower, OwnNote
from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from memory_tiered.identity import unmatched
from memory_tiered.records.projects import NoteCover
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import guard
from memory_tiered.text.cleaning import clean, one_line
from pipelines.importers import notes, obsidian
from pipelines.importers.note_folders import NoteFile, list_notes

_RULES = "1"  # raise it when a note would give other statements, and every note is read again
_LARGEST = 1_000_000  # bytes; a larger file is a log or a book
_BATCH = 25  # notes in a transaction
_PROBLEMS_SHOWN = 10


def follow_notes(store: Store, report: Report) -> None:
    config, follower = store.config, Follower(store, report)
    listed = list_notes(config)
    follower.lose(listed.deleted(follower.paths()), listed.notes)
    settings = hashed(_RULES, *config.sealed, "", *config.exclude)[:8]
    stamps = {path: f"{each.size} {each.modified} {settings}" for path, each in listed.notes.items()}
    due = [path for path, stamp in stamps.items() if not follower.is_current(path, stamp)]
    reader, paths = _Reader(store, report), report.track(due)
    while batch := [(path, reader.read(path, listed.notes[path])) for path in islice(paths, _BATCH)]:
        with store.write():
            for path, note in batch:
                if note:
                    follower.take(note)
                if path not in reader.to_retry:
                    follower.mark_read(path, stamps[path])
    follower.finish()
    for problem in [*listed.problems, *reader.problems[:_PROBLEMS_SHOWN]]:
        report.problem(problem)
    if more := reader.problems[_PROBLEMS_SHOWN:]:
        report.problem(f"{len(more):,} more notes or passages were skipped.")


class _Reader:
    def __init__(self, store: Store, report: Report) -> None:
        self.store, self.counts = store, report.counts
        self.sealed, self.excluded = NoteCover(store, store.config.sealed), NoteCover(store, store.config.exclude)
        self.problems: list[str] = []
        self.to_retry: set[str] = set()

    def read(self, path: str, found: NoteFile) -> OwnNote | None:
        """None leaves what the note said before as it is."""
        day = min(str(date.fromtimestamp(max(found.modified, 0) / 1e9)), self.store.today())
        note = OwnNote(path, one_line(clean(found.name)), day=day)
        if self._is_excluded(note):
            return note
        if found.is_offloaded:
            self.counts["offloaded"] += 1
            self.to_retry.add(path)
            return None
        if objection := guard.objection(found.name):
            self._skip(note, f"{note.name}: {objection.replace('the text', 'its name', 1)}.")
            return note
        try:
            source = _source(found)
        except RefusedError as error:
            self.to_retry.update([path] * isinstance(error.__context__, OSError))
            self._skip(note, str(error))
            return None
        note = replace(note, about=one_line(clean(obsidian.project_named(source))))
        if note.about and self._is_excluded(note):
            unmatched.note_excluded(self.store, None, None, note.about)
            return note
        self.counts["notes read"] += 1
        return replace(note, items=list(self._passed(note, source)))

    def _is_excluded(self, note: OwnNote) -> bool:
        is_excluded = bool(self.excluded.over(note.path, note.name, note.about))
        self.counts["excluded"] += is_excluded
        return is_excluded

    def _passed(self, note: OwnNote, source: notes.SourceNote) -> Iterator[Item]:
        for item in obsidian.statements(source):
            if isinstance(item, RefusedError):
                self._skip(note, str(item))
            elif objection := guard.objection(text := clean(item.text)):
                self._skip(note, f"{item.place}: {objection}.")
            else:
                yield replace(item, text=text, tags=tuple(tag for tag in item.tags if not guard.objection(tag)))

    def _skip(self, note: OwnNote, problem: str) -> None:
        """Problems are shown in the vault, where even the name of a sealed note must not be."""
        is_sealed = self.sealed.over(note.path, note.name, note.about)
        self.problems.append("A sealed note, or a passage of it, could not be taken." if is_sealed else problem)
        self.counts["skipped"] += 1


def _source(found: NoteFile) -> notes.SourceNote:
    if found.size > _LARGEST:
        raise RefusedError(f"{found.file} is over {_LARGEST // 10**6} MB, so it was not read. Split it.")
    return notes.read(Path(found.file))
