"""Creating the schema, and bringing an older store up to date.

Format N is made by the SQL files in schema/N, in name order. A released folder is never edited.
"""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from memory_query.store import APPLICATION_ID, FORMAT_VERSION
from memory_tiered.errors import StoreError
from memory_tiered.storage import index

_SCHEMA = Path(__file__).with_name("schema")


def format_of(conn: sqlite3.Connection, path: Path) -> int:
    """The file's format version, 0 if it is empty. Raises for a file that we must not touch."""
    # One statement, so that another process cannot create the schema between the three readings.
    application, version, tables = conn.execute(
        "SELECT a.application_id, v.user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id a, pragma_user_version v"
    ).fetchone()
    if (application, version, tables) == (0, 0, 0):
        return 0
    if application != APPLICATION_ID:
        raise StoreError(f"{path} is not a memory-tiered store. Move it away, or name another with --db.")
    if version > FORMAT_VERSION:
        raise StoreError(f"{path} was written by a newer memory-tiered (format {version}). Upgrade to open it.")
    return int(version)


def migrate(conn: sqlite3.Connection, path: Path) -> None:
    """Apply each step that the file lacks, and renew a stale index, inside the caller's transaction."""
    steps = range(format_of(conn, path) + 1, FORMAT_VERSION + 1)
    for step in steps:
        for file in sorted((_SCHEMA / str(step)).glob("*.sql")):
            for statement in _statements(file.read_text(encoding="utf-8")):
                conn.execute(statement)
        conn.execute(f"PRAGMA user_version = {step}")
    conn.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    if steps or index.is_stale(conn):
        index.rebuild(conn)


def _statements(script: str) -> Iterator[str]:
    # executescript() would commit, and a migration must be all or nothing.
    pending = ""
    for line in script.splitlines(keepends=True):
        pending += line
        if sqlite3.complete_statement(pending):
            yield pending
            pending = ""
