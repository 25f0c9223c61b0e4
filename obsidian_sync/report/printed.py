"""A brief outside the vault: as plain Markdown to paste, or as data."""

from collections.abc import Sequence
from typing import Any

from memory_tiered.lookup.showing import record
from memory_tiered.storage.store import Store
from obsidian_sync.catalog import Catalog, days_of, week_of
from obsidian_sync.rendering import Renderer
from obsidian_sync.report import brief
from obsidian_sync.report.sections import ReportSection
from obsidian_sync.wording import vault_language


def period(day: str, *, week: bool) -> list[str]:
    return days_of(week_of(day)) if week else [day]


def as_text(store: Store, days: Sequence[str], *, full: bool = False) -> str:
    """The report alone, unless the `full` brief is wanted."""
    catalog = Catalog(store, vault_language(store))
    facts = brief.gather(catalog, days)
    has_counts = len(days) > 1 and (facts.reach.given or facts.said_again)
    if facts.is_empty() or not (full or facts.report or has_counts):
        words = catalog.words["brief"]["empty" if facts.is_empty() else "no_report"]
        return str(words.format(" – ".join(dict.fromkeys([days[0], days[-1]]))))
    values = {"brief": facts, "week": None, "days": days, "full": full}
    return Renderer(catalog).render("brief.md", values).strip()


def as_data(store: Store, days: Sequence[str]) -> dict[str, Any]:
    facts = brief.gather(Catalog(store, vault_language(store)), days)
    return {
        "from": days[0],
        "to": days[-1],
        "sessions": [record(store, work.entry.id) for works in facts.work.values() for work in works],
        "solved": [record(store, entry.id) for entry in facts.solved],
        "open": [{"id": each.entry.id, "text": each.text, "since": each.day} for each in facts.still_open],
        "report": [_section(each) for each in facts.report],
        "lessons": [record(store, each.entry.id) | {"event": each.event} for each in facts.lessons],
        "principles": [record(store, each.entry.id) | {"event": each.event} for each in facts.principles],
        "not_found": [{"query": query, "times": times} for query, times in facts.not_found.items()],
        "reach": facts.reach.totals(),
    }


def _section(section: ReportSection) -> dict[str, Any]:
    parts = {
        part: [{"id": line.entry.id, "subject": line.subject, "text": line.text} for line in lines]
        for part, lines in section.parts.items()
    }
    return {"heading": section.heading, "project": section.project, **parts}
