"""Where the `memory_query` command starts: it must not answer from a store that has not taken in a new seal.

The launcher runs a copy of this file alone, so it keeps to the light standard library and to Python 3.9.
"""

from __future__ import annotations

import os
import sqlite3
import sys

from memory_query import cli, store

_FOLLOWED = "SELECT 1 FROM state WHERE name GLOB 'seal.config.*' AND value = ?"
_PRIME = 10**24 + 7  # hashlib is slow to import


def main(python: str = sys.executable) -> int:
    """`python` has all of memory-tiered, and answers in our place while config.yaml is ahead of the store."""

    def connect(path: str) -> sqlite3.Connection:
        conn = store.connect(path)
        home = os.environ.get("MEMORY_TIERED_HOME") or os.path.join("~", ".memory-tiered")
        try:
            stamp = seal_stamp(os.path.join(os.path.expanduser(home), "config.yaml"))
            if not stamp or conn.execute(_FOLLOWED, (stamp,)).fetchone():
                return conn
        except sqlite3.Error as error:
            raise store.explain(error, path) from None
        conn.close()
        sys.exit(_hand_over(python))

    return cli.main(connect=connect)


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

    try:
        # -EP: no module may come from the person's project, or from its PYTHONPATH.
        return subprocess.call([python, "-EPm", "memory_tiered.sealed_query", *sys.argv[1:]])
    except OSError:
        message = "config.yaml has changed, and may list a new seal. Run `memory-tiered sync` to put it in force."
        raise store.QueryError(message) from None
