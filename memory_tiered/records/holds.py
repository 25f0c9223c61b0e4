"""Risky ways round a failure. They reach no agent unasked until the person has confirmed them."""

import re

from memory_tiered.records.entries import NIGHT_ACTORS
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.risk import is_risky

# What the night worded, and neither the person said nor pinned.
_NIGHTS_WORDS = f"""
SELECT text, short, kind, instr(triggers, '"error:') OR EXISTS (
           SELECT 1 FROM evidence v JOIN turns t ON t.id = v.turn WHERE t.role = 'tool'
           AND v.entry IN (SELECT ?1 UNION ALL SELECT lesson FROM supports WHERE entry = ?1)) AS from_failure
FROM entries e WHERE id = ?1 AND tier != 'L1' AND kind != 'draft' AND (origin != 'said' OR kind = 'fix')
AND (SELECT actor FROM versions WHERE entry = ?1 AND text = e.text ORDER BY version LIMIT 1) IN {NIGHT_ACTORS}
AND NOT EXISTS (SELECT 1 FROM versions WHERE entry = ?1 AND text = e.text AND action = 'pin' AND actor = 'person')"""


def settle(store: Store, entry_id: str) -> None:
    """Hold an entry or let it go, by what it now says. A confirmation lasts as long as the words do."""
    row = store.conn.execute(_NIGHTS_WORDS, (entry_id,)).fetchone()
    wording = f"{row['text']}\n{row['short']}" if row else ""
    # A fix that cites no failure is mostly about the code, where "remove" or "skip" is no command.
    commands = "\n".join(re.findall("`[^`]+`", wording)) if row and row["kind"] == "fix" else ""
    if row and is_risky(wording if row["from_failure"] else commands):
        store.conn.execute(
            "INSERT INTO holds VALUES (?1, ?2, 0)"
            " ON CONFLICT (entry) DO UPDATE SET wording = ?2, confirmed = 0 WHERE wording != ?2",
            (entry_id, hashed(wording)),
        )
    else:
        store.conn.execute("DELETE FROM holds WHERE entry = ?", (entry_id,))


def settle_all(store: Store) -> None:
    """For the entries that came from an older store or archive."""
    with store.write() as conn:
        for (entry_id,) in conn.execute("SELECT id FROM entries WHERE tier != 'L1' AND status = 'current'").fetchall():
            settle(store, entry_id)


def confirm(store: Store, entry_id: str) -> None:
    with store.write() as conn:
        conn.execute("UPDATE holds SET confirmed = 1 WHERE entry = ?", (entry_id,))


def held(store: Store) -> set[str]:
    return {row[0] for row in store.conn.execute("SELECT entry FROM holds WHERE NOT confirmed")}
