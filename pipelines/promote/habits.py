"""Having a model look for habits: what the person asks for again and again, and no one session shows to be a rule."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Set

from memory_tiered.clock import local_day
from memory_tiered.prose.voice import own_prose
from memory_tiered.records import entries, evidence, sessions
from memory_tiered.records.entries import Entry
from memory_tiered.records.sessions import StoredSession
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import one_line
from memory_tiered.transcript import Turn
from pipelines.models import prompting
from pipelines.models.tasks import About, Errand, Scope, Task, size_of
from pipelines.promote import claims
from pipelines.promote.digest import without_middle
from pipelines.promote.filing import Filer
from pipelines.promote.grounding import Grounds
from pipelines.promote.shapes import HabitsReply, ProposedLesson, Repeat

_ENOUGH_NEW = 6  # sessions; with fewer, a request would mostly show what the last one did
_LONGEST_PROMPT = 500
_SHORTEST_PROMPT = 8  # bytes; less is "yes" or "go on"
_PROMPTS_PER_SESSION = 60
_KNOWN_SHOWN = 120
_MARKUP = 25

_Said = list[tuple[Turn, str]]


def _tasks(store: Store, report: Report, scope: Scope, busy: Set[str]) -> Iterator[Task]:
    """One at a time, because each must see the lessons that the last one found."""
    if any(scope.has(store, claim.session) for claim in claims.awaiting_merge(store)):
        return
    groups: dict[str | None, list[StoredSession]] = defaultdict(list)
    for session in sorted(sessions.read_by_model(store), key=lambda each: each.ended, reverse=True):
        if scope.has(store, session) and scope.takes(session.agent):
            groups[scope.reader_of(session)].append(session)
    for agent, group in groups.items():
        if sum(map(_is_new, group)) >= _ENOUGH_NEW and busy.isdisjoint(each.entry for each in group):
            yield _task(store, scope, agent, group)
            return


def _is_new(session: StoredSession) -> bool:
    return session.compared < session.read_to


def _task(store: Store, scope: Scope, agent: str | None, group: list[StoredSession]) -> Task:
    """The sessions that are new to this, and then as many of the others as there is room for."""
    shown: dict[StoredSession, _Said] = {}
    room = scope.size
    for session in sorted(group, key=_is_new, reverse=True):
        said = _said_in(store, session)
        room -= sum(size_of(text) + _MARKUP for _, text in said)
        if shown and room < 0:
            break
        shown[session] = said
    shown = dict(sorted(shown.items(), key=lambda item: item[0].started))
    known = _known(store, scope, {session.project for session in shown})
    request = prompting.request("habits", HabitsReply, agent=agent, shown=shown, known=known, day_of=local_day)
    about: About = {session.entry: [session.read_to, [turn.n for turn, _ in said]] for session, said in shown.items()}
    return Task(about | {lesson.id: lesson.version for lesson in known}, request)


def _said_in(store: Store, session: StoredSession) -> _Said:
    turns = (turn for window in sessions.windows(store, session) for turn in window)
    typed = {one_line(own_prose(turn)): turn for turn in turns if turn.role == "user" and turn.independent}
    said = [(turn, without_middle(text, _LONGEST_PROMPT)) for text, turn in typed.items()]
    return [(turn, text) for turn, text in said if size_of(text) >= _SHORTEST_PROMPT][-_PROMPTS_PER_SESSION:]


def _known(store: Store, scope: Scope, projects: Set[str | None]) -> list[Entry]:
    lessons = heapq.nsmallest(
        _KNOWN_SHOWN,
        (
            each
            for each in entries.each_current(store, "L2")
            if each.kind != "fix" and each.project in (None, *projects)
        ),
        key=lambda each: (each.origin == "observed", -each.evidence_count, -each.number),
    )
    return sorted((each for each in lessons if scope.shows(store, each)), key=lambda each: each.number)


def _accept(store: Store, report: Report, about: About, reply: HabitsReply) -> None:
    said = {entry_id: shown for entry_id, shown in about.items() if isinstance(shown, list)}
    filer = Filer(store, report)
    with store.write():
        present = {each.entry: each for each in sessions.read_by_model(store) if each.entry in said}
        if all(session.compared >= said[entry_id][0] for entry_id, session in present.items()):
            return
        turn_ids = [f"{entry_id}.{n}" for entry_id, (_, numbers) in said.items() for n in numbers]
        grounds = Grounds(store, turn_ids, among=present.keys())
        for repeat in reply.repeats:
            report.counts["lessons confirmed"] += _confirm(filer, grounds, repeat, about.get(repeat.lesson))
        for lesson in reply.lessons:
            _file(filer, grounds, lesson)
        for entry_id in present:
            sessions.mark_compared(store, entry_id, said[entry_id][0])


def _confirm(filer: Filer, grounds: Grounds, repeat: Repeat, version: object) -> bool:
    """The person's words count for a lesson only if it still stands as the model saw it."""
    lesson = entries.find(filer.store, repeat.lesson)
    if lesson is None or lesson.status != "current" or lesson.sealed or lesson.version != version:
        return False
    citations = grounds.repeats_of(lesson, repeat.evidence)
    return sum(evidence.cite(filer.store, lesson.id, each.turn, each.quote) for each in citations) > 0


def _file(filer: Filer, grounds: Grounds, lesson: ProposedLesson) -> None:
    proposal = grounds.check(lesson.model_copy(update={"lasting": True}))
    if proposal and grounds.recurs(proposal) and (claim := claims.claim_of(filer.store, proposal, "model")):
        filer.file(claim)
    else:
        filer.report.counts["proposals dropped as unfounded"] += 1


HABITS = Errand("habits", HabitsReply, _tasks, _accept)
