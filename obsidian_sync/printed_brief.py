"""A brief outside the vault: as plain Markdown to paste, or as data."""

from collections.abc import Sequence
from typing import Any

from memory_tiered.lookup.showing import record
from memory_tiered.storage.store import Store
from obsidian_sync import brief
from obsidian_sync.catalog import Catalog, days_of, week_of
from obsidian_sync.rendering import Renderer
from obsidian_sync.wording import vault_language


def period(day: str, *, week: bool) -> list[str]:
    return days_of(week_of(day)) if week else [day]


def as_text(store: Store, days: Sequence[str]) -> str:
    catalog = Catalog(store, vault_language(store))
    facts = brief.gather(catalog, days)
    if facts.is_empty():
        return str(catalog.words["brief"]["empty"].format(" – ".join(dict.fromkeys([days[0], days[-1]]))))
    return Renderer(catalog).render("brief.md", {"brief": facts, "week": None, "days": days}).strip()


def as_data(store: Store, days: Sequence[str]) -> dict[str, Any]:
    facts = brief.gather(Catalog(store, vault_language(store)), days)
    return {
        "from": days[0],
        "to": days[-1],
        "sessions": [record(store, work.entry.id) for works in facts.work.values() for work in works],
        "solved": [record(store, entry.id) for entry in facts.solved],
        "open": [{"id": work.entry.id, "text": work.parts["open"]} for work in facts.open],
        "lessons": [record(store, each.entry.id) | {"event": each.event} for each in facts.lessons],
        "principles": [record(store, each.entry.id) | {"event": each.event} for each in facts.principles],
        "not_found": [{"query": query, "times": times} for query, times in facts.not_found.items()],
        "reach": facts.reach.totals(),
    }
