"""The night's records: how each stage went, and how each transcript looked when it was read."""

import json
from typing import NamedTuple

from memory_tiered.report import Outcome, Report
from memory_tiered.storage.store import Store

_KEPT_RUNS_PER_STAGE = 60


class StageRun(NamedTuple):
    stage: str
    night: str
    started: str
    finished: str
    outcome: Outcome
    counts: dict[str, int]
    problems: list[str]


class Reading(NamedTuple):
    key: str
    stamp: str
    problems: list[str]


def record_stage(store: Store, report: Report, started: str) -> None:
    with store.write() as conn:
        conn.execute(
            "INSERT INTO stage_runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (
                report.stage,
                store.night or store.today(),
                started,
                store.now(),
                report.outcome,
                json.dumps(+report.counts),
                json.dumps(report.problems, ensure_ascii=False),
            ),
        )
        conn.execute(
            "DELETE FROM stage_runs WHERE id IN"
            " (SELECT id FROM stage_runs WHERE stage = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            (report.stage, _KEPT_RUNS_PER_STAGE),
        )


def stage_runs(store: Store, stage: str | None = None) -> list[StageRun]:
    """Newest first."""
    rows = store.conn.execute(
        "SELECT stage, night, started, finished, outcome, counts, problems FROM stage_runs"
        " WHERE ?1 IS NULL OR stage = ?1 ORDER BY id DESC",
        (stage,),
    )
    return [StageRun(**dict(row) | {name: json.loads(row[name]) for name in ("counts", "problems")}) for row in rows]


def last_start(store: Store) -> str:
    """The latest time at which a recorded stage started, or "" if none has."""
    return str(store.conn.execute("SELECT coalesce(max(started), '') FROM stage_runs").fetchone()[0])


def latest_runs(store: Store) -> dict[str, StageRun]:
    return {run.stage: run for run in reversed(stage_runs(store))}


def readings(store: Store) -> dict[str, Reading]:
    rows = store.conn.execute("SELECT * FROM transcripts")
    return {row["key"]: Reading(**dict(row) | {"problems": json.loads(row["problems"])}) for row in rows}


def record_reading(store: Store, reading: Reading) -> None:
    with store.write() as conn:
        conn.execute(
            "REPLACE INTO transcripts VALUES (?, ?, ?)",
            (reading.key, reading.stamp, json.dumps(reading.problems, ensure_ascii=False)),
        )
