"""Pairs of entries across the store that seem to repeat or contradict each other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memory_tiered.records import entries
from memory_tiered.records.entries import Entry
from memory_tiered.review import questions
from memory_tiered.storage.store import Store
from memory_tiered.text import likeness
from memory_tiered.text.likeness import Likeness
from memory_tiered.text.related import Related
from memory_tiered.text.statements import subjects

_KNOWLEDGE = f"tier != 'L1' AND kind != 'draft' AND {entries.NO_NOTE} AND {entries.HOLDS}"


@dataclass(frozen=True)
class Pair:
    older: Entry
    newer: Entry
    likeness: Likeness


def knowledge(store: Store) -> list[Entry]:
    """The current lessons and principles, sealed ones included. A draft theme only lists lessons."""
    return entries.select(store, _KNOWLEDGE, {"day": store.today()})


def foremost(store: Store, limit: int) -> list[Entry]:
    """Of those, the pinned and then the newest, in rising order."""
    chosen = f"SELECT id FROM entries WHERE {_KNOWLEDGE} ORDER BY pinned DESC, date DESC, number DESC, tier DESC"
    found = entries.select(store, f"id IN ({chosen} LIMIT :limit)", {"day": store.today(), "limit": limit})
    return sorted(found, key=lambda entry: (entry.pinned, entry.date, entry.number))


def meet(entry: Entry, project: str | None, sealed: bool) -> bool:
    """Whether an entry holds where something of `project` does. A sealed project meets only itself."""
    return entry.project == project or (None in (entry.project, project) and not entry.sealed and not sealed)


def related(among: Iterable[Entry]) -> Iterator[Pair]:
    """The pairs that hold in one place and are not unrelated."""
    known, earlier = {entry.id: entry for entry in among}, Related[str]({}, subjects)
    for newer in sorted(known.values(), key=lambda entry: (entry.date, entry.number)):
        for older in map(known.__getitem__, earlier.close_to(newer.text)):
            if meet(older, newer.project, newer.sealed):
                found = likeness.compare(older.text, newer.text)
                if found.relation == "conflict" or (found.relation != "unrelated" and older.tier == newer.tier):
                    yield Pair(older, newer, found)
        earlier.add(newer.id, newer.text)


def conflicts(store: Store, *, inside: str | None = None) -> list[Pair]:
    """Likely contradictions, newest first, less those that the person has said are none."""
    visible = {entry.id: entry for entry in knowledge(store) if entry.visible_from(inside)}
    found = {
        (pair.newer.id, pair.older.id): pair
        for pair in related(visible.values())
        if pair.likeness.relation == "conflict"
    }
    # The night also finds conflicts by meaning, where the words alone would not show one.
    for newer, older in store.conn.execute("SELECT entry, other FROM open_questions WHERE kind = 'conflict'"):
        if newer in visible and older in visible:
            found.setdefault((newer, older), Pair(visible[older], visible[newer], Likeness("conflict", 0.0)))
    unsettled = [
        pair
        for pair in found.values()
        if not questions.is_dismissed(store, questions.Doubt("conflict", pair.newer, pair.older))
    ]
    return sorted(unsettled, key=lambda pair: (pair.newer.date, pair.newer.number), reverse=True)
