"""How the nights stand, as far as the start of a session needs to know."""

import sqlite3
from datetime import datetime, timedelta

# Each slot's time, and the day for which cron.timetable last marked it done.
_SLOTS = """
SELECT slot.value, coalesce((SELECT value FROM state WHERE name = 'night.' || slot.key), '')
FROM json_each((SELECT value FROM state WHERE name = 'schedule')) slot"""
_FAILING = """
SELECT stage FROM stage_runs WHERE outcome = 'failed' AND id IN (SELECT max(id) FROM stage_runs GROUP BY stage)
ORDER BY id"""


def is_overdue(conn: sqlite3.Connection) -> bool:
    """Whether some stage's time has come round since it last ran. `run --due` has the last word."""
    ahead = (datetime.now() + timedelta(days=2)).date().isoformat()  # only a wrong clock records a later day
    return any(not _last_day(time_of_day) <= done <= ahead for time_of_day, done in conn.execute(_SLOTS))


def news(conn: sqlite3.Connection) -> str:
    """One line for the start of a session, or an empty string if all is quiet."""
    if failing := [row[0] for row in conn.execute(_FAILING)]:
        return f"The nights have been failing ({', '.join(failing)}). Tell the user: `memory-tiered status` says why."
    (count,) = conn.execute("SELECT count FROM waiting_questions").fetchone()
    if not count:
        return ""
    waiting = "1 question about the memory is" if count == 1 else f"{count} questions about the memory are"
    return f'{waiting} waiting for the user, who can say "review my memory" or run `memory-tiered review`.'


def _last_day(time_of_day: str) -> str:
    """The day on which the clock last showed this time."""
    now = datetime.now()
    return (now.date() - timedelta(days=now.time().isoformat() < time_of_day)).isoformat()
