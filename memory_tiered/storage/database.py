"""Opening the SQLite file, and putting its failures into words."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memory_tiered.config import Config
from memory_tiered.errors import MemoryTieredError, StoreError
from memory_tiered.storage import backups

_WRITER_WAIT_SECONDS = 60
_DAMAGED = "is damaged or is not a memory-tiered store. It was left as it is; see `memory-tiered doctor`."
_FAILURES = {
    sqlite3.SQLITE_BUSY: "is locked by another program. Try again when that has finished.",
    sqlite3.SQLITE_READONLY: "is read-only here. Check its permissions, or run this outside the sandbox.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that it is a file and that its folder is writable.",
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space and run this again.",
    sqlite3.SQLITE_IOERR: "could not be read or written. Check the disk and its free space.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


def _explain(error: Exception, path: Path) -> StoreError | None:
    """The error in the user's words, if it is a failure of SQLite's that they can act on."""
    failure = _FAILURES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    return StoreError(f"{path} {failure}") if failure else None


def describe(error: BaseException | None, path: Callable[[], Path]) -> str | None:
    """What an entry point tells the user, or None for a bug of ours. `path` gives the store, if that is needed."""
    if isinstance(error, MemoryTieredError):
        return str(error)
    if isinstance(error, OSError):
        return f"Cannot use {error.filename or 'a file'}: {error.strerror or error}. Fix that and run this again."
    failure = _explain(error, path()) if isinstance(error, sqlite3.Error) else None
    return str(failure) if failure else None


def is_damage(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Raise a failure that the user can act on as StoreError. Our own bugs pass untouched."""
    try:
        yield
    except sqlite3.Error as error:
        if failure := _explain(error, path):
            raise failure from error
        raise


def connect(config: Config, *, create: bool, dry_run: bool) -> sqlite3.Connection:
    """A dry run gets a throwaway copy, so it does the real work and keeps none of it."""
    missing = not config.db.exists()
    if missing or config.db.stat().st_size == 0:
        _allow_new_store(config, create)
    if dry_run:
        conn = _open("")
        if not missing:
            with closing(_open(config.db)) as original:
                original.execute("SELECT count(*) FROM sqlite_master")  # backup() would wait on a lock for ever
                original.backup(conn)
        return conn
    if missing:
        _create_private(config)
    return _open(config.db)


def _allow_new_store(config: Config, create: bool) -> None:
    if saved := backups.existing(config):
        raise StoreError(
            f"{config.db} is missing or empty, but it has backups. Run `memory-tiered restore {saved[-1]} --yes`,"
            f" or move {config.backups} away to start afresh."
        )
    if not create:
        raise StoreError(f"There is no store at {config.db} yet. Run `memory-tiered run` to make one.")


def _create_private(config: Config) -> None:
    for folder in (config.home, config.db.parent):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    # The person may have made the folder, to put the config in it. One with other things in it is not ours to close.
    if {path.name for path in config.home.iterdir()} <= {config.file.name, config.inbox.name}:
        config.home.chmod(0o700)
    # O_EXCL: closing a plain handle on a file that SQLite has open would drop this process's locks.
    with suppress(FileExistsError):
        os.close(os.open(config.db, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def _open(path: Path | str) -> sqlite3.Connection:
    conn = sqlite3.connect(path, timeout=_WRITER_WAIT_SECONDS, isolation_level=None)
    conn.row_factory = sqlite3.Row
    try:
        conn.execute("PRAGMA foreign_keys = ON")
        conn.execute("PRAGMA secure_delete = ON")
        # A write that spills from the cache locks searches out until it commits. Reading needs less room.
        conn.execute("PRAGMA cache_spill = -24000")
        conn.execute("PRAGMA cache_size = -4000")
    except sqlite3.Error:
        conn.close()
        raise
    return conn
