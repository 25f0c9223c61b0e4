"""Asking a model for the principles behind the lessons that it has not seen yet."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any, Literal

from memory_tiered.records import entries, evidence, exposure, pending, versions
from memory_tiered.records.entries import NIGHT_ACTORS, Entry
from memory_tiered.records.sessions import awaiting_model, session_of
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import guard
from memory_tiered.text.categories import CATEGORIES
from memory_tiered.text.cleaning import language_of, one_line, shorten
from memory_tiered.text.related import Related
from memory_tiered.text.splitting import TITLE_LENGTH
from pipelines.distill import clusters, themes
from pipelines.models import prompting
from pipelines.models.replies import ANY_CASE, Shape, Text
from pipelines.models.tasks import About, Errand, Scope, Task

_UNSEEN_PER_CALL = 180
_NOTES_READ = 500  # entries; years of the person's own notes would use up every night's calls
_OLD_UNSEEN = 1000
_LOOSE_PER_CALL = 40
_PRINCIPLES_PER_CALL = 80
_LESSONS_PER_PRINCIPLE = 15
_ROOM_FOR_A_LESSON = 400
_CONTEXT, _SHAKEN = "context", "shaken"


class ProposedPrinciple(Shape):
    id: Text = ""
    lessons: list[Text] = []
    title: Text = ""
    statement: Text = ""
    applies: Text = ""
    category: Annotated[Literal[CATEGORIES], ANY_CASE]  # type: ignore[valid-type]


class PrinciplesReply(Shape):
    principles: list[ProposedPrinciple]


@dataclass(frozen=True)
class _Batch:
    """What one call shows. Whole clusters stay together, but a principle may also cut across them."""

    unseen: list[Entry]
    context: list[Entry]  # lessons seen before: near ones under no principle, and those of a shaken principle
    principles: list[Entry]
    shaken: set[str]  # principles with a lesson that changed or ended


def _tasks(store: Store, report: Report, scope: Scope, busy: Set[str]) -> Iterator[Task]:
    """One at a time, because each must see the principles that the last one found."""
    batch = _next_batch(store, scope) if scope.takes(None) else None
    if batch and busy.isdisjoint(lesson.id for lesson in batch.unseen):
        most = max(2, len(batch.unseen) // _LESSONS_PER_PRINCIPLE)
        about: About = {each.id: _CONTEXT for each in (*batch.context, *batch.principles)}
        about |= dict.fromkeys(batch.shaken, _SHAKEN) | {lesson.id: _stamp(lesson) for lesson in batch.unseen}
        yield Task(about, prompting.request("principles", PrinciplesReply, batch=batch, most=most))


def _stamp(lesson: Entry) -> str:
    return hashed(lesson.text, lesson.status)


def _next_batch(store: Store, scope: Scope) -> _Batch | None:
    seen = pending.distilled(store)
    principles = [
        each for each in entries.current(store, "L3") if each.kind == "principle" and scope.shows(store, each)
    ]
    covered = {name for principle in principles for name in principle.sources}

    def is_unseen(lesson: Entry) -> bool:
        return seen.get(lesson.id) != _stamp(lesson) and (lesson.status == "current" or lesson.id in covered)

    lessons = {lesson.id: lesson for lesson in _in_view(_ready_lessons(store, scope), covered, is_unseen)}
    unseen = [name for name, lesson in lessons.items() if is_unseen(lesson)]
    current = [lesson for lesson in lessons.values() if lesson.status == "current"]
    if not unseen or not (principles or themes.is_enough(store, current[:_UNSEEN_PER_CALL])):
        return None
    index = clusters.index_of(store, list(lessons.values()))
    unseen = _clustered(index, unseen)[: min(_UNSEEN_PER_CALL, scope.size // _ROOM_FOR_A_LESSON)]
    shaken = [each for each in principles if set(each.sources).intersection(unseen)]
    loose = [lesson.id for lesson in current if lesson.id in seen and lesson.id not in covered]
    context = [*_nearest(index, unseen, loose), *(name for each in shaken for name in each.sources)]
    return _Batch(
        unseen=[lessons[name] for name in unseen],
        context=[lessons[name] for name in dict.fromkeys(context) if name in lessons and name not in unseen],
        principles=list(dict.fromkeys([*shaken, *principles[-_PRINCIPLES_PER_CALL:]])),
        shaken={each.id for each in shaken},
    )


def _ready_lessons(store: Store, scope: Scope) -> Iterator[Entry]:
    """Lessons that the model may see, less the extracts that it is yet to rewrite."""
    awaited = {stored.entry for stored in awaiting_model(store) if scope.takes(stored.agent)}
    exposed, is_shown = exposure.holders(store), cache(partial(scope.covers, store))
    for lesson in entries.each_in_tier(store, "L2"):
        is_awaited = lesson.actor == "extract" and awaited.intersection(map(session_of, lesson.sources))
        if is_shown(lesson.project) and lesson.id not in exposed and not is_awaited:
            yield lesson
    notes = entries.newest_notes(store, _NOTES_READ) if store.config.share_notes else []
    yield from (each for each in notes if scope.shows(store, each))


def _in_view(lessons: Iterable[Entry], covered: Set[str], is_unseen: Callable[[Entry], bool]) -> list[Entry]:
    """The newest, and of the older ones those under a principle and the next that wait to be seen."""
    older: list[Entry] = []
    newest: deque[Entry] = deque()
    room = _OLD_UNSEEN
    for lesson in lessons:
        newest.append(lesson)
        if len(newest) > clusters.MOST_LESSONS:
            old = newest.popleft()
            is_next = room > 0 and is_unseen(old)
            room -= is_next
            if is_next or old.id in covered:
                older.append(old)
    return [*older, *newest]


def _clustered(index: Related[str], names: list[str]) -> list[str]:
    grouped = (name for cluster in clusters.find_clusters(index, names) for name in cluster)
    return list(dict.fromkeys([*grouped, *names]))


def _nearest(index: Related[str], unseen: Sequence[str], loose: Sequence[str]) -> list[str]:
    """The loose lessons closest to the unseen ones; among equals, the newest."""
    closeness = dict.fromkeys(reversed(loose), 0.0)
    for name in unseen:
        for other, score in index.near(index.vectors[name], 0.05, 10):
            if other in closeness:
                closeness[other] = max(closeness[other], score)
    return sorted(closeness, key=lambda name: -closeness[name])[:_LOOSE_PER_CALL]


def _accept(store: Store, report: Report, about: About, reply: PrinciplesReply) -> None:
    """`about` gives the stamp of each unseen lesson, and the part that every other entry played."""
    unseen = {name: stamp for name, stamp in about.items() if stamp not in (_CONTEXT, _SHAKEN)}
    with store.write():
        if unseen.items() <= pending.distilled(store).items():
            return
        # Read again: the person may have edited, sealed or forgotten a lesson while the model was thinking.
        shown = {
            each.id: each
            for each in entries.with_ids(store, about)
            if each.status == "current" and each.visible_from(None)
        }
        for each in reply.principles:
            cited = [shown[name] for name in dict.fromkeys(each.lessons) if name in shown and shown[name].tier == "L2"]
            wording = _wording(each, cited)
            if each.id in shown and shown[each.id].tier == "L3":
                _extend(store, report, shown[each.id], cited, wording, is_shaken=about[each.id] == _SHAKEN)
            elif wording and themes.is_enough(store, cited) and not _was_turned_down(store, cited):
                report.counts["new principles"] += _establish(store, cited, wording)
            else:
                report.counts["proposals dropped as unfounded"] += 1
        pending.mark_distilled(store, unseen)
        _end_spent_drafts(store)


def _wording(proposed: ProposedPrinciple, lessons: Sequence[Entry]) -> dict[str, Any]:
    """Empty if the words are unfit to store."""
    title, text, applies = map(one_line, (proposed.title, proposed.statement, proposed.applies))
    if not text or guard.objection(f"{title}\n{text}\n{applies}"):
        return {}
    return {
        "title": shorten(title, TITLE_LENGTH),
        "text": text,
        "applies": applies,
        "category": proposed.category,
        "kind": "principle",
        # So that a query in the language of its lessons finds it.
        "keywords": tuple(shorten(each.text, 200) for each in lessons if language_of(each.text) != language_of(text)),
    }


def _extend(
    store: Store, report: Report, principle: Entry, cited: list[Entry], wording: dict[str, Any], *, is_shaken: bool
) -> None:
    kept = [lesson for name in principle.sources if (lesson := entries.get(store, name)).status == "current"]
    lessons = list(dict.fromkeys([*kept, *cited]))
    is_open = versions.is_open_to_night(store, principle)
    if not is_open:
        evidence.rest_on(store, principle.id, {*principle.sources, *(lesson.id for lesson in cited)})
    elif (len(lessons) > len(kept) or is_shaken) and themes.is_enough(store, lessons):
        evidence.rest_on(store, principle.id, [lesson.id for lesson in lessons])
        # Its category stays, so that the person finds it where they left it.
        changes: dict[str, Any] = wording | {"category": principle.category, "project": themes.scope_of(lessons)}
        changes["keywords"] = principle.keywords + changes.get("keywords", ())
        versions.revise(store, principle.id, "refine", "model", **changes)
        evidence.set_flag(store, principle.id, False)
        report.counts["principles revised"] += 1


def _shared(entry: Entry, lessons: Sequence[Entry]) -> int:
    return len({lesson.id for lesson in lessons}.intersection(entry.sources))


def _was_turned_down(store: Store, lessons: Sequence[Entry]) -> bool:
    ended = (each for each in entries.in_tier(store, "L3") if each.status == "ended" and each.actor not in NIGHT_ACTORS)
    return any(_shared(each, lessons) * 2 > len(lessons) for each in ended)


def _open_drafts(store: Store) -> list[Entry]:
    return [
        each for each in entries.current(store, "L3") if each.kind == "draft" and versions.is_open_to_night(store, each)
    ]


def _establish(store: Store, lessons: list[Entry], wording: dict[str, Any]) -> bool:
    """The draft theme with most of these lessons becomes the principle, so its id and its links live on."""
    draft = max(_open_drafts(store), key=lambda each: _shared(each, lessons), default=None)
    if draft is None or _shared(draft, lessons) < 2:
        return themes.create(store, lessons, "model", wording) is not None
    evidence.rest_on(store, draft.id, [lesson.id for lesson in lessons])
    versions.revise(store, draft.id, "refine", "model", project=themes.scope_of(lessons), **wording)
    return True


def _end_spent_drafts(store: Store) -> None:
    """A draft stands in for a principle until a model has looked at all of its lessons."""
    seen = pending.distilled(store)
    for draft in _open_drafts(store):
        if all(name in seen or entries.get(store, name).status != "current" for name in draft.sources):
            versions.revise(store, draft.id, "end", "model", status="ended", date=store.today())


PRINCIPLES = Errand("principles", PrinciplesReply, _tasks, _accept)
