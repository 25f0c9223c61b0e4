"""Saving notes that come from another memory: through the guard, and only once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from memory_tiered import places
from memory_tiered.editing import adding
from memory_tiered.errors import RefusedError
from memory_tiered.records import entries, evidence, projects, sealing
from memory_tiered.records.entries import LESSON_KINDS, Content
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.cleaning import one_line, printable

_BATCH = 500  # notes in a transaction: few enough that a search never waits long
_KINDS = {"L2": LESSON_KINDS, "L3": ("principle", "draft")}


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


def save_all(store: Store, found: Iterable[Item | RefusedError], report: Report, *, mine: bool = False) -> None:
    """Save each note. What could not be read or is refused is reported, and the rest is still taken."""
    importer = _Importer(store, mine)
    for batch in _batches(iter(found)):
        with store.write():
            for item in batch:
                outcome = importer.save(item) if isinstance(item, Item) else item
                if isinstance(outcome, RefusedError):
                    report.problem(str(outcome))
                    outcome = "skipped"
                report.counts[outcome] += 1
                if store.dry_run and outcome == "added" and isinstance(item, Item):
                    report.previews.append(item.text)
    importer.link()


def _batches(found: Iterator[Item | RefusedError]) -> Iterator[list[Item | RefusedError]]:
    while batch := list(islice(found, _BATCH)):
        yield batch


class _Importer:
    def __init__(self, store: Store, mine: bool) -> None:
        self.store = store
        self.mine = mine
        self.projects: dict[tuple[str | None, str | None], str | None] = {}
        self.named: dict[str, str] = {}
        self.links: defaultdict[str, list[str]] = defaultdict(list)

    def save(self, item: Item) -> str | RefusedError:
        """What became of the note, in the words of the report."""
        key = hashed("import", item.tier, item.project or item.folder or "", one_line(item.text))
        if item.folder and not projects.is_wanted(self.store, item.folder, places.locate(item.folder)):
            return "excluded"
        if self.store.is_forgotten(key) or self.store.is_forgotten(item.key or key):
            return "forgotten earlier"
        entry_id, is_new = self.taken_before(item, key), False
        if entry_id is None:
            try:
                added = self.add(item)
            except RefusedError as error:
                return RefusedError(f"{item.place}: {error}")
            entry_id, is_new = added.entry.id, added.is_new
            self.store.conn.execute("INSERT INTO imports VALUES (?, ?)", (key, entry_id))
        for name in item.names:
            self.named.setdefault(name.casefold(), entry_id)
        if is_new and item.links:
            self.links[entry_id] += item.links
        return "added" if is_new else "already stored"

    def project_of(self, item: Item) -> str | None:
        known_as = (item.project, item.folder)
        if known_as not in self.projects:
            if item.project:
                project: str | None = sealing.project_named(self.store, item.project)
            elif item.folder:
                project = sealing.project_for(self.store, item.folder, places.locate(item.folder))
            else:
                project = sealing.sealed_here(self.store)  # what is saved from inside one stays in it
            self.projects[known_as] = project
        return self.projects[known_as]

    def taken_before(self, item: Item, key: str) -> str | None:
        row = self.store.conn.execute(
            "SELECT entry FROM imports WHERE key = ? UNION ALL"
            " SELECT id FROM entries e JOIN versions v ON v.entry = e.id WHERE e.key = ? AND v.text = ?",
            (key, item.key, printable(item.text)),
        ).fetchone()
        return row[0] if row else None

    def add(self, item: Item) -> adding.Saved:
        default_kind = adding.DEFAULT_KIND.get(item.tier, "")
        has_kind = item.kind in _KINDS.get(item.tier, (default_kind,))
        content = Content(
            title=item.title,
            text=item.text,
            kind=item.kind if has_kind else default_kind,
            origin=item.origin or ("said" if self.mine else "imported"),
            status="ended" if item.ended else "current",
            pinned=item.pinned,
            project=self.project_of(item),
            date=item.date or self.store.today(),
            expires=item.expires,
            category=item.category,
            applies=item.applies,
            tags=item.tags if has_kind else (*item.tags, item.kind),
        )
        key_is_taken = self.store.conn.execute("SELECT 1 FROM entries WHERE key = ?", (item.key,)).fetchone()
        actor: entries.Actor = "person" if self.mine else "import"
        return adding.add(
            self.store, item.tier, content, actor, agent=item.agent, key=None if key_is_taken else item.key
        )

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
