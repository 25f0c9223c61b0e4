"""The archive: all the knowledge in a store as JSON lines, and back.

The first line gives the archive's version, each further line is a row of a table, and the last counts
the rows. A released version is read for ever: when a migration changes one of these tables, raise
VERSION, and have `load` bring the rows of older archives into the new shape.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from memory_tiered.editing import old_extracts
from memory_tiered.errors import RefusedError
from memory_tiered.forget import erasing
from memory_tiered.records import entries, exposure, holds, sealing
from memory_tiered.storage import index
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import clean

VERSION = 2
_NAME = "memory-tiered archive"

# Each comes after those that it refers to.
TABLES = (
    "projects", "project_roots", "counters", "forgotten", "entries", "versions", "sessions", "turns", "evidence",
    "supports", "links", "imports", "feedback", "recalls", "proposals", "distilled", "questions",
    "own_notes", "vault_inbox", "holds", "project_clues", "project_globs", "former_names", "old_extracts",
    "note_statements",
)  # fmt: skip
# These are made again from the rest, or describe this machine's files and nights.
LEFT_OUT = (
    "state", "offers", "changes", "wordings", "transcripts", "stage_runs", "vault_files", "vault_links",
    "sqlite_sequence", "index_*", "vectors", "proposal_vectors", "translations", "note_files", "exposed",
    "machines", "id_blocks", "id_ranges", "former_ids", "shared_seals", "hub_*",
)  # fmt: skip

_PROSE = ("title", "text", "quote", "applies", "short")
_MISSHAPEN = """SELECT 1 FROM entries e WHERE id != tier || '-' || CAST(number AS INTEGER)
                    OR NOT EXISTS (SELECT 1 FROM versions WHERE entry = e.id AND version = e.version)
                    OR number > coalesce((SELECT last FROM counters WHERE tier = e.tier), 0)
                UNION ALL SELECT 1 FROM turns WHERE id != entry || '.' || CAST(n AS INTEGER)
                    OR NOT json_valid(sequel)"""

Line = tuple[str, dict[str, Any] | RefusedError]  # its place in the file, and what it holds


def dump(store: Store) -> Iterator[str]:
    """The lines of the archive. The same memory gives the same lines."""
    count = 0
    yield json.dumps({"format": _NAME, "version": VERSION})
    with store.snapshot():
        for table in TABLES:
            for row in store.conn.execute(f"SELECT * FROM {table}"):
                count += 1
                yield json.dumps({"table": table, "row": dict(row)}, ensure_ascii=False)
    yield json.dumps({"rows": count})


def load(store: Store, lines: Iterable[Line]) -> Counter[str]:
    """Fill an empty store, all or nothing. Returns the rows taken by table: none, if it has them already."""
    with store.write() as conn:
        if conn.execute("SELECT 1 FROM entries").fetchone():
            _check_is_repeat(store, _rows(lines))
            return Counter()
        forgotten_here = conn.execute("SELECT 1 FROM forgotten").fetchone()
        conn.execute("DELETE FROM projects")
        lines = iter(lines)
        opening = list(islice(lines, 1))
        counts = Counter(_insert(conn, *each) for each in _rows(chain(opening, lines)))
        if _version_in(opening[0][1]) == 1:
            old_extracts.mark_all(store)
        _check_and_index(store)
        holds.settle_all(store)
        exposure.look_through(store)
        if forgotten_here:
            erasing.erase(store, ())
        sealing.follow_config_afresh(store)  # the archive's own seals still hold
    return counts


def _rows(lines: Iterable[Line]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    count, stated = -1, None
    for count, (place, line) in enumerate(lines):
        if count == 0:
            _version_in(line)
        elif isinstance(line, RefusedError):
            raise RefusedError(f"{line} Nothing was imported.")
        elif line.keys() == {"rows"}:
            stated = line["rows"]
        elif line.get("table") in TABLES and isinstance(line.get("row"), dict):
            yield place, line["table"], _upgraded(line["row"])
        elif line.get("table") != "model_replies":  # of version 1
            raise RefusedError(f"{place}: This is not a row of an archive. Nothing was imported.")
    if stated != count - 1:
        raise RefusedError("The archive is empty or cut short, so nothing was imported. Export or copy it again.")


def _upgraded(row: dict[str, Any]) -> dict[str, Any]:
    """Version 1 recorded the revision of a session that a model had read, and not the turn."""
    if "modelled" in row:
        row["read_to"] = row.get("last_turn", 0) if row.pop("modelled") == row.get("revision") else 0
    return row


def _version_in(line: dict[str, Any] | RefusedError) -> int:
    """Raises unless it is the header of an archive that can be read."""
    if isinstance(line, RefusedError) or line.get("format") != _NAME:
        raise RefusedError("This is not an archive. Make one with `export --format archive`, or try `import jsonl`.")
    if line.get("version") not in range(1, VERSION + 1):
        raise RefusedError("This archive was written by a newer memory-tiered. Upgrade to import it.")
    return int(line["version"])


def _check_is_repeat(store: Store, rows: Iterable[tuple[str, str, dict[str, Any]]]) -> None:
    for _, table, row in rows:
        if table == "entries":
            key, held = str(row.get("key")), entries.find(store, str(row.get("id")))
            is_held = held and held.key == key and row.get("version") in range(held.version + 1)
            if not (is_held or store.is_forgotten(key)):
                raise RefusedError(
                    "An archive keeps its ids, so it goes only into an empty store. Set MEMORY_TIERED_HOME to a new"
                    " folder, or add its entries to this store with `list --json` and `import jsonl`."
                )


def _insert(conn: sqlite3.Connection, place: str, table: str, row: dict[str, Any]) -> str:
    values = [clean(str(value)) if value and name in _PROSE else value for name, value in row.items()]
    names = ", ".join('"{}"'.format(name.replace('"', '""')) for name in row)
    # A store without entries may still have forgotten some, and its ids are never given out again.
    on_conflict = {
        "counters": "ON CONFLICT (tier) DO UPDATE SET last = max(last, excluded.last)",
        "forgotten": "ON CONFLICT DO NOTHING",
    }.get(table, "")
    try:
        conn.execute(f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(row))}) {on_conflict}", values)
    except (sqlite3.Error, OverflowError, UnicodeError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise
        raise RefusedError(f"{place}: This row does not fit ({error}). Nothing was imported.") from None
    return table


def _check_and_index(store: Store) -> None:
    damaged = RefusedError("The archive's rows do not agree with each other, so nothing was imported. Export it again.")
    if store.conn.execute(_MISSHAPEN).fetchone():
        raise damaged
    try:
        index.rebuild(store.conn)
        ids = [entry.id for entry in entries.each_of(store, entries.every_id(store))]
    except (ValueError, TypeError, IndexError):  # a date or a list that is none
        raise damaged from None
    store.conn.executemany("REPLACE INTO changes (entry) VALUES (?)", zip(ids))
