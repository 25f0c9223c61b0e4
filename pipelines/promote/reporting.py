"""Having a model write the daily reports: many days to a request, from the summaries and the gist of the turns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import count, groupby

from memory_tiered.clock import bounds, days_from, is_far, local_day
from memory_tiered.editing import reported
from memory_tiered.editing.reported import CARRIED_DAYS, LeftOpen, ReportedDay
from memory_tiered.lookup import listing
from memory_tiered.prose.exchanges import exchanges
from memory_tiered.records import entries, sessions
from memory_tiered.records.sessions import StoredSession
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import guard
from memory_tiered.text.cleaning import one_line
from memory_tiered.transcript import Turn
from pipelines.models import prompting
from pipelines.models.tasks import About, Errand, Scope, Task, size_of
from pipelines.promote import digest
from pipelines.promote.digest import Line
from pipelines.promote.grounding import invents_code
from pipelines.promote.shapes import DayReport, ReportsReply

_SUMMED_UP = 1800  # bytes of a session's turns, beside a summary that tells of just that day
_UNTOLD = 5000  # with no such summary
_LEAST = 1200  # that a session takes up, however many share its day
_TURNS = 400
_COMMITS = 8
_LEFT_SHOWN = 8  # for each project
_LONGEST_LINE = 400  # the prompt asks for half of this


@dataclass(frozen=True)
class _Sitting:
    """One day of one session."""

    session: StoredSession
    last_turn: int
    title: str
    summary: str  # none for a session of several days, since it would bring their work into this one
    commits: Sequence[str]
    lines: list[Line]

    @property
    def size(self) -> int:
        return sum(each.size for each in self.lines) + size_of(f"{self.title}{self.summary}{self.commits}") + 100


@dataclass(frozen=True)
class _Workday:
    """One day of one project, which gets one report."""

    day: str
    project: str
    sittings: list[_Sitting]

    @property
    def size(self) -> int:
        return sum(each.size for each in self.sittings)


@dataclass(frozen=True)
class _Earlier:
    session: StoredSession
    day: str
    item: LeftOpen


def _tasks(store: Store, report: Report, scope: Scope, busy: Set[str]) -> Iterator[Task]:
    """The newest days first."""
    waiting: dict[str | None, set[tuple[str, str]]] = defaultdict(set)
    for session in sessions.awaiting_report(store):
        if session.entry not in busy and _may_show(store, scope, session):
            days = reported.waiting_days(store, session)
            waiting[scope.reader_of(session)].update((day, _project_of(session)) for day in days if not is_far(day))
    for reader, wanted in waiting.items():
        workdays = (each for key in sorted(wanted, reverse=True) for each in _workdays(store, scope, reader, *key))
        for batch in _batches(workdays, scope.size):
            yield _task(store, scope, reader, batch[::-1])


def _may_show(store: Store, scope: Scope, session: StoredSession) -> bool:
    return session.read_to == session.last_turn and scope.takes(session.agent) and scope.has(store, session)


def _project_of(session: StoredSession) -> str:
    """Without the folders before it, so that two checkouts share a report."""
    return (session.project or "none").rpartition("/")[2]


def _between(store: Store, scope: Scope, reader: str | None, start: str, end: str) -> list[StoredSession]:
    found = (sessions.get(store, each) for each in listing.sessions_between(store, start, end))
    return [each for each in found if scope.reader_of(each) == reader and _may_show(store, scope, each)]


def _workdays(store: Store, scope: Scope, reader: str | None, day: str, project: str) -> Iterator[_Workday]:
    """More than one only if a request has no room for all its sessions."""
    worked = [each for each in _between(store, scope, reader, *bounds(day)) if _project_of(each) == project]
    most = max(scope.size // _LEAST, 1)
    for some in (worked[first : first + most] for first in range(0, len(worked), most)):
        yield _Workday(day, project, [_sitting(store, each, day, scope.size // len(some)) for each in some])


def _sitting(store: Store, session: StoredSession, day: str, room: int) -> _Sitting:
    entry, is_whole = entries.get(store, session.entry), local_day(session.started) == local_day(session.ended)
    summary, commits = (entry.text, session.commits[-_COMMITS:]) if is_whole else ("", ())
    room = min(room - size_of(f"{summary}{commits}"), _SUMMED_UP if is_whole else _UNTOLD)
    lines = digest.gist(exchanges(_turns_on(store, session.entry, day)), room)
    return _Sitting(session, sessions.last_turn_by_day(store, session.entry)[day], entry.title, summary, commits, lines)


def _turns_on(store: Store, entry_id: str, day: str) -> list[Turn]:
    return sessions.last_turns(store, entry_id, *bounds(day), _TURNS)


def _batches(workdays: Iterable[_Workday], room: int) -> Iterator[list[_Workday]]:
    batch: list[_Workday] = []
    for workday in workdays:
        if batch and sum(each.size for each in batch) + workday.size > room:
            yield batch
            batch = []
        batch.append(workday)
    if batch:
        yield batch


def _left_before(store: Store, scope: Scope, reader: str | None, batch: Sequence[_Workday]) -> list[_Earlier]:
    """What earlier reports left open in these projects."""
    first, projects = batch[0].day, {each.project for each in batch}
    (start,) = days_from(first, [-CARRIED_DAYS])
    left = [
        _Earlier(session, day, item)
        for session in _between(store, scope, reader, bounds(start)[0], bounds(first)[0])
        if _project_of(session) in projects
        for day, written in reported.days_of(session).items()
        for item in written.open
        if start <= day < first and item.waits and not item.closed
    ]
    left.sort(key=lambda each: (_project_of(each.session), each.day))
    by_project = groupby(left, key=lambda each: _project_of(each.session))
    return [each for _, items in by_project for each in list(items)[-_LEFT_SHOWN:]]


def _task(store: Store, scope: Scope, reader: str | None, batch: Sequence[_Workday]) -> Task:
    """For each session, `about` has its sittings and its earlier items, by the numbers that the request gives them."""
    left = _left_before(store, scope, reader, batch)
    about: About = defaultdict(lambda: {"sittings": [], "left": []})
    sittings = ((place, workday.day, each) for place, workday in enumerate(batch, 1) for each in workday.sittings)
    for number, (place, day, sitting) in enumerate(sittings, 1):
        about[sitting.session.entry]["sittings"].append([number, place, day, sitting.last_turn])
    for number, earlier in enumerate(left, 1):
        about[earlier.session.entry]["left"].append([number, earlier.day, hashed(earlier.item.text)])
    values = {"batch": batch, "left": left, "numbers": count(1), "project_of": _project_of, "day_of": local_day}
    return Task(dict(about), prompting.request("reports", ReportsReply, agent=reader, **values))


@dataclass(frozen=True)
class _Shown:
    """A sitting, as far as checking a reply needs it."""

    entry: str
    place: int  # of its workday in the request
    day: str
    last_turn: int


def _accept(store: Store, report: Report, about: About, reply: ReportsReply) -> None:
    with store.write():
        # While the model was writing, a session may have been forgotten or sealed. Any line could tell of it.
        found = [sessions.find(store, entry_id) for entry_id in about]
        stored = {each.entry: each for each in found if each and each.read_to and sessions.may_leave(store, each)}
        if len(stored) < len(about):
            return
        shown = {number: _Shown(entry, *rest) for entry in about for number, *rest in about[entry]["sittings"]}
        days = {entry_id: reported.days_of(session) for entry_id, session in stored.items()}
        answers, day_of = (
            {each.report: each for each in reply.reports},
            {each.place: each.day for each in shown.values()},
        )
        for place in day_of:
            sittings = {number: each for number, each in sorted(shown.items()) if each.place == place}
            written = _checked(answers.get(place), sittings, _source_of(store, stored, sittings.values()), day_of)
            for number, each in sittings.items():
                days[each.entry][each.day] = written[number]
            report.counts["daily reports written"] += place in answers
        _close_earlier(about, days, {each.item: day_of.get(each.closed_in, "") for each in reply.closed})
        for entry_id, session in stored.items():
            if days[entry_id] != reported.days_of(session):
                reported.keep(store, entry_id, days[entry_id])


def _source_of(store: Store, stored: dict[str, StoredSession], sittings: Iterable[_Shown]) -> str:
    texts: list[str] = []
    for each in sittings:
        entry, session = entries.get(store, each.entry), stored[each.entry]
        texts += [entry.title, entry.text, session.project or "", *session.files, *session.commits]
        texts += [turn.text for turn in _turns_on(store, each.entry, each.day)]
    return " ".join(texts)


def _checked(
    answer: DayReport | None, sittings: dict[int, _Shown], source: str, day_of: dict[int, str]
) -> dict[int, ReportedDay]:
    """Code speaks for a session whose report the model passed over, or all of whose outcomes it got wrong."""
    written = {number: ReportedDay(each.last_turn, is_told=bool(answer)) for number, each in sittings.items()}
    doubted = set()
    for line in answer.lines if answer else ():
        text, own = one_line(line.text), written.get(line.session)
        if not (own and text):
            continue
        if len(text) > _LONGEST_LINE or guard.objection(text) or invents_code(text, source):
            doubted.add(line.session)
        elif line.part == "open":
            closed = day_of.get(line.closed_in, "")
            own.open.append(LeftOpen(text, line.waits, closed if closed > sittings[line.session].day else ""))
        else:
            (own.done if line.part == "done" else own.solved).append(text)
    for number in doubted:
        written[number].is_told = bool(written[number].done or written[number].solved)
    return written


def _close_earlier(about: About, days: dict[str, dict[str, ReportedDay]], closed: dict[int, str]) -> None:
    for entry_id, shown in about.items():
        for number, day, wording in shown["left"]:
            for item in days[entry_id][day].open if day in days[entry_id] else ():
                if hashed(item.text) == wording:
                    item.closed = item.closed or closed.get(number, "")


REPORTING = Errand("reports", ReportsReply, _tasks, _accept)
