"""Entries and turns as the JSON objects that the commands print."""

from __future__ import annotations

import sqlite3
import time

from memory_query.store import VISIBLE, QueryError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FIELDS = "id key version tier title text kind origin status pinned project agent date session sources evidence_count"
_DETAILS = "category applies expires trust flagged"
_VERSION = (
    "SELECT version, title, text, kind, origin, status, pinned, date FROM versions WHERE (entry, version) = (?, ?)"
)
_TURNS = "SELECT n, role, text, time FROM turns WHERE entry = ?1 AND (?2 = 0 OR abs(n - ?2) <= 2) ORDER BY n"
_EVIDENCE = f"""SELECT v.turn, v.quote FROM evidence v JOIN turn_records t ON t.id = v.turn
               WHERE v.entry = :id AND v.outdated IS NULL AND {VISIBLE} ORDER BY t.time, t.n"""
_PRINCIPLES = f"SELECT * FROM entry_records WHERE tier = 'L3' AND {VISIBLE} ORDER BY category, kind = 'draft', number"


def record(conn: sqlite3.Connection, id: str, version: int = 0) -> dict[str, Any]:
    """An entry or a turn, as it stands or in an earlier version. The caller answers for seals."""
    return _public({**_row(conn, id), **dict(conn.execute(_VERSION, (id, version)).fetchone() or ())}, _FIELDS)


def show(conn: sqlite3.Connection, id: str, here: str | None = None) -> dict[str, Any]:
    """The record with its evidence and turns, as seen from the project `here`. A merged id leads on."""
    row = _row(conn, id.strip(" []").upper(), VISIBLE, here)
    if row["merged_into"]:
        return show(conn, row["merged_into"], here)
    found = _public(row, f"{_FIELDS} {_DETAILS}")
    found["evidence"] = [dict(cited) for cited in conn.execute(_EVIDENCE, {"id": row["id"], "here": here})]
    if row["tier"] == "L1":
        found["turns"] = [dict(turn) for turn in conn.execute(_TURNS, (row.get("entry", row["id"]), row.get("n", 0)))]
    return found


def principles(conn: sqlite3.Connection, here: str | None = None) -> list[dict[str, Any]]:
    """The current L3 entries, by category, with the draft themes last in each."""
    found = [_public(dict(row), f"{_FIELDS} {_DETAILS}") for row in conn.execute(_PRINCIPLES, {"here": here})]
    return [entry for entry in found if entry["status"] == "current"]


def _row(conn: sqlite3.Connection, id: str, where: str = "1", here: str | None = None) -> dict[str, Any]:
    view = "turn_records" if "." in id else "entry_records"
    for row in conn.execute(f"SELECT * FROM {view} WHERE id = :id AND {where}", {"id": id, "here": here}):
        return dict(row)
    raise QueryError(f"Nothing here has the id {id!r}. Take one from a search, such as L2-45.")


def _public(row: dict[str, Any], fields: str) -> dict[str, Any]:
    if row["status"] == "current" and row["expires"] and row["expires"] <= time.strftime("%Y-%m-%d"):
        row["status"] = "ended"
    row.update(pinned=bool(row["pinned"]), flagged=bool(row["flagged"]), trust=round(row["trust"], 2))
    row["sources"] = row["sources"].split('"')[1::2]  # a JSON array of ids, which hold no quotes
    return {name: row[name] for name in fields.split()}
