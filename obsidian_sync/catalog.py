"""Which pages the vault has, what each is called, and which of them a change reaches.

A page is an entry's id, "home", "review", "briefs", or a kind and a key: "day:2026-03-04", "week:2026-W10",
"project:HASH", "category:HASH" and "index:L2-0". Names are hashed, because page ids outlive what is forgotten.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from datetime import date
from functools import cached_property

from memory_tiered.clock import bounds, days_from, is_ahead, is_far
from memory_tiered.editing import reported
from memory_tiered.editing.reported import CARRIED_DAYS, ReportedDay
from memory_tiered.lookup import listing
from memory_tiered.records import entries, evidence, primer, projects, sessions, vault
from memory_tiered.records.entries import NIGHT_ACTORS, TIERS, Entry
from memory_tiered.records.sessions import StoredSession, session_of
from memory_tiered.records.vault import named_page
from memory_tiered.storage.store import Store
from memory_tiered.text.categories import category_name
from memory_tiered.words import words_for
from obsidian_sync.escaping import file_name

HOME, REVIEW, BRIEFS = "home", "review", "briefs"
INDEX_SIZE = 250
READ_AT_ONCE = 500  # entries
_KEPT_IN_MEMORY = 2000
_DAYS_KEPT = 7  # so that after an edit, the day's brief and the week's read that day once


def kind_of(page: str) -> str:
    return "entry" if page[:2] in TIERS else page.partition(":")[0]


def key_of(page: str) -> str:
    return page.partition(":")[2]


def index_page(tier: str, number: int) -> str:
    return f"index:{tier}-{(number - 1) // INDEX_SIZE}"


def week_of(day: str) -> str:
    year, week, _ = date.fromisoformat(day).isocalendar()
    return f"{year:04}-W{week:02}"


def days_of(week: str) -> list[str]:
    return days_from(str(date.fromisoformat(f"{week}-1")), range(7))


class Catalog:
    """The store as the vault sees it during one sync. Sealed projects and the person's own notes are not in it."""

    def __init__(self, store: Store, language: str) -> None:
        self.store = store
        self.language = language
        self.words = words_for("vault", language)
        self.own = vault.own_parts(store)
        self._entries: dict[str, Entry | None] = {}
        self._events_on: dict[str, dict[str, str]] = {}
        self._sessions_on: dict[str, list[str]] = {}
        self._stored: dict[str, StoredSession] = {}
        self._reported: dict[str, dict[str, ReportedDay]] = {}

    def entries(self, ids: Iterable[str]) -> list[Entry]:
        """Those of `ids` that the vault may show, in the same order."""
        ids = list(ids)
        if len(self._entries) > _KEPT_IN_MEMORY and not all(map(self._entries.__contains__, ids)):
            self._entries.clear()
            self._stored.clear()
            self._reported.clear()
        if unread := [each for each in ids if each not in self._entries]:
            found = (each for each in entries.with_ids(self.store, unread) if each.kind != entries.NOTE)
            self._entries |= dict.fromkeys(unread) | {entry.id: entry for entry in found if entry.visible_from(None)}
        return [entry for each in ids if (entry := self._entries[each])]

    def read_ahead(self, pages: Sequence[str]) -> Iterator[str]:
        """The same pages. Their entries are read a few hundred at a time, since all may not fit in memory."""
        for start in range(0, len(pages), READ_AT_ONCE):
            self.entries(batch := pages[start : start + READ_AT_ONCE])
            yield from batch

    def entry(self, entry_id: str) -> Entry | None:
        return next(iter(self.entries([entry_id])), None)

    @cached_property
    def project_names(self) -> dict[str, str]:
        """By page, for every project: what the person wrote about one is kept when it becomes sealed."""
        return {named_page("project", name): name for name in projects.names(self.store)}

    @cached_property
    def projects(self) -> dict[str, str]:
        return {named_page("project", name): name for name in listing.projects(self.store)}

    @cached_property
    def categories(self) -> dict[str, str]:
        return {named_page("category", name): name for name in listing.categories(self.store)}

    @cached_property
    def indexes(self) -> list[str]:
        return [index_page(tier, number) for tier, number in listing.first_numbers(self.store, INDEX_SIZE)]

    def events_on(self, day: str) -> dict[str, str]:
        """The lessons and principles that were new, changed, ended or merged on that day."""
        if day not in self._events_on:
            if len(self._events_on) > _DAYS_KEPT:
                self._events_on.clear()
            events = self._events_on[day] = {}
            for entry_id, event in self._events(day, in_order=True):
                if event != "changed" or events.get(entry_id) != "new":
                    events[entry_id] = event
        return self._events_on[day]

    def _events(self, day: str, *, in_order: bool = False) -> Iterator[tuple[str, str]]:
        # A night that ran with the clock ahead must not head the briefs until its day comes.
        if not is_ahead(day, self.store.today()):
            yield from listing.events(self.store, day, *bounds(day), in_order=in_order)

    def sessions_on(self, day: str) -> list[str]:
        if day not in self._sessions_on:
            self._sessions_on[day] = listing.sessions_between(self.store, *bounds(day))
        return self._sessions_on[day]

    def session(self, entry_id: str) -> StoredSession:
        if entry_id not in self._stored:
            self._stored[entry_id] = sessions.get(self.store, entry_id)
        return self._stored[entry_id]

    def reported(self, entry: Entry) -> dict[str, ReportedDay]:
        """The days of a session for which a model's lines stand. They give way to a summary in the person's words."""
        if entry.id not in self._reported:
            stored = self.session(entry.id)
            days = reported.days_of(stored) if entry.actor in NIGHT_ACTORS else {}
            outgrown = reported.waiting_days(self.store, stored) if days else []
            self._reported[entry.id] = {day: each for day, each in days.items() if each.is_told and day not in outgrown}
        return self._reported[entry.id]

    def has_brief(self, day: str) -> bool:
        if is_far(day):
            return False
        return bool(self.sessions_on(day)) or f"day:{day}" in self.own or next(self._events(day), None) is not None

    def lessons_from(self, session_id: str) -> list[Entry]:
        return self.entries(listing.lessons_from(self.store, session_id))

    def principles_on(self, lesson_id: str) -> list[Entry]:
        return sorted(self.entries(evidence.dependants(self.store, lesson_id)), key=lambda each: each.number)

    def related(self, lesson: Entry) -> list[str]:
        """The lessons under the same principles, and then those from the same sessions."""
        siblings = [each for principle in self.principles_on(lesson.id) for each in principle.sources]
        nearby = [each.id for session in sessions_of(lesson) for each in self.lessons_from(session)]
        return [each for each in dict.fromkeys(siblings + nearby) if each != lesson.id]

    def exists(self, page: str) -> bool:
        match kind_of(page):
            case "entry":
                return self.entry(page) is not None
            case "day":
                return self.has_brief(key_of(page))
            case "week":
                return not is_far(key_of(page)) and (
                    page in self.own or any(map(self.has_brief, days_of(key_of(page))))
                )
            case "project":
                return page in self.projects
            case "category":
                return page in self.categories
            case "index":
                return page in self.indexes
        return page in (HOME, REVIEW, BRIEFS)

    def title(self, page: str) -> str:
        match kind_of(page):
            case "entry":
                entry = self.entry(page)
                return entry.title if entry else page
            case "project":
                return self.projects[page]
            case "category":
                return category_name(self.categories[page], self.language)
            case "index":
                tier, first, last = index_range(page)
                return f"{self.words['tiers'][tier]} {first}–{last}"
        return key_of(page) or str(self.words["pages"][page])

    def path(self, page: str) -> str:
        """Where a page belongs. Links go by name alone, so each name says enough not to clash with the person's."""
        kind, folders = kind_of(page), self.words["folders"]
        if kind == "entry" and (entry := self.entry(page)):
            return f"{folders[entry.tier]}/{self.entry_name(entry, entry.title)}.md"
        if page in (HOME, REVIEW):
            return f"{page.capitalize()}.md"
        name = self.words["names"][kind].format(file_name(self.title(page).replace("–", "-"))).strip()
        return f"{folders[kind]}/{name}.md"

    def entry_name(self, entry: Entry, title: str) -> str:
        day = f"{entry.date} " if entry.tier == "L1" else ""
        return f"{day}{file_name(title)} ({entry.id})".strip()

    def every_page(self) -> list[str]:
        """All that there are to write, and a few that turn out not to exist."""
        days = listing.event_days(self.store) | listing.every_day_worked(self.store)
        own = [page for page in self.own if kind_of(page) != "entry"]
        return [*listing.everything(self.store), *self.indexes, *self.projects, *self.categories, *own, *_briefs(days)]

    def reached_by(self, changed: Sequence[str]) -> set[str]:
        """The pages on which these entries belong now. The store's links give those on which they were."""
        pages, days = set(changed), listing.event_days(self.store, changed)
        worked: set[str] = set()
        shared: set[str] = set()
        for entry in filter(None, map(self.entry, self.read_ahead(changed))):
            pages.add(index_page(entry.tier, entry.number))
            if entry.project:
                pages.add(named_page("project", entry.project))
            elif entry.tier != "L1":
                shared.add(entry.id)
            if entry.tier == "L1":
                worked.update(sessions.last_turn_by_day(self.store, entry.id))
            elif entry.tier == "L2":
                pages.update(sessions_of(entry), self.related(entry))
                # A primer's line on the last session depends on the lessons from that session.
                quotes = evidence.quotes(self.store, entry.id, outdated=True)
                pages.update(named_page("project", each.project) for each in quotes if each.project)
            else:
                pages.update(entry.sources, [named_page("category", entry.category)])
                pages.update(
                    named_page("project", each.project) for each in self.entries(entry.sources) if each.project
                )
        if shared:
            pages.update(page for page, name in self.projects.items() if shared & primer.lines(self.store, name).keys())
        # A session leaves items open for the briefs that follow, and closes others.
        later = {each for day in worked if not is_far(day) for each in days_from(day, range(1, CARRIED_DAYS + 1))}
        days |= worked | set(filter(self.has_brief, later))
        return pages | _briefs(days)


def _briefs(days: Set[str]) -> set[str]:
    return {f"day:{day}" for day in days} | {f"week:{week_of(day)}" for day in days}


def sessions_of(lesson: Entry) -> list[str]:
    return list(dict.fromkeys(map(session_of, lesson.sources)))


def index_range(page: str) -> tuple[str, int, int]:
    tier, _, block = key_of(page).partition("-")
    return tier, int(block) * INDEX_SIZE + 1, (int(block) + 1) * INDEX_SIZE
