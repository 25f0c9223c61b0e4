"""Saving notes that come from another memory: through the guard, and only once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from memory_tiered import places
from memory_tiered.editing import adding
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.records import entries, evidence, projects, versions
from memory_tiered.records.entries import Content
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import guard
from memory_tiered.text.cleaning import one_line, printable

_BATCH = 500  # notes in a transaction: few enough that a search never waits long


@dataclass(frozen=True, kw_only=True)
class Item:
    """A note as every importer hands it over."""

    place: str  # the file and line, for messages
    text: str
    title: str = ""
    tier: str = "L2"
    kind: str = ""  # one that we do not have becomes a tag
    origin: str | None = None
    ended: bool = False
    pinned: bool = False
    project: str | None = None  # a name or a folder
    folder: str | None = None  # where an agent was working, which need not be a project
    agent: str | None = None
    date: str | None = None
    expires: str | None = None
    category: str = ""
    applies: str = ""
    tags: tuple[str, ...] = ()
    key: str | None = None
    names: tuple[str, ...] = ()  # what the source's own links call it
    links: tuple[str, ...] = ()
    earlier_texts: tuple[str, ...] = ()  # how version 0.1 may have read it, with fewer of its headings


def save_all(store: Store, author: Author, found: Iterable[Item | RefusedError], report: Report) -> list[str]:
    """Save each note, and return the new texts. One that cannot be read or is refused counts as "skipped".

    The author is an import, or the person if they vouch for the text as their own.
    """
    importer, rest = _Importer(store, author), iter(found)
    while batch := list(islice(rest, _BATCH)):
        with store.write():
            for item in batch:
                outcome = importer.save(item) if isinstance(item, Item) else item
                if isinstance(outcome, RefusedError):
                    report.problem(str(outcome))
                report.counts[outcome if isinstance(outcome, str) else "skipped"] += 1
    importer.link()
    return importer.added


def _key(kind: str, item: Item, text: str) -> str:
    return hashed(kind, item.tier, item.project or item.folder or "", one_line(text))


class _Importer:
    def __init__(self, store: Store, author: Author) -> None:
        self.store = store
        self.author = author
        self.added: list[str] = []
        self.named: dict[str, str] = {}
        self.links: defaultdict[str, list[str]] = defaultdict(list)

    def save(self, item: Item) -> str | RefusedError:
        """What became of the note, in the words of the report."""
        key = _key("note", item, item.text)
        first_keys = [_key("import", item, text) for text in (item.text, *item.earlier_texts)]  # those of version 0.1
        if item.folder and not projects.is_wanted(self.store, item.folder, places.locate(item.folder)):
            return "excluded"
        if any(map(self.store.is_forgotten, (key, item.key or key, *first_keys))):
            return "forgotten earlier"
        entry_id, is_new = self.taken_before(item, key), False
        if entry_id is None and (entry_id := self.take_over(key, first_keys)) and self.mend(entry_id, item):
            return "given their headings"
        if entry_id is None:
            try:
                added = self.add(item)
            except RefusedError as error:
                return RefusedError(f"{item.place}: {error}")
            entry_id, is_new = added.entry.id, added.is_new
            self.store.conn.execute("INSERT INTO imports VALUES (?, ?)", (key, entry_id))
        for name in item.names:
            self.named.setdefault(name.casefold(), entry_id)
        if is_new:
            self.added.append(item.text)
        if is_new and item.links:
            self.links[entry_id] += item.links
        return "added" if is_new else "already stored"

    def taken_before(self, item: Item, key: str) -> str | None:
        row = self.store.conn.execute(
            "SELECT entry FROM imports WHERE key = ? UNION ALL"
            " SELECT id FROM entries e JOIN versions v ON v.entry = e.id WHERE e.key = ? AND v.text = ?",
            (key, item.key, printable(item.text)),
        ).fetchone()
        return row[0] if row else None

    def take_over(self, key: str, first_keys: list[str]) -> str | None:
        """The entry that version 0.1 made of the note. Only one note can claim it."""
        for each in first_keys:
            if row := self.store.conn.execute("SELECT entry FROM imports WHERE key = ?", (each,)).fetchone():
                self.store.conn.execute("UPDATE imports SET key = ? WHERE key = ?", (key, each))
                return str(row[0])
        return None

    def mend(self, entry_id: str, item: Item) -> bool:
        """An entry that was imported without its headings gets them, unless it has been reworded or ended since."""
        entry = entries.get(self.store, entry_id)
        if entry.status != "current" or entry.text not in item.earlier_texts or guard.objection(item.text):
            return False
        versions.revise(self.store, entry_id, "correct", self.author.actor, text=item.text)
        return True

    def add(self, item: Item) -> adding.Saved:
        # An agent's note was written where the agent worked, wherever the import is run.
        author = replace(self.author, agent=item.agent, folder=item.folder or self.author.folder)
        if author.is_kept_from(self.store, item.project):
            raise RefusedError("It names another project, and this one is sealed. Import it from outside the project.")
        default_kind = adding.DEFAULT_KIND.get(item.tier, "")
        has_kind = item.kind in adding.KINDS.get(item.tier, (default_kind,))
        content = Content(
            title=item.title,
            text=item.text,
            kind=item.kind if has_kind else default_kind,
            origin=item.origin or ("said" if author.actor == "person" else "imported"),
            status="ended" if item.ended else "current",
            pinned=item.pinned,
            project=item.project,
            date=item.date or self.store.today(),
            expires=item.expires,
            category=item.category,
            applies=item.applies,
            tags=item.tags if has_kind else (*item.tags, item.kind),
        )
        key = item.key if item.key and not entries.with_key(self.store, item.key) else None
        return adding.add(self.store, author, item.tier, content, local=bool(item.folder), key=key)

    def link(self) -> None:
        """A principle rests on the lessons that it names. Any other link only relates two entries."""
        with self.store.write() as conn:
            for entry_id, names in self.links.items():
                others = {self.named.get(name.casefold(), entry_id) for name in names} - {entry_id}
                lessons = {other for other in others if self.supports(other, entry_id)}
                evidence.rest_on(self.store, entry_id, lessons)
                conn.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", [(entry_id, o) for o in others - lessons])

    def supports(self, lesson_id: str, principle_id: str) -> bool:
        tiers = (lesson_id[:2], principle_id[:2])
        return tiers == ("L2", "L3") and not entries.get(self.store, lesson_id).sealed
