"""The lists of ids and names that the vault and the briefs show. They are seen from no project, so none is sealed."""

import json
from collections.abc import Iterable, Sequence

from memory_query.store import VISIBLE
from memory_tiered.records.entries import NIGHT_ACTORS, NO_NOTE
from memory_tiered.storage.store import Store

_SHARED = f"(SELECT * FROM entry_records WHERE {NO_NOTE} AND {VISIBLE}) e"
# Without the hint, SQLite expects few rows, and sorts the whole table for the newest of them.
_CURRENT = f"{_SHARED} WHERE likely(status = 'current')"
_NEWEST = "date DESC, number DESC"
_WEIGHTIEST = "kind = 'draft', pinned DESC, evidence_count DESC, number"
# The night dates a new lesson by its evidence. Anything else belongs to the day on which it was done.
# This is a day or a time, and is spelt as the index versions_by_moment has it.
_MOMENT = (
    f"CASE WHEN (v.version = 1 OR v.action = 'change') AND v.actor IN {NIGHT_ACTORS} THEN v.date ELSE v.recorded END"
)
_DAY = f"CASE length({_MOMENT}) WHEN 10 THEN v.date ELSE date(v.recorded, 'localtime') END"
_EVENTS = f"""
    versions v CROSS JOIN {_SHARED} ON e.id = v.entry
    LEFT JOIN versions before ON before.entry = v.entry AND before.version = v.version - 1
    WHERE e.tier != 'L1' AND (v.version = 1 OR (v.text, v.status) IS NOT (before.text, before.status))
"""


def _column(store: Store, sql: str, **values: object) -> list[str]:
    return [row[0] for row in store.conn.execute(sql, {"here": None, **values})]


def _ids(store: Store, source: str, order: str, limit: int = -1, **values: object) -> list[str]:
    return _column(store, f"SELECT id FROM {source} ORDER BY {order} LIMIT {limit}", **values)


def everything(store: Store) -> list[str]:
    return _column(store, f"SELECT id FROM {_SHARED}")


def numbered(store: Store, tier: str, first: int, last: int) -> list[str]:
    source = f"{_SHARED} WHERE tier = :tier AND number BETWEEN :first AND :last"
    return _ids(store, source, _NEWEST, tier=tier, first=first, last=last)


def first_numbers(store: Store, size: int) -> list[tuple[str, int]]:
    """The tier and the lowest number of each block of `size` numbers that has an entry, from L3 down."""
    query = f"""
        WITH blocks (tier, first) AS (
            VALUES ('L1', 1 - :size), ('L2', 1 - :size), ('L3', 1 - :size)
            UNION ALL
            SELECT tier, (SELECT number FROM {_SHARED} WHERE e.tier = blocks.tier
                          AND number >= first - ((first - 1) % :size) + :size ORDER BY number LIMIT 1)
            FROM blocks WHERE first NOT NULL)
        SELECT * FROM blocks WHERE first > 0 ORDER BY 1 DESC, 2"""
    return store.conn.execute(query, {"here": None, "size": size}).fetchall()


def newest(store: Store, limit: int) -> list[str]:
    return _ids(store, f"{_CURRENT} AND tier != 'L1' AND kind != 'draft'", _NEWEST, limit)


def principles(store: Store, category: str | None = None, limit: int = -1) -> list[str]:
    source = f"{_CURRENT} AND tier = 'L3' AND coalesce(category = :category, 1)"
    return _ids(store, source, _WEIGHTIEST, limit, category=category)


def categories(store: Store) -> list[str]:
    return _column(store, f"SELECT DISTINCT category FROM {_CURRENT} AND tier = 'L3'")


def projects(store: Store) -> list[str]:
    return _column(
        store, f"SELECT name FROM projects WHERE EXISTS (SELECT 1 FROM {_SHARED} WHERE project = name) ORDER BY 1"
    )


def projects_by_last_work(store: Store) -> list[str]:
    last = f"SELECT date FROM {_CURRENT} AND project = name ORDER BY date DESC LIMIT 1"
    return _column(store, f"SELECT name, ({last}) AS last FROM projects WHERE last NOT NULL ORDER BY last DESC, name")


def of_project(store: Store, project: str, tier: str, limit: int) -> list[str]:
    """Its current sessions or lessons, or the principles that hold in it or rest on a lesson of its."""
    rests = "SELECT s.entry FROM entries l CROSS JOIN supports s ON s.lesson = l.id WHERE l.project = :project"
    belongs = f"(project = :project OR id IN ({rests}))" if tier == "L3" else "project = :project"
    order = {"L1": _NEWEST, "L2": f"pinned DESC, {_NEWEST}", "L3": _WEIGHTIEST}[tier]
    return _ids(store, f"{_CURRENT} AND tier = :tier AND {belongs}", order, limit, project=project, tier=tier)


def ended_in(store: Store, project: str, limit: int) -> list[str]:
    return _ids(store, f"{_SHARED} WHERE status != 'current' AND project = :project", _NEWEST, limit, project=project)


def lessons_from(store: Store, session_id: str) -> list[str]:
    cited = "SELECT v.entry FROM turns t JOIN evidence v ON turn = t.id WHERE t.entry = :session"
    return _ids(store, f"{_SHARED} WHERE id IN ({cited})", "number", session=session_id)


def events(store: Store, day: str, start: str, end: str, *, in_order: bool) -> Iterable[tuple[str, str]]:
    """The id each time on that day that a lesson or a principle was new, changed, ended or merged, and which."""
    return store.conn.execute(
        "SELECT v.entry, CASE WHEN v.version = 1 THEN 'new' WHEN v.status = 'current' THEN 'changed' ELSE v.status END"
        f" FROM {_EVENTS} AND ({_MOMENT} = :day OR ({_MOMENT} >= :start AND {_MOMENT} < :end)) AND {_DAY} = :day"
        + " ORDER BY e.tier, e.number, v.version"
        * in_order,
        {"here": None, "day": day, "start": start, "end": end},
    )


def event_days(store: Store, among: Sequence[str] | None = None) -> set[str]:
    """The days on which these entries, or any, have an event."""
    only = "" if among is None else " AND v.entry IN (SELECT value FROM json_each(:ids))"
    return set(_column(store, f"SELECT DISTINCT {_DAY} FROM {_EVENTS}{only}", ids=json.dumps(among)))


def sessions_between(store: Store, start: str, end: str) -> list[str]:
    source = (
        f"sessions s JOIN {_SHARED} ON e.id = s.entry WHERE started < :end AND ended >= :start"
        " AND EXISTS (SELECT 1 FROM turns t WHERE t.entry = s.entry AND time >= :start AND time < :end)"
    )
    return _ids(store, source, "started, number", start=start, end=end)


def every_day_worked(store: Store) -> set[str]:
    return set(_column(store, f"SELECT DISTINCT date(time, 'localtime') FROM turns t JOIN {_SHARED} ON e.id = t.entry"))


def searches_missed(store: Store, start: str, end: str) -> list[str]:
    query = (
        f"SELECT query FROM recalls r JOIN {_SHARED} ON e.id = r.session"
        " WHERE time >= :start AND time < :end AND query != '' AND r.entries = '[]' ORDER BY time, query"
    )
    return _column(store, query, start=start, end=end)
