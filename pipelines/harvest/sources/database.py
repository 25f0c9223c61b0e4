"""Reading another program's SQLite file without changing anything in its folder."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from pipelines.harvest.sources.base import Problem
from pipelines.harvest.sources.records import MAX_LINE
from pipelines.harvest.sources.values import Record

_WAIT_SECONDS = 2


def _connect(path: Path) -> sqlite3.Connection:
    """A read-only open of an idle WAL database would create its -wal and -shm files, and leave them."""
    wal, shm, journal = (os.path.exists(f"{path}-{side}") for side in ("wal", "shm", "journal"))
    copied = wal and not shm
    if copied:
        # Without locks and in exclusive mode, SQLite indexes the log in its own memory.
        options = f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none"
    else:
        options = "mode=ro" if wal or journal else "mode=ro&immutable=1"
    connection = sqlite3.connect(f"{path.absolute().as_uri()}?{options}", uri=True, timeout=_WAIT_SECONDS)
    connection.row_factory = sqlite3.Row
    connection.text_factory = lambda data: data.decode("utf-8", "replace")
    if copied:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def query(path: Path, agent: str, ask: Callable[[sqlite3.Connection], Iterator[Record]]) -> Iterator[Record | Problem]:
    """What `ask` finds in the database, then a Problem if it could not finish."""
    try:
        with closing(_connect(path)) as connection:
            yield from ask(connection)
    except sqlite3.Error as error:
        if str(error).startswith(("no such table", "no such column")):
            yield Problem(f"{path} is in an unknown format for {agent} ({error}). Upgrade memory-tiered.")
        else:
            yield Problem(f"Cannot read {path}: {error}.", retry=True)


def rows(connection: sqlite3.Connection, sql: str, *parameters: object) -> Iterator[Record]:
    return map(dict, connection.execute(sql, parameters))


def has_table(connection: sqlite3.Connection, name: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())


def columns(connection: sqlite3.Connection, table: str, wanted: tuple[str, ...]) -> str:
    """A SELECT list in which a column that this version of the agent lacks is NULL."""
    present = {row["name"] for row in connection.execute(f"PRAGMA table_info({table})")}
    return ", ".join(name if name in present else f"NULL AS {name}" for name in wanted)


def bounded(column: str, name: str) -> str:
    """SELECT terms for a text column, which is withheld and marked `too_long` past the limit for a line."""
    too_long = f"length(CAST({column} AS BLOB)) > {MAX_LINE}"
    return f"CASE WHEN {too_long} THEN NULL ELSE {column} END AS {name}, {too_long} AS too_long"


def placed(found: Iterator[Record | Problem], name: str) -> Iterator[tuple[str, Record] | Problem]:
    """Rows as a reader takes them."""
    for row in found:
        if isinstance(row, Problem):
            yield row
        elif row.get("too_long"):
            yield Problem(f"{name}, row {row['id']}, is longer than {MAX_LINE // 2**20} MB and was skipped.")
        else:
            yield f"row {row['id']}", row
