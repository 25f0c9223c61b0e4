"""Bringing the files that are made from the store up to date."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import obsidian_sync
from memory_app.detaching import detach
from memory_app.install import refresh_rules
from memory_tiered.errors import MemoryTieredError
from memory_tiered.forget import owed
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.stated import note_stated

if TYPE_CHECKING:
    from memory_tiered.api_types import Forgetting


def sync(store: Store, report: Report, *, whole: bool = True) -> None:
    """A night also goes back to what a `forget` could not reach. An edit does so only if nobody was told yet."""
    for place in _write_and_clear(store, report, bool(store.night), whole=whole):
        report.problem(f"`forget` has not reached this yet: {place}")


def finish_forgetting(store: Store, plan: "Forgetting") -> "Forgetting":
    """Call this after `forgetting.apply`, in place of `refresh`. Whatever goes wrong is added to `unreached`."""
    from memory_tiered.forget import forgetting

    return forgetting.with_unreached(plan, clear_files(store))


def clear_files(store: Store) -> list[str]:
    """After an erasure. Returns what is out of reach, and whatever else went wrong."""
    report = Report("sync")
    missed = [] if store.dry_run else _write_and_clear(store, report, True)
    _tell_the_hub(store)
    return [*missed, *report.problems]


def _write_and_clear(store: Store, report: Report, try_again: bool, *, whole: bool = True) -> list[str]:
    """A vault that cannot be written does not hold back the rule files. Returns what `forget` has yet to reach."""
    has_vault = _attempt(report, lambda: obsidian_sync.sync(store, report, whole=whole))
    _attempt(report, lambda: refresh_rules(store, report))
    _attempt(report, lambda: note_stated(store, report))
    places = owed.read(store).places
    missed: list[str] = []

    def clear() -> None:
        from memory_tiered.forget import forgetting  # slow to import, and an edit seldom comes here
        from pipelines.models.base import remove_abandoned_calls

        remove_abandoned_calls()
        missed.extend(forgetting.try_again(store) if places else ())
        missed.extend(obsidian_sync.clear_earlier(store, afresh=owed.EARLIER in places))
        if places:
            owed.settle(store, owed.EARLIER, owed.UNTOLD)

    if not store.dry_run and (try_again or owed.UNTOLD in places):
        if owed.VAULT in places and not has_vault:
            missed.append(f"The vault {store.config.vault}. Each night tries again.")
        _attempt(report, clear)
    return missed


def _attempt(report: Report, step: Callable[[], None]) -> bool:
    try:
        step()
    except (MemoryTieredError, OSError) as error:
        report.outcome = "failed"
        report.problem(str(error))
        return False
    return True


def refresh(store: Store, report: Report | None = None) -> Report:
    """Call this after each edit. The edit is saved by then, so what goes wrong here is reported and not raised."""
    report = report or Report("sync")
    sync(store, report, whole=False)
    _tell_the_hub(store)
    return report


def _tell_the_hub(store: Store) -> None:
    """In the background, so that no edit waits for the network. If this fails, the next tick sends it."""
    if store.config.syncs_by_itself and not store.dry_run:
        with suppress(OSError):
            detach(str(store.config.home), str(store.config.db), "memory_app.sharing")
