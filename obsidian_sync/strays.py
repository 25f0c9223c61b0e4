"""Our notes that no sync keeps up: those in an earlier vault, and those of entries that a restore took back.

Any of them may show what was forgotten since, and by then nothing tells which. So all that we wrote in them goes,
and only what the person wrote stays.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from memory_tiered.files import write_if_changed
from memory_tiered.forget import lost, owed, twins
from memory_tiered.records import entries
from memory_tiered.records.vault import OwnPart
from memory_tiered.review import offering
from memory_tiered.storage.store import Store
from obsidian_sync import note, properties
from obsidian_sync.catalog import Catalog, kind_of
from obsidian_sync.folder import File, Folder, id_in_name, is_conflict_copy


def offer_back(store: Store, page: str, found: note.Note) -> bool:
    """For the note of a lost entry. Returns whether the note is to stay as it is."""
    shown = properties.ours(found.front or "")
    if twins.is_traced(found.text or "", shown.get("project", ""), owed.read(store).traces):
        return False
    if not found.own and offering.withdraw_if_known(store, page, found.text or ""):
        return False
    # Otherwise the person chose to go back, and the store that was replaced is among the backups.
    is_wanted = found.own or lost.store_was_lost(store)
    if is_wanted and shown.get("status") == "current" and shown.get("kind") != "draft":
        offering.offer(store, page, found.text or "", shown)
    return bool(found.own) or offering.answer_to(store, page) in ("open", "never")


def clear_earlier(catalog: Catalog, root: Path, store_key: str, current: Folder) -> list[str]:
    """Returns what could not be cleared."""
    folder = Folder(root).survey()  # with no key it takes no note for its own, and so lists them all
    inside = os.path.realpath(current.root)
    around = [file for file in folder.outside if not _real(folder, file.path).is_relative_to(inside)]
    kept = {_real(current, path) for path in current.paths.values()}
    files = [file for file in (*folder.others, *around) if _real(folder, file.path) not in kept]
    missed = list(clear(catalog, folder, files, store_key))
    if folder.has_closed_part:
        missed.append("a folder that cannot be read")
    return missed


def clear(catalog: Catalog, folder: Folder, files: Iterable[File], store_key: str) -> Iterator[str]:
    """Yields what could not be cleared, and never by a file's name, which is made from the entry's words."""
    traces = owed.read(catalog.store).traces
    for path in folder.leftovers:
        try:
            folder.remove(path)
        except OSError as error:
            yield f"temporary files ({error.strerror})"
    for file in files:
        try:
            if why := _clear_note(catalog, folder, file, store_key, traces):
                yield why
        except OSError as error:
            yield f"notes that cannot be changed ({error.strerror})"


def _real(folder: Folder, path: str) -> Path:
    return Path(os.path.realpath(folder.root / path))


def _clear_note(catalog: Catalog, folder: Folder, file: File, store_key: str, traces: Collection[str]) -> str | None:
    content = folder.peek(file)
    if content is None:
        return f"the note of {named}, which cannot be read" if (named := id_in_name(file.path)) else None
    found = note.parse(content)
    if found.page is None or found.store != store_key:
        return None
    if is_conflict_copy(file.path):
        return "a sync tool's conflict copies, which are yours to delete"
    theirs = OwnPart() if _is_forgotten(catalog, found.page, found, traces) else _theirs(catalog, found.page, found)
    if theirs is None:
        return f"the note of {found.page}, in which your words are mixed with ours, so that it is yours to delete"
    if theirs != OwnPart():
        front = note.front_matter({}, (), (), theirs)
        rest = note.compose(found.page, store_key, front, "", theirs.text)[0]
        name = f"{catalog.words['own_notes']} ({found.page.replace(':', ' ')})"
        if content == rest and name in file.path:
            return None
        write_if_changed(folder.root / folder.free_path(file.path, name), rest.encode())
    folder.remove(file.path)
    return None


def _is_forgotten(catalog: Catalog, page: str, found: note.Note, traces: Collection[str]) -> bool:
    """What the person wrote on a forgotten entry or project goes with it."""
    store = catalog.store
    if kind_of(page) == "project":
        return page not in catalog.project_names
    if kind_of(page) != "entry" or entries.find(store, page):
        return False
    project = properties.ours(found.front or "").get("project", "")
    return store.is_forgotten(lost.id_key(store, page)) or twins.is_traced(found.text or "", project, traces)


def _theirs(catalog: Catalog, page: str, found: note.Note) -> OwnPart | None:
    """What the person wrote in the note and the store lacks. None if it cannot be told from what we wrote."""
    text_mark, _, body_mark = (found.mark or "").partition(".")
    is_reworded = found.text is not None and note.text_digest(found.text) != text_mark
    given = properties.own_properties(found.front or "", ())
    if given is None or note.body_digest(note.line_keys(found.body)) != body_mark:
        return None
    if is_reworded and not page.startswith("L2"):  # a summary or a principle repeats other entries
        return None
    stored = catalog.own.get(page, OwnPart())
    texts = [each for each in (found.text if is_reworded else "", found.own) if each and each not in stored.text]
    own = OwnPart("\n\n".join(texts), given.properties, given.tags)
    return OwnPart() if own in (OwnPart(), replace(stored, text="", aliases=())) else own
