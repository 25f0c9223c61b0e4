"""Archived sessions and their turns."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from memory_tiered.clock import local_day
from memory_tiered.records import entries, evidence, projects, versions
from memory_tiered.records.entries import Content
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.cleaning import clean, one_line
from memory_tiered.transcript import Message, Recall, Session, Summary, Turn

_WINDOW = 1000
_LISTED = 200  # files and commits kept for a session
_SUMMARY_TURNS = 400  # a summary without a model reads this many turns from each end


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
    modelled: int
    failures: int
    project: str | None
    sealed: bool


# Takes the turns, the agent's own title for the session, the files edited and the commits made.
Summariser = Callable[[Sequence[Turn], str, Sequence[str], Sequence[str]], Summary]


def session_key(agent: str, session_id: str) -> str:
    return hashed("session", agent, session_id)


def session_of(turn_id: str) -> str:
    return turn_id.partition(".")[0]


def select(store: Store, where: str = "1", parameters: Iterable[object] = ()) -> list[StoredSession]:
    """Sessions that meet an SQL condition on the fields of Archive, oldest first."""
    rows = store.conn.execute(
        "SELECT * FROM (SELECT s.*, e.project, coalesce(p.sealed, 0) AS sealed FROM sessions s"
        " JOIN entries e ON e.id = s.entry LEFT JOIN projects p ON p.name = e.project)"
        f" WHERE {where} ORDER BY started, agent, session",
        tuple(parameters),
    )
    return [_archive(**row) for row in rows]


def _archive(files: str, commits: str, **rest: Any) -> StoredSession:
    return StoredSession(files=tuple(json.loads(files)), commits=tuple(json.loads(commits)), **rest)


def awaiting_model(store: Store) -> list[StoredSession]:
    """Sessions that a model has yet to read, and may."""
    found = select(store, "modelled < revision AND NOT sealed")
    return [stored for stored in found if not projects.is_excluded(store, stored.project, stored.folder)]


def turns(store: Store, entry_id: str, first: int = 1, last: int = 2**62) -> list[Turn]:
    rows = store.conn.execute(
        "SELECT * FROM turns WHERE entry = ? AND n BETWEEN ? AND ? ORDER BY n", (entry_id, first, last)
    )
    return [Turn(*row) for row in rows]


def windows(store: Store, stored: StoredSession) -> Iterator[list[Turn]]:
    """All of a session's turns, a few at a time, so that a huge one is never in memory at once."""
    for first in range(1, stored.last_turn + 1, _WINDOW):
        yield turns(store, stored.entry, first, first + _WINDOW - 1)


def turn(store: Store, turn_id: str) -> Turn | None:
    row = store.conn.execute("SELECT * FROM turns WHERE id = ?", (turn_id,)).fetchone()
    return Turn(*row) if row else None


def save(
    store: Store, session: Session, find_project: Callable[[], str | None], summarise: Summariser
) -> tuple[str | None, int]:
    """Add what is new in a session. Returns its L1 id and the number of turns added or changed.

    A session is stored once the person has said something in it that the store does not have.
    """
    key = session_key(session.agent, session.id)
    with store.write() as conn:
        if store.is_forgotten(key):
            return None, 0
        if store.is_forgotten(hashed("labels", key)):
            # Part of it was forgotten, and its title, files or commits may repeat that.
            session = replace(session, name="", files=[], commits=[])
        row = conn.execute("SELECT id FROM entries WHERE key = ?", (key,)).fetchone()
        entry_id = row[0] if row else None
        fresh, amended = _sort_messages(store, entry_id, session)
        if entry_id is None:
            if not any(message.role == "user" for message in fresh):
                return None, 0
            entry_id = _create(store, key, session, fresh, find_project(), summarise)
        _append(store, entry_id, session, fresh, amended)
        _save_recalls(conn, entry_id, session.agent, session.recalls)
        if row and (fresh or amended):
            resummarise(store, entry_id, summarise)
        return entry_id, len(fresh) + amended


def _sort_messages(store: Store, entry_id: str | None, session: Session) -> tuple[list[Message], int]:
    """The messages that the store lacks, cleaned, and how many that it has were brought up to date."""
    fresh: dict[str, Message] = {}
    amended = 0
    for message in session.messages:
        key = hashed("turn", session.agent, message.key)
        stored = store.conn.execute("SELECT * FROM turns WHERE key = ?", (key,)).fetchone()
        if stored:
            amended += stored["entry"] == entry_id and _amend(store, stored, message)
        elif not store.is_forgotten(key) and (text := clean(message.text)):
            fresh[key] = replace(message, key=key, text=text)
    return list(fresh.values()), amended


