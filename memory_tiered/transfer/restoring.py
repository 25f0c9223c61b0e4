"""The nightly backup, and putting a backup in the store's place."""

import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from memory_tiered import opening
from memory_tiered.clock import days_between
from memory_tiered.config import Config
from memory_tiered.errors import RefusedError, StoreError
from memory_tiered.forget import forgetting, lost, owed
from memory_tiered.records import entries, projects, sealing, vault
from memory_tiered.report import Report
from memory_tiered.storage import backups, database, migrations
from memory_tiered.storage.store import Store

# These describe the world outside the store as it is now, so they are not rolled back with it.
_CARRIED_TABLES = ("counters", "id_ranges", "vault_files", "vault_links", "vault_inbox")
_BACKED_UP, _SIDE_TABLES = "backup.day", "backup.stamp"
_RENEWED_AFTER_DAYS = 7
_UNSEEN_IDS = 1000  # left out in each tier, when neither the store nor the vault tells how many were given out


@dataclass(frozen=True)
class _Present:
    """What a restore must know of the store that it replaces."""

    tombstones: set[str]
    entry_ids: list[str]
    rows: dict[str, list[tuple[object, ...]]]
    owed: owed.Owed
    open_projects: set[str]


@dataclass(frozen=True)
class Shown:
    """The ids in the vault and the rule files."""

    ids: Collection[str] = ()
    is_complete: bool = True


def back_up(store: Store, report: Report) -> None:
    """One backup a day, made again only if entries have changed since. A store that stays as it is gets one a week."""
    changed, position = store.changes_for("backup")
    # A file with today's name may be from an earlier night, when the clock was ahead.
    day = store.state(_BACKED_UP) or ""
    age = days_between(day, store.today()) if day and backups.path_for(store.config, day).exists() else -1
    if not position or (age == 0 and not changed):
        return
    stamp = backups.side_tables_stamp(store.conn)
    if 0 < age < _RENEWED_AFTER_DAYS and not changed and stamp == store.state(_SIDE_TABLES):
        return
    report.counts["backups made"] += 1
    if not store.dry_run:
        save_copy(store, store.today())
        with store.write():
            store.drained("backup", position)
            store.set_state(_BACKED_UP, store.today())
            store.set_state(_SIDE_TABLES, stamp)
        report.counts["old backups removed"] += backups.rotate(store.config, store.today())


def save_copy(store: Store, label: str) -> Path:
    return backups.save(store.conn, store.config, label)


def label_now(occasion: str) -> str:
    return f"{datetime.now():%Y-%m-%d-%H%M%S-%f}-{occasion}"


def inspect(file: Path) -> dict[str, int]:
    """A backup's current entries by tier. Raises unless it is a sound store."""
    if not file.is_file():
        raise RefusedError(f"There is no file {file}. `memory-tiered backup --list` shows the backups.")
    if backups.journal_of(file).exists():  # a `forget` was killed in it, and only a writer can take that back
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as conn:
            conn.execute("SELECT count(*) FROM sqlite_master")
    with database.explained(file), closing(backups.read_only(file)) as conn:
        if migrations.format_of(conn, file) == 0:
            raise StoreError(f"{file} is empty. Pick another backup.")
        if faults := backups.damage(conn):
            raise StoreError(f"{file} is damaged ({faults[0]}). Pick another backup.")
        return dict(
            conn.execute(
                "SELECT tier, count(*) FROM entries WHERE status = 'current' AND kind != 'note' GROUP BY 1"
            ).fetchall()
        )


def restore(config: Config, file: Path, shown: Shown | None = None) -> Path | None:
    """Make `file` the store, less all that was forgotten since. Returns where the replaced store is kept."""
    inspect(file)
    config.backups.mkdir(parents=True, exist_ok=True, mode=0o700)
    staged = backups.staging_path(config)
    try:
        with database.explained(file), closing(backups.read_only(file)) as source:
            backups.copy_to(source, staged)
        present, kept = _keep_present(config)
        forgotten = present.tombstones if present else _in_backups(config, "SELECT key FROM forgotten")
        forgetting.reapply(config, staged, forgotten)
        _reconcile(config, staged, present, shown or Shown())
        if present is None:
            kept = _set_aside(config)
            staged.replace(config.db)
        else:
            # Through SQLite, so that a server which has the store open sees the change under its locks.
            with (
                database.explained(staged),
                closing(backups.read_only(staged)) as source,
                opening.for_reading(config) as store,
            ):
                source.backup(store.conn)
        return kept
    finally:
        backups.remove(staged)


def _keep_present(config: Config) -> tuple[_Present | None, Path | None]:
    """Back up the store as it is. Nothing, if it is missing or damaged."""
    if not config.db.exists() or not config.db.stat().st_size:
        return None, None
    try:
        with database.explained(config.db), opening.for_reading(config) as store:
            if backups.damage(store.conn):
                return None, None
            rows = {name: [*map(tuple, store.conn.execute(f"SELECT * FROM {name}"))] for name in _CARRIED_TABLES}
            ids = [row[0] for row in store.conn.execute("SELECT entry FROM changes")]
            kept = save_copy(store, label_now("replaced"))
            unsealed = {name for name in projects.names(store) if not projects.is_sealed(store, name)}
            return _Present(forgetting.tombstones(store), ids, rows, owed.read(store), unsealed), kept
    except StoreError as error:
        if not database.is_damage(error.__cause__):
            raise
        return None, None


def _in_backups(config: Config, query: str) -> set[str]:
    """What outlives a store that was lost. Each `forget` leaves its keys in every backup."""
    keys: set[str] = set()
    for file in backups.existing(config):
        with suppress(sqlite3.Error), closing(backups.read_only(file)) as conn:
            keys.update(key for (key,) in conn.execute(query))
    return keys


def _reconcile(config: Config, staged: Path, present: _Present | None, shown: Shown) -> None:
    """Queue every entry, so that the vault and the rule files follow the restored store."""
    conn = database.connect(replace(config, db=staged), create=False, dry_run=False)
    with Store(conn, config) as store, store.write():  # a seal names its home by where the store will lie
        sealing.hold_unlisted(store, lifted=present.open_projects if present else ())
        for entry_id in entries.every_id(store):
            store.touch(entry_id)
        lost.note_restore(store, store_was_lost=present is None)
        if present:
            owed.add(store, present.owed.places, present.owed.traces)
            for entry_id in present.entry_ids:
                store.touch(entry_id)
            for name, rows in present.rows.items():
                conn.execute(f"DELETE FROM {name}")
                for row in rows:
                    conn.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row)
        else:
            given = _in_backups(config, "SELECT tier || '-' || last FROM counters").union(shown.ids)
            lost.reserve(store, given, 0 if shown.is_complete else _UNSEEN_IDS)
            if forgetting.tombstones(store):  # what `forget` still owed was lost with the store
                owed.add(store, [*owed.FOR_THE_SYNC, *(file.name for file in backups.existing(config))])
        vault.look_again(store)


def _set_aside(config: Config) -> Path | None:
    """A damaged file may still hold something, so it is moved with its journal and never deleted."""
    if not config.db.exists() or not config.db.stat().st_size:
        backups.remove(config.db)
        return None
    kept = config.db.with_name(f"{config.db.name}.{label_now('damaged')}")
    with suppress(FileNotFoundError):
        backups.journal_of(config.db).replace(backups.journal_of(kept))
    return config.db.replace(kept)
