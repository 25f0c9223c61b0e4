"""Archived sessions and their turns."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from memory_tiered.records import exposure, projects
from memory_tiered.storage import machines
from memory_tiered.storage.store import Store, hashed
from memory_tiered.transcript import Turn

_WINDOW = 1000


@dataclass(frozen=True)
class StoredSession:
    """A stored session, without its turns."""

    entry: str
    agent: str
    session: str
    name: str
    folder: str | None
    headless: bool
    voice: str
    started: str
    ended: str
    files: tuple[str, ...]
    commits: tuple[str, ...]
    last_turn: int
    revision: int
    extracted: int
    read_to: int
    compared: int
    failures: int
    report: str  # JSON, which `editing.reported` reads
    reported: int
    project: str | None
    sealed: bool
    lent: bool | None = None  # for another machine's session: whether that one lets our model read it


def session_key(agent: str, session_id: str) -> str:
    return hashed("session", agent, session_id)


def turn_key(agent: str, message_key: str) -> str:
    return hashed("turn", agent, message_key)


def labels_key(session_key: str) -> str:
    """Once this is forgotten, the session's title, files and commits are not taken from its transcript again."""
    return hashed("labels", session_key)


def sequel_key(turn_key: str) -> str:
    """Once this is forgotten, the turn's sequel is not taken from the transcript again."""
    return hashed("sequel", turn_key)


def session_of(turn_id: str) -> str:
    return turn_id.partition(".")[0]


def _select(store: Store, where: str = "1", parameters: Iterable[object] = ()) -> list[StoredSession]:
    """Sessions that meet an SQL condition on the fields of StoredSession, oldest first."""
    rows = store.conn.execute(
        "SELECT * FROM (SELECT s.*, e.project, coalesce(p.sealed, 0) AS sealed,"
        f" (SELECT lends FROM machines WHERE name = e.machine AND name {machines.ELSEWHERE}) AS lent FROM sessions s"
        " JOIN entries e ON e.id = s.entry LEFT JOIN projects p ON p.name = e.project)"
        f" WHERE {where} ORDER BY started, agent, session",
        tuple(parameters),
    )
    names = [column[0] for column in rows.description]  # a row is slow to find its columns by name
    return [_stored(**dict(zip(names, row, strict=True))) for row in rows]


def _stored(files: str, commits: str, **rest: Any) -> StoredSession:
    return StoredSession(files=tuple(json.loads(files)), commits=tuple(json.loads(commits)), **rest)


def find(store: Store, entry_id: str) -> StoredSession | None:
    """None too for a summary that was saved or imported without turns."""
    return next(iter(_select(store, "entry = ?", [entry_id])), None)


def get(store: Store, entry_id: str) -> StoredSession:
    (stored,) = _select(store, "entry = ?", [entry_id])
    return stored


def named(store: Store, session_id: str) -> StoredSession | None:
    """By the agent's own id."""
    return next(iter(_select(store, "session = ?", [session_id])), None)


def every(store: Store) -> list[StoredSession]:
    return _select(store)


def entry_ids(store: Store) -> set[str]:
    return {row[0] for row in store.conn.execute("SELECT entry FROM sessions")}


def headless_voices(store: Store) -> dict[str, str]:
    return dict(store.conn.execute("SELECT entry, voice FROM sessions WHERE headless").fetchall())


def count(store: Store) -> int:
    return int(store.conn.execute("SELECT count(*) FROM sessions").fetchone()[0])


def count_by_agent(store: Store) -> dict[str, int]:
    return dict(store.conn.execute("SELECT agent, count(*) FROM sessions GROUP BY 1").fetchall())


def awaiting_extraction(store: Store) -> list[StoredSession]:
    return _select(store, "extracted < revision AND lent IS NULL")


def awaiting_model(store: Store) -> list[StoredSession]:
    """Sessions that a model has yet to read, and may."""
    return [each for each in _select(store, "read_to < last_turn") if may_leave(store, each)]


def count_awaiting_model(store: Store) -> int:
    """It asks about one session for all those that `may_leave` cannot tell apart."""
    groups = store.conn.execute(
        "SELECT min(s.entry), count(*) FROM sessions s CROSS JOIN entries e ON e.id = s.entry"
        " WHERE read_to < last_turn"
        " GROUP BY e.project, s.folder, e.machine, s.entry IN (SELECT entry FROM exposed WHERE entry NOTNULL)"
    )
    return sum(size for one, size in groups.fetchall() if (found := find(store, one)) and may_leave(store, found))


