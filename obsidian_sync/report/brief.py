"""What happened on a day or in a week: the facts behind a brief."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from memory_tiered.clock import bounds, local_day
from memory_tiered.lookup import listing
from memory_tiered.records import usage
from memory_tiered.records.entries import Entry
from memory_tiered.records.usage import Reach
from obsidian_sync.catalog import Catalog
from obsidian_sync.report import open_items, sections
from obsidian_sync.report.open_items import OpenItem
from obsidian_sync.report.sections import ReportSection
from obsidian_sync.report.work import Work, work_in

_WORKS_KEPT = 300
_LISTED = 40  # an import can bring thousands of lessons in one day
_works: WeakKeyDictionary[Catalog, dict[tuple[str, tuple[str, ...]], Work]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Change:
    entry: Entry
    event: str  # new, changed, ended or merged


@dataclass(frozen=True)
class Brief:
    days: Sequence[str]
    sections: list[ReportSection]
    still_open: list[OpenItem]  # the report shows only the newest of those that are carried over
    work: dict[str | None, list[Work]]  # by project
    agents: dict[str, int]
    solved: list[Entry]
    open: list[Work]
    lessons: list[Change]
    principles: list[Change]
    more: bool  # whether some lessons or principles were left out
    not_found: dict[str, int]  # searches that found nothing, and how often
    reach: Reach
    said_again: list[Entry]

    @property
    def report(self) -> list[ReportSection]:
        return [each for each in self.sections if any(each.parts.values())]

    def is_empty(self) -> bool:
        return not (self.work or self.report or self.solved or self.lessons or self.principles)


def gather(catalog: Catalog, days: Sequence[str]) -> Brief:
    worked = catalog.entries(dict.fromkeys(each for day in days for each in catalog.sessions_on(day)))
    work: dict[str | None, list[Work]] = defaultdict(list)
    for entry in worked:
        work[entry.project].append(_work_in(catalog, entry, days))
    events = _events(catalog, days)
    lessons, principles = ([each for each in events if each.startswith(tier)] for tier in ("L2", "L3"))
    changes = [Change(entry, events[entry.id]) for entry in catalog.entries(lessons[:_LISTED] + principles[:_LISTED])]
    solved = [each for each in changes if each.entry.kind == "fix" and each.event == "new" and each.entry.sources]
    period = bounds(days[0])[0], bounds(days[-1])[1]
    missed, reach = listing.searches_missed(catalog.store, *period), usage.reach(catalog.store, *period)
    works = [each for items in work.values() for each in items]
    still_open = open_items.after(catalog, days, works)
    return Brief(
        days=days,
        sections=sections.build(catalog, days, works, [each.entry for each in solved], still_open),
        still_open=still_open,
        work=dict(sorted(work.items(), key=lambda item: (item[0] is None, -len(item[1])))),
        agents=dict(Counter(entry.agent for entry in worked if entry.agent).most_common()),
        solved=[each.entry for each in solved],
        open=[each for each in works if "open" in each.parts],
        lessons=[each for each in changes if each.entry.tier == "L2" and each not in solved],
        principles=[each for each in changes if each.entry.tier == "L3"],
        more=len(changes) < len(events),
        not_found=dict(Counter(missed).most_common(_LISTED)),
        reach=reach,
        said_again=catalog.entries(list(reach.said_again)[:_LISTED]),
    )


def _work_in(catalog: Catalog, entry: Entry, days: Sequence[str]) -> Work:
    """A session of one day is the same in that day's brief and in the week's, so it is read once in a sync."""
    stored, known = catalog.session(entry.id), _works.setdefault(catalog, {})
    first, last = local_day(stored.started), local_day(stored.ended)
    own_days = tuple(day for day in days if first <= day <= last)
    if (entry.id, own_days) not in known:
        if len(known) >= _WORKS_KEPT:
            known.clear()
        known[entry.id, own_days] = work_in(catalog, entry, own_days)
    return known[entry.id, own_days]


def _events(catalog: Catalog, days: Sequence[str]) -> dict[str, str]:
    events: dict[str, str] = {}
    for day in days:
        for entry_id, event in catalog.events_on(day).items():
            if event != "changed" or events.get(entry_id) != "new":
                events[entry_id] = event
    return events
