"""Picking out current entries by what they are, where they came from and whether they were used."""

from collections.abc import Iterator
from dataclasses import dataclass

from memory_tiered.lookup.showing import project_meant
from memory_tiered.records import entries, usage
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store

# The night gives a lesson no agent of its own. It has those of the sessions that it cites.
_TAUGHT_BY = """
    SELECT DISTINCT s.agent FROM evidence v JOIN turns t ON t.id = v.turn JOIN sessions s ON s.entry = t.entry
    WHERE v.entry = ? AND v.outdated IS NULL ORDER BY 1
"""


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """None lets anything through."""

    tier: str | None = None
    project: str | None = None
    kind: str | None = None
    origin: str | None = None
    agent: str | None = None
    since: str | None = None
    until: str | None = None
    never_used: bool = False


@dataclass(frozen=True)
class Picked:
    entry: Entry
    agents: tuple[str, ...]
    uses: int  # the sessions that were given it or found it, and the times that it was said to have helped


def pick(store: Store, wanted: Wanted) -> Iterator[Picked]:
    project, used = project_meant(store, wanted.project), usage.last_used(store)
    every = (
        Picked(entry, _agents(store, entry), used.get(entry.id, (0, ""))[0])
        for entry in entries.each_current(store, wanted.tier, inside=store.here())
        if project is None or (entry.project or "").casefold() == project.casefold()
    )
    return (each for each in every if _fits(each, wanted))


def _agents(store: Store, entry: Entry) -> tuple[str, ...]:
    if entry.agent or not entry.sources:
        return (entry.agent,) if entry.agent else ()
    return tuple(row[0] for row in store.conn.execute(_TAUGHT_BY, (entry.id,)))


def _fits(picked: Picked, wanted: Wanted) -> bool:
    entry = picked.entry
    return (
        wanted.kind in (None, entry.kind)
        and wanted.origin in (None, entry.origin)
        and (wanted.agent is None or wanted.agent.lower() in picked.agents)
        and (wanted.since or entry.date) <= entry.date <= (wanted.until or entry.date)
        and not (wanted.never_used and picked.uses)
    )
