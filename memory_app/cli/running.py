"""Running stages from the command line: the progress bar, the log lines and the closing table."""

import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

import click

from cron import environment
from cron.runner import Stage, night_lock, run_stages
from memory_app import logs
from memory_app.cli import common
from memory_app.health import secrets
from memory_app.health.unread import catch_up_advice
from memory_app.install import commands
from memory_app.night import with_hub
from memory_tiered.config import Config
from memory_tiered.records import entries
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from obsidian_sync import how_to_open

_LOCK_WAIT_SECONDS = 600
_PROBLEMS_SHOWN = 10


@contextmanager
def watch(report: Report) -> Iterator[None]:
    """A bar on a terminal, and a plain line in a log."""
    with progress(report):
        yield
    if not sys.stderr.isatty():
        common.say(common.ours(report.stage) + common.ours(": ") + common.ours(report.outcome))


@contextmanager
def progress(report: Report) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(common.ours(report.stage), total=None)
        report.on_progress = lambda done, total: bar.update(task, completed=done, total=total)
        yield


def prepare(store: Store, *, from_hook: bool = False) -> None:
    if from_hook or environment.doubtful(store.config):
        store.config = environment.leave_project(store.config)
        if not from_hook and environment.saved(store.config) is None:
            common.warn("No model is called: an agent's shell may have one project's provider. Use your own terminal.")
    # A scheduler stops a job as Ctrl-C does, so that the model calls that it started end with it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not store.dry_run:
        logs.start(store.config)


def run(store: Store, stages: Sequence[Stage], *, quiet: bool = False) -> list[Report]:
    prepare(store)
    with nullcontext() if store.dry_run else night_lock(store.config, _LOCK_WAIT_SECONDS):
        return run_stages(store, with_hub.around(store, stages), nullcontext if quiet else watch)


def records(reports: Sequence[Report], *, dry_run: bool = False) -> list[dict[str, object]]:
    return [
        {"stage": r.stage, "outcome": r.outcome, "counts": +r.counts, "problems": r.problems}
        | ({"previews": r.previews} if dry_run else {})
        for r in reports
    ]


def print_reports(reports: Sequence[Report], *, dry_run: bool = False, as_json: bool = False) -> None:
    if as_json:
        common.print_json(records(reports, dry_run=dry_run))
        return
    for report in reports:
        for preview in report.previews:
            common.say(f"\n{preview}")
    common.say()
    rows = [(common.ours(r.stage), common.ours(r.outcome), r.summary(common.language())) for r in reports]
    common.print_table([[common.ours(title) for title in ("Stage", "Result", "What it did")], *rows])
    # The two syncs of a night meet the same problems.
    problems = list(dict.fromkeys(f"{r.stage}: {problem}" for r in reports for problem in r.problems))
    for problem in problems[:_PROBLEMS_SHOWN]:
        common.print_problem(problem)
    if len(problems) > _PROBLEMS_SHOWN:
        common.print_problem(f"and {len(problems) - _PROBLEMS_SHOWN} more; --json lists them all.")
    if dry_run:
        common.tell("Dry run: nothing was changed.")


def print_catch_up(store: Store) -> None:
    if advice := catch_up_advice(store):
        common.tell(advice)


def print_closing(store: Store) -> None:
    """What the memory now holds, and how to get at it."""
    held = entries.counts(store)
    common.tell(
        f"\nSessions (L1): {held.get('L1', 0):,}. Lessons (L2): {held.get('L2', 0):,}."
        f" Principles and draft themes (L3): {held.get('L3', 0):,}."
    )
    if notes := entries.count_notes(store):
        common.tell(f"Passages from your own notes: {notes:,}")
    common.tell(f"Search it: {_search_command(store.config)} {common.ours('KEYWORD')}")
    common.tell(how_to_open(store.config))
    for finding in secrets.findings(store):
        common.print_problem(f"{finding.problem} {finding.remedy}")


def _search_command(config: Config) -> str:
    python, script, *other_store = commands.search_words(config)
    return commands.shell_line(python, script, "search", *other_store)


def exit_if_failed(reports: Sequence[Report]) -> None:
    for report in reports:
        if report.outcome == "failed":
            common.warn(f"memory-tiered: {report.stage} failed: {report.problems[-1]}")
            raise click.exceptions.Exit(1)
