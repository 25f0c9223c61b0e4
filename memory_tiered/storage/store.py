"""An open store: its connection, its clock, and the transaction that every write goes through."""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Self

from memory_query.store import FORMAT_VERSION, project_at
from memory_tiered import clock, launcher
from memory_tiered.config import Config
from memory_tiered.storage import backups, database, index, migrations


def hashed(*parts: str) -> str:
    """A key that identifies `parts` without holding them."""
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]


class Store:
    def __init__(self, conn: sqlite3.Connection, config: Config, dry_run: bool, now: Callable[[], datetime]) -> None:
        self.conn = conn
        self.config = config
        self.dry_run = dry_run  # the connection is to a copy, and no file may be written
        self.clock = now
        self.night: str | None = None  # set while a night runs, and recorded on what it writes
        self._entries: set[str] = set()
        self._turns: set[str] = set()
        self._writing = False

    @classmethod
    def open(
        cls,
        config: Config,
        *,
        create: bool = False,
        dry_run: bool = False,
        now: Callable[[], datetime] = clock.now,
    ) -> Self:
        with database.explained(config.db):
            store = cls(database.connect(config, create=create, dry_run=dry_run), config, dry_run, now)
            try:
                store._prepare()
            except BaseException:
                store.close()
                raise
        return store

    def _prepare(self) -> None:
        from memory_tiered.records import sealing  # it builds on this module

        version = migrations.format_of(self.conn, self.config.db)
        if 0 < version < FORMAT_VERSION and not self.dry_run:
            backups.save(self.conn, self.config, f"{self.today()}-format-{version}")
        if version < FORMAT_VERSION:
            with self.write() as conn:
                migrations.migrate(conn, migrations.format_of(conn, self.config.db))
                conn.execute("INSERT OR IGNORE INTO state VALUES ('store', ?)", (uuid.uuid4().hex,))
        if index.is_stale(self.conn):
            with self.write() as conn:
                index.prepare(conn)
        sealing.follow_config(self)
        # The prompt hook has no time to parse YAML.
        self.set_state("hermes_shared_chats", str(int(self.config.hermes_shared_chats)))
        self.set_state("schedule", json.dumps(dict(self.config.schedule)))
        if not self.dry_run:
            launcher.install(self.config)

    def close(self) -> None:
        self.conn.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """One transaction; a nested call joins the outer one. Never call a model inside it."""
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
        rows = self.conn.execute("SELECT * FROM changes WHERE position > ? ORDER BY position", (place,)).fetchall()
        return [row["entry"] for row in rows], rows[-1]["position"] if rows else place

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

    def here(self) -> str | None:
        """The project of the working folder: the only sealed one that this process may show."""
        try:
            return project_at(self.conn, str(Path.cwd()))
        except FileNotFoundError:
            return None

    def now(self) -> str:
        return clock.to_time(self.clock())

    def today(self) -> str:
        return clock.local_day(self.now())
