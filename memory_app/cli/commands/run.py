"""`memory-tiered run`."""

import os
from pathlib import Path

import click

from cron import job as jobs
from memory_app.cli import common, running
from memory_app.cli.commands import demo
from memory_app.night import stages, unattended
from memory_tiered.config import Config
from memory_tiered.records import entries
from pipelines.harvest.sources import find_transcripts


@click.command("run")
@click.option("--due", is_flag=True, help="Run only what the timetable owes, and print nothing if that is nothing.")
@click.option("--job", type=Path, hidden=True)
@click.option("--from-hook", is_flag=True, hidden=True)
@click.option("--or-demo", is_flag=True, hidden=True)
@common.dry_run_option
@common.json_option
def command(due: bool, job: Path | None, from_hook: bool, or_demo: bool, dry_run: bool, as_json: bool) -> None:
    """Run a whole night now."""
    common.speak()
    if due:
        _run_due(job, from_hook, dry_run, as_json)
    elif or_demo and not common.config().db.exists() and not _has_history(common.config()):
        if not as_json:
            common.tell("No agent history was found on this machine, so here is the demo.")
        click.get_current_context().invoke(demo.command, as_json=as_json)
    else:
        _run_all(dry_run, as_json)


def _run_due(job: Path | None, from_hook: bool, dry_run: bool, as_json: bool) -> None:
    with unattended.alarm_on_error():
        if job:
            os.environ.update(jobs.load(job).variables)
        store = common.open_store(create=True, dry_run=dry_run)
        running.prepare(store, from_hook=from_hook)
        reports = unattended.run_due(store, scheduled=job is not None)
    if reports or as_json:
        running.print_reports(reports, dry_run=dry_run, as_json=as_json)
        if not as_json:
            running.print_catch_up(store)
    running.exit_if_failed(reports)


def _run_all(dry_run: bool, as_json: bool) -> None:
    store = common.open_store(create=True, dry_run=dry_run)
    is_empty = not (entries.counts(store) or store.config.notes) and not _has_history(store.config)
    reports = running.run(store, stages.STAGES, quiet=as_json or is_empty)
    if is_empty and not as_json and not entries.counts(store):
        where = store.config.file
        common.tell(f"No agent history was found. Try `memory-tiered demo`, or name it under `sources:` in {where}.")
    else:
        running.print_reports(reports, dry_run=dry_run, as_json=as_json)
        if not (as_json or dry_run):
            running.print_catch_up(store)
            running.print_closing(store)
    running.exit_if_failed(reports)


def _has_history(config: Config) -> bool:
    return next(iter(find_transcripts(config, os.environ)), None) is not None
