"""Asking a model for the principles behind the lessons that it has not seen yet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any, Literal

from pydantic import OnErrorOmit

from memory_tiered.records import entries, evidence, pending, projects, versions
from memory_tiered.records.entries import NIGHT_ACTORS, Entry
from memory_tiered.records.language import language
from memory_tiered.records.sessions import awaiting_model, session_of
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import guard
from memory_tiered.text.categories import CATEGORIES
from memory_tiered.text.cleaning import one_line, shorten
from memory_tiered.text.related import Related
from memory_tiered.text.splitting import TITLE_LENGTH
from pipelines.distill import clusters, themes
from pipelines.models import prompting
from pipelines.models.caller import Caller
from pipelines.models.replies import ANY_CASE, Shape, Text

_UNSEEN_PER_CALL = 180
_LOOSE_PER_CALL = 40
_PRINCIPLES_PER_CALL = 80
_LESSONS_PER_PRINCIPLE = 15
_LANGUAGE_NAMES = {"en": "English", "zh": "Chinese", "ru": "Russian"}


class ProposedPrinciple(Shape):
    id: Text = ""
    lessons: list[OnErrorOmit[Text]] = []
    title: Text = ""
    statement: Text = ""
    applies: Text = ""
    category: Annotated[Literal[tuple(CATEGORIES)], ANY_CASE]  # type: ignore[valid-type]


class PrinciplesReply(Shape):
    principles: list[OnErrorOmit[ProposedPrinciple]]


@dataclass(frozen=True)
class _Batch:
    """What one call shows. Whole clusters stay together, but a principle may also cut across them."""

    unseen: list[Entry]
    context: list[Entry]  # lessons seen before: near ones under no principle, and those of a shaken principle
    principles: list[Entry]
    shaken: set[str]  # principles with a lesson that changed or ended


def find_principles(store: Store, report: Report) -> bool:
    """Returns whether a request is with a backend that has yet to answer it."""
    if pending.proposals(store, "new"):
        return False  # the lessons are about to change
    caller = Caller(store, report, for_principles=True)
    # One call at a time, because each must see the principles that the last one found.
    while batch := _next_batch(store):
        request = prompting.request(
            "principles",
            PrinciplesReply,
            batch=batch,
            most=max(2, len(batch.unseen) // _LESSONS_PER_PRINCIPLE),
            language=_LANGUAGE_NAMES[language(store)],
        )
        replies = [answer.reply for _, answer in caller.ask(PrinciplesReply, [(batch, request)]) if answer.reply]
        if not replies:
            break
        with store.write():
            _apply(store, report, batch, replies[0].principles)
    return caller.is_waiting


def _stamp(lesson: Entry) -> str:
    return hashed(lesson.text, lesson.status)


def _next_batch(store: Store) -> _Batch | None:
    lessons = {lesson.id: lesson for lesson in _ready_lessons(store)}
    seen = pending.distilled(store)
    principles = [
        each
        for each in entries.current(store, "L3")
        if each.kind == "principle" and projects.may_leave(store, each.project)
    ]
    covered = {name for principle in principles for name in principle.sources}
    unseen = [
        name
        for name, lesson in lessons.items()
        if seen.get(name) != _stamp(lesson) and (lesson.status == "current" or name in covered)
    ]
    current = [lesson for lesson in lessons.values() if lesson.status == "current"]
    if not unseen or not (principles or themes.is_enough(store, current[:_UNSEEN_PER_CALL])):
        return None
    index = clusters.index_of(store, list(lessons.values()))
    unseen = _clustered(index, unseen)[:_UNSEEN_PER_CALL]
    shaken = [each for each in principles if set(each.sources).intersection(unseen)]
    loose = [lesson.id for lesson in current if lesson.id in seen and lesson.id not in covered]
    context = [*_nearest(index, unseen, loose), *(name for each in shaken for name in each.sources)]
    return _Batch(
        unseen=[lessons[name] for name in unseen],
        context=[lessons[name] for name in dict.fromkeys(context) if name in lessons and name not in unseen],
        principles=list(dict.fromkeys([*shaken, *principles[-_PRINCIPLES_PER_CALL:]])),
        shaken={each.id for each in shaken},
    )


def _ready_lessons(store: Store) -> list[Entry]:
    """Lessons that a model may see, less the extracts that it is yet to rewrite."""
    awaited = {stored.entry for stored in awaiting_model(store)}
    may_leave = cache(partial(projects.may_leave, store))
    return [
        lesson
        for lesson in entries.in_tier(store, "L2")
        if may_leave(lesson.project)
        and not (lesson.actor == "extract" and awaited.intersection(map(session_of, lesson.sources)))
    ]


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


def _apply(store: Store, report: Report, batch: _Batch, proposed: list[ProposedPrinciple]) -> None:
    # Read again: the person may have edited or forgotten a lesson while the model was thinking.
    shown = (entries.find(store, lesson.id) for lesson in (*batch.unseen, *batch.context))
    lessons = {
        lesson.id: lesson for lesson in shown if lesson and lesson.status == "current" and lesson.visible_from(None)
    }
    known = {principle.id for principle in batch.principles}
    for each in proposed:
        cited = [lessons[name] for name in dict.fromkeys(each.lessons) if name in lessons]
        wording = _wording(each)
        if each.id in known:
            _extend(store, report, batch, each.id, cited, wording)
        elif wording and themes.is_enough(store, cited) and not _was_turned_down(store, cited):
            report.counts["new principles"] += _establish(store, cited, wording)
        else:
            report.counts["proposals dropped as unfounded"] += 1
    pending.mark_distilled(store, {lesson.id: _stamp(lesson) for lesson in batch.unseen})
    _end_spent_drafts(store)


def _wording(proposed: ProposedPrinciple) -> dict[str, Any]:
    """Empty if the words are unfit to store."""
    title, text, applies = map(one_line, (proposed.title, proposed.statement, proposed.applies))
    if not text or guard.objection(f"{title}\n{text}\n{applies}"):
        return {}
    title = shorten(title, TITLE_LENGTH)
    return {"title": title, "text": text, "applies": applies, "category": proposed.category, "kind": "principle"}


def _extend(
    store: Store, report: Report, batch: _Batch, principle_id: str, cited: list[Entry], wording: dict[str, Any]
) -> None:
    principle = entries.find(store, principle_id)
    if principle is None or principle.status != "current":
        return
    kept = [lesson for name in principle.sources if (lesson := entries.get(store, name)).status == "current"]
    lessons = list(dict.fromkeys([*kept, *cited]))
    is_open = versions.is_open_to_night(store, principle)
    if not is_open:
        evidence.rest_on(store, principle.id, {*principle.sources, *(lesson.id for lesson in cited)})
    elif (len(lessons) > len(kept) or principle.id in batch.shaken) and themes.is_enough(store, lessons):
        evidence.rest_on(store, principle.id, [lesson.id for lesson in lessons])
        # Its category stays, so that the person finds it where they left it.
        changes: dict[str, Any] = wording | {"category": principle.category, "project": themes.scope_of(lessons)}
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
