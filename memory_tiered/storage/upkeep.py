"""Looking an open store over for damage, and mending its index."""

from memory_tiered.storage import backups, index
from memory_tiered.storage.store import Store


def damage(store: Store) -> list[str]:
    faults = backups.damage(store.conn)
    return faults or [f"{row[0]} refers to a missing row" for row in store.conn.execute("PRAGMA foreign_key_check")]


def index_faults(store: Store) -> list[str]:
    return index.faults(store.conn)


def rebuild_index(store: Store) -> None:
    with store.write() as conn:
        index.rebuild(conn)
