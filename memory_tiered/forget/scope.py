"""What cannot stay when entries are forgotten, and what is weakened by their going."""

import json
from collections.abc import Collection

from memory_tiered.records.entries import NIGHT_ACTORS
from memory_tiered.storage.store import Store

AMONG = "IN (SELECT value FROM json_each(?1))"
AMONG_SECOND = "IN (SELECT value FROM json_each(?2))"
MADE_AT_NIGHT = f"IN (SELECT entry FROM versions WHERE version = 1 AND actor IN {NIGHT_ACTORS})"


def column(store: Store, sql: str, *lists: Collection[str]) -> set[str]:
    """The first column of a query whose parameters are lists."""
    return {row[0] for row in store.conn.execute(sql, [json.dumps(list(each)) for each in lists])}


def turns_of(store: Store, session_ids: Collection[str]) -> set[str]:
    return column(store, f"SELECT id FROM turns WHERE entry {AMONG}", session_ids)


def with_derived(store: Store, entry_ids: Collection[str], turn_ids: Collection[str] = ()) -> set[str]:
    """These entries, their merged doubles, and whatever the night made from nothing but them and these turns."""
    gone = set(entry_ids) | column(
        store,
        _resting_only_on("evidence", "turn"),
        turns_of(store, entry_ids).union(turn_ids),
    )
    while more := (
        column(
            store,
            f"SELECT id FROM entries WHERE merged_into {AMONG} UNION {_resting_only_on('supports', 'lesson')}",
            gone,
        )
        - gone
    ):
        gone |= more
    return gone


def _resting_only_on(table: str, source: str) -> str:
    """The query for what the night made from nothing but the ids in its first parameter."""
    return (
        f"SELECT entry FROM {table} t WHERE entry IN (SELECT entry FROM {table} WHERE {source} {AMONG})"
        f" AND (SELECT actor FROM versions WHERE entry = t.entry AND version = 1) IN {NIGHT_ACTORS}"
        f" GROUP BY entry HAVING min({source} {AMONG})"
    )


def weakened(store: Store, entry_ids: Collection[str], turn_ids: Collection[str]) -> set[str]:
    """The entries that stay, but lose a lesson or a turn that they rest on."""
    return column(
        store,
        f"SELECT entry FROM supports WHERE lesson {AMONG} UNION SELECT entry FROM evidence WHERE turn {AMONG_SECOND}",
        entry_ids,
        turn_ids,
    ).difference(entry_ids)


def sessions_losing(store: Store, entry_ids: Collection[str], turn_ids: Collection[str]) -> set[str]:
    """The sessions that stay, less some turns."""
    return column(store, f"SELECT entry FROM turns WHERE id {AMONG}", turn_ids).difference(entry_ids)


def wordings(store: Store, entry_ids: Collection[str]) -> set[str]:
    """Each text and quote that these lessons and principles ever had."""
    return column(
        store,
        f"SELECT text FROM versions WHERE entry {AMONG} AND entry NOT LIKE 'L1-%'"
        f" UNION SELECT quote FROM evidence WHERE entry {AMONG}",
        entry_ids,
    )