def awaiting_report(store: Store) -> list[StoredSession]:
    """Sessions that a model has read to their end, and that may have a day with no report."""
    return _select(store, "reported < last_turn AND read_to = last_turn")


def may_leave(store: Store, session: StoredSession) -> bool:
    if session.lent is not None and (store.is_cut_off or not session.lent):
        return False
    return projects.may_leave(store, session.project, session.folder) and not exposure.holds_one(store, session.entry)


def _turn(*columns: Any) -> Turn:
    *fields, sequel = columns
    fields.append(() if sequel == "[]" else tuple(json.loads(sequel)))
    return Turn(*fields)


def failures(store: Store) -> list[Turn]:
    """Every failure that may count as evidence, oldest first."""
    rows = store.conn.execute("SELECT * FROM turns WHERE role = 'tool' AND independent ORDER BY time, entry, n")
    return [_turn(*row) for row in rows]


def read_by_model(store: Store) -> list[StoredSession]:
    """Sessions that a model has read, and may still see."""
    return [each for each in _select(store, "read_to > 0") if may_leave(store, each)]


def said_since(store: Store, time: str, limit: int = -1) -> list[Turn]:
    """The newest of the person's turns from that time on, oldest first."""
    rows = store.conn.execute(
        "SELECT * FROM turns WHERE role = 'user' AND time >= ? ORDER BY time DESC, n DESC LIMIT ?", (time, limit)
    )
    return [_turn(*row) for row in rows][::-1]


def turns(store: Store, entry_id: str, first: int = 1, last: int = 2**62) -> list[Turn]:
    rows = store.conn.execute(
        "SELECT * FROM turns WHERE entry = ? AND n BETWEEN ? AND ? ORDER BY n", (entry_id, first, last)
    )
    return [_turn(*row) for row in rows]


def last_turns(store: Store, entry_id: str, start: str, end: str, limit: int) -> list[Turn]:
    """The last of those between two times that can be evidence, in their order."""
    rows = store.conn.execute(
        "SELECT * FROM turns WHERE entry = ? AND independent AND time >= ? AND time < ? ORDER BY n DESC LIMIT ?",
        (entry_id, start, end, limit),
    )
    return [_turn(*row) for row in rows][::-1]


def last_turn_by_day(store: Store, entry_id: str) -> dict[str, int]:
    """Each local day on which the session has turns, in order."""
    query = "SELECT date(time, 'localtime'), max(n) FROM turns WHERE entry = ? GROUP BY 1 ORDER BY 1"
    return dict(store.conn.execute(query, (entry_id,)).fetchall())


def windows(store: Store, stored: StoredSession, after: int = 0) -> Iterator[list[Turn]]:
    """A session's turns, a few at a time, so that a huge one is never in memory at once."""
    for first in range(after + 1, stored.last_turn + 1, _WINDOW):
        yield turns(store, stored.entry, first, first + _WINDOW - 1)


def turn(store: Store, turn_id: str) -> Turn | None:
    row = store.conn.execute("SELECT * FROM turns WHERE id = ?", (turn_id,)).fetchone()
    return _turn(*row) if row else None


def mentions(store: Store, entry_id: str, text: str) -> bool:
    query = "SELECT 1 FROM turns WHERE entry = ?1 AND (instr(text, ?2) OR instr(sequel, ?2))"
    return store.conn.execute(query, (entry_id, text)).fetchone() is not None


def mark_extracted(store: Store, stored: StoredSession) -> None:
    with store.write() as conn:
        conn.execute(
            "UPDATE sessions SET extracted = max(extracted, ?) WHERE entry = ?", (stored.revision, stored.entry)
        )


def mark_read(store: Store, entry_id: str, turn: int) -> None:
    with store.write() as conn:
        conn.execute("UPDATE sessions SET read_to = ?, failures = 0 WHERE entry = ?", (turn, entry_id))


def mark_compared(store: Store, entry_id: str, turn: int) -> None:
    with store.write() as conn:
        conn.execute("UPDATE sessions SET compared = max(compared, ?) WHERE entry = ?", (turn, entry_id))


def mark_failed(store: Store, entry_id: str) -> None:
    with store.write() as conn:
        conn.execute("UPDATE sessions SET failures = failures + 1 WHERE entry = ?", (entry_id,))
