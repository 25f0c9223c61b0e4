"""This machine among the others: its name, and its blocks of ids."""

import json
import re
import socket
from itertools import chain, count

from memory_tiered.errors import HubError
from memory_tiered.hub.link import Link
from memory_tiered.records.entries import TIERS
from memory_tiered.storage.store import Store

BLOCK = 10_000  # numbers in each tier. A machine takes another block when half of this is left.
_LONGEST_NAME = 40


def checked_name(typed: str | None) -> str:
    if typed is None:
        return re.sub(r"[^\w-]", "", socket.gethostname().partition(".")[0])[:_LONGEST_NAME].lower() or "machine"
    if not re.fullmatch(rf"\w[\w.-]{{0,{_LONGEST_NAME - 1}}}", typed):
        raise HubError(f"A machine's name has 1 to {_LONGEST_NAME} letters, digits, dots or dashes.")
    return typed.lower()


def free_name(store: Store, wanted: str) -> str:
    taken = {row[0] for row in store.conn.execute("SELECT name FROM machines")}
    return next(name for name in chain([wanted], (f"{wanted}-{n}" for n in count(2))) if name not in taken)


def is_gone(store: Store, name: str) -> bool:
    return bool(store.conn.execute("SELECT 1 FROM machines WHERE name = ? AND gone", (name,)).fetchone())


def set_gone(store: Store, name: str, is_gone: bool) -> None:
    with store.write() as conn:
        conn.execute("UPDATE machines SET gone = ? WHERE name = ?", (is_gone, name))


def describe_self(store: Store, name: str) -> None:
    store.conn.execute(
        "INSERT INTO machines (name, lends) VALUES (?1, ?2)"
        " ON CONFLICT (name) DO UPDATE SET lends = ?2 WHERE lends != ?2",
        (name, store.config.hub_lends_sessions),
    )


def next_block(store: Store) -> int:
    """Its first number."""
    return int(store.conn.execute("SELECT coalesce(max(last), 0) + 1 FROM id_blocks").fetchone()[0])


def claim_block(store: Store, name: str, room: int = 0) -> int | None:
    """Claim one if this machine is running short, with `room` for that many more. Returns its first number.

    The first block of all holds the ids that the store had before there was a hub.
    """
    open_blocks(store, name)
    left = store.conn.execute("SELECT total(last - next + 1) FROM id_ranges GROUP BY tier ORDER BY 1").fetchone()
    if left and left[0] >= room + BLOCK / 2:
        return None
    first = next_block(store)
    used = store.conn.execute("SELECT coalesce(max(last), 0) FROM counters").fetchone()[0] if first == 1 else 0
    size = ((used + room + BLOCK // 2) // BLOCK + 1) * BLOCK
    store.conn.execute("INSERT INTO id_blocks VALUES (?, ?, ?)", (first, first + size - 1, name))
    return first


def take_back(store: Store, name: str | None, block: int | None) -> None:
    """For a name and a block that were claimed, when another machine's push came first."""
    with store.write() as conn:
        conn.execute("DELETE FROM machines WHERE name = ?", (name,))
        conn.execute("DELETE FROM id_blocks WHERE first = ?", (block,))


def open_blocks(store: Store, name: str) -> None:
    """Give out ids from the blocks that are this machine's, and from no other."""
    conn = store.conn
    conn.execute("DELETE FROM id_ranges WHERE last NOT IN (SELECT last FROM id_blocks WHERE machine = ?)", (name,))
    for tier in TIERS:
        conn.execute(
            "INSERT INTO id_ranges SELECT ?1, 1 + max(first - 1,"
            " coalesce((SELECT last FROM counters c WHERE tier = ?1 AND b.first = 1 AND c.last <= b.last), 0),"
            " coalesce((SELECT max(number) FROM entries WHERE tier = ?1 AND number BETWEEN b.first AND b.last), 0)),"
            " last FROM id_blocks b WHERE machine = ?2 AND last NOT IN (SELECT last FROM id_ranges WHERE tier = ?1)",
            (tier, name),
        )


def mark_own(store: Store, link: Link) -> None:
    own = "(name IN (SELECT value FROM json_each(?1)))"
    store.conn.execute(
        f"UPDATE machines SET own = {own} WHERE own != {own}", [json.dumps([link.machine, *link.former])]
    )
