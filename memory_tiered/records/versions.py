"""The two writes behind every other: a new entry, and a new version of one."""

import json
import uuid
from dataclasses import replace
from typing import Any

from memory_tiered.errors import RefusedError, StaleVersionError
from memory_tiered.records import entries, evidence
from memory_tiered.records.entries import CONTENT_FIELDS, NIGHT_ACTORS, Action, Actor, Content, Entry, content_of
from memory_tiered.storage import machines
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import clean, one_line
from memory_tiered.text.splitting import title_for

_COLUMNS = ", ".join(CONTENT_FIELDS)
_VALUES = ", ".join(f":{name}" for name in CONTENT_FIELDS)


def create(
    store: Store,
    tier: str,
    content: Content,
    actor: Actor,
    *,
    agent: str | None = None,
    key: str | None = None,
    number: int | None = None,
) -> Entry:
    """`number` is only for an entry that was lost, and gets its own id back."""
    with store.write() as conn:
        number = number or machines.next_number(store, tier)
        entry_id = f"{tier}-{number}"
        identity = {"id": entry_id, "key": key or uuid.uuid4().hex, "tier": tier, "number": number}
        conn.execute(
            f"INSERT INTO entries (id, key, tier, number, agent, version, actor, {_COLUMNS})"
            f" VALUES (:id, :key, :tier, :number, :agent, 1, :actor, {_VALUES})",
            _row(_cleaned(content)) | identity | {"agent": agent and one_line(clean(agent)), "actor": actor},
        )
        return _record(store, entry_id, "add")


def revise(
    store: Store, entry_id: str, action: Action, actor: Actor, *, expect: int | None = None, **changes: Any
) -> Entry:
    """Give the entry a version with `changes` to its content, unless they change nothing.

    Earlier versions stop being true on the new version's `date`. So leaving `date` alone replaces
    the last version in the past too, and moving it on keeps that version as the past.
    """
    with store.write() as conn:
        old = entries.get(store, entry_id)
        check_version(old, expect)
        before = Content(**content_of(old))
        if "text" in changes and old.title == title_for(old.text):
            changes.setdefault("title", "")
        if changes.get("text", old.text) != old.text:
            changes.setdefault("short", "")  # it would go on saying what the old text did
        after = _cleaned(replace(before, **changes))
        if after == before:
            return old
        if actor != "import" and (after.text, after.pinned, after.merged_into) != (old.text, False, None):
            check_is_no_note(old)
        if actor in NIGHT_ACTORS and action not in entries.BY_THE_CALENDAR and not is_open_to_night(store, old):
            raise RefusedError(f"{entry_id} was ended, edited or pinned, so the night leaves it alone.")
        conn.execute(
            "UPDATE versions SET until = min(coalesce(until, ?1), max(date, ?1)) WHERE entry = ?2",
            (after.date, entry_id),
        )
        conn.execute(
            f"UPDATE entries SET ({_COLUMNS}) = ({_VALUES}), version = version + 1, actor = :actor WHERE id = :id",
            _row(after) | {"id": entry_id, "actor": actor},
        )
        if (after.text, after.status) != (before.text, before.status):
            evidence.set_flag(store, entry_id, False)
            for dependant in evidence.dependants(store, entry_id):
                evidence.set_flag(store, dependant, True)
        return _record(store, entry_id, action)


def is_open_to_night(store: Store, entry: Entry) -> bool:
    return entry.status == "current" and not entries.is_protected(store, entry)


def check_is_no_note(entry: Entry) -> None:
    if entry.kind == entries.NOTE:
        raise RefusedError(
            f"{entry.id} follows the note {entry.title}, so it cannot be reworded, merged or pinned."
            " Edit that note, or add the text as a lesson."
        )


def check_version(entry: Entry, expect: int | None) -> None:
    if expect is not None and expect != entry.version:
        raise StaleVersionError(
            f"{entry.id} is at version {entry.version}, not {expect}, so nothing was changed."
            f" It now says: {one_line(entry.text)}"
        )


def _record(store: Store, entry_id: str, action: Action) -> Entry:
    store.conn.execute(
        f"INSERT INTO versions (entry, version, action, actor, recorded, night, {_COLUMNS})"
        f" SELECT id, version, ?, actor, ?, CASE WHEN actor IN {NIGHT_ACTORS} THEN ? END, {_COLUMNS}"
        " FROM entries WHERE id = ?",
        (action, store.now(), store.night, entry_id),
    )
    evidence.weigh(store, entry_id)
    return entries.get(store, entry_id)


def _cleaned(content: Content) -> Content:
    text = clean(content.text)
    return replace(
        content,
        text=text,
        title=one_line(clean(content.title)) or title_for(text),
        category=one_line(clean(content.category)),
        applies=clean(content.applies),
        tags=_words(content.tags),
        keywords=_words(content.keywords),
        short=one_line(clean(content.short)),
        triggers=_words(content.triggers),
    )


def _words(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (one_line(clean(word)) for word in words))))


def _row(content: Content) -> dict[str, Any]:
    lists = {"tags": content.tags, "keywords": content.keywords, "triggers": content.triggers}
    return content_of(content) | {name: json.dumps(words, ensure_ascii=False) for name, words in lists.items()}
