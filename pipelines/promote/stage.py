"""Promotion: what sessions teach becomes L2 lessons, with a model if the person chose one."""

from memory_tiered.records import pending, sessions
from memory_tiered.records.sessions import StoredSession
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.promote import claims
from pipelines.promote.extract.lessons import propose
from pipelines.promote.filing import Filer


def promote(store: Store, report: Report) -> None:
    filer = Filer(store, report)
    if store.config.model.backend == "none":
        _file_leftovers(store, filer)
    else:
        _ask_model(store, report, filer)
    # Whatever no model has read yet still gives what can be cut from it, to be upgraded later.
    for session in report.track(sessions.awaiting_extraction(store)):
        _extract(store, filer, session)


def promote_without_model(store: Store, report: Report, session: StoredSession) -> None:
    """One session, as when it has just ended."""
    _extract(store, Filer(store, report), session)


def _ask_model(store: Store, report: Report, filer: Filer) -> None:
    # A night with no model is spared pydantic, which would add a tenth to it.
    from pipelines.models.caller import Caller
    from pipelines.promote.merging import merge_proposals
    from pipelines.promote.reading import read_sessions

    caller = Caller(store, report, for_principles=False)
    read_sessions(store, report, caller)
    _learn_waiting(store, filer)
    merge_proposals(store, caller, filer)


def _file_leftovers(store: Store, filer: Filer) -> None:
    """A model's proposals that were still to be merged when the person turned it off."""
    _learn_waiting(store, filer)
    for claim in claims.awaiting_merge(store):
        with store.write():
            pending.drop_proposal(store, claim.key)
            filer.file(claim)


def _learn_waiting(store: Store, filer: Filer) -> None:
    for claim in claims.awaiting_merge(store) if store.config.embeddings.is_on else ():
        filer.meanings.learn([claim.text], claim.session)


def _extract(store: Store, filer: Filer, session: StoredSession) -> None:
    proposals = [proposal for turns in sessions.windows(store, session) for proposal in propose(turns)]
    filer.meanings.learn([proposal.text for proposal in proposals], session)
    with store.write():
        for proposal in proposals:
            if claim := claims.claim_of(store, proposal, "extract"):
                filer.file(claim)
        sessions.mark_promoted(store, session, by_model=False)
    filer.report.counts["sessions read without a model"] += 1
