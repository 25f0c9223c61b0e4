"""Taking into the store what the person changed in one of our notes. Whatever they wrote is kept somewhere."""

import re
from dataclasses import replace
from functools import reduce

from memory_tiered.editing import edits
from memory_tiered.editing.author import IN_THE_VAULT
from memory_tiered.errors import NotFoundError, RefusedError
from memory_tiered.records import entries, vault
from memory_tiered.records.entries import Entry
from memory_tiered.records.vault import OwnPart, Written
from memory_tiered.report import Report
from memory_tiered.review import questions
from memory_tiered.storage.store import Store
from memory_tiered.text import guard
from memory_tiered.text.redact import secret_in
from memory_tiered.text.splitting import title_for
from obsidian_sync import checkboxes, escaping, note, properties, review
from obsidian_sync.catalog import REVIEW, Catalog, kind_of
from obsidian_sync.note import Note

_COMMENT = re.compile(r"<!-- (?:/?text|answer|memory-tiered)\b[^>]*-->")


def take(catalog: Catalog, written: Written, found: Note, report: Report) -> bool:
    """Returns whether the note differs from what we wrote by more than its layout."""
    store, page = catalog.store, written.page
    entry = entries.find(store, page)
    if not (entry or kind_of(page) not in ("entry", "project") or page in catalog.project_names):
        return True  # forgotten, and what the person wrote on it goes with it
    text_mark, _, body_mark = (found.mark or written.mark).partition(".")
    body = review.take_answers(store, found.body, report) if page == REVIEW else found.body
    altered = note.body_digest(note.line_keys(found.body)) != body_mark
    # Find-and-replace also hits a quote of the text, which is nothing new.
    added = note.added_passages(body, written.lines) if altered else []
    added = [_COMMENT.sub("", each) for each in added if escaping.unescape(each).strip("> ") != found.text]
    text = found.text if found.text is not None and note.text_digest(found.text) != text_mark else None
    stored = catalog.own.get(page, OwnPart())
    shown = properties.ours(found.front or "") if entry else {}
    with store.write():
        # A sealed entry's note is about to go, and nothing in the vault may reach the entry.
        boxes = checkboxes.changed(store, entry, shown) if entry and not entry.sealed else {}
        entry = entry and checkboxes.bring_back(store, entry, boxes, report)
        if entry and text is not None and not _take_text(store, entry, text, text_mark, report) and text:
            added.append(f"{catalog.words['not_applied']}\n\n{text}")
        if entry:
            checkboxes.apply(store, entry, boxes, report)
        own = reduce(_with_text, added, _own_part(store, stored, found, entry, is_latest=found.mark == written.mark))
        if own != stored:
            catalog.own[page] = vault.save_own_part(store, page, own, catalog.project_names.get(page))
            report.counts["own notes saved"] += 1
            if secret := secret_in(f"{own.text}\n{own.properties}"):
                report.problem(f"A secret ({secret}) was taken out of your text in the note of {page}.")
    return text is not None or altered or own != stored or _is_damaged(found, written) or review.has_ticks(found.body)


def _is_damaged(found: Note, written: Written) -> bool:
    if found.front is None or found.mark != written.mark or (kind_of(written.page) == "entry" and found.text is None):
        return True
    return not all(note.was_written(line, written.lines) for line in properties.our_lines(found.front))


def _own_part(store: Store, stored: OwnPart, found: Note, entry: Entry | None, *, is_latest: bool) -> OwnPart:
    # An older copy of the note, as a sync tool may bring back, says nothing of what was written since.
    own = replace(stored, text=found.own or "") if is_latest else _with_text(stored, found.own or "")
    if found.front is None:
        return own
    titles = [each.title for each in entries.history(store, entry.id)] if entry else []
    theirs = properties.own_properties(found.front, map(escaping.label, [*titles, title_for(found.text or "")]))
    if theirs is None:
        return _with_text(own, properties.foreign_lines(found.front))
    return replace(theirs, text=own.text) if is_latest or theirs != OwnPart() else own


def _with_text(own: OwnPart, text: str) -> OwnPart:
    if text.strip() in own.text:
        return own
    kept = [] if own.text in text else [own.text]
    return replace(own, text="\n\n".join([*kept, text.strip()]))


def _take_text(store: Store, entry: Entry, text: str, base: str, report: Report) -> bool:
    """Make the text a new version. Returns False if it has to be kept with the person's own notes instead."""
    if note.text_digest(text) == note.text_digest(entry.text):
        return True
    try:
        return save_text(store, entry, text, store_changed=note.text_digest(entry.text) != base, report=report)
    except (RefusedError, NotFoundError) as error:
        report.problem(f"Your edit of {entry.id}: {error}" + (" It is kept at the end of the note." if text else ""))
        return False


def save_text(store: Store, entry: Entry, text: str, *, store_changed: bool, report: Report) -> bool:
    """Returns whether the entry now has the text. If the store changed too, the person is asked which holds."""
    guard.check(text)
    if entry.status != "current":
        raise RefusedError(f"Not saved: the entry is {entry.status}. `memory-tiered revert` brings it back.")
    if store_changed:
        questions.ask(store, "edit_clash", entry, detail={"text": text}, priority=1)
        report.counts["edits that clash"] += 1
        report.problem(f"{entry.id} was changed both in the vault and in the store. Review.md asks which holds.")
        return False
    # A summary that is rewritten is still about the same day.
    (edits.correct if entry.tier == "L1" else edits.change)(store, IN_THE_VAULT, entry.id, text)
    report.counts["edits taken in"] += 1
    return True
