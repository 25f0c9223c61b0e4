"""What each kind of page shows: its properties, and the values for its template."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import groupby
from typing import Any

from memory_tiered.clock import local_day
from memory_tiered.lookup import listing
from memory_tiered.records import entries, evidence, exposure, primer, sessions
from memory_tiered.records.entries import Entry
from memory_tiered.records.vault import named_page
from memory_tiered.review import questions
from memory_tiered.text.categories import category_name
from obsidian_sync import checkboxes, escaping, note
from obsidian_sync.catalog import Catalog, days_of, index_range, key_of, kind_of, week_of
from obsidian_sync.night_status import last_night, out_of_step, unread
from obsidian_sync.rendering import Markdown
from obsidian_sync.report import brief

_TEMPLATES = {"L1": "session", "L2": "lesson", "L3": "principle"}
# How many of each a page shows. The index pages list every entry.
_QUOTES = 6
_RELATED = 5
_SAMPLES = 2
_NEW = 8
_RECENT_DAYS = 5
_HOME_PROJECTS = 12
_LISTED = 100


@dataclass(frozen=True)
class Page:
    template: str
    values: dict[str, Any]
    properties: dict[str, note.Value] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)


def build(catalog: Catalog, page: str, days_with_brief: Callable[[], list[str]]) -> Page:
    kind, key = kind_of(page), key_of(page)
    if kind == "entry" and (entry := catalog.entry(page)):
        return _entry(catalog, entry)
    if kind in ("day", "week"):
        days = [key] if kind == "day" else days_of(key)
        values = {"brief": brief.gather(catalog, days), "week": week_of(days[0]), "full": True}
        values["days"] = [day for day in days if catalog.has_brief(day)]
        return Page("brief", values, {"date": date.fromisoformat(days[0])}, ["brief"])
    if kind in ("home", "briefs"):
        days = days_with_brief()
        weeks = {week: sorted(group) for week, group in groupby(days, week_of)}
        return Page(kind, _home(catalog, days) if kind == "home" else {"weeks": weeks}, tags=["page"])
    if kind == "review":
        return Page(kind, {"questions": questions.waiting(catalog.store)}, tags=["page"])
    values = {"project": _project, "category": _category, "index": _index}[kind](catalog, page)
    return Page(kind, values, tags=["page" if kind == "index" else kind])


def _entry(catalog: Catalog, entry: Entry) -> Page:
    template = _TEMPLATES[entry.tier]
    values = {"L1": _session, "L2": _lesson, "L3": _principle}[entry.tier](catalog, entry)
    values |= {
        "entry": entry,
        "text": Markdown(note.text_block(entry.text, catalog.words["text_hint"], labelled=entry.tier == "L1")),
        "survivor": catalog.entry(entry.merged_into) if entry.merged_into else None,
    }
    weighed = entry.tier != "L1"
    properties: dict[str, note.Value] = {
        "id": entry.id,
        "kind": entry.kind,
        "status": entry.status,
        "version": entry.version,
        "date": date.fromisoformat(entry.date),
        "project": entry.project,
        "agent": entry.agent,
        "machine": entry.machine if entry.tier == "L1" and entry.machine else None,
        "category": category_name(entry.category, catalog.language) if entry.category else None,
        "origin": entry.origin if weighed else None,
        "sessions": entry.evidence_count if weighed else None,
        **(checkboxes.of(entry) or {"pinned": entry.pinned or None}),
        "expires": date.fromisoformat(entry.expires) if entry.expires else None,
    }
    tags = ["draft" if entry.kind == "draft" else template]
    tags += [f"tag/{tag}" for each in entry.tags if (tag := escaping.tag(each))]
    return Page(template, values, properties, tags, [entry.title])


def _session(catalog: Catalog, entry: Entry) -> dict[str, Any]:
    stored = sessions.find(catalog.store, entry.id)
    inside = f"{stored.folder}/" if stored else ""
    return {
        "lessons": catalog.lessons_from(entry.id),
        "days": list(sessions.last_turn_by_day(catalog.store, entry.id)),
        "time": f"{datetime.fromisoformat(stored.started).astimezone():%H:%M}" if stored else None,
        "commits": stored.commits if stored else (),
        "files": [file.replace("\\", "/").removeprefix(inside) for file in stored.files] if stored else [],
    }


def _lesson(catalog: Catalog, entry: Entry) -> dict[str, Any]:
    quotes = [quote for quote in evidence.quotes(catalog.store, entry.id) if catalog.entry(quote.session)]
    # The first quote shows where a lesson came from, and the last ones that it still holds.
    shown = quotes if len(quotes) <= _QUOTES else [quotes[0], *quotes[1 - _QUOTES :]]
    related = [each for each in catalog.entries(catalog.related(entry)) if each.status == "current"]
    return {
        "quotes": [vars(quote) | {"day": local_day(quote.time)} for quote in shown],
        "more_quotes": len(quotes) - len(shown),
        "principles": catalog.principles_on(entry.id),
        "related": related[:_RELATED],
        "history": _history(catalog, entry) if entry.version > 1 else [],
    }


def _principle(catalog: Catalog, entry: Entry) -> dict[str, Any]:
    category = named_page("category", entry.category)
    return {
        "lessons": catalog.entries(entry.sources),
        "category": category if entry.status == "current" else None,  # only then is its page sure to exist
        "history": _history(catalog, entry),
    }


def _history(catalog: Catalog, entry: Entry) -> list[dict[str, Any]]:
    """Newest first. A version that changed the text comes with the text that it replaced."""
    steps, before = [], None
    for version in entries.history(catalog.store, entry.id):
        steps.append(
            {
                "day": local_day(version.recorded),
                "action": catalog.words["actions"].get(version.action, version.action),
                "actor": catalog.words["actors"].get(version.actor, version.actor),
                "before": before if before != version.text else None,
            }
        )
        before = version.text
    return steps[::-1]


def _project(catalog: Catalog, page: str) -> dict[str, Any]:
    name = catalog.projects[page]
    worked, lessons, principles = (
        catalog.entries(listing.of_project(catalog.store, name, tier, _LISTED)) for tier in entries.TIERS
    )
    by_kind = {kind: [each for each in lessons if each.kind == kind] for kind in entries.LESSON_KINDS}
    told = primer.lines(catalog.store, name)
    return {
        "name": name,
        "primer": [(entry, told[entry.id]) for entry in catalog.entries(told)],
        "principles": principles,
        "lessons": {kind: items for kind, items in by_kind.items() if items},
        "sessions": worked,
        "ended": catalog.entries(listing.ended_in(catalog.store, name, _LISTED)),
        "more": _LISTED in (len(lessons), len(worked), len(principles)),
    }


def _category(catalog: Catalog, page: str) -> dict[str, Any]:
    principles = catalog.entries(listing.principles(catalog.store, catalog.categories[page]))
    # Every principle is listed. Only the weightiest show their lessons, or the page would hold much of the store.
    lessons = {
        each.id: catalog.entries(each.sources[:_RELATED]) if rank < _LISTED else []
        for rank, each in enumerate(principles)
    }
    return {"name": catalog.title(page), "principles": principles, "lessons": lessons}


def _index(catalog: Catalog, page: str) -> dict[str, Any]:
    return {"entries": catalog.entries(listing.numbered(catalog.store, *index_range(page)))}


def _home(catalog: Catalog, days: list[str]) -> dict[str, Any]:
    categories: dict[str, list[Entry]] = defaultdict(list)
    principles = catalog.entries(listing.principles(catalog.store, limit=_LISTED))
    for principle in principles:
        categories[named_page("category", principle.category)].append(principle)
    busiest = listing.projects_by_last_work(catalog.store)
    return {
        "night": last_night(catalog.store),
        "unread": unread(catalog.store),
        "lags": out_of_step(catalog.store),
        "secrets": exposure.kinds(catalog.store),
        "questions": questions.waiting(catalog.store),
        "categories": {page: categories[page] for page in (*categories, *catalog.categories)},
        "new": catalog.entries(listing.newest(catalog.store, _NEW)),
        "days": days[:_RECENT_DAYS],
        "week": week_of(days[0]) if days else None,
        "projects": busiest[:_HOME_PROJECTS],
        "other_projects": sorted(set(catalog.projects.values()) - set(busiest[:_HOME_PROJECTS]), key=str.casefold),
        # A draft's title only names a subject, so it is shown with the first of its lessons.
        "samples": {each.id: catalog.entries(each.sources[:_SAMPLES]) for each in principles if each.kind == "draft"},
        "indexes": {tier: list(group) for tier, group in groupby(catalog.indexes, lambda page: index_range(page)[0])},
    }
