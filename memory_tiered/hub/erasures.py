"""Carrying out here what another machine has forgotten."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial

from memory_tiered.api_types import Excerpt
from memory_tiered.forget import copies, forgetting, planning, rewriting, twins
from memory_tiered.forget.scope import AMONG, column
from memory_tiered.hub import outbox
from memory_tiered.hub.tables import Row
from memory_tiered.records import entries
from memory_tiered.storage import index
from memory_tiered.storage.store import Store

IsUnsent = Callable[[str, str], bool]  # given a kind of document and a row's key


def forget(store: Store, tombstones: Collection[str], is_unsent: IsUnsent) -> list[str]:
    """Erase what the keys name, and what repeats it among the rows that the other machine could not see.

    Returns the places that were out of reach. Call this outside a transaction.
    """
    keys, traces = set(tombstones), set[str]()
    chosen = column(store, f"SELECT id FROM entries WHERE key {AMONG}", keys)
    turns = column(store, f"SELECT id FROM turns WHERE key {AMONG}", keys)
    for project in column(store, f"SELECT name FROM projects WHERE key {AMONG}", keys):
        chosen |= planning.project_entries(store, project)
        traces |= planning.project_keys(store, project)
    keys |= traces
    if chosen or turns:
        plan = planning.plan_for_all(store, chosen, turns)
        said = twins.traces_of(store, plan)
        if again := _unsent_lessons_saying(store, said, is_unsent) - chosen:
            plan = planning.plan_for_all(store, chosen | again, turns)
        plan = replace(plan, turns=tuple(each for each in plan.turns if _is_unsent_turn(store, each, is_unsent)))
        keys |= planning.keys_of(store, plan, with_walls=not traces)
        traces |= said
    return forgetting.erase_keys(store, keys, traces)


def _unsent_lessons_saying(store: Store, traces: Collection[str], is_unsent: IsUnsent) -> set[str]:
    found = (entries.with_key(store, key) for (key,) in outbox.names(store, "entries") if is_unsent("entries", key))
    return {
        each.id for each in found if each and each.tier == "L2" and not each.sealed and twins.trace(each.text) in traces
    }


def _is_unsent_turn(store: Store, turn: Excerpt, is_unsent: IsUnsent) -> bool:
    return is_unsent("turns", store.conn.execute("SELECT key FROM turns WHERE id = ?", (turn.id,)).fetchone()[0])


def rewritten(ours: Row, new: Row) -> dict[str, Row]:
    """By their marks, the versions that another machine's erasure has changed and that none here had."""
    before = {version["mark"]: version for version in ours["versions"]}
    return {
        version["mark"]: version
        for version in new["versions"]
        if version["rewritten"]
        and any(before.get(version["mark"], version)[each] != version[each] for each in rewriting.WORDING)
    }


def carry_through(store: Store, versions: Mapping[str, Row]) -> list[str]:
    """Their old words are still in the backups, the index and the file's unused pages."""
    return copies.erase_everywhere(store, partial(_overwrite, versions))


def _overwrite(versions: Mapping[str, Row], copy: Store) -> bool:
    found = copy.conn.execute(
        f"SELECT entry, version, mark FROM versions WHERE mark {AMONG}", [json.dumps(list(versions))]
    ).fetchall()
    for entry_id, number, mark in found:
        rewriting.set_wording(copy, entry_id, number, [versions[mark][each] for each in rewriting.WORDING])
    if found:
        copy.flush()
        index.scrub(copy.conn)
    return bool(found)
