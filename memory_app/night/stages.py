"""The stages of the night, in their one order."""

from cron.runner import Stage
from memory_app.hook.keeping import keep_given
from memory_app.refresh import sync
from memory_tiered.editing.ageing import age
from memory_tiered.editing.following import has_notes
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from memory_tiered.transfer.restoring import back_up
from obsidian_sync import read_edits
from pipelines.distill.stage import distill
from pipelines.harvest.stage import harvest
from pipelines.meaning.stage import embed
from pipelines.promote.stage import promote
from pipelines.review.stage import review


def _harvest(store: Store, report: Report) -> None:
    harvest(store, report)
    keep_given(store)


def _follow_notes(store: Store, report: Report) -> None:
    from pipelines.importers.own_notes import follow_notes  # a night without notes is spared the importers

    follow_notes(store, report)


STAGES = (
    Stage("read edits", read_edits, slot="harvest"),
    Stage("harvest", _harvest, slot="harvest"),
    Stage("own notes", _follow_notes, slot="harvest", is_used=has_notes),
    Stage("promote", promote, slot="promote"),
    Stage("age", age, slot="promote"),
    Stage("embed", embed, slot="promote"),
    Stage("sync", sync, slot="sync"),
    Stage("distill", distill, slot="distill"),
    Stage("review", review, slot="distill"),
    Stage("sync", sync, slot="distill"),
    Stage("backup", back_up, slot="distill"),
)


def stages_of(slot: str) -> list[Stage]:
    """A stage that has a time of its own, with those that run along with it."""
    return [stage for stage in STAGES if stage.slot == slot]
