"""What an entry rests on, and how far it is trusted as a result."""

from collections.abc import Collection
from dataclasses import dataclass

from memory_tiered.records import holds
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import clean

_TRUST_BY_ORIGIN = {"said": 0.9, "observed": 0.7, "inferred": 0.5, "imported": 0.4}
_DOUBT_LEFT_BY_CONFIRMATION = 0.7
_TRUST_LEFT_BY_OUTDATED = 0.5

# The turns under an entry: its own evidence, and that of the current lessons that it cites.
_TURNS_UNDER = """
    FROM evidence v JOIN turns t ON t.id = v.turn JOIN sessions s ON s.entry = t.entry
    WHERE t.independent AND v.outdated IS NULL AND v.entry IN (
        SELECT ?1 UNION ALL
        SELECT lesson FROM supports p JOIN entries l ON l.id = p.lesson
        WHERE p.entry = ?1 AND l.status = 'current')
"""


@dataclass(frozen=True)
class Quote:
    turn: str
    quote: str
    role: str
    time: str
    agent: str
    session: str  # the L1 entry
    project: str | None


def quotes(store: Store, entry_id: str, *, outdated: bool = False) -> list[Quote]:
    """A lesson's evidence, oldest first. With `outdated`, also that of a text which the night replaced."""
    rows = store.conn.execute(
        "SELECT v.turn, v.quote, t.role, t.time, e.agent, e.id AS session, e.project"
        " FROM evidence v JOIN turns t ON t.id = v.turn JOIN entries e ON e.id = t.entry"
        " WHERE v.entry = ? AND (v.outdated IS NULL OR ?) ORDER BY t.time, t.n",
        (entry_id, outdated),
    )
    return [Quote(**row) for row in rows]


def said_since(store: Store, time: str) -> dict[str, list[tuple[str, str]]]:
    """By lesson, the session and the time of each turn of the person's that it cites from then on, oldest first."""
    rows = store.conn.execute(
        "SELECT v.entry, t.entry, t.time FROM turns t JOIN evidence v ON v.turn = t.id"
        " WHERE t.role = 'user' AND t.time >= ? AND v.outdated IS NULL ORDER BY t.time, t.n",
        (time,),
    )
    said: dict[str, list[tuple[str, str]]] = {}
    for lesson, session, when in rows:
        said.setdefault(lesson, []).append((session, when))
    return said


def voices(store: Store, entry_id: str) -> list[str]:
    """One name for each independent session under an entry."""
    return [row[0] for row in store.conn.execute(f"SELECT DISTINCT s.voice {_TURNS_UNDER}", (entry_id,))]


def cite(store: Store, entry_id: str, turn_id: str, quote: str) -> bool:
    """Add a turn to a lesson's evidence. Returns whether it is new."""
    with store.write() as conn:
        added = conn.execute(
            "INSERT OR IGNORE INTO evidence VALUES (?, ?, ?, ?, NULL)", (entry_id, turn_id, clean(quote), store.night)
        ).rowcount
        if added:
            weigh(store, entry_id)
    return added > 0


def uncite(store: Store, entry_id: str, turn_ids: Collection[str]) -> None:
    with store.write() as conn:
        conn.executemany("DELETE FROM evidence WHERE entry = ? AND turn = ?", [(entry_id, t) for t in turn_ids])
        weigh(store, entry_id)


def outdate(store: Store, entry_id: str) -> None:
    """The lesson is about to say the opposite, so what supported it must not count for the new text."""
    with store.write() as conn:
        conn.execute("UPDATE evidence SET outdated = ? WHERE entry = ? AND outdated IS NULL", (store.today(), entry_id))
        weigh(store, entry_id)


def reinstate(store: Store, entry_id: str, turn_ids: Collection[str]) -> None:
    """The lesson says again what these turns supported."""
    with store.write() as conn:
        conn.executemany(
            "UPDATE evidence SET outdated = NULL WHERE entry = ? AND turn = ?", [(entry_id, t) for t in turn_ids]
        )
        weigh(store, entry_id)


def citing(store: Store, turn_id: str) -> list[tuple[str, str, bool]]:
    """Each lesson that cites a turn, with its quote and whether that is outdated."""
    rows = store.conn.execute("SELECT entry, quote, outdated FROM evidence WHERE turn = ? ORDER BY entry", (turn_id,))
    return [(entry_id, quote, outdated is not None) for entry_id, quote, outdated in rows]


def rest_on(store: Store, entry_id: str, lesson_ids: Collection[str]) -> bool:
    """Make these the lessons of an L3 entry. Returns whether that changed anything."""
    with store.write() as conn:
        before = {row[0] for row in conn.execute("SELECT lesson FROM supports WHERE entry = ?", (entry_id,))}
        changed = before.symmetric_difference(lesson_ids)
        if changed:
            conn.execute("DELETE FROM supports WHERE entry = ?", (entry_id,))
            conn.executemany("INSERT INTO supports VALUES (?, ?)", [(entry_id, each) for each in set(lesson_ids)])
            weigh(store, entry_id)
        for lesson_id in changed:
            store.touch(lesson_id)
    return bool(changed)


def dependants(store: Store, lesson_id: str) -> list[str]:
    """The current L3 entries that rest on a lesson."""
    rows = store.conn.execute(
        "SELECT e.id FROM supports s JOIN entries e ON e.id = s.entry WHERE s.lesson = ? AND e.status = 'current'",
        (lesson_id,),
    )
    return [row[0] for row in rows]


def set_flag(store: Store, entry_id: str, flagged: bool) -> None:
    with store.write() as conn:
        if conn.execute(
            "UPDATE entries SET flagged = ?1 WHERE id = ?2 AND flagged != ?1", (flagged, entry_id)
        ).rowcount:
            store.touch(entry_id)


def weigh(store: Store, entry_id: str) -> None:
    """Work out again an entry's count of sessions and its trust and its hold, and those of what rests on it."""
    with store.write() as conn:
        tier, origin = conn.execute("SELECT tier, origin FROM entries WHERE id = ?", (entry_id,)).fetchone()
        count, newest = conn.execute(
            "SELECT 1, max(ended) FROM sessions WHERE entry = ?1"
            if tier == "L1"
            else f"SELECT count(DISTINCT s.voice), max(t.time) {_TURNS_UNDER}",
            (entry_id,),
        ).fetchone()
        conn.execute(
            "UPDATE entries SET evidence_count = ?, confirmed = ?, trust = ? WHERE id = ?",
            (count, newest, _trust(store, entry_id, origin, count), entry_id),
        )
        holds.settle(store, entry_id)
        store.touch(entry_id)
        for dependant in dependants(store, entry_id):
            weigh(store, dependant)


def _trust(store: Store, entry_id: str, origin: str, sessions: int) -> float:
    # Feedback is about a text, so it lapses when the text changes.
    helped, outdated = store.conn.execute(
        "SELECT total(verdict = 'helped'), total(verdict = 'outdated') FROM feedback f"
        " JOIN versions v USING (entry, version) JOIN entries e ON e.id = f.entry AND e.text = v.text"
        " WHERE f.entry = ?",
        (entry_id,),
    ).fetchone()
    confirmations = max(sessions - 1, 0) + helped
    doubt = (1 - _TRUST_BY_ORIGIN[origin]) * _DOUBT_LEFT_BY_CONFIRMATION**confirmations
    return round(float((1 - doubt) * _TRUST_LEFT_BY_OUTDATED**outdated), 3)
