"""Bringing the files that are made from the store up to date."""

import obsidian_sync
from memory_app.install import refresh_rules
from memory_tiered.errors import MemoryTieredError
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.stated import note_stated


def sync(store: Store, report: Report) -> None:
    """A vault that cannot be written does not hold back the rule files."""
    for write in (obsidian_sync.sync, refresh_rules, note_stated):
        try:
            write(store, report)
        except (MemoryTieredError, OSError) as error:
            report.outcome = "failed"
            report.problem(str(error))


def refresh(store: Store, report: Report | None = None) -> Report:
    """Call this after each edit. The edit is saved by then, so what goes wrong here is reported and not raised."""
    report = report or Report("sync")
    sync(store, report)
    return report
