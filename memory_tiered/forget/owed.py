"""The record of what an erasure has still to clear, so that neither a kill nor a locked file ends it."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from memory_tiered.storage.store import Store

# The places, beside each backup by its file name.
STORE = "store"  # the unused parts of its file
SCRATCH = "scratch"  # the logs and the cache
LEFTOVERS = "leftovers"  # temporary files, and stores that were set aside
VAULT = "vault"
EVERY_PAGE = "every page"  # of the vault, since the change queue does not lead to all that may show what went
EARLIER = "earlier vaults"  # until their own record has taken them over
UNTOLD = "untold"  # nothing was tried again yet, so the person has not heard what is out of reach
FOR_THE_SYNC = frozenset({VAULT, EVERY_PAGE, EARLIER, UNTOLD})

_STATE = "forget.owed"


class Owed(NamedTuple):
    places: frozenset[str]
    traces: frozenset[str]  # see `twins`; they are dropped with the last place


def read(store: Store) -> Owed:
    places, traces = json.loads(store.state(_STATE) or "[[], []]")
    return Owed(frozenset(places), frozenset(traces))


def add(store: Store, places: Iterable[str], traces: Iterable[str] = ()) -> None:
    with store.write():
        before = read(store)
        _save(store, before.places.union(places), before.traces.union(traces))


def settle(store: Store, *places: str) -> None:
    with store.write():
        before = read(store)
        _save(store, before.places.difference(places), before.traces)


def _save(store: Store, places: frozenset[str], traces: frozenset[str]) -> None:
    store.set_state(_STATE, json.dumps([sorted(places), sorted(traces)]) if places else "")
