"""How memory is used: what was recalled, missed, said again, and vouched for."""

import json
from collections import Counter, defaultdict
from typing import NamedTuple

from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store

_RECALLED = "FROM recalls r, json_each(r.entries) j"


class Usage(NamedTuple):
    """Counts by entry id, or by query, most frequent first. Sealed projects are left out."""

    recalled: dict[str, int]
    missed: dict[str, int]
    repeated: dict[str, int]


class Reach(NamedTuple):
    """Whether lessons did their job. Each counts once a session, and sealed projects are left out."""

    given: int
    sessions: int  # in which anything was given
    said_again: dict[str, int]  # by entry, though it was stored when the session began
    said_again_after_given: int

    def totals(self) -> dict[str, int]:
        return self._asdict() | {"said_again": sum(self.said_again.values())}


def reach(store: Store, since: str, until: str = "9") -> Reach:
    given, sessions = store.conn.execute(
        f"SELECT count(*), count(DISTINCT session) FROM (SELECT DISTINCT r.session, j.value {_RECALLED}"
        " JOIN entry_records e ON e.id = j.value JOIN entry_records s ON s.id = r.session"
        " WHERE r.time >= ? AND r.time < ? AND e.tier != 'L1' AND NOT e.sealed AND NOT s.sealed)",
        (since, until),
    ).fetchone()
    repeats = store.conn.execute(
        f"SELECT p.entry, max(EXISTS (SELECT 1 {_RECALLED} WHERE r.session = p.session AND j.value = p.entry"
        " AND r.time < p.time)) FROM repeats p JOIN entry_records e ON e.id = p.entry"
        " WHERE p.time >= ? AND p.time < ? AND NOT e.sealed GROUP BY p.entry, p.voice",
        (since, until),
    ).fetchall()
    said_again = dict(Counter(entry for entry, _ in repeats).most_common())
    return Reach(given, sessions, said_again, sum(was_given for _, was_given in repeats))


def said_again(store: Store, since: str) -> set[str]:
    """The lessons that the person had to repeat, sealed ones too."""
    return {row[0] for row in store.conn.execute("SELECT entry FROM repeats WHERE time >= ?", (since,))}


def recalled_texts(store: Store, session_id: str, until: str) -> list[str]:
    """What a session had been given from memory by that time, in any version."""
    rows = store.conn.execute(
        f"WITH given AS (SELECT j.value AS id {_RECALLED} WHERE r.session = ? AND r.time <= ?)"
        " SELECT text FROM versions WHERE entry IN given UNION SELECT text FROM turns WHERE id IN given",
        (session_id, until),
    )
    return [row[0] for row in rows]


def last_used(store: Store) -> dict[str, tuple[int, str]]:
    """For each entry that was recalled or that helped: in how many sessions, and when last."""
    rows = store.conn.execute(
        "SELECT id, count(DISTINCT occasion), max(time) FROM ("
        f" SELECT j.value AS id, r.session AS occasion, r.time {_RECALLED}"
        " UNION ALL SELECT entry, time, time FROM feedback WHERE verdict = 'helped') GROUP BY id"
    )
    return {entry_id: (count, time) for entry_id, count, time in rows}


def usage(store: Store, since: str = "") -> Usage:
    def counts(sql: str) -> dict[str, int]:
        return dict(store.conn.execute(f"{sql} GROUP BY 1 ORDER BY 2 DESC, 1", (since,)).fetchall())

    return Usage(
        recalled=counts(
            f"SELECT e.id, count(DISTINCT r.session) {_RECALLED} JOIN entry_records e ON e.id = j.value"
            " WHERE r.time >= ? AND NOT e.sealed"
        ),
        missed=counts(
            "SELECT r.query, count(*) FROM recalls r JOIN entry_records s ON s.id = r.session"
            " WHERE r.time >= ? AND r.query != '' AND r.entries = '[]' AND NOT s.sealed"
        ),
        repeated=reach(store, since).said_again,
    )


def recalled_before_turns(store: Store, since: str, turns: int) -> dict[str, list[str]]:
    """For each of the person's first few `turns` after an agent read memory, the entries that it had read."""
    rows = store.conn.execute(
        "SELECT t.id, r.entries FROM recalls r JOIN turns t ON t.id IN (SELECT id FROM turns"
        " WHERE entry = r.session AND role = 'user' AND time >= r.time ORDER BY n LIMIT ?) WHERE r.time >= ?",
        (turns, since),
    )
    found: defaultdict[str, list[str]] = defaultdict(list)
    for turn_id, ids in rows:
        found[turn_id] += json.loads(ids)
    return found


def last_verdicts(store: Store) -> dict[str, tuple[str, str]]:
    """The newest feedback on each entry's present text."""
    rows = store.conn.execute(
        "SELECT f.entry, f.verdict, f.time FROM feedback f JOIN versions v USING (entry, version)"
        " JOIN entries e ON e.id = f.entry AND e.text = v.text ORDER BY f.time, f.rowid"
    )
    return {entry: (verdict, time) for entry, verdict, time in rows}


def last_vouched(store: Store, entry: Entry) -> str:
    """When the person last edited the entry, or it was last said to have helped."""
    (time,) = store.conn.execute(
        "SELECT max(time) FROM (SELECT time FROM feedback WHERE entry = ?1 AND verdict = 'helped'"
        " UNION ALL SELECT recorded FROM versions WHERE entry = ?1 AND actor = 'person'"
        " AND (version > 1 OR date(recorded, 'localtime') = date) AND action NOT IN ('pin', 'unpin'))",
        [entry.id],
    ).fetchone()
    return time or ""


def last_active(store: Store, project: str) -> str:
    """The last day of a session in the project, of a lesson about it, or of the person's edit to one."""
    (day,) = store.conn.execute(
        "SELECT max(day) FROM ("
        " SELECT max(date, coalesce(date(confirmed, 'localtime'), '')) AS day FROM entries WHERE project = ?1"
        " UNION ALL SELECT date(recorded, 'localtime') FROM versions v JOIN entries e ON e.id = v.entry"
        " WHERE e.project = ?1 AND v.actor = 'person' AND v.version > 1)",
        [project],
    ).fetchone()
    return str(day)
