"""Settling ids before the hub's entries and turns are taken in. The hub's stay, and ours give way."""

from collections.abc import Sequence

from memory_tiered.hub.renumbering import renumber
from memory_tiered.hub.tables import Row
from memory_tiered.records import versions
from memory_tiered.records.entries import Content
from memory_tiered.report import Report
from memory_tiered.storage import machines
from memory_tiered.storage.store import Store, hashed

_IS_OWN = "SELECT 1 FROM id_blocks JOIN machines ON name = machine WHERE own AND ? BETWEEN first AND last"


def for_entries(store: Store, arriving: Sequence[Row], report: Report) -> None:
    """Two machines may have harvested one session. Only a store and its copy can have given one id to two entries."""
    conn, wanted = store.conn, {each["key"]: each["id"] for each in arriving}
    found = [
        row
        for each in arriving
        for row in conn.execute(
            "SELECT * FROM entries WHERE (key = :key) != (id = :id) AND (key = :key OR id = :id)", each
        )
    ]
    for each in arriving if found else ():
        machines.note_number(store, each["tier"], each["number"])
    moves = {}
    for row in {row["id"]: row for row in found}.values():
        moves[row["id"]] = wanted.get(row["key"]) or f"{row['tier']}-{machines.next_number(store, row['tier'])}"
        if row["key"] not in wanted:
            report.problem(f"{row['id']} is now {moves[row['id']]}, because a copy of this store gave out that id too.")
    renumber(store, moves)
    for row in found:
        is_free = not conn.execute("SELECT 1 FROM entries WHERE id = ?", (row["id"],)).fetchone()
        if is_free and row["id"] not in wanted.values() and conn.execute(_IS_OWN, (row["number"],)).fetchone():
            _leave_signpost(store, dict(row), moves[row["id"]])


def _leave_signpost(store: Store, old: Row, new_id: str) -> None:
    """An entry that is merged into the one that had its id, so that the id goes on leading there."""
    facts = {column: old[column] for column in ("kind", "origin", "project", "date")}
    content = Content(text=f"See {new_id}.", status="merged", merged_into=new_id, **facts)
    key = hashed("signpost", old["key"], old["id"])
    versions.create(store, old["tier"], content, "extract", agent=old["agent"], key=key, number=old["number"])


def for_turns(store: Store, arriving: Sequence[Row]) -> None:
    """Two machines may have read a session to different lengths, or have filed a fork's turns under different ones."""
    conn, wanted = store.conn, {each["key"]: each["id"] for each in arriving}
    moves: dict[str, str] = {}
    for each in arriving:
        found = conn.execute(
            "SELECT id, key, entry FROM turns WHERE (key = :key) != (id = :id) AND (key = :key OR id = :id)", each
        ).fetchall()
        if found and conn.execute("SELECT 1 FROM sessions WHERE entry = :entry", each).fetchone():
            for turn_id, key, entry_id in found:
                moves[turn_id] = moves.get(turn_id) or wanted.get(key) or _next_turn(store, entry_id)
    renumber(store, moves)


def _next_turn(store: Store, entry_id: str) -> str:
    query = "UPDATE sessions SET last_turn = last_turn + 1 WHERE entry = ? RETURNING last_turn"
    return f"{entry_id}.{store.conn.execute(query, (entry_id,)).fetchall()[0][0]}"
