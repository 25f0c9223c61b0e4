"""Verified copies of the store, and how long each is kept."""

import hashlib
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path

from memory_tiered.clock import is_ahead
from memory_tiered.config import Config
from memory_tiered.errors import StoreError
from memory_tiered.text.cleaning import one_line

_DAYS_KEPT = 7
_MONTHS_KEPT = 3
_SPECIAL_KEPT = 3  # made by hand, before a migration, or before a restore
_ABANDONED_SECONDS = 3600
_IN_THE_QUEUE = ("entries", "versions", "turns", "evidence", "supports", "changes")
_MADE_AGAIN = ("index_*", "vault_files", "vault_links", "wordings", "*vectors", "stage_runs", "state", "sqlite_*")


def existing(config: Config, today: str | None = None) -> list[Path]:
    """This store's backups, oldest first. One from a day yet to come was made before the clock was put right."""
    today = today or date.today().isoformat()
    ages = {}
    for file in config.backups.glob("*.db"):
        with suppress(FileNotFoundError):
            if day := _label(config, file)[:10]:
                ages[file] = (not is_ahead(day, today), day, file.stat().st_mtime_ns, file.name)
    return sorted(ages, key=ages.__getitem__)


def path_for(config: Config, label: str) -> Path:
    """A label starts with the day. A nightly backup's is the day alone."""
    return config.backups / f"{config.db.stem}-{label}.db"


def journal_of(file: Path) -> Path:
    """Where SQLite keeps the old pages of a file while it writes, and after a kill."""
    return file.with_name(f"{file.name}-journal")


def partial_of(file: Path) -> Path:
    return file.with_suffix(".partial")


def staging_path(config: Config) -> Path:
    """Where `restore` prepares the store that it puts in place."""
    return config.db.with_name(f"{config.db.name}.restoring")


def remove(file: Path) -> None:
    """SQLite would play a journal that is left into the next file of that name."""
    journal_of(file).unlink(missing_ok=True)
    file.unlink(missing_ok=True)


def save(conn: sqlite3.Connection, config: Config, label: str) -> Path:
    config.backups.mkdir(parents=True, exist_ok=True, mode=0o700)
    return copy_to(conn, path_for(config, label))


def copy_to(conn: sqlite3.Connection, target: Path) -> Path:
    """The copy takes its name only once it has been read back whole."""
    partial = partial_of(target)
    remove(partial)
    partial.touch(0o600)
    try:
        # Unlike the backup API, this leaves out free pages and the deleted text in them.
        with _spilling_early(conn):
            conn.execute("VACUUM INTO ?", (str(partial),))
        with closing(sqlite3.connect(partial)) as copy:
            if faults := damage(copy, thorough=False):
                raise StoreError(f"The copy of the store is damaged ({faults[0]}). Run `memory-tiered doctor`.")
        journal_of(target).unlink(missing_ok=True)
        return partial.replace(target)
    finally:
        remove(partial)


@contextmanager
def _spilling_early(conn: sqlite3.Connection) -> Iterator[None]:
    """The copy takes this setting from the store, but has no readers to keep its pages from."""
    (pages,) = conn.execute("PRAGMA cache_spill").fetchone()
    conn.execute("PRAGMA cache_spill = 1")
    try:
        yield
    finally:
        conn.execute(f"PRAGMA cache_spill = {pages | 1}")  # SQLite reads a multiple of 256 as "off"


def side_tables_stamp(conn: sqlite3.Connection) -> str:
    """It differs whenever something worth a backup has changed that the queue of changed entries does not show."""
    digest = hashlib.sha256()
    for (table,) in conn.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY 1").fetchall():
        if not any(fnmatchcase(table, pattern) for pattern in (*_IN_THE_QUEUE, *_MADE_AGAIN)):
            for row in conn.execute(f'SELECT * FROM "{table}"'):
                digest.update(ascii((table, *row)).encode())
    return digest.hexdigest()


def read_only(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)


def damage(conn: sqlite3.Connection, *, thorough: bool = True) -> list[str]:
    found = [one_line(row[0]) for row in conn.execute(f"PRAGMA {'integrity' if thorough else 'quick'}_check(5)")]
    return [] if found == ["ok"] else found


def rotate(config: Config, today: str) -> int:
    """Keep the last nights, the first night of the last months, and the newest special ones. Returns how many went."""
    files = existing(config, today)
    nightly = [file for file in files if len(_label(config, file)) == len("2026-03-04")]
    special = [file for file in files if file not in nightly]
    monthly = [next(month) for _, month in groupby(nightly, lambda file: _label(config, file)[:7])]
    spare = set(files) - {*nightly[-_DAYS_KEPT:], *monthly[-_MONTHS_KEPT:], *special[-_SPECIAL_KEPT:]}
    for file in spare:
        remove(file)
    _sweep(config)
    return len(spare)


def _sweep(config: Config) -> None:
    """A copy that was killed half-way can be as large as the store. A recent one may still be being written."""
    for file in config.backups.glob("*.partial*"):
        with suppress(FileNotFoundError):
            if abs(time.time() - file.stat().st_mtime) > _ABANDONED_SECONDS:
                file.unlink()


def _label(config: Config, file: Path) -> str:
    found = re.fullmatch(rf"{re.escape(config.db.stem)}-(\d{{4}}-\d\d-\d\d.*)", file.stem)
    return found[1] if found else ""
