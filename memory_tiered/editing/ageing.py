"""Time passing: what is unused loses strength, and what has a last day ends on it."""

from functools import cache

from memory_tiered.clock import days_between
from memory_tiered.records import entries, usage, versions
from memory_tiered.report import Report
from memory_tiered.storage.store import Store

_HALF_LIFE_DAYS = 90  # for a lesson seen once; each further session or use adds as much again
_WEAKEST = 0.3  # decay lowers a rank, and never hides
_WRITTEN_AT_ONCE = 5000  # after a long break, nearly every lesson has faded


def age(store: Store, report: Report) -> None:
    with store.write():
        report.counts["expired too early, and back"] += _resume(store)
        report.counts["expired"] += _expire(store)
    report.counts["changed in strength"] += _decay(store)


def strength(idle_days: int, occasions: int) -> float:
    fading: float = 0.5 ** (max(idle_days, 0) / (_HALF_LIFE_DAYS * max(occasions, 1)))
    # In steps, so that most nights leave most entries alone.
    return round(20 * (_WEAKEST + (1 - _WEAKEST) * fading)) / 20


def _expire(store: Store) -> int:
    due = entries.select(store, "status = 'current' AND expires <= ?", [store.today()])
    for entry in due:
        versions.revise(store, entry.id, "expire", "extract", status="ended", pinned=False, date=entry.expires)
    return len(due)


def _resume(store: Store) -> int:
    """Bring back, as it was, what a clock that ran ahead has ended."""
    if not store.conn.execute("SELECT 1 FROM versions WHERE recorded <= ?", (store.now(),)).fetchone():
        return 0  # it is earlier than the store itself, so this time the clock is behind
    early = entries.select(
        store,
        "status = 'ended' AND expires > ? AND (id, version) IN"
        " (SELECT entry, version FROM versions WHERE action = 'expire')",
        [store.today()],
    )
    for entry in early:
        versions.revise(
            store, entry.id, "resume", "extract", **entries.content_of(entries.history(store, entry.id)[-2])
        )
    return len(early)


def _decay(store: Store) -> int:
    used = usage.last_used(store)
    rows = store.conn.execute(
        "SELECT id, strength, pinned OR origin = 'said', evidence_count, max(date, coalesce(confirmed, ''))"
        f" FROM entries WHERE tier != 'L1' AND status = 'current' AND {entries.NO_NOTE}"
        " AND NOT ((pinned OR origin = 'said') AND strength = 1)"
    )
    today, changes = store.today(), []
    strength_since = cache(lambda day, occasions: strength(days_between(day, today), occasions))
    for entry_id, before, is_lasting, sessions, confirmed in rows:
        uses, last_use = used.get(entry_id, (0, ""))
        after = 1.0 if is_lasting else strength_since(max(confirmed, last_use)[:10], sessions + uses)
        if after != before:
            changes.append((after, entry_id))
    for start in range(0, len(changes), _WRITTEN_AT_ONCE):
        with store.write() as conn:
            conn.executemany("UPDATE entries SET strength = ? WHERE id = ?", changes[start : start + _WRITTEN_AT_ONCE])
    return len(changes)
