"""Entries and turns as the commands print them: JSON objects, and the plain text of those."""

from __future__ import annotations

import sqlite3
import time
from itertools import groupby

from memory_query.render import WIDTH, label, one_line, quoted
from memory_query.store import VISIBLE, QueryError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FIELDS = "id key version tier title text kind origin status pinned project agent date session sources evidence_count"
_DETAILS = "category applies expires trust flagged"
_VERSION = "SELECT * FROM versions WHERE (entry, version) = (?, ?)"
_TURNS = "SELECT n, role, text, time FROM turns WHERE entry = ?1 AND (?2 = 0 OR abs(n - ?2) <= 2) ORDER BY n"
_EVIDENCE = f"""SELECT v.turn, v.quote FROM evidence v JOIN turn_records t ON t.id = v.turn
               WHERE v.entry = :id AND v.outdated IS NULL AND {VISIBLE} ORDER BY t.time, t.n"""
_PRINCIPLES = f"SELECT * FROM entry_records WHERE tier = 'L3' AND {VISIBLE} ORDER BY category, kind = 'draft', number"
# A summary that an agent saved has no row in `sessions`. A date far ahead would stay the latest for ever.
_RECENT = f"""SELECT e.*, coalesce(ended, (SELECT min(recorded) FROM versions WHERE entry = e.id)) AS time
              FROM entry_records e LEFT JOIN sessions ON entry = e.id WHERE tier = 'L1' AND status = 'current'
              AND (:project IS NULL OR project = :project COLLATE NOCASE) AND {VISIBLE}
              ORDER BY time > date('now', '+2 days'), time DESC, number DESC LIMIT :limit"""


def record(conn: sqlite3.Connection, id: str, version: int = 0) -> dict[str, Any]:
    """An entry or a turn, as it stands or in an earlier version. The caller answers for seals."""
    return _public({**_row(conn, id), **dict(conn.execute(_VERSION, (id, version)).fetchone() or ())}, _FIELDS)


def show(conn: sqlite3.Connection, id: str, here: str | None = None) -> dict[str, Any]:
    """The record with its evidence and turns, as seen from the project `here`. A merged id leads on."""
    row = _row(conn, id.strip(" []").upper(), VISIBLE, here)
    if row["merged_into"]:
        return show(conn, row["merged_into"], here)
    found = _public(row, f"{_FIELDS} {_DETAILS} {'machine' if row.get('machine') else ''}")
    found["evidence"] = [dict(cited) for cited in conn.execute(_EVIDENCE, {"id": row["id"], "here": here})]
    if row["tier"] == "L1":
        found["turns"] = [dict(turn) for turn in conn.execute(_TURNS, (row.get("entry", row["id"]), row.get("n", 0)))]
    return found


def principles(conn: sqlite3.Connection, here: str | None = None) -> list[dict[str, Any]]:
    """The current L3 entries, by category, with the draft themes last in each."""
    found = [_public(dict(row), f"{_FIELDS} {_DETAILS}") for row in conn.execute(_PRINCIPLES, {"here": here})]
    return [entry for entry in found if entry["status"] == "current"]


def recent(conn: sqlite3.Connection, here: str | None, project: str | None, limit: int = 0) -> list[dict[str, Any]]:
    """The sessions that ended last: in `project`, or else here, or outside any project everywhere."""
    rows = conn.execute(_RECENT, {"here": here, "project": project or here, "limit": limit or 5})
    return [_public(dict(row), f"{_FIELDS} time") for row in rows]


def entry_lines(entry: dict[str, Any]) -> list[str]:
    """What `show` prints."""
    facts = [entry[name] for name in ("kind", "origin", "project", "agent", "machine", "date") if entry.get(name)]
    facts += [f"version {entry['version']}", f"trust {entry['trust']:.2f}", f"{entry['evidence_count']} session(s)"]
    lines = [f"[{entry['id']}] {one_line(entry['title'])}", one_line(", ".join(facts))]
    notes = {
        "Ended: this no longer holds.": entry["status"] != "current",
        "Flagged: a lesson that it rests on has changed.": entry["flagged"],
        "Draft theme: related lessons, not yet a principle.": entry["kind"] == "draft",
        "Pinned.": entry["pinned"],
        f"Expires: {entry['expires']}": entry["expires"],
        f"Applies: {entry['applies']}": entry["applies"],
        f"Rests on: {', '.join(entry['sources'])}": entry["tier"] == "L3" and entry["sources"],
    }
    lines += [one_line(note) for note, holds in notes.items() if holds]
    lines += [] if entry["kind"] == "turn" else quoted(entry["text"])
    for cited in entry["evidence"]:
        lines += [f"Evidence, {cited['turn']}:", *quoted(cited["quote"])]
    for turn in entry.get("turns", ()):
        id = f"{entry['id'].partition('.')[0]}.{turn['n']}"
        # Only the turn that was asked for is given whole: a session can run to megabytes.
        lines += [f"{id} {turn['role']}, {turn['time']}:", *quoted(turn["text"], None if id == entry["id"] else WIDTH)]
    return lines


def principle_lines(principles: list[dict[str, Any]]) -> list[str]:
    lines = []
    for category, entries in groupby(principles, lambda entry: entry["category"]):
        lines.append(f"# {one_line(category) or 'General'}")
        for entry in entries:
            applies = f" Applies: {entry['applies']}" if entry["applies"] else ""
            lines.append(one_line(f"[{entry['id']}] {label(entry)}{entry['text']}{applies}"))
    return lines


def session_lines(sessions: list[dict[str, Any]]) -> list[str]:
    lines = []
    for each in sessions:
        facts = ", ".join(filter(None, (each["project"], each["agent"], each["time"])))
        lines += [one_line(f"[{each['id']}] {each['title']} ({facts})"), *quoted(each["text"], 2 * WIDTH)]
    return lines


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
