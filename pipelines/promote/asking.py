"""The night's requests to a backend: sessions, then merging, then habits, then the daily reports."""

from memory_tiered.records import sessions
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.models.caller import Caller
from pipelines.models.driving import drive
from pipelines.promote.habits import HABITS
from pipelines.promote.merging import MERGING, file_by_words
from pipelines.promote.reading import READING
from pipelines.promote.reporting import REPORTING


def ask_model(store: Store, report: Report) -> None:
    if store.config.model.backend == "none":
        file_by_words(store, report)  # what `learn`, or a backend that was since turned off, has left
        return
    caller = Caller(store, report, for_principles=False)
    keep = caller.reserve + store.config.model.max_calls_per_night // 10  # for merging, and for the rest
    for task, answer in drive(store, report, caller, READING, keep=keep):
        # When no call gets through, the network is at fault and not the sessions.
        if answer.state in ("unusable", "refused") or (answer.state == "failed" and caller.has_answered):
            for entry_id in task.about:
                sessions.mark_failed(store, entry_id)
    report.counts["sessions awaiting the model"] = len(sessions.awaiting_model(store))
    if not caller.is_waiting:
        drive(store, report, caller, MERGING)
    if not caller.is_waiting:
        file_by_words(store, report)
        drive(store, report, caller, HABITS)
        drive(store, report, caller, REPORTING)
