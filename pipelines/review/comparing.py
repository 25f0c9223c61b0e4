"""Comparing the entries with each other and with other texts, which is most of what a review costs.

The results are kept for the next night, as ids under a hash of all that they depend on.
"""

import json
from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from typing import Any

from memory_query import tokens
from memory_tiered.lookup import similar
from memory_tiered.records import entries
from memory_tiered.records.entries import Entry
from memory_tiered.review import pairs
from memory_tiered.review.pairs import Pair
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import likeness
from memory_tiered.text.likeness import Likeness
from memory_tiered.text.related import Related
from memory_tiered.text.statements import subjects

_STATE = "review.compared"  # the trigger compared_before_forgetting names it too
_PAIRS = "pairs"


class Comparisons:
    def __init__(self, store: Store, known: Sequence[Entry]) -> None:
        self._store = store
        self.known = {entry.id: entry for entry in known}
        facts = (f"{each.id} {each.date} {each.sealed} {each.project!r} {each.text}" for each in known)
        self._stamp = hashed(*_rules(), *facts)
        stamp, found = json.loads(store.state(_STATE) or '["", {}]')
        self._earlier: dict[str, list[Any]] = found if stamp == self._stamp else {}
        self._found: dict[str, list[Any]] = {}

    def pairs(self) -> list[Pair]:
        if (rows := self._earlier.get(_PAIRS)) is None:
            found = pairs.related(self.known.values())
            rows = [(each.older.id, each.newer.id, each.likeness.relation, each.likeness.score) for each in found]
        self._found[_PAIRS] = rows
        return [Pair(self.known[older], self.known[newer], Likeness(*rest)) for older, newer, *rest in rows]

    def like(self, text: str, project: str | None, sealed: bool) -> dict[str, Likeness]:
        """By id, the entries that hold where the text does and are not unrelated to it. The closest comes first."""
        key = hashed(text, repr((project, bool(sealed))))
        if (rows := self._found.get(key, self._earlier.get(key))) is None:
            close = (self.known[each] for each in self._index.close_to(text))
            found = {each.id: likeness.compare(text, each.text) for each in close if pairs.meet(each, project, sealed)}
            rows = [(name, each.relation, each.score) for name, each in found.items() if each.relation != "unrelated"]
        self._found[key] = rows
        return {name: Likeness(*rest) for name, *rest in rows}

    def alike(self, text: str, project: str | None) -> list[Entry]:
        """Among all lessons, ended ones too, those that are not unrelated to the text."""
        key = hashed(text, repr((project, self._store.last_change())), "alike")
        if (ids := self._found.get(key, self._earlier.get(key))) is None:
            near = similar.nearest(self._store, text, project=project, ended=True)
            ids = [each.id for each in near if likeness.compare(text, each.text).relation != "unrelated"]
        self._found[key] = ids
        return entries.with_ids(self._store, ids)

    def keep(self) -> None:
        self._store.set_state(_STATE, json.dumps([self._stamp, self._found]))

    @cached_property
    def _index(self) -> Related[str]:
        return Related({name: entry.text for name, entry in self.known.items()}, subjects)


def _rules() -> list[str]:
    """The code and the tables that compare, so that an upgrade compares afresh."""
    found = sorted((each for each in files("memory_tiered.text").iterdir() if each.is_file()), key=str)
    return [tokens.VERSION, *(each.read_bytes().hex() for each in found)]
