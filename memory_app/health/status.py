"""How the memory stands, as plain data for the command line and the MCP server."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import Any

from cron import job as jobs
from cron import schedulers, timetable
from memory_app.findings import Finding
from memory_app.health import hub, secrets
from memory_app.health.unread import catch_up_advice
from memory_tiered.clock import days_between, to_time
from memory_tiered.errors import MemoryTieredError
from memory_tiered.records import entries, pending, runs, sessions, usage
from memory_tiered.review import questions
from memory_tiered.storage import backups
from memory_tiered.storage.store import Store
from pipelines.harvest.stage import empty_harvests, survey
from pipelines.models import programs

_USAGE_DAYS = 30
_SHOWN = 10
_OVERDUE_DAYS = 3
_EMPTY_HARVESTS = 2


def status(store: Store) -> dict[str, Any]:
    latest = runs.latest_runs(store)
    scheduler = schedulers.chosen(jobs.Job(store.config))
    return {
        "store": str(store.config.db),
        "size": store.config.db.stat().st_size,
        "backups": len(backups.existing(store.config)),
        "tiers": _tiers(store),
        "own_notes": entries.count_notes(store),
        "sources": _sources(store),
        "last_night": {
            name: {"finished": run.finished, "outcome": run.outcome, "counts": run.counts, "problems": run.problems}
            for name, run in latest.items()
        },
        "next_night": timetable.next_night(store).isoformat(timespec="minutes") if scheduler else None,
        "scheduler": scheduler,
        "paused": store.config.pause_marker.exists(),
        "model": store.config.model.backend,
        "backlog": _backlog(store),
        "catch_up": catch_up_advice(store),
        "usage": _usage(store),
        "reach": usage.reach(store, _ago(store, _USAGE_DAYS)).totals(),
        "warnings": [
            f"{finding.problem} {finding.remedy}" for finding in (*night_findings(store), *hub.findings(store))
        ],
    }


def _ago(store: Store, days: int) -> str:
    return to_time(store.clock() - timedelta(days=days))


def _tiers(store: Store) -> dict[str, dict[str, int]]:
    now, week, month = (entries.counts(store, since) for since in ("", _ago(store, 7), _ago(store, 30)))
    return {
        tier: {"count": now.get(tier, 0), "last_7_days": week.get(tier, 0), "last_30_days": month.get(tier, 0)}
        for tier in entries.TIERS
    }


def _sources(store: Store) -> dict[str, dict[str, int]]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for transcript, reading in survey(store):
        found[transcript.agent].update(transcripts=1, unread=not reading, partial=bool(reading and reading.problems))
    for agent, count in sessions.count_by_agent(store).items():
        found[agent]["sessions"] = count
    names = ("sessions", "transcripts", "unread", "partial")
    return {agent: {name: int(found[agent][name]) for name in names} for agent in sorted(found)}


def _backlog(store: Store) -> dict[str, int]:
    return {
        "sessions_to_promote": len(sessions.awaiting_extraction(store)),
        "sessions_awaiting_model": sessions.count_awaiting_model(store),
        "proposals_to_merge": len(pending.proposals(store, "new")),
        "questions": len(questions.waiting_ids(store)),
    }


def _usage(store: Store) -> dict[str, dict[str, int]]:
    used = usage.usage(store, _ago(store, _USAGE_DAYS))
    return {name: dict(islice(counts.items(), _SHOWN)) for name, counts in used._asdict().items()}


def night_findings(store: Store) -> Iterator[Finding]:
    """Signs that the nights are not doing their work, though each may have ended cleanly."""
    yield from secrets.findings(store)
    latest = runs.latest_runs(store)
    for run in latest.values():
        if run.problems:
            more = f" (and {len(run.problems) - 1} more)" if len(run.problems) > 1 else ""
            yield Finding(run.stage, f"{run.stage}: {run.problems[0]}{more}", "Then run `memory-tiered run`.")
    newest = max((run.night for run in latest.values()), default=store.today())
    if days_between(newest, store.today()) > _OVERDUE_DAYS and not store.config.pause_marker.exists():
        yield Finding("night", f"No night has run since {newest}.", "Run `memory-tiered schedule install`.")
    if (empty := empty_harvests(store)) >= _EMPTY_HARVESTS:
        problem = f"The last {empty} harvests read new transcripts and found no messages of yours in them."
        yield Finding("harvest", problem, "An agent may have changed its format: upgrade memory-tiered.")
    yield from _model_findings(store)


def _model_findings(store: Store) -> Iterator[Finding]:
    """The program is sought as the scheduled job would seek it."""
    model, job = store.config.model, jobs.Job(store.config)
    if model.backend in ("none", "openai"):
        return
    try:
        variables = jobs.load(job.file).variables if job.file.exists() else os.environ
        programs.prepare(model.command[0] if model.backend == "command" else model.main_backend, variables)
    except MemoryTieredError as error:
        yield Finding("model", str(error), "If it has moved, run `memory-tiered schedule install` again.")
