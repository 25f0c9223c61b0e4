"""Storing a session: its new turns, its recalls and its summary."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace

from memory_tiered.clock import local_day
from memory_tiered.prose.summary import summarise
from memory_tiered.records import entries, evidence, sessions, versions
from memory_tiered.records.entries import Content
from memory_tiered.storage import machines
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.cleaning import clean, one_line
from memory_tiered.transcript import Message, Recall, Session, Turn

_LISTED = 200  # files and commits kept for a session
_SUMMARY_TURNS = 400  # a summary without a model reads this many turns from each end


def save(store: Store, session: Session, find_project: Callable[[], str | None]) -> tuple[str | None, int]:
    """Add what is new in a session. Returns its L1 id and the number of turns added or changed.

    A session is stored once the person has said something in it that the store does not have.
    """
    key = sessions.session_key(session.agent, session.id)
    with store.write() as conn:
        if store.is_forgotten(key):
            return None, 0
        if store.is_forgotten(sessions.labels_key(key)):
            # Part of it was forgotten, and its title, files or commits may repeat that.
            session = replace(session, name="", files=[], commits=[])
        row = conn.execute("SELECT id FROM entries WHERE key = ?", (key,)).fetchone()
        entry_id = row[0] if row else None
        fresh, amended = _sort_messages(store, entry_id, session)
        if entry_id is None:
            if not any(message.role == "user" for message in fresh):
                return None, 0
            entry_id = _create(store, key, session, fresh, find_project())
        has_grown = not row or amended > 0 or _goes_on(sessions.get(store, entry_id), fresh)
        _append(store, entry_id, session, fresh, has_grown)
        add_recalls(store, entry_id, session.agent, session.recalls)
        if row and has_grown:
            resummarise(store, entry_id)
        return entry_id, len(fresh) + amended


def _goes_on(stored: sessions.StoredSession, fresh: list[Message]) -> bool:
    """A failure that an older reader overlooked is no reason to have a model read the session again."""
    return any(message.role != "tool" or message.time >= stored.ended for message in fresh)


def _sort_messages(store: Store, entry_id: str | None, session: Session) -> tuple[list[Message], int]:
    """The messages that the store lacks, cleaned, and how many that it has were brought up to date."""
    fresh: dict[str, Message] = {}
    amended = 0
    keys = [sessions.turn_key(session.agent, message.key) for message in session.messages]
    known, forgotten = _keys_in(store, "turns", keys), _keys_in(store, "forgotten", keys)
    for key, message in zip(keys, session.messages, strict=True):
        if key in known:
            stored = store.conn.execute("SELECT * FROM turns WHERE key = ?", (key,)).fetchone()
            amended += stored["entry"] == entry_id and _amend(store, stored, message)
            if stored["entry"] == entry_id and message.role == "tool":
                _amend_failure(store, stored, message)
        elif key not in forgotten and (text := clean(message.text)):
            fresh[key] = replace(message, key=key, text=text, sequel=tuple(map(clean, message.sequel)))
    return list(fresh.values()), amended


def _keys_in(store: Store, table: str, keys: Sequence[str]) -> set[str]:
    query = f"SELECT key FROM {table} WHERE key IN (SELECT value FROM json_each(?))"
    return {key for (key,) in store.conn.execute(query, (json.dumps(keys),))}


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


def _amend_failure(store: Store, stored: sqlite3.Row, message: Message) -> None:
    """What worked may come in a later reading, and a newer reader may keep a more telling part of the command."""
    sequel = _listed([clean(command) for command in message.sequel])
    if message.sequel and sequel != stored["sequel"] and not store.is_forgotten(sessions.sequel_key(stored["key"])):
        store.conn.execute("UPDATE turns SET sequel = ? WHERE id = ?", (sequel, stored["id"]))
    is_recut = clean(message.text).partition("\n")[0] != stored["text"].partition("\n")[0]
    if is_recut and not evidence.citing(store, stored["id"]):
        store.conn.execute("UPDATE turns SET text = ? WHERE id = ?", (clean(message.text), stored["id"]))
        store.touch_turn(stored["id"])


def _numbered(entry_id: str, after: int, messages: Sequence[Message]) -> list[Turn]:
    return [
        Turn(f"{entry_id}.{n}", entry_id, n, m.key, m.role, m.text, m.time, m.independent, m.resolved, m.sequel)
        for n, m in enumerate(messages, after + 1)
    ]


def _create(store: Store, key: str, session: Session, fresh: list[Message], project: str | None) -> str:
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


def _append(store: Store, entry_id: str, session: Session, fresh: list[Message], has_grown: bool) -> None:
    stored = sessions.get(store, entry_id)
    added = _numbered(entry_id, stored.last_turn, fresh)
    store.conn.executemany(
        "INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (t.id, t.entry, t.n, t.key, t.role, t.text, t.time, t.independent, t.resolved, _listed(t.sequel))
            for t in added
        ],
    )
    for each in added:
        store.touch_turn(each.id)
    store.conn.execute(
        "UPDATE sessions SET name = ?, files = ?, commits = ?, ended = ?, last_turn = last_turn + ?5,"
        " revision = revision + ?6, read_to = read_to + iif(read_to = last_turn AND NOT ?6, ?5, 0) WHERE entry = ?7",
        (
            one_line(clean(session.name)) or stored.name,
            _listed(_joined(stored.files, session.files)),
            _listed(_joined(stored.commits, session.commits)),
            max([stored.ended, *(each.time for each in added)]),
            len(added),
            has_grown,
            entry_id,
        ),
    )
    if added:
        evidence.weigh(store, entry_id)


def _listed(texts: Sequence[str]) -> str:
    return json.dumps(texts, ensure_ascii=False) if texts else "[]"


def _joined(stored: Sequence[str], new: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*stored, *(one_line(clean(each)) for each in new[:_LISTED])]))[:_LISTED]


def add_recalls(store: Store, entry_id: str, agent: str, recalls: Sequence[Recall]) -> None:
    for recall in recalls:
        key, shown = hashed("recall", agent, recall.key), machines.present_ids(store, recall.entries, recall.time)
        store.conn.execute(
            "INSERT OR IGNORE INTO recalls SELECT ?1, ?2, ?3, ?4, ?5 WHERE ?1 NOT IN (SELECT key FROM forgotten)",
            (key, entry_id, recall.time, recall.query and clean(recall.query), json.dumps(shown)),
        )


def resummarise(store: Store, entry_id: str) -> None:
    """Write the summary again from the turns, unless the person or a model wrote it. A model goes on from its own."""
    entry = entries.get(store, entry_id)
    if entry.actor == "model" or not versions.is_open_to_night(store, entry):
        return
    stored = sessions.get(store, entry_id)
    tail = max(stored.last_turn - _SUMMARY_TURNS, _SUMMARY_TURNS) + 1
    sample = sessions.turns(store, entry_id, last=_SUMMARY_TURNS) + sessions.turns(store, entry_id, first=tail)
    summary = summarise(sample, stored.name, stored.files, stored.commits)
    versions.revise(store, entry_id, "refine", "extract", title=summary.title, text=summary.text)
