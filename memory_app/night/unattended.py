"""A night that nobody watches: it runs only what is due, and makes a failure known."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import date

from cron.notify import notify
from cron.runner import NightRunningError, due_stages, night_lock, run_stages
from memory_app import logs, sharing
from memory_app.night import probe, stages, with_hub
from memory_tiered.config import Config, home_folder
from memory_tiered.errors import MemoryTieredError
from memory_tiered.files import write_if_changed
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from memory_tiered.words import system_language
from memory_tiered.words.sentences import translated


def run_due(store: Store, *, scheduled: bool = False) -> list[Report]:
    """No reports means that nothing was due, another night is running, or memory is paused."""
    config = store.config
    if scheduled and not store.dry_run:
        probe.run_if_requested(store)
    if config.pause_marker.exists():
        return []
    try:
        with nullcontext() if store.dry_run else night_lock(config, wait=0):
            reports = run_stages(store, with_hub.around(store, due_stages(store, stages.STAGES)))
    except NightRunningError:
        return []
    if not (reports or store.dry_run) and config.syncs_by_itself:
        sharing.sync_unattended(store, Report("hub"))
    if not store.dry_run and (problem := _first_failure(reports)):
        _raise_alarm(problem, config.language or system_language())
    return reports


@contextmanager
def alarm_on_error() -> Iterator[None]:
    """A typo in the config or a damaged store stops every night, and no stage is there to record it."""
    try:
        yield
    except (MemoryTieredError, OSError) as error:
        _raise_alarm(str(error), system_language())
        raise


def _first_failure(reports: Sequence[Report]) -> str | None:
    return next((f"{r.stage}: {r.problems[-1]}" for r in reports if r.outcome != "done" and r.problems), None)


def _raise_alarm(problem: str, language: str) -> None:
    """Once a day, however often the night is tried again."""
    home = home_folder()
    config = Config(home, home / "memory.db", home / "vault")  # the settings themselves may be what is wrong
    is_first = True
    with suppress(OSError):
        is_first = write_if_changed(config.cache / "notified", date.today().isoformat().encode())
        logs.start(config)
    logs.log.error("the night did not finish: %s", problem)
    if is_first:
        notify(translated(f"The night did not finish. {problem}", language))
