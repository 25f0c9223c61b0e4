"""Ids that the store no longer has: those that were forgotten, and those that a restore took back."""

import re
from collections.abc import Iterable

from memory_tiered.records import entries
from memory_tiered.storage.store import Store, hashed

_ID = re.compile(r"(L[123])-(\d{1,9})")
_WHOLE_STORE = "restored.from_loss"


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
    found = _ID.fullmatch(entry_id)
    last = found and store.state(f"restored.{found[1]}")
    if not (found and last) or int(found[2]) <= int(last):
        return False
    return entries.find(store, entry_id) is None and not store.is_forgotten(id_key(store, entry_id))


def reserve(store: Store, ids: Iterable[str], spare: int = 0) -> None:
    """Give out none of `ids` again, nor the `spare` numbers after the highest."""
    numbers = [(found[1], int(found[2])) for found in map(_ID.fullmatch, ids) if found]
    with store.write() as conn:
        conn.executemany(
            "INSERT INTO counters VALUES (?, ?) ON CONFLICT (tier) DO UPDATE SET last = max(last, excluded.last)",
            [*numbers, *((tier, 0) for tier in entries.TIERS if spare)],
        )
        conn.execute("UPDATE counters SET last = last + ?", (spare,))
