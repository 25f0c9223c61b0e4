"""Notes dropped into the vault's inbox become lessons. The files are the person's, and stay as they are."""

import difflib
import re
from collections.abc import Sequence

from memory_query.tokens import words
from memory_tiered.editing import adding
from memory_tiered.editing.author import IN_THE_VAULT
from memory_tiered.errors import RefusedError
from memory_tiered.files import read_text
from memory_tiered.records import entries, vault
from memory_tiered.records.entries import LESSON_KINDS, Entry
from memory_tiered.records.vault import Taken
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import guard
from memory_tiered.text.cleaning import printable
from obsidian_sync import note, properties
from obsidian_sync.folder import OFFLOADED, File, Folder, is_conflict_copy, place_of
from obsidian_sync.intake import save_text

_HEADING = re.compile(r"#{1,6} +(.+)\n+(?=\s*\S)")
_HEADING_MARK = re.compile(r"^#{1,6} +")  # of a note that is only a heading
_SAME_NOTE = 0.5  # below this likeness, a file with an old name is a new note: many are called "Untitled"


def take(store: Store, folder: Folder, files: Sequence[File], report: Report) -> bool:
    """Returns whether the store was changed."""
    taken, changed = vault.taken(store), False
    for file in sorted(files):
        if file.stamp == OFFLOADED or is_conflict_copy(file.path):
            continue
        place = ""  # an error in reading names the file itself
        try:
            found, place = note.parse(read_text(folder.root / file.path)), f"{file.path}: "
            changed |= _take_file(store, file, found, taken, report)
        except RefusedError as error:
            report.problem(f"{place}{error}")
    return changed


def _take_file(store: Store, file: File, found: note.Note, taken: list[Taken], report: Report) -> bool:
    text = "\n".join(line.rstrip() for line in found.body.replace("\xa0", " ").strip().split("\n"))
    heading = _HEADING.match(text)
    text = printable(text[heading.end() :] if heading else _HEADING_MARK.sub("", text)).strip()
    if not text or found.page:
        return False
    place, digest = place_of(file.path), hashed(text)
    same = next((each for each in taken if each.digest == digest), None)
    if same and store.is_forgotten(same.entry_key):
        report.problem(f"{same.entry} was forgotten, but its note in the vault's inbox is yours to delete.")
        return False
    if same and entries.with_key(store, same.entry_key):
        if all(each.place != place for each in taken):  # renamed
            vault.record_taken(store, same._replace(place=place))
        return False
    guard.check(text)
    with store.write():
        earlier = next((each for each in taken if each.place == place), None)
        entry = _revise(store, earlier, text, report) if earlier else None
        entry = entry or _add(store, heading[1] if heading else "", text, found.front, report)
        vault.record_taken(store, Taken(place, digest, entry.id, entry.key))
    return True


def _revise(store: Store, earlier: Taken, text: str, report: Report) -> Entry | None:
    """Take a note that was edited after it became a lesson. Returns the lesson, or None if it is a new note."""
    entry = entries.with_key(store, earlier.entry_key)
    if entry is None or entry.status != "current" or not entry.visible_from(None):
        return None
    if entry.text not in text and difflib.SequenceMatcher(None, words(entry.text), words(text)).ratio() < _SAME_NOTE:
        return None
    save_text(store, entry, text, store_changed=hashed(entry.text) not in (earlier.digest, hashed(text)), report=report)
    return entry


def _add(store: Store, title: str, text: str, front: str | None, report: Report) -> Entry:
    given = properties.read(front or "")
    if given is None:
        raise RefusedError("Not saved: its properties are not valid YAML. Correct them, or take them out.")
    kind, project = (next(iter(properties.texts(given.get(name))), "") for name in ("kind", "project"))
    added = adding.add_text(
        store,
        IN_THE_VAULT,
        text,
        title=title,
        kind=kind.lower() if kind.lower() in LESSON_KINDS else None,
        project=project.strip("[]"),
        tags=properties.tags(given.get("tags")),
    )
    report.counts["lessons from the inbox"] += added.is_new
    if not added.is_new and added.entry.text != text:
        report.problem(f"A note in the vault's inbox repeats {added.entry.id}, so nothing was added.")
    return added.entry
