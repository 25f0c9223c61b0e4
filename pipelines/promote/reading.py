"""One call a session: its summary, and the lessons that it proposes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from memory_tiered.records import entries, pending, sessions, versions
from memory_tiered.records.sessions import StoredSession
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from memory_tiered.text import guard, outline
from memory_tiered.text.cleaning import language_of, shorten
from memory_tiered.text.splitting import TITLE_LENGTH
from pipelines.models import prompting
from pipelines.models.base import Request
from pipelines.models.caller import Caller
from pipelines.promote import claims, digest
from pipelines.promote.grounding import Grounds
from pipelines.promote.shapes import SessionReply

_LONGEST_SUMMARY_LINE = 1200


@dataclass
class _Part:
    session: StoredSession
    first: int
    last: int
    key: str
    siblings: list[str] = field(repr=False)  # the keys of all the session's parts


def read_sessions(store: Store, report: Report, caller: Caller) -> None:
    """Newest first, but a session that keeps failing does not stand in the others' way."""
    backlog = sorted(sessions.awaiting_model(store), key=lambda session: session.ended, reverse=True)
    backlog.sort(key=lambda session: session.failures)
    failed = []
    for part, answer in caller.ask(SessionReply, _jobs(store, report, backlog), keep=caller.reserve):
        if answer.reply:
            _accept(store, report, part, answer.reply)
        elif answer.state != "waiting":
            failed.append((part.session, answer.state))
    for session, state in failed:
        # When no call gets through, the network is at fault and not the session.
        if state in ("unusable", "refused") or caller.has_answered:
            sessions.mark_failed(store, session)
    report.counts["sessions awaiting the model"] = len(sessions.awaiting_model(store))


def _jobs(store: Store, report: Report, backlog: list[StoredSession]) -> Iterator[tuple[_Part, Request]]:
    for session in report.track(backlog):
        keys = [prompting.fingerprint(request) for _, request in _requests(store, session)]
        answered = pending.replies(store, session.entry)
        _finish_if_whole(store, report, session, keys)
        # Made twice rather than kept, because a huge session has thousands of parts.
        for key, (lines, request) in zip(keys, _requests(store, session), strict=False):
            if key not in answered:
                yield _Part(session, lines[0].turn.n, lines[-1].turn.n, key, keys), request


def _requests(store: Store, session: StoredSession) -> Iterator[tuple[list[digest.Line], Request]]:
    turns = (turn for window in sessions.windows(store, session) for turn in window)
    for number, lines in enumerate(digest.parts(turns), 1):
        yield lines, prompting.request("session", SessionReply, session=session, lines=lines, part=number)


def _accept(store: Store, report: Report, part: _Part, reply: SessionReply) -> None:
    with store.write():
        if not sessions.find(store, part.session.entry):
            return  # forgotten while the model was reading it
        grounds = Grounds(part.session, sessions.turns(store, part.session.entry, part.first, part.last))
        for lesson in reply.lessons:
            proposal = grounds.check(lesson)
            if proposal and (claim := claims.claim_of(store, proposal, "model")):
                claims.keep(store, claim, "new")
            else:
                report.counts["proposals dropped as unfounded"] += 1
        pending.keep_reply(store, part.session.entry, part.key, reply.summary.model_dump(), part.siblings)
        _finish_if_whole(store, report, part.session, part.siblings)


def _finish_if_whole(store: Store, report: Report, session: StoredSession, keys: list[str]) -> None:
    answered = pending.replies(store, session.entry)
    if all(key in answered for key in keys):
        with store.write():
            if keys:
                _write_summary(store, session, [answered[key] for key in keys])
            sessions.mark_promoted(store, session, by_model=True)
        report.counts["sessions read by the model"] += 1


def _write_summary(store: Store, session: StoredSession, summaries: list[dict[str, str]]) -> None:
    parts = {name: summaries[-1][name] for name in ("ended", "open")}
    for name in ("asked", "done", "corrected", "failed"):
        said = list(dict.fromkeys(summary[name] for summary in summaries if summary[name]))
        parts[name] = " ".join(shorten(text, max(_LONGEST_SUMMARY_LINE // len(said), 150)) for text in said[-8:])
    text = outline.write(parts, language_of(" ".join(parts.values())))
    title = shorten(summaries[0]["title"], TITLE_LENGTH)
    entry = entries.get(store, session.entry)
    if text and not guard.objection(f"{title}\n{text}") and versions.is_open_to_night(store, entry):
        versions.revise(store, entry.id, "refine", "model", title=title or entry.title, text=text)
