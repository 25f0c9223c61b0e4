"""What the rest of the store must know of a hub: the other machines, and the ids that this one may give out."""

from collections.abc import Iterable

from memory_tiered.storage.store import Store

ELSEWHERE = "IN (SELECT name FROM machines WHERE NOT own AND NOT gone)"


def next_number(store: Store, tier: str) -> int:
    """From this machine's own block, or else one more than any that the store has seen."""
    leased = store.conn.execute(
        "UPDATE id_ranges SET next = next + 1"
        " WHERE tier = ?1 AND last = (SELECT min(last) FROM id_ranges WHERE tier = ?1 AND next <= last)"
        " RETURNING next - 1",
        (tier,),
    ).fetchall()
    following = "SELECT coalesce(max(last), 0) + 1 FROM counters WHERE tier = ?"
    number = int((leased or store.conn.execute(following, (tier,)).fetchall())[0][0])
    note_number(store, tier, number)
    return number


def note_number(store: Store, tier: str, number: int) -> None:
    """It is in use, and is never given out again."""
    conn = store.conn
    conn.execute(
        "INSERT INTO counters VALUES (?1, ?2) ON CONFLICT (tier) DO UPDATE SET last = max(last, ?2)", (tier, number)
    )
    conn.execute("UPDATE id_ranges SET next = ?2 + 1 WHERE tier = ?1 AND ?2 BETWEEN next AND last", (tier, number))


def others(store: Store) -> list[str]:
    """The machines that share this memory, by name."""
    return [row[0] for row in store.conn.execute(f"SELECT name FROM machines WHERE name {ELSEWHERE} ORDER BY name")]


def present_ids(store: Store, ids: Iterable[str], time: str) -> list[str]:
    """What the ids that were shown at that time are now. They changed if the store has since joined a hub."""
    query = "SELECT coalesce((SELECT new FROM former_ids WHERE old = ?1 AND until >= ?2), ?1)"
    parts = (each.partition(".") for each in ids)
    return [store.conn.execute(query, (entry_id, time)).fetchone()[0] + dot + n for entry_id, dot, n in parts]
