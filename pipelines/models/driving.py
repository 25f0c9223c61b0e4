"""Putting one kind of request to the backend, until none is left or the night's limits are reached."""

from typing import Any

from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.models.caller import Answer, Caller
from pipelines.models.prompting import fingerprint
from pipelines.models.replies import S
from pipelines.models.tasks import Errand, Scope, Task


def drive(
    store: Store, report: Report, caller: Caller, errand: Errand[S], *, keep: int = 0
) -> list[tuple[Task, Answer[Any]]]:
    """Returns the tasks that got no usable answer. `keep` calls are left for later."""
    model = store.config.model
    scope = Scope(model.max_characters_per_call, takes=caller.takes, by_agent=model.backend == "auto")
    unanswered: list[tuple[Task, Answer[Any]]] = []
    asked: set[str] = set()
    has_progressed = True
    # An answer may open the way to a further request, such as the next part of a long session.
    while has_progressed:
        busy = {name for task, _ in unanswered for name in task.about}
        jobs = (
            (task, task.request)
            for task in errand.tasks(store, report, scope, busy)
            if fingerprint(task.request) not in asked
        )
        has_progressed = False
        for task, answer in caller.ask(errand.shape, jobs, keep=keep):
            asked.add(fingerprint(task.request))
            if answer.reply:
                errand.accept(store, report, task.about, answer.reply)
                has_progressed = True
            else:
                unanswered.append((task, answer))
    return unanswered
