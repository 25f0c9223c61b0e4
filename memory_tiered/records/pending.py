"""Work on its way to becoming knowledge: proposals, a model's replies, and what it has distilled."""

import json
from collections.abc import Collection, Mapping
from typing import Any, Literal

from memory_tiered.records.entries import Actor
from memory_tiered.storage.store import Store

# A new proposal awaits merging. A candidate has to recur before it becomes a lesson.
Status = Literal["new", "candidate"]

_NEWEST_LOADED = 5000


def keep_proposal(store: Store, key: str, turn_id: str, status: Status, actor: Actor, body: Mapping[str, Any]) -> None:
    with store.write() as conn:
        conn.execute(
            "INSERT INTO proposals VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET status = excluded.status",
            (key, turn_id, status, actor, json.dumps(body, ensure_ascii=False)),
        )


def drop_proposal(store: Store, key: str) -> None:
    with store.write() as conn:
        conn.execute("DELETE FROM proposals WHERE key = ?", (key,))


def proposals(store: Store, status: Status) -> list[tuple[str, Actor, dict[str, Any]]]:
    """The newest of them, each with its key and who proposed it, oldest first."""
    rows = store.conn.execute(
        "SELECT p.key, p.actor, p.body FROM proposals p JOIN turns t ON t.id = p.turn WHERE p.status = ?"
        " ORDER BY t.time DESC, t.n DESC, p.key LIMIT ?",
        (status, _NEWEST_LOADED),
    ).fetchall()
    return [(key, actor, json.loads(body)) for key, actor, body in reversed(rows)]


def replies(store: Store, session_id: str) -> dict[str, dict[str, Any]]:
    rows = store.conn.execute("SELECT request, reply FROM model_replies WHERE session = ?", (session_id,))
    return {request: json.loads(reply) for request, reply in rows}


def keep_reply(store: Store, session_id: str, request: str, reply: Mapping[str, Any], wanted: Collection[str]) -> None:
    """Save a reply, and drop those to any request that the session no longer makes."""
    with store.write() as conn:
        stale = [(session_id, each) for each in replies(store, session_id) if each not in wanted]
        conn.executemany("DELETE FROM model_replies WHERE session = ? AND request = ?", stale)
        conn.execute(
            "REPLACE INTO model_replies VALUES (?, ?, ?)", (session_id, request, json.dumps(reply, ensure_ascii=False))
        )


def lessons_stamp(store: Store) -> str:
    """Differs whenever a lesson was added, changed, confirmed, sealed or forgotten."""
    row = store.conn.execute(
        "SELECT count(*), max(number), total(version), total(evidence_count), total(sealed)"
        " FROM entry_records WHERE tier = 'L2'"
    ).fetchone()
    return repr(tuple(row))


def distilled(store: Store) -> dict[str, str]:
    return dict(store.conn.execute("SELECT lesson, stamp FROM distilled").fetchall())


def mark_distilled(store: Store, stamps: Mapping[str, str]) -> None:
    with store.write() as conn:
        conn.executemany("REPLACE INTO distilled SELECT id, ?2 FROM entries WHERE id = ?1", stamps.items())
