"""What happened on a day or in a week: the facts behind a brief."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memory_tiered.clock import local_day
from memory_tiered.lookup import listing
from memory_tiered.records import sessions, usage
from memory_tiered.records.entries import Entry
from memory_tiered.records.usage import Reach
from memory_tiered.text import outline
from obsidian_sync.catalog import Catalog, bounds

_LISTED = 40  # an import can bring thousands of lessons in one day


@dataclass(frozen=True)
class Work:
    """A session, as far as it belongs to the period."""

    entry: Entry
    parts: dict[str, str]  # of its summary; only what was asked, if the outcome came later
    since: str | None  # the day on which it began, if that was earlier
    until: str | None  # the day on which it ended, if that was later


@dataclass(frozen=True)
class Change:
    entry: Entry
    event: str  # new, changed, ended or merged


@dataclass(frozen=True)
class Brief:
    days: Sequence[str]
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

    def is_empty(self) -> bool:
        return not (self.work or self.solved or self.lessons or self.principles)


def gather(catalog: Catalog, days: Sequence[str]) -> Brief:
    worked = catalog.entries(dict.fromkeys(each for day in days for each in catalog.sessions_on(day)))
    work: dict[str | None, list[Work]] = defaultdict(list)
    for entry in worked:
        work[entry.project].append(_work(catalog, entry, days))
    events = _events(catalog, days)
    lessons, principles = ([each for each in events if each.startswith(tier)] for tier in ("L2", "L3"))
    changes = [Change(entry, events[entry.id]) for entry in catalog.entries(lessons[:_LISTED] + principles[:_LISTED])]
    solved = [each for each in changes if each.entry.kind == "fix" and each.event == "new" and each.entry.sources]
    period = bounds(days[0])[0], bounds(days[-1])[1]
    missed, reach = listing.searches_missed(catalog.store, *period), usage.reach(catalog.store, *period)
    return Brief(
        days=days,
        work=dict(sorted(work.items(), key=lambda item: (item[0] is None, -len(item[1])))),
        agents=dict(Counter(entry.agent for entry in worked if entry.agent).most_common()),
        solved=[each.entry for each in solved],
        open=[each for items in work.values() for each in items if "open" in each.parts],
        lessons=[each for each in changes if each.entry.tier == "L2" and each not in solved],
        principles=[each for each in changes if each.entry.tier == "L3"],
        more=len(changes) < len(events),
        not_found=dict(Counter(missed).most_common(_LISTED)),
        reach=reach,
        said_again=catalog.entries(list(reach.said_again)[:_LISTED]),
    )


def _work(catalog: Catalog, entry: Entry, days: Sequence[str]) -> Work:
    stored = sessions.get(catalog.store, entry.id)
    first, last = local_day(stored.started), local_day(stored.ended)
    parts, since = outline.read(entry.text), first if first < days[0] else None
    if last > days[-1]:
        return Work(entry, {part: parts[part] for part in parts.keys() & {"asked"}}, since, last)
    return Work(entry, parts, since, None)


def _events(catalog: Catalog, days: Sequence[str]) -> dict[str, str]:
    events: dict[str, str] = {}
    for day in days:
        for entry_id, event in catalog.events.get(day, {}).items():
            if event != "changed" or events.get(entry_id) != "new":
                events[entry_id] = event
    return events
