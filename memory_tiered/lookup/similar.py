"""Finding the entries that are worth comparing with a text, without looking at all of them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Generic, TypeVar

from memory_query import tokens
from memory_query.search import FIRST_LESSON
from memory_tiered.records import entries
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import statements
from memory_tiered.text.likeness import compare

T = TypeVar("T")

_TERMS = 24  # of a long text, this many are looked up
_POSTINGS = 200  # a term in more entries than this says little, and only the newest of them are counted
_SHORTLIST = 40
_NEIGHBOURS = 12


def repeats(store: Store, tier: str, text: str) -> list[Entry]:
    """The entries of any status and project that say the same as `text`. The cost does not grow with the store."""
    with store.write() as conn:
        pending = conn.execute(
            "SELECT id, text FROM wordings w JOIN entries ON id = entry WHERE w.tier = ? AND hash IS NULL", (tier,)
        ).fetchall()
        conn.executemany("UPDATE wordings SET hash = ? WHERE entry = ?", [(_hash(row[1]), row[0]) for row in pending])
        return entries.select(
            store, "id IN (SELECT entry FROM wordings WHERE tier = ? AND hash = ?)", [tier, _hash(text)]
        )


@lru_cache(maxsize=8)  # a text is hashed when it is looked for, and again once it is stored
def _hash(text: str) -> str:
    return hashed(*(statements.wording(text) or [text.strip()]))


def nearest(
    store: Store, text: str, *, tier: str = "L2", project: str | None = None, limit: int = 8, ended: bool = False
) -> list[Entry]:
    """Lessons or principles that may be about the same thing, closest first. Sealed ones only of `project`."""
    store.flush()
    votes: defaultdict[int, float] = defaultdict(float)
    for term in list(dict.fromkeys(tokens.terms(text)))[:_TERMS]:
        rows = store.conn.execute(
            "SELECT rowid FROM index_terms WHERE index_terms MATCH ? AND rowid >= ? ORDER BY rowid DESC LIMIT ?",
            (f'body: "{term}"', FIRST_LESSON, _POSTINGS),
        ).fetchall()
        for (passage,) in rows:
            votes[passage] += len(rows) ** -0.25
    shortlist = store.conn.execute(
        "SELECT e.id, e.text FROM json_each(?1) j CROSS JOIN index_passages p ON p.id = j.value"
        " CROSS JOIN entry_records e ON e.id = p.entry WHERE e.tier = ?2 AND (NOT e.sealed OR e.project = ?3)"
        " AND (e.status = 'current' AND coalesce(e.expires > ?4, 1) OR ?5 AND e.status != 'merged') LIMIT ?6",
        (json.dumps(sorted(votes, key=lambda p: -votes[p])), tier, project, store.today(), ended, _SHORTLIST + limit),
    )
    scores = {row["id"]: compare(text, row["text"]).score for row in shortlist}
    return [entries.get(store, each) for each in sorted(scores, key=lambda each: -scores[each])[:limit]]


class Shelf(Generic[T]):
    """Things held in memory under the words of their texts, for comparing many texts with many."""

    def __init__(self, items: Iterable[tuple[str, T]] = ()) -> None:
        self._items: list[T] = []
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for text, item in items:
            self.add(text, item)

    def add(self, text: str, item: T) -> None:
        for term in statements.read(text).weights:
            self._places[term].append(len(self._items))
        self._items.append(item)

    def close_to(self, text: str) -> list[T]:
        """The few things that share most of the text's rarer words."""
        terms = statements.read(text).weights
        known = sorted((self._places[term] for term in terms if term in self._places), key=len)
        votes = Counter(place for places in known[:_TERMS] for place in places[-_SHORTLIST:])
        enough = min(len(terms) // 5, 3)
        return [self._items[place] for place, count in votes.most_common(_NEIGHBOURS) if count >= enough]
