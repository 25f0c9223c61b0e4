"""Distillation: lessons become L3 principles with a model, and draft themes without one."""

from memory_tiered.records import pending
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.distill.themes import draft_themes


def distill(store: Store, report: Report) -> None:
    # While proposals wait, the lessons are about to change.
    if store.config.model.backend != "none" and not pending.proposals(store, "new") and _ask_model(store, report):
        return  # drafts for lessons that a model is about to answer on would only be ended again
    draft_themes(store, report)


def _ask_model(store: Store, report: Report) -> bool:
    """Returns whether a request is with a backend that has yet to answer it."""
    # A night with no model is spared pydantic.
    from pipelines.distill.principles import PRINCIPLES
    from pipelines.models.caller import Caller
    from pipelines.models.driving import drive

    caller = Caller(store, report, for_principles=True)
    drive(store, report, caller, PRINCIPLES)
    return caller.is_waiting
