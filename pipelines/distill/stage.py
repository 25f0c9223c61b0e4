"""Distillation: lessons become L3 principles with a model, and draft themes without one."""

from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.distill.themes import draft_themes


def distill(store: Store, report: Report) -> None:
    if store.config.model.backend != "none":
        from pipelines.distill.principles import find_principles  # a night with no model is spared pydantic

        if find_principles(store, report):
            return  # drafts for lessons that a model is about to answer on would only be ended again
    draft_themes(store, report)
