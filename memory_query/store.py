"""Opening the store for reading, and telling which project a folder belongs to."""

from __future__ import annotations

import _sqlite3 as sqlite3
import os
import time
from functools import reduce

from memory_query import tokens

APPLICATION_ID = 0x4D656D54  # "MemT"
FORMAT_VERSION = 2
# Whether a row may be seen from the project :here. Every query that shows text to anyone asks it in these words.
VISIBLE = "(NOT sealed OR project = :here)"
EXPECTING = "SELECT DISTINCT p.* FROM project_globs JOIN projects p ON name = project WHERE ? || '/' GLOB pattern"

_FOREIGN = "is not a memory-tiered store. Check --db and MEMORY_TIERED_DB."
_RUN = "Run `memory-tiered run`"


class QueryError(Exception):
    """The message is one line for the user: what failed, and what to do."""


class NeedsRunError(QueryError):
    """`memory-tiered run` puts it right, as after a crash or an upgrade."""


def default_path() -> str:
    home = os.environ.get("MEMORY_TIERED_HOME") or os.path.join("~", ".memory-tiered")
    return os.environ.get("MEMORY_TIERED_DB") or os.path.join(home, "memory.db")


def connect(path: str | os.PathLike[str], wait: float = 2.0) -> sqlite3.Connection:
    """Open read-only. Waits up to `wait` seconds for a lock to lift or for a writer to repair a crash."""
    if not os.path.exists(file := os.path.abspath(os.path.expanduser(path))):
        raise NeedsRunError(f"There is no memory store at {file}. {_RUN} to make one.")
    quoted = "".join(chr(byte) if 47 <= byte < 128 and byte != 63 else f"%{byte:02X}" for byte in os.fsencode(file))
    uri = f"file:///{quoted.replace(os.sep, '/').removeprefix('/')}?mode=ro"
    deadline = time.monotonic() + wait
    while True:
        try:
            conn = sqlite3.connect(uri, uri=True, timeout=wait, isolation_level=None)
            conn.row_factory = sqlite3.Row
            conn.execute("PRAGMA temp_store = MEMORY")  # a sandbox may have no folder to sort in
            return _checked(conn, file)
        except sqlite3.Error as error:
            # SQLite itself waits for a lock, but not for the rollback of a crashed write.
            if "readonly" not in str(error) or time.monotonic() >= deadline:
                raise explain(error, file) from None
            time.sleep(0.05)


def explain(error: sqlite3.Error, path: str) -> QueryError:
    """A failure of SQLite's in the user's words. Python 3.9 gives no error codes, only the message."""
    if "readonly" in str(error):
        return NeedsRunError(f"{path} awaits recovery after a crash. {_RUN} to repair it.")
    causes = {
        "locked": "is locked by a writer. Try again in a moment.",
        "not a database": _FOREIGN,
        "unable to open": "cannot be opened. Check that it is a file that you may read.",
        "no such module": "needs SQLite with FTS5, which this Python lacks. Use another python3.",
    }
    other = f"cannot be read ({error}). Run `memory-tiered doctor`."
    return QueryError(f"{path} {next((cause for sign, cause in causes.items() if sign in str(error)), other)}")


def project_at(conn: sqlite3.Connection, folder: str | os.PathLike[str]) -> str | None:
    """The project with the longest root above a folder. A new worktree belongs to its repository."""
    try:
        places = [os.path.abspath(folder), os.path.realpath(folder)]
    except FileNotFoundError:  # the working folder has been deleted
        return None
    while places:
        place = places.pop()
        for root in (place, _repository_of_worktree(place)):
            for row in conn.execute("SELECT project FROM project_roots WHERE path = ?", (root.replace(os.sep, "/"),)):
                return str(row[0])
        if os.path.dirname(place) != place:
            places.append(os.path.dirname(place))
    expecting = since_format_2(conn, EXPECTING, os.path.realpath(folder).replace(os.sep, "/"))
    return expecting[0]["name"] if len(expecting) == 1 and not expecting[0]["sealed"] else None  # it is only a guess


def since_format_2(conn: sqlite3.Connection, sql: str, *values: str | None) -> list[sqlite3.Row]:
    return conn.execute(sql, values).fetchall() if conn.execute("PRAGMA user_version").fetchone()[0] > 1 else []


def project_meant(conn: sqlite3.Connection, typed: str | None) -> str | None:
    """The project that --project names: a name, a former name, or a folder such as `.`."""
    for row in since_format_2(conn, "SELECT project FROM former_names WHERE name = ?", typed) if typed else ():
        return str(row[0])
    folder = os.path.expanduser(typed or "")
    return (project_at(conn, folder) if folder.startswith(".") or os.path.isabs(folder) else None) or typed


def _repository_of_worktree(folder: str) -> str:
    try:
        with open(os.path.join(folder, ".git"), encoding="utf-8") as file:
            git_folder = os.path.realpath(os.path.join(folder, file.readline(4096).removeprefix("gitdir:").strip()))
    except (OSError, ValueError):
        return folder
    repository, is_worktree, _ = git_folder.rpartition(f"{os.sep}worktrees{os.sep}")
    return repository.removesuffix(os.sep + ".git") if is_worktree else folder


def _checked(conn: sqlite3.Connection, file: str) -> sqlite3.Connection:
    stamp, version = (conn.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version"))
    indexed = "SELECT 1 FROM state WHERE name = 'index_version' AND value = ?"
    if stamp != APPLICATION_ID and os.path.getsize(file):
        fault = QueryError(f"{file} {_FOREIGN}")
    elif version > FORMAT_VERSION:
        fault = QueryError(f"{file} was written by a newer memory-tiered. Upgrade this one.")
    elif version < 1 or not conn.execute(indexed, (tokens.VERSION,)).fetchone():
        fault = NeedsRunError(f"{file} is empty, or from another version of memory-tiered. {_RUN} to update it.")
    else:
        conn.execute("PRAGMA cache_size = 64")  # pages; most are read once, and fresh memory costs more than a read
        # No secret that waits to be erased can be read through this connection.
        if masks := since_format_2(conn, "SELECT * FROM masks"):
            conn.text_factory = lambda data: reduce(lambda text, mask: text.replace(*mask), masks, data.decode())
        return conn
    conn.close()
    raise fault