def _amend(store: Store, stored: sqlite3.Row, message: Message) -> bool:
    """A reply may have been read while it was still being written, and a failure may since be resolved."""
    text = stored["text"]
    if len(message.text) > len(text) and (longer := clean(message.text)).startswith(text):
        text = longer
    resolved = message.resolved or bool(stored["resolved"])
    if (text, resolved) == (stored["text"], stored["resolved"]):
        return False
    store.conn.execute("UPDATE turns SET text = ?, resolved = ? WHERE id = ?", (text, resolved, stored["id"]))
    store.touch_turn(stored["id"])
    return True


def _numbered(entry_id: str, after: int, messages: Sequence[Message]) -> list[Turn]:
    return [
        Turn(f"{entry_id}.{n}", entry_id, n, m.key, m.role, m.text, m.time, m.independent, m.resolved)
        for n, m in enumerate(messages, after + 1)
    ]


def _create(
    store: Store, key: str, session: Session, fresh: list[Message], project: str | None, summarise: Summariser
) -> str:
    started = min(message.time for message in fresh)
    summary = summarise(
        _numbered("", 0, fresh), clean(session.name), _joined((), session.files), _joined((), session.commits)
    )
    content = Content(
        title=summary.title,
        text=summary.text,
        kind="session",
        origin="observed",
        project=project,
        date=local_day(started),
    )
    entry = versions.create(store, "L1", content, "extract", agent=session.agent, key=key)
    prompt = next(message.text for message in fresh if message.role == "user")
    voice = hashed(one_line(prompt)) if session.headless else key
    store.conn.execute(
        "INSERT INTO sessions (entry, agent, session, folder, headless, voice, started, ended)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (entry.id, entry.agent, clean(session.id), session.folder, session.headless, voice, started, started),
    )
    return entry.id


def _append(store: Store, entry_id: str, session: Session, fresh: list[Message], amended: int) -> None:
    (stored,) = select(store, "entry = ?", [entry_id])
    added = _numbered(entry_id, stored.last_turn, fresh)
    store.conn.executemany(
        "INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(t.id, t.entry, t.n, t.key, t.role, t.text, t.time, t.independent, t.resolved) for t in added],
    )
    for each in added:
        store.touch_turn(each.id)
    store.conn.execute(
        "UPDATE sessions SET name = ?, files = ?, commits = ?, ended = ?, last_turn = last_turn + ?,"
        " revision = revision + ? WHERE entry = ?",
        (
            one_line(clean(session.name)) or stored.name,
            json.dumps(_joined(stored.files, session.files), ensure_ascii=False),
            json.dumps(_joined(stored.commits, session.commits), ensure_ascii=False),
            max([stored.ended, *(each.time for each in added)]),
            len(added),
            bool(added or amended),
            entry_id,
        ),
    )
    if added:
        evidence.weigh(store, entry_id)


def _joined(stored: Sequence[str], new: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*stored, *(one_line(clean(each)) for each in new[:_LISTED])]))[:_LISTED]


def _save_recalls(conn: sqlite3.Connection, entry_id: str, agent: str, recalls: Sequence[Recall]) -> None:
    for recall in recalls:
        key = hashed("recall", agent, recall.key)
        conn.execute(
            "INSERT OR IGNORE INTO recalls SELECT ?1, ?2, ?3, ?4, ?5 WHERE ?1 NOT IN (SELECT key FROM forgotten)",
            (key, entry_id, recall.time, recall.query and clean(recall.query), json.dumps(recall.entries)),
        )


def resummarise(store: Store, entry_id: str, summarise: Summariser) -> None:
    """Write the summary again from the turns, unless the person wrote it or a model is about to."""
    entry = entries.get(store, entry_id)
    awaits_model = entry.actor == "model" and store.config.model.backend != "none"
    if awaits_model or not versions.is_open_to_night(store, entry):
        return
    (stored,) = select(store, "entry = ?", [entry_id])
    tail = max(stored.last_turn - _SUMMARY_TURNS, _SUMMARY_TURNS) + 1
    sample = turns(store, entry_id, last=_SUMMARY_TURNS) + turns(store, entry_id, first=tail)
    summary = summarise(sample, stored.name, stored.files, stored.commits)
    versions.revise(store, entry_id, "refine", "extract", title=summary.title, text=summary.text)


def mark_promoted(store: Store, stored: StoredSession, *, by_model: bool) -> None:
    with store.write() as conn:
        conn.execute(
            "UPDATE sessions SET extracted = max(extracted, ?1), modelled = iif(?2, ?1, modelled),"
            " failures = iif(?2, 0, failures) WHERE entry = ?3",
            (stored.revision, by_model, stored.entry),
        )


def mark_failed(store: Store, stored: StoredSession) -> None:
    with store.write() as conn:
        conn.execute("UPDATE sessions SET failures = failures + 1 WHERE entry = ?", (stored.entry,))
