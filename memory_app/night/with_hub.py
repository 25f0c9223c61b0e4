"""A night on a machine that has a hub: a sync before and after, and model work on one machine at a time."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from cron.runner import Stage
from memory_app import sharing
from memory_tiered.errors import HubError
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.promote.stage import promote_by_code

_SPARE_MINUTES = 15  # for the work around the model's calls


def around(store: Store, stages: Sequence[Stage]) -> Sequence[Stage]:
    """Without a hub, the stages as they are."""
    if not stages or store.dry_run or not store.config.syncs_by_itself:
        return stages
    has_model = store.config.model.backend != "none"
    leased = [
        replace(stage, run=partial(_under_lease, stage))
        if has_model and stage.name in ("promote", "distill")
        else stage
        for stage in stages
    ]
    return [Stage("hub", _sync, stages[0].slot), *leased, Stage("hub", _sync, stages[-1].slot)]


def _sync(store: Store, report: Report) -> None:
    sharing.sync_unattended(store, report)


def _under_lease(stage: Stage, store: Store, report: Report) -> None:
    """A stage that is left unfinished is tried again at a later tick."""
    granted = _lease(store, store.config.model.max_minutes_per_night + _SPARE_MINUTES)
    try:
        if granted and sharing.sync_unattended(store, Report("hub")):
            stage.run(store, report)
            sharing.sync_unattended(store, Report("hub"))
        elif granted is None and stage.name == "promote":
            _promote_offline(stage, store, report)
        else:
            if stage.name == "promote":
                promote_by_code(store, report)
            report.outcome = "unfinished"
            report.counts["model work put off until this machine has the hub's lease"] += 1
    finally:
        if granted:
            _lease(store, 0)


def _promote_offline(stage: Stage, store: Store, report: Report) -> None:
    """No other machine reads this one's sessions, so nothing is paid for twice."""
    store.is_cut_off = True
    try:
        stage.run(store, report)
    finally:
        store.is_cut_off = False


def _lease(store: Store, minutes: int) -> bool | None:
    """None if the hub cannot be asked."""
    with suppress(HubError):
        sharing.need_driver()
        from memory_tiered.hub import syncing

        return syncing.lease(store, minutes)
    return None
