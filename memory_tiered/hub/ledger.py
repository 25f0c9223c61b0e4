"""What this store knows of the hub: how far it has read, what each document last was, and what waits to be taken in."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from memory_tiered.hub import outbox
from memory_tiered.hub.tables import Name, Row
from memory_tiered.storage.store import Store

if TYPE_CHECKING:
    from memory_tiered.hub.cipher import HubRecord

_SPACE, _PLACE = "hub.space", "hub.place"
KEPT_BACK = "hub.kept_back"  # a hash of all that decides what may go
_BATCH = 500


class HubDocument(NamedTuple):
    kind: str
    name: Name
    edition: int  # it rises with each change of the document
    row: Row | None  # None if it was deleted, or withdrawn
    seal: str | None = None  # the mark of the seal for which it was withdrawn


class Known(NamedTuple):
    """schema/2/15_hub.sql explains the fields."""

    stamp: int | None = None
    edition: int = 0
    agreed: bytes | None = None
    sent: bytes | None = None


def digest(row: Row | None) -> bytes | None:
    return hashlib.sha256(json.dumps(row, sort_keys=True).encode()).digest()[:16] if row else None


def is_for(store: Store, space: str) -> bool:
    return store.state(_SPACE) == space


def has_taken_entries(store: Store) -> bool:
    """Whether a sync has got further than fetching."""
    return store.state(KEPT_BACK) is not None


def clear(store: Store, space: str = "") -> None:
    """Know nothing of any hub but which one it is."""
    with store.write() as conn:
        for table in ("hub_documents", "hub_inbox", "hub_outbox"):
            conn.execute(f"DELETE FROM {table}")
        conn.execute("DELETE FROM state WHERE name GLOB 'hub.*'")
        outbox.stop_watching(store)
        if space:
            store.set_state(_SPACE, space)


def place(store: Store) -> tuple[int, int]:
    """The last revision that was fetched, and the XOR of the stamps of all records up to it."""
    revision, checksum = json.loads(store.state(_PLACE) or "[0, 0]")
    return revision, checksum


def move_to(store: Store, revision: int, checksum: int) -> None:
    store.set_state(_PLACE, json.dumps([revision, checksum]))


def start_over(store: Store) -> None:
    """The hub is not as it was known. Read all of it again, and then offer it everything."""
    with store.write() as conn:
        conn.execute("UPDATE hub_documents SET stamp = NULL")
        conn.execute("DELETE FROM hub_inbox")
        outbox.add_everything(store)
        move_to(store, 0, 0)


def known(store: Store, key: bytes) -> Known:
    row = store.conn.execute("SELECT stamp, edition, agreed, sent FROM hub_documents WHERE key = ?", (key,)).fetchone()
    return Known(*row) if row else Known()


def record(store: Store, key: bytes, now: Known) -> None:
    store.conn.execute("REPLACE INTO hub_documents VALUES (?, ?, ?, ?, ?)", (key, *now))


def stage(store: Store, records: Sequence[tuple["HubRecord", str | None]]) -> None:
    """Keep fetched records, each with its kind. One that failed its check has none, and counts as lacking content."""
    with store.write() as conn:
        revision, checksum = place(store)
        for each, kind in records:
            before, stamp = known(store, each.key), each.stamp
            revision, checksum = each.revision, checksum ^ (before.stamp or 0) ^ stamp
            record(store, each.key, before._replace(stamp=stamp, agreed=before.agreed if kind else None))
            conn.execute("REPLACE INTO hub_inbox VALUES (?, ?, ?, ?)", (each.key, kind or "", *each[1:]))
        move_to(store, revision, checksum)


def staged(store: Store, kind: str) -> Iterator[list[Any]]:
    """Key, revision and data, a batch at a time, each record once."""
    query, after = "SELECT rowid, key, revision, data FROM hub_inbox WHERE kind = ? AND rowid > ? ORDER BY 1 LIMIT ?", 0
    while rows := store.conn.execute(query, (kind, after, _BATCH)).fetchall():
        after = rows[-1][0]
        yield [row[1:] for row in rows]


def is_staged(store: Store, key: bytes) -> bool:
    """Whether a sound record waits under this key."""
    return store.conn.execute("SELECT 1 FROM hub_inbox WHERE key = ? AND kind != ''", (key,)).fetchone() is not None


def unstage(store: Store, key: bytes) -> None:
    store.conn.execute("DELETE FROM hub_inbox WHERE key = ?", (key,))


def waiting(store: Store) -> tuple[int, int]:
    """How many records have yet to be taken in, and how many failed their check."""
    sound, damaged = store.conn.execute("SELECT total(kind != ''), total(kind = '') FROM hub_inbox").fetchone()
    return int(sound), int(damaged)
