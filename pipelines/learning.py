"""`learn`: the agent in front of the person answers the requests that a backend would, under the same checks."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from memory_tiered.editing.author import Author
from memory_tiered.errors import NotFoundError, RefusedError
from memory_tiered.records import pending, sessions
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.distill.principles import PRINCIPLES
from pipelines.harvest.stage import harvest
from pipelines.models import replies
from pipelines.models.base import Request
from pipelines.models.prompting import fingerprint
from pipelines.models.tasks import Errand, Scope, size_of
from pipelines.promote.habits import HABITS
from pipelines.promote.merging import MERGING, PROPOSALS_PER_REQUEST
from pipelines.promote.reading import READING
from pipelines.promote.reporting import REPORTING
from pipelines.promote.stage import promote_by_code

_ERRANDS: tuple[Errand[Any], ...] = (READING, MERGING, HABITS, PRINCIPLES, REPORTING)
_HELD = timedelta(minutes=30)  # for this long, what one agent was given goes to another only if nothing else waits
_BYTES_A_TOKEN = 4
_REPLY_TOKENS = 500  # for a session


@dataclass(frozen=True)
class Estimate:
    sessions: int
    calls: int
    tokens: int


def next_request(
    store: Store, author: Author, report: Report, *, everything: bool = False, size: int | None = None
) -> tuple[str, Request] | None:
    """A request with its id, about the author's project or about `everything`. None when nothing waits."""
    _check_not_sealed(store, author)
    harvest(store, report)
    promote_by_code(store, report)
    only = None if everything else {author.project_for(store, None, local=True)}
    scope = Scope(size or store.config.model.max_characters_per_call, only)
    # Merging goes first once a request is full, so that someone who stops half-way has lessons to show for it.
    is_full = len(pending.proposals(store, "new")) >= PROPOSALS_PER_REQUEST
    for errand in (MERGING, *_ERRANDS) if is_full else _ERRANDS:
        for busy in (pending.offered(store, errand.name, _HELD), set()):
            for task in errand.tasks(store, report, scope, busy):
                offer_id = fingerprint(task.request)[:12]
                pending.keep_offer(store, offer_id, errand.name, task.about)
                return offer_id, task.request
    return None


def submit(store: Store, author: Author, report: Report, offer_id: str, reply: str) -> None:
    _check_not_sealed(store, author)
    offer = pending.offer(store, offer_id := offer_id.strip())
    if offer is None:
        raise NotFoundError(f"There is no request {offer_id!r}, or it has lapsed. `learn next` gives one.")
    (errand,) = (each for each in _ERRANDS if each.name == offer[0])
    try:
        parsed = replies.read(reply, errand.shape)
    except RefusedError as error:
        raise RefusedError(f"{error} Nothing was stored. Submit it again under the same id.") from None
    errand.accept(store, report, offer[1], parsed)
    pending.close_offer(store, offer_id)


def _check_not_sealed(store: Store, author: Author) -> None:
    if author.seal(store):
        raise RefusedError("This project is sealed, so no model reads it, and none works on the memory from inside it.")


def estimate(store: Store) -> Estimate:
    """Roughly what it takes a backend to catch up. The other requests add about half to the reading."""
    scope = Scope(store.config.model.max_characters_per_call)
    waiting = sessions.awaiting_model(store)
    calls = size = 0
    for task in READING.tasks(store, Report("estimate"), scope, set()):
        # A request shows only the start of a long session, and further ones follow.
        parts = max(
            (sessions.get(store, name).last_turn - after) / max(last - after, 1)
            for name, (after, last, _) in task.about.items()
        )
        calls += round(parts)
        size += round(parts * size_of(task.request.system + task.request.prompt))
    tokens = size // _BYTES_A_TOKEN + _REPLY_TOKENS * len(waiting)
    return Estimate(len(waiting), calls + max(calls // 2, min(2 * calls, 3)), tokens * 3 // 2)
