"""The lines that a model wrote for the daily report, each kept with the session and the day that it tells of."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field

from memory_tiered.records import sessions
from memory_tiered.records.sessions import StoredSession
from memory_tiered.storage.store import Store

CARRIED_DAYS = 30  # for which a report shows what an earlier session left open


@dataclass
class LeftOpen:
    text: str
    waits: bool  # it stays to be done, and so is carried over to later days
    closed: str = ""  # the day on which it was done or dropped


@dataclass
class ReportedDay:
    last_turn: int  # of that day, when the lines were written
    is_told: bool = True  # if not, the model gave nothing usable, and code speaks for it
    done: list[str] = field(default_factory=list)
    solved: list[str] = field(default_factory=list)
    open: list[LeftOpen] = field(default_factory=list)


def days_of(session: StoredSession) -> dict[str, ReportedDay]:
    return {
        day: ReportedDay(**fields | {"open": [LeftOpen(**each) for each in fields["open"]]})
        for day, fields in json.loads(session.report).items()
    }


def waiting_days(store: Store, session: StoredSession) -> list[str]:
    """Those that have no lines yet, or have had more turns since."""
    if session.reported == session.last_turn:
        return []
    written = {day: each.last_turn for day, each in days_of(session).items()}
    return [day for day, last in sessions.last_turn_by_day(store, session.entry).items() if written.get(day) != last]


def keep(store: Store, entry_id: str, days: Mapping[str, ReportedDay]) -> None:
    report = json.dumps({day: asdict(days[day]) for day in sorted(days)}, ensure_ascii=False)
    with store.write() as conn:
        conn.execute("UPDATE sessions SET report = ?, reported = 0 WHERE entry = ?", (report, entry_id))
        if not waiting_days(store, sessions.get(store, entry_id)):
            conn.execute("UPDATE sessions SET reported = last_turn WHERE entry = ?", (entry_id,))
        store.touch(entry_id)


def withdraw_around(store: Store, entry_ids: Collection[str]) -> None:
    """For sessions that lose turns. One line may sum up several of a day, so their neighbours' lines go too."""
    with store.write() as conn:
        withdrawn = conn.execute(
            "UPDATE sessions SET report = '{}', reported = 0 WHERE entry IN ("
            " SELECT near.entry FROM sessions losing CROSS JOIN sessions near"
            " WHERE losing.entry IN (SELECT value FROM json_each(?)) AND near.report != '{}'"
            " AND julianday(near.started) <= julianday(losing.ended) + 1.1"
            " AND julianday(near.ended) >= julianday(losing.started) - 1.1) RETURNING entry",
            (json.dumps(list(entry_ids)),),
        ).fetchall()
        for (entry_id,) in withdrawn:
            store.touch(entry_id)
