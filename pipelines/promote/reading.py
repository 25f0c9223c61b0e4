"""Having a model read sessions: several of one project to a request, and of each only what is still unread."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from itertools import count

from memory_tiered.clock import local_day
from memory_tiered.records import entries, projects, sessions, versions
from memory_tiered.records.sessions import StoredSession
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from memory_tiered.text import guard, outline
from memory_tiered.text.cleaning import language_of, shorten
from memory_tiered.text.splitting import TITLE_LENGTH
from pipelines.models import prompting
from pipelines.models.tasks import About, Errand, Scope, Task, size_of
from pipelines.promote import claims, digest, walls
from pipelines.promote.digest import Line
from pipelines.promote.grounding import Grounds
from pipelines.promote.shapes import Outline, SessionsReply

_SESSIONS_PER_REQUEST = 10  # a model that is given more skims them, and its reply may be cut off
_FILES_SHOWN = 8
_LONGEST_SUMMARY_LINE = 1200


@dataclass(frozen=True)
class _Stretch:
    """The unread turns of a session, up to the turn `last`."""

    session: StoredSession
    last: int
    lines: list[Line]
    earlier: str  # the summary so far, if a model has read the start

    @property
    def size(self) -> int:
        return sum(line.size for line in self.lines) + size_of(f"{self.earlier}{self.session.files[:_FILES_SHOWN]}")


def _tasks(store: Store, report: Report, scope: Scope, busy: Set[str]) -> Iterator[Task]:
    """Newest first. A session that keeps failing goes last and alone, so that it stands in no other's way."""
    backlog = sorted(sessions.awaiting_model(store), key=lambda each: each.ended, reverse=True)
    groups: dict[object, list[StoredSession]] = defaultdict(list)
    for session in sorted(backlog, key=lambda each: each.failures):
        if session.entry not in busy and scope.has(store, session) and scope.takes(session.agent):
            groups[session.entry if session.failures else (session.project, scope.reader_of(session))].append(session)
    hits = {hit.turn.id: wall.sessions for wall in walls.recurring(store) for hit in wall.hits} if groups else {}
    queues = [_batches((_stretch(store, each, scope.size) for each in group), scope.size) for group in groups.values()]
    # A request for each project in turn, so that one long history does not use up the night.
    while heads := [(queue, batch) for queue in queues if (batch := next(queue, None))]:
        queues = [queue for queue, _ in heads]
        yield from (_task(batch, scope, hits) for _, batch in heads)


def _stretch(store: Store, session: StoredSession, room: int) -> _Stretch:
    unread = (turn for window in sessions.windows(store, session, session.read_to) for turn in window)
    earlier = entries.get(store, session.entry).text if session.read_to else ""
    lines: list[Line] = []
    for line in digest.lines(unread, room):
        room -= line.size
        if lines and room < 0:
            return _Stretch(session, line.turn.n - 1, lines, earlier)
        lines.append(line)
    return _Stretch(session, session.last_turn, lines, earlier)


def _batches(stretches: Iterable[_Stretch], room: int) -> Iterator[list[_Stretch]]:
    batch: list[_Stretch] = []
    for stretch in stretches:
        if batch and (len(batch) == _SESSIONS_PER_REQUEST or sum(each.size for each in batch) + stretch.size > room):
            yield batch
            batch = []
        batch.append(stretch)
    if batch:
        yield batch


def _task(batch: list[_Stretch], scope: Scope, hits: dict[str, int]) -> Task:
    """A request shows its sessions oldest first, and numbers their turns straight through."""
    batch = sorted(batch, key=lambda each: each.session.started)
    request = prompting.request(
        "sessions",
        SessionsReply,
        agent=scope.reader_of(batch[0].session),
        batch=batch,
        numbers=count(1),
        day_of=local_day,
        hits=hits,
        files_shown=_FILES_SHOWN,
    )
    about = {
        each.session.entry: [each.session.read_to, each.last, [line.turn.n for line in each.lines]] for each in batch
    }
    return Task(about, request)


def _accept(store: Store, report: Report, about: About, reply: SessionsReply) -> None:
    with store.write():
        awaited = {entry_id for entry_id, (after, *_) in about.items() if _awaits(store, entry_id, after)}
        shown = [f"{entry_id}.{n}" for entry_id, (_, _, numbers) in about.items() for n in numbers]
        grounds = Grounds(store, shown, among=awaited)
        for lesson in reply.lessons if awaited else ():
            proposal = grounds.check(lesson)
            if proposal and (claim := claims.claim_of(store, proposal, "model")):
                claims.keep(store, claim, "new")
                report.counts["lessons proposed"] += 1
            else:
                report.counts["proposals dropped as unfounded"] += 1
        summaries = {summary.session: summary for summary in reply.summaries}
        for number, (entry_id, (_, last, _)) in enumerate(about.items(), 1):
            if entry_id in awaited:
                _write_summary(store, entry_id, summaries.get(number, Outline()))
                sessions.mark_read(store, entry_id, last)
                report.counts["sessions read by the model"] += last == sessions.get(store, entry_id).last_turn


def _awaits(store: Store, entry_id: str, after: int) -> bool:
    """While the model was reading, the session may have been forgotten, sealed, or read by another."""
    session = sessions.find(store, entry_id)
    return bool(session and session.read_to == after and projects.may_leave(store, session.project, session.folder))


def _write_summary(store: Store, entry_id: str, summary: Outline) -> None:
    parts = {name: shorten(getattr(summary, name), _LONGEST_SUMMARY_LINE) for name in outline.PARTS}
    text, title = outline.write(parts, language_of(" ".join(parts.values()))), shorten(summary.title, TITLE_LENGTH)
    entry = entries.get(store, entry_id)
    if text and not guard.objection(f"{title}\n{text}") and versions.is_open_to_night(store, entry):
        versions.revise(store, entry.id, "refine", "model", title=title or entry.title, text=text)


READING = Errand("sessions", SessionsReply, _tasks, _accept)
