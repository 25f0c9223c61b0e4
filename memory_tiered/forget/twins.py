"""Knowing what was forgotten in a copy that has it under another key.

A restore takes entries back, and what is then saved or learned again is a new entry. So a copy is also searched by
traces: hashes of the wordings and the project that go. Unlike keys they are not kept, since the text may be said again.
"""

import json
from collections.abc import Collection

from memory_tiered.api_types import Forgetting
from memory_tiered.forget import lost, rewriting, scope
from memory_tiered.forget.planning import plain, project_entries, project_key, project_keys
from memory_tiered.forget.scope import AMONG, column
from memory_tiered.records import entries, projects
from memory_tiered.storage import index
from memory_tiered.storage.store import Store, hashed


def trace(text: str) -> str:
    return hashed("wording", plain(text) or text)


def traces_of(store: Store, plan: Forgetting) -> set[str]:
    gone = [each.id for each in plan.entries]
    texts = scope.wordings(store, gone) | {each.text for each in lost.pasts(store, gone)}
    return set(map(trace, texts)) | project_keys(store, plan.project)


def keys_in(copy: Store, live: Store, traces: Collection[str]) -> set[str]:
    """The keys under which `copy` holds it."""
    twins = {
        entry_id
        for entry_id, _, _ in _versions(copy, traces)
        if entries.with_key(live, entries.get(copy, entry_id).key) is None
    }
    for name in projects.names(copy):
        twins |= project_entries(copy, name) if project_key(name) in traces else set()
    return column(
        copy,
        f"SELECT key FROM entries WHERE id {AMONG}"
        f" UNION SELECT key FROM turns WHERE id IN (SELECT turn FROM evidence WHERE entry {AMONG})",
        twins,
    ) | {lost.id_key(copy, entry_id) for entry_id in twins}


def blank_versions(copy: Store, live: Store, traces: Collection[str]) -> bool:
    """An entry that stays may have had the text in a version that a restore took back. Returns whether one had."""
    found = False
    for entry_id, version, text in _versions(copy, traces):
        kept = entries.with_key(live, entries.get(copy, entry_id).key)
        if kept and all(each.text != text for each in entries.history(live, kept.id)):
            rewriting.blank(copy, entry_id, version)
            found = True
    if found:
        copy.flush()
        index.scrub(copy.conn)
    return found


def drop_offers(store: Store, traces: Collection[str]) -> bool:
    """Stop offering back a lost entry that says the same. Returns whether there was one."""
    rows = store.conn.execute("SELECT id, detail FROM questions WHERE kind = 'lost'").fetchall()
    offers = {question_id: json.loads(detail) for question_id, detail in rows}
    going = {each: offer for each, offer in offers.items() if is_traced(offer["text"], offer["in"], traces)}
    for question_id, offer in going.items():
        store.conn.execute("DELETE FROM questions WHERE id = ?", (question_id,))
        store.conn.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", (lost.id_key(store, offer["entry"]),))
    return bool(going)


def is_traced(text: str, project: str, traces: Collection[str]) -> bool:
    return trace(text) in traces or project_key(project) in traces


def _versions(store: Store, traces: Collection[str]) -> list[tuple[str, int, str]]:
    rows = store.conn.execute("SELECT entry, version, text FROM versions WHERE entry NOT LIKE 'L1-%'")
    return [tuple(row) for row in rows if trace(row["text"]) in traces] if traces else []
