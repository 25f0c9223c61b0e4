"""Work on its way to becoming knowledge: proposals, requests that await a reply, and what a model has distilled."""

import json
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, Literal

from memory_tiered.clock import to_time
from memory_tiered.records.entries import NO_NOTE, Actor
from memory_tiered.storage.store import Store

# A new proposal awaits merging. A candidate has to recur before it becomes a lesson.
Status = Literal["new", "candidate"]

_NEWEST_LOADED = 5000
_OFFERS_KEPT = timedelta(days=7)


def keep_proposal(store: Store, key: str, turn_id: str, status: Status, actor: Actor, body: Mapping[str, Any]) -> None:
    with store.write() as conn:
        conn.execute(
            "INSERT INTO proposals VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET status = excluded.status",
            (key, turn_id, status, actor, json.dumps(body, ensure_ascii=False)),
        )


def drop_proposal(store: Store, key: str) -> bool:
    with store.write() as conn:
        return conn.execute("DELETE FROM proposals WHERE key = ?", (key,)).rowcount > 0


def proposals(store: Store, status: Status) -> list[tuple[str, Actor, dict[str, Any]]]:
    """The newest of them, each with its key and who proposed it, oldest first."""
    rows = store.conn.execute(
        "SELECT p.key, p.actor, p.body FROM proposals p JOIN turns t ON t.id = p.turn WHERE p.status = ?"
        " ORDER BY t.time DESC, t.n DESC, p.key LIMIT ?",
        (status, _NEWEST_LOADED),
    ).fetchall()
    return [(key, actor, json.loads(body)) for key, actor, body in reversed(rows)]


def keep_offer(store: Store, offer_id: str, kind: str, about: Mapping[str, Any]) -> None:
    with store.write() as conn:
        conn.execute("DELETE FROM offers WHERE time < ?", (to_time(store.clock() - _OFFERS_KEPT),))
        conn.execute("REPLACE INTO offers VALUES (?, ?, ?, ?)", (offer_id, kind, json.dumps(about), store.now()))


def close_offer(store: Store, offer_id: str) -> None:
    """It is kept for a while, so that a second reply to it is known for what it is."""
    with store.write() as conn:
        conn.execute("UPDATE offers SET about = '{}' WHERE id = ?", (offer_id,))


def offer(store: Store, offer_id: str) -> tuple[str, dict[str, Any]] | None:
    """Its kind, and what it is about."""
    row = store.conn.execute("SELECT kind, about FROM offers WHERE id = ?", (offer_id,)).fetchone()
    return (row["kind"], json.loads(row["about"])) if row else None


def offered(store: Store, kind: str, within: timedelta) -> set[str]:
    """All that the recent requests of one kind are about."""
    rows = store.conn.execute(
        "SELECT key FROM offers, json_each(about) WHERE kind = ? AND time > ?", (kind, to_time(store.clock() - within))
    )
    return {row[0] for row in rows}


def lessons_stamp(store: Store) -> str:
    """Differs whenever a lesson was added, changed, confirmed, sealed or forgotten."""
    row = store.conn.execute(
        "SELECT count(*), max(number), total(version), total(evidence_count), total(sealed)"
        f" FROM entry_records WHERE tier = 'L2' AND {NO_NOTE}"
    ).fetchone()
    return repr(tuple(row))


def distilled(store: Store) -> dict[str, str]:
    return dict(store.conn.execute("SELECT lesson, stamp FROM distilled").fetchall())


def mark_distilled(store: Store, stamps: Mapping[str, str]) -> None:
    with store.write() as conn:
        conn.executemany("REPLACE INTO distilled SELECT id, ?2 FROM entries WHERE id = ?1", stamps.items())
