"""Promotion: what sessions teach becomes L2 lessons, with a model if the person chose one."""

from collections.abc import Iterable

from memory_tiered.lookup import similar
from memory_tiered.records import pending, sessions
from memory_tiered.records.sessions import StoredSession
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.promote import claims
from pipelines.promote.extract.lessons import propose
from pipelines.promote.filing import Filer
from pipelines.promote.proposals import Proposal
from pipelines.promote.retiring import retire_old_extracts
from pipelines.promote.walls.lessons import learn_walls

_MOST_UNMARKED = 100


def promote(store: Store, report: Report) -> None:
    """Code reads every session. A model then adds to what it found, and may reword it."""
    retire_old_extracts(store, report)
    promote_by_code(store, report)
    if store.config.model.backend != "none" or pending.proposals(store, "new"):
        from pipelines.promote.asking import ask_model  # a night with no model is spared pydantic

        ask_model(store, report)
    similar.hash_wordings(store, "L2")  # or the next `add` would wait for it


def promote_by_code(store: Store, report: Report) -> None:
    learn_walls(store, report)
    _extract(store, Filer(store, report), report.track(sessions.awaiting_extraction(store)))


def promote_without_model(store: Store, report: Report, session: StoredSession) -> None:
    """One session, as when it has just ended. The next one may meet its walls long before the night."""
    learn_walls(store, report)
    _extract(store, Filer(store, report), [session])


def _extract(store: Store, filer: Filer, waiting: Iterable[StoredSession]) -> None:
    """Most sessions suggest nothing. Such a one is marked as read in the next transaction, and gets none of its own."""
    read: list[StoredSession] = []
    for session in waiting:
        read.append(session)
        proposals = [proposal for turns in sessions.windows(store, session) for proposal in propose(turns)]
        if proposals or len(read) == _MOST_UNMARKED:
            filer.meanings.learn([proposal.text for proposal in proposals], session)
            _file(store, filer, proposals, read)
            read = []
    if read:
        _file(store, filer, [], read)


def _file(store: Store, filer: Filer, proposals: list[Proposal], read: list[StoredSession]) -> None:
    with store.write():
        for proposal in proposals:
            if claim := claims.claim_of(store, proposal, "extract"):
                filer.file(claim)
        for session in read:
            sessions.mark_extracted(store, session)
    filer.report.counts["sessions read without a model"] += len(read)
