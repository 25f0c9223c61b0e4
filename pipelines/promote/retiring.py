"""Once, after an upgrade: ending what looser rules made without a model, and the present ones would not."""

from memory_tiered.editing import old_extracts
from memory_tiered.records import entries, evidence, sessions
from memory_tiered.records.entries import Entry
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.distill import themes
from pipelines.promote.claims import SESSIONS_WITHOUT_MODEL
from pipelines.promote.extract.lessons import propose


def retire_old_extracts(store: Store, report: Report) -> None:
    if not old_extracts.are_waiting(store):
        return
    for entry in old_extracts.unvouched(store):
        if entry.tier == "L2" and not _would_make(store, entry):
            old_extracts.retire(store, entry)
            report.counts["old lessons retired"] += 1
        elif entry.kind == "draft" and not themes.would_show(store, entry):
            old_extracts.retire(store, entry)
            report.counts["old drafts retired"] += 1
    old_extracts.mark_checked(store)


def _would_make(store: Store, lesson: Entry) -> bool:
    turns = filter(None, (sessions.turn(store, quote.turn) for quote in evidence.quotes(store, lesson.id)))
    recurs = lesson.evidence_count >= SESSIONS_WITHOUT_MODEL
    reversed_another = any(version.action == "change" for version in entries.history(store, lesson.id))
    return any(
        proposal.text == lesson.text and (proposal.lasting or recurs or (proposal.overturns and reversed_another))
        for turn in turns
        for proposal in propose([turn])
    )
