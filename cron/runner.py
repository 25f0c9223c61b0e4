"""Running stages in order, one night at a time, and recording how each went."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import groupby

from filelock import FileLock, Timeout

from cron import timetable
from memory_tiered import lately
from memory_tiered.config import Config
from memory_tiered.errors import MemoryTieredError, StoreError
from memory_tiered.records import runs
from memory_tiered.report import Report
from memory_tiered.storage import database
from memory_tiered.storage.store import Store

log = logging.getLogger("memory_tiered")
Watcher = Callable[[Report], AbstractContextManager[object]]


@dataclass(frozen=True)
class Stage:
    name: str
    run: Callable[[Store, Report], None]
    slot: str  # the key of `schedule` that gives its time
    is_used: Callable[[Store], bool] = lambda _: True  # one that is not has no report either


class NightRunningError(MemoryTieredError):
    """Another process holds the night's lock."""


@contextmanager
def night_lock(config: Config, wait: float) -> Iterator[None]:
    """The operating system frees this lock when its holder dies."""
    lock = FileLock(config.db.with_name(config.db.name + ".lock"), timeout=wait, mode=0o600)
    try:
        held = lock.acquire()
    except Timeout:
        raise NightRunningError("Another night is running on this store. Try again when it has ended.") from None
    with held:
        yield


def run_stages(store: Store, stages: Sequence[Stage], watch: Watcher = nullcontext) -> list[Report]:
    """Call this under the night's lock. A stage that fails does not hold back the later ones."""
    store.night, held = store.today(), sys.getallocatedblocks()

    def run(stage: Stage) -> Report:
        report = _run_stage(store, stage, watch)
        lately.make_room(held)
        return report

    try:
        return [report for slot, group in _by_slot(stages).items() for report in _run_slot(store, slot, group, run)]
    finally:
        store.night, store.has_read_vault = None, False


def due_stages(store: Store, stages: Sequence[Stage]) -> list[Stage]:
    names = {slot: [stage.name for stage in group] for slot, group in _by_slot(stages).items()}
    due = timetable.due_slots(store, names)
    return [stage for stage in stages if stage.slot in due]


def _by_slot(stages: Sequence[Stage]) -> dict[str, list[Stage]]:
    return {slot: list(group) for slot, group in groupby(stages, lambda stage: stage.slot)}


def _run_slot(store: Store, slot: str, stages: list[Stage], run: Callable[[Stage], Report]) -> list[Report]:
    occurrence = timetable.last_occurrence(store, slot)
    reports = [run(stage) for stage in stages if stage.is_used(store)]
    with suppress(StoreError):
        timetable.mark(store, slot, occurrence, done=all(report.outcome == "done" for report in reports))
    return reports


def _run_stage(store: Store, stage: Stage, watch: Watcher) -> Report:
    report, started = Report(stage.name), store.now()
    with watch(report):
        try:
            with database.explained(store.config.db):
                stage.run(store, report)
        except (MemoryTieredError, OSError) as error:
            report.outcome = "failed"
            report.problem(str(error))
        except Exception as error:
            log.exception("%s stopped", stage.name)
            report.outcome = "failed"
            report.problem(f"Unexpected {type(error).__name__}. Please report it, with the log in {store.config.logs}.")
    log.info("%s %s: %s", stage.name, report.outcome, report.summary())
    for problem in report.problems:
        log.warning("%s: %s", stage.name, problem)
    # A full disk fails the stage and its record alike; with no record, the stage is simply still due.
    with suppress(StoreError):
        runs.record_stage(store, report, started)
    return report
