"""Where the `memory_query` command starts: it must not answer from a store that has not taken in a new seal.

The launcher runs a copy of this file alone, so it keeps to the light standard library and to Python 3.9.
"""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

_FOLLOWED = "SELECT 1 FROM state WHERE name GLOB 'seal.config.*' AND value = ?"
_NEEDS_SYNC = "config.yaml has changed, and may list a new seal. Run `memory-tiered sync` to put it in force."
_PRIME = 10**24 + 7  # hashlib is slow to import


def main(python: str = sys.executable) -> None:
    """Collecting garbage and taking the modules apart at the end would cost a tenth of the run, so neither is done."""
    gc.disable()
    os._exit(answer(python))


def answer(python: str) -> int:
    """`python` has all of memory-tiered, and answers in our place while config.yaml is ahead of the store."""
    from memory_query import cli, store  # the hook imports this module too

    def connect(path: str) -> sqlite3.Connection:
        conn = store.connect(path)
        home = os.environ.get("MEMORY_TIERED_HOME") or os.path.join("~", ".memory-tiered")
        try:
            if not stamp_if_ahead(conn, os.path.expanduser(home)):
                return conn
        except conn.Error as error:
            raise store.explain(error, path) from None
        conn.close()
        try:
            sys.exit(_hand_over(python))
        except OSError:
            raise store.QueryError(_NEEDS_SYNC) from None

    return cli.main(connect=connect)


def stamp_if_ahead(conn: sqlite3.Connection, home: str) -> str:
    """The stamp of a config.yaml that may list a seal which the store has not taken in, and otherwise empty."""
    stamp = seal_stamp(os.path.join(home, "config.yaml"))
    return stamp if stamp and not conn.execute(_FOLLOWED, (stamp,)).fetchone() else ""


def seal_stamp(config_file: str | os.PathLike[str]) -> str:
    """A digest of a config.yaml that may list a seal, and otherwise empty. Parsing it would cost several searches."""
    try:
        with open(config_file, "rb") as file:
            data = file.read()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError:
        return "unreadable"
    lines = data.replace(b"\0", b"").lower().splitlines()  # it may be saved as UTF-16
    has_seal = any(b"seal" in line.partition(b"#")[0] for line in lines)
    return f"{len(data)}.{int.from_bytes(data, 'big') % _PRIME:x}" if has_seal else ""


def _hand_over(python: str) -> int:
    import subprocess  # slow to import, and seldom needed

    # -EP: no module may come from the person's project, or from its PYTHONPATH.
    return subprocess.call([python, "-EPm", "memory_tiered.sealed_query", *sys.argv[1:]])
