"""An open store: its connection, its clock, and the transaction that every write goes through."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Self

from memory_query.store import project_at
from memory_tiered import clock
from memory_tiered.config import Config
from memory_tiered.storage import database, index


def hashed(*parts: str) -> str:
    """A key that identifies `parts` without holding them."""
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]


class Store:
    """Get one from `memory_tiered.opening`. Nothing above this package uses `conn`."""

    def __init__(self, conn: sqlite3.Connection, config: Config, *, dry_run: bool = False) -> None:
        self.conn = conn
        self.config = config
        self.dry_run = dry_run  # the connection is to a copy, and no file may be written
        self.read_only = False
        self.clock: Callable[[], datetime] = clock.now
        self.night: str | None = None  # set while a night runs, and recorded on what it writes
        self.is_cut_off = False  # set while a night works without its hub, and so only on this machine's sessions
        self.has_read_vault = False  # set once a night has gone through the vault and found it as it was left
        self._entries: set[str] = set()
        self._turns: set[str] = set()
        self._writing = False

    def close(self) -> None:
        self.conn.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """One transaction; a nested call joins the outer one. Never call a model inside it."""
        assert self.dry_run or not self.read_only, "the store was opened for reading"
        if self._writing:
            yield self.conn
            return
        with database.explained(self.config.db):
            self.conn.execute("BEGIN IMMEDIATE")
            self._writing = True
            try:
                yield self.conn
                self.flush()
                self.conn.execute("COMMIT")
            finally:
                self._writing = False
                self._entries.clear()
                self._turns.clear()
                self.conn.rollback()

    @contextmanager
    def snapshot(self) -> Iterator[Self]:
        """One view of the store, whatever a writer does meanwhile. Writers wait for it, so call no model inside."""
        with database.explained(self.config.db):
            self.conn.execute("BEGIN")
            try:
                yield self
            finally:
                self.conn.rollback()

    def touch(self, entry_id: str) -> None:
        """Note that an entry was added, changed or deleted, for the index and the change queue."""
        self._entries.add(entry_id)

    def touch_turn(self, turn_id: str) -> None:
        self._turns.add(turn_id)

    def flush(self) -> None:
        """Bring the index and the queue up to date. Call it to search what this transaction wrote."""
        if self._entries or self._turns:
            entries = sorted(self._entries)
            index.update(self.conn, entries, sorted(self._turns))
            self.conn.executemany("REPLACE INTO changes (entry) VALUES (?)", zip(entries))
            self._entries.clear()
            self._turns.clear()

    def changes_for(self, reader: str) -> tuple[list[str], int]:
        """The entries that changed since `reader` last called `drained`, and the position to pass to it."""
        place = int(self.state(f"changes.{reader}") or 0)
        changed = []
        for row in self.conn.execute("SELECT * FROM changes WHERE position > ? ORDER BY position", (place,)):
            changed.append(row["entry"])
            place = row["position"]
        return changed, place

    def last_change(self) -> int:
        """It rises whenever an entry changes."""
        return int(self.conn.execute("SELECT coalesce(max(position), 0) FROM changes").fetchone()[0])

    def drained(self, reader: str, position: int) -> None:
        self.set_state(f"changes.{reader}", str(position))

    def state(self, name: str) -> str | None:
        row = self.conn.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
        return row["value"] if row else None

    def set_state(self, name: str, value: str) -> None:
        if self.state(name) != value:
            with self.write() as conn:
                conn.execute("REPLACE INTO state VALUES (?, ?)", (name, value))

    def is_forgotten(self, key: str) -> bool:
        return self.conn.execute("SELECT 1 FROM forgotten WHERE key = ?", (key,)).fetchone() is not None

    def here(self, folder: str | None = ".") -> str | None:
        """The project of a working folder: the only sealed one that may be seen from it."""
        return project_at(self.conn, folder) if folder else None

    def now(self) -> str:
        return clock.to_time(self.clock())

    def today(self) -> str:
        return clock.local_day(self.now())
