"""Ids that the store no longer has: those that were forgotten, and those that a restore took back."""

import json
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import NamedTuple

from memory_tiered.records import entries
from memory_tiered.storage import backups
from memory_tiered.storage.store import Store, hashed

_ID = re.compile(r"(L[123])-(\d{1,9})")
_WHOLE_STORE = "restored.from_loss"
_OFFERED = """
SELECT NULL, json_extract(detail, '$.text'), json_extract(detail, '$.in'), 0 FROM questions
WHERE kind = 'lost' AND json_extract(detail, '$.entry') IN (SELECT value FROM json_each(?))"""
_BACKED_UP = """
SELECT e.key, v.text, e.project, p.sealed
FROM entries e JOIN versions v ON v.entry = e.id LEFT JOIN projects p ON p.name = e.project
WHERE e.id IN (SELECT value FROM json_each(?)) AND (SELECT value FROM state WHERE name = 'store') = ?
ORDER BY v.version"""


class Past(NamedTuple):
    key: str | None  # a note does not show it
    text: str
    project: str | None
    sealed: bool


def id_key(store: Store, entry_id: str) -> str:
    """Forgotten along with an entry's key, because a note shows only the id."""
    return hashed("id", store.state("store") or "", entry_id)


def note_restore(store: Store, *, store_was_lost: bool) -> None:
    """Call it while the counters are still those of the backup: every later id is one that it lacks."""
    with store.write() as conn:
        counters = dict(conn.execute("SELECT tier, last FROM counters").fetchall())
        for tier in entries.TIERS:
            store.set_state(f"restored.{tier}", store.state(f"restored.{tier}") or str(counters.get(tier, 0)))
        store.set_state(_WHOLE_STORE, "1" if store_was_lost else "")


def store_was_lost(store: Store) -> bool:
    """Whether the last restore had no store to keep, so that the files are all that is left of later entries."""
    return bool(store.state(_WHOLE_STORE))


def is_lost(store: Store, entry_id: str) -> bool:
    if not _is_after_the_backup(store, entry_id):
        return False
    return entries.find(store, entry_id) is None and not store.is_forgotten(id_key(store, entry_id))


def pasts(store: Store, ids: Iterable[str]) -> list[Past]:
    """What these lessons and principles said before a restore took them back, as far as it is still known."""
    wanted = json.dumps([each for each in ids if not each.startswith("L1") and _is_after_the_backup(store, each)])
    if wanted == "[]":
        return []
    found = [Past(*row) for row in store.conn.execute(_OFFERED, (wanted,))]
    for file in backups.existing(store.config):
        with suppress(sqlite3.Error), closing(backups.read_only(file)) as conn:
            found += (Past(*row) for row in conn.execute(_BACKED_UP, (wanted, store.state("store"))))
    return found


def _is_after_the_backup(store: Store, entry_id: str) -> bool:
    found = _ID.fullmatch(entry_id)
    last = found and store.state(f"restored.{found[1]}")
    return bool(found and last and int(found[2]) > int(last))


def reserve(store: Store, ids: Iterable[str], spare: int = 0) -> None:
    """Give out none of `ids` again, nor the `spare` numbers after the highest."""
    numbers = [(found[1], int(found[2])) for found in map(_ID.fullmatch, ids) if found]
    with store.write() as conn:
        conn.executemany(
            "INSERT INTO counters VALUES (?, ?) ON CONFLICT (tier) DO UPDATE SET last = max(last, excluded.last)",
            [*numbers, *((tier, 0) for tier in entries.TIERS if spare)],
        )
        conn.execute("UPDATE counters SET last = last + ?", (spare,))
        conn.executemany("UPDATE id_ranges SET next = ?2 + 1 WHERE tier = ?1 AND ?2 BETWEEN next AND last", numbers)
        conn.execute("UPDATE id_ranges SET next = next + ?", (spare,))
