"""Finding the entries that are worth comparing with a text, without looking at all of them."""

import json
from collections import defaultdict
from functools import lru_cache

from memory_query.search import FIRST_LESSON
from memory_query.store import VISIBLE
from memory_tiered.records import entries
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import index_text, statements
from memory_tiered.text.likeness import compare

_TERMS = 24  # of a long text, this many are looked up
_POSTINGS = 200  # a term in more entries than this says little, and only the newest of them are counted
_SHORTLIST = 40
_HASHED_AT_ONCE = 2000


def repeats(store: Store, tier: str, text: str) -> list[Entry]:
    """The entries of any status and project that say the same as `text`. The cost does not grow with the store."""
    hash_wordings(store, tier)
    return entries.select(store, "id IN (SELECT entry FROM wordings WHERE tier = ? AND hash = ?)", [tier, _hash(text)])


def hash_wordings(store: Store, tier: str) -> None:
    """Those that are new. Called outside a transaction, it holds the lock for a few at a time."""
    query = "SELECT id, text FROM wordings w JOIN entries ON id = entry WHERE w.tier = ? AND hash IS NULL LIMIT ?"
    update = "UPDATE wordings SET hash = ?1 WHERE entry = ?2 AND (SELECT text FROM entries WHERE id = ?2) = ?3"
    while pending := store.conn.execute(query, (tier, _HASHED_AT_ONCE)).fetchall():
        hashes = [(_hash(text), entry_id, text) for entry_id, text in pending]
        with store.write() as conn:
            conn.executemany(update, hashes)


@lru_cache(maxsize=8)  # a text is hashed when it is looked for, and again once it is stored
def _hash(text: str) -> str:
    return hashed(*(statements.wording(text) or [text.strip()]))


def nearest(
    store: Store, text: str, *, tier: str = "L2", project: str | None = None, limit: int = 8, ended: bool = False
) -> list[Entry]:
    """Lessons or principles that may be about the same thing, closest first. Sealed ones only of `project`."""
    store.flush()
    votes: defaultdict[int, float] = defaultdict(float)
    for term in list(dict.fromkeys(index_text.terms(text)))[:_TERMS]:
        rows = store.conn.execute(
            "SELECT rowid FROM index_terms WHERE index_terms MATCH ? AND rowid >= ? ORDER BY rowid DESC LIMIT ?",
            (f'body: "{term}"', FIRST_LESSON, _POSTINGS),
        ).fetchall()
        for (passage,) in rows:
            votes[passage] += len(rows) ** -0.25
    best_first = json.dumps(sorted(votes, key=lambda passage: -votes[passage]))
    shortlist = store.conn.execute(
        "SELECT e.id, e.text FROM json_each(:passages) j CROSS JOIN index_passages p ON p.id = j.value"
        f" CROSS JOIN entry_records e ON e.id = p.entry WHERE tier = :tier AND {VISIBLE}"
        f" AND ({entries.HOLDS} OR :ended AND status != 'merged') LIMIT {_SHORTLIST + limit}",
        {"passages": best_first, "tier": tier, "here": project, "day": store.today(), "ended": ended},
    )
    scores = {row["id"]: compare(text, row["text"]).score for row in shortlist}
    return [entries.get(store, each) for each in sorted(scores, key=lambda each: -scores[each])[:limit]]
