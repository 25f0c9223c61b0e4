"""L3 without a model: related lessons under a draft theme, which keeps its id as they come and go."""

from collections.abc import Sequence
from typing import Any

from memory_tiered.lookup import vectors
from memory_tiered.records import entries, evidence, pending, versions
from memory_tiered.records.entries import NIGHT_ACTORS, Actor, Content, Entry
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.cleaning import language_of
from memory_tiered.text.related import Related
from pipelines.distill import clusters, titles

_TEXT = {
    "en": "{count} related lessons on {title}. A draft, not yet a principle.",
    "zh": "主题草稿，尚未提炼为原则：{count} 条相关经验，涉及 {title}。",
    "ru": "Черновик темы, ещё не принцип: {title}. Связанных уроков: {count}.",
}


def draft_themes(store: Store, report: Report) -> None:
    stamp = f"{pending.lessons_stamp(store)} {vectors.lessons_stamp(store)}"
    if store.state("themes") == stamp:
        return
    lessons = {lesson.id: lesson for lesson in entries.current(store, "L2")}
    standing = [
        each for each in entries.in_tier(store, "L3") if each.status == "current" or each.actor not in NIGHT_ACTORS
    ]
    # A lesson in which a model found no principle is not offered as a theme either.
    taken = {name for each in standing for name in each.sources} | set(pending.distilled(store))
    drafts = {each.id: each for each in standing if each.kind == "draft" and versions.is_open_to_night(store, each)}
    groups = {name: [each for each in draft.sources if each in lessons] for name, draft in drafts.items()}
    index = clusters.index_of(store, list(lessons.values()))
    free = clusters.join_groups(index, [name for name in lessons if name not in taken], groups)
    found = clusters.find_clusters(index, free)
    clustered = {name for members in found for name in members}
    loose = (lessons[name] for name in free if name not in clustered)
    found += clusters.group_by_subject({lesson.id: titles.subjects_of(lesson, index) for lesson in loose})
    with store.write():
        for name, members in groups.items():
            _update(store, report, drafts[name], [lessons[each] for each in members], index)
        for members in found:
            group = sorted((lessons[each] for each in members), key=lambda lesson: lesson.number)
            if is_enough(store, group) and (title := titles.title_of(group, index)):
                wording = {"kind": "draft", "category": titles.category_of(group), **_wording(title, group)}
                report.counts["new draft themes"] += bool(create(store, group, "extract", wording))
        store.set_state("themes", stamp)


def is_enough(store: Store, lessons: Sequence[Entry]) -> bool:
    """Three lessons from two sessions. A lesson that was saved by hand is an occasion of its own."""
    occasions = {voice for lesson in lessons for voice in evidence.voices(store, lesson.id) or [lesson.id]}
    return len(lessons) >= clusters.FEWEST_LESSONS and len(occasions) >= 2


def scope_of(lessons: Sequence[Entry]) -> str | None:
    """The one project of all these lessons, if they have one."""
    first, *others = {lesson.project for lesson in lessons}
    return None if others else first


def create(store: Store, lessons: Sequence[Entry], actor: Actor, wording: dict[str, Any]) -> Entry | None:
    """A new L3 entry on these lessons, unless the same one was made before and then ended or forgotten."""
    oldest = sorted(lessons, key=lambda lesson: lesson.number)[: clusters.FEWEST_LESSONS]
    key = hashed(wording["kind"], *(lesson.key for lesson in oldest))
    forgotten = sum(store.is_forgotten(entries.principle_key(lesson.key)) for lesson in lessons)
    if forgotten * 2 > len(lessons) or entries.with_key(store, key):
        return None
    day = max(lesson.date for lesson in lessons)
    content = Content(**wording, origin="inferred", project=scope_of(lessons), date=day)
    entry = versions.create(store, "L3", content, actor, key=key)
    evidence.rest_on(store, entry.id, [lesson.id for lesson in lessons])
    return entry


def _update(store: Store, report: Report, draft: Entry, lessons: list[Entry], index: Related[str]) -> None:
    if not draft.flagged and {lesson.id for lesson in lessons} == set(draft.sources):
        return
    if not is_enough(store, lessons):
        versions.revise(store, draft.id, "end", "extract", status="ended", date=store.today())
        report.counts["draft themes ended"] += 1
        return
    wording = _wording(titles.title_of(lessons, index) or draft.title, lessons)
    evidence.rest_on(store, draft.id, [lesson.id for lesson in lessons])
    versions.revise(store, draft.id, "refine", "extract", project=scope_of(lessons), **wording)
    evidence.set_flag(store, draft.id, False)
    report.counts["draft themes updated"] += 1


def _wording(title: str, lessons: Sequence[Entry]) -> dict[str, Any]:
    language = language_of(" ".join(lesson.text for lesson in lessons))
    return {"title": title, "text": _TEXT[language].format(count=len(lessons), title=title)}
