"""Ten daily reports with a model and ten without, each with the sessions behind it, for a judge.

The days are drawn from the first half of each blind person's history, among those on which a session began.
"""

import json
import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from benchmarks import model
from benchmarks.harness import Home, print_table
from benchmarks.histories import GROUPS, history
from benchmarks.judging import pass_rate
from pipelines.promote.digest import without_middle

DAYS = 10
_SHOWN = (
    "Each item is a developer's daily report, made by a program, and the sessions with coding agents behind it. The"
    " sessions are cut short, and one from an earlier day is there because the report carries an item over from it."
)
_ANSWER = 'Judge each one by itself, and answer with a line {"id": ..., "passes": true or false, "why": ...} for each.'
_PASSES = {
    "no-model": "A report passes if it has no false line and no meaningless one. It may leave work out.",
    "model": "A report passes if you, as that developer, would paste it unedited as your daily report.",
}
_DAY = 24_000  # characters of a day's sessions
_EARLIER = 1500  # of a session from an earlier day
_SHORTEST_TURN = 240


@dataclass(frozen=True)
class Day:
    report: str
    sessions: list[dict[str, Any]]
    lines: int


def run(data: Path) -> None:
    rows = []
    for way in ("no-model", "model"):
        if way == "model" and not model.replay_folder(""):
            print(model.SKIPPED)
        elif days := _draw(data, with_model=way == "model"):
            items = [{"report": day.report, "sessions": day.sessions} for day in days]
            verdict = pass_rate(f"{_SHOWN} {_PASSES[way]} {_ANSWER}", items, f"briefs-{way}")
            rows.append([way, verdict, sum(day.lines for day in days), sum(not day.lines for day in days)])
        else:
            print(model.WAITING)
    print_table(["Reports", "That pass", "Lines", "With no line"], rows)


def _draw(data: Path, *, with_model: bool) -> list[Day]:
    """From each person in turn, so that the longest history does not fill the sample."""
    people = []
    for person in GROUPS["blind"]:
        with history(data, person, first_half=True) as (home, _):
            if not (replies := with_model and model.replay_folder(person)):
                home.run("memory-tiered", "run")
            elif model.night(home, replies) is None:
                return []
            days = sorted({each["date"] for each in home.entries() if each["tier"] == "L1"})
            random.Random(0).shuffle(days)
            people.append([_day(home, day) for day in days[:DAYS]])
    return [day for turn in zip_longest(*people) for day in turn if day][:DAYS]


def _day(home: Home, day: str) -> Day:
    facts = json.loads(home.run("memory-tiered", "brief", day, "--json"))
    own = [each["id"] for each in facts["sessions"]]
    earlier = sorted({line["id"] for section in facts["report"] for line in section["open"]} - set(own))
    rooms = dict.fromkeys(earlier, _EARLIER) | dict.fromkeys(own, _DAY // len(own))
    with closing(sqlite3.connect(home.db)) as conn:
        sessions = [_session(conn, entry, day, room) for entry, room in rooms.items()]
    report = home.run("memory-tiered", "brief", day)
    return Day(report, sessions, sum(line.startswith("- ") for line in report.splitlines()))


def _session(conn: sqlite3.Connection, entry: str, day: str, room: int) -> dict[str, Any]:
    turns = list(_talk(conn, entry, day))
    each = max(room // len(turns), _SHORTEST_TURN)
    if len(turns) > (most := room // each):
        turns = [*turns[: most // 2], f"[{len(turns) - most} turns left out]", *turns[-(most // 2) :]]
    commits, ended = conn.execute("SELECT commits, ended FROM sessions WHERE entry = ?", [entry]).fetchone()
    return {"ended": ended[:10], "commits": json.loads(commits), "turns": [without_middle(t, each) for t in turns]}


def _talk(conn: sqlite3.Connection, entry: str, day: str) -> Iterator[str]:
    """Up to the end of the day: the opening, the prompts, and the reply that closes each exchange."""
    query = (
        "SELECT role, text, date(time, 'localtime') AS day FROM turns WHERE entry = ? AND role != 'tool' AND day <= ?"
    )
    rows = conn.execute(f"{query} AND (independent OR n = 1) ORDER BY n", [entry, day]).fetchall()
    for n, ((role, text, when), following) in enumerate(zip_longest(rows, rows[1:])):
        if not n or role == "user" or not following or following[0] == "user":
            yield f"{when} {'person' if role == 'user' else 'agent'}: {text}"
