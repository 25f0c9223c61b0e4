"""What the store keeps for the vault: the person's own part of each note, and the record of our files."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.cleaning import clean

SETTINGS = "vault.settings"  # the state that tells what the last whole sync went by


@dataclass(frozen=True)
class OwnPart:
    text: str = ""
    properties: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


class Written(NamedTuple):
    """A file that we wrote. schema/1/40_vault.sql explains the fields."""

    page: str
    place: str
    moved: bool = False
    stamp: str = ""
    digest: str = ""
    mark: str = ""
    lines: bytes = b""


class Taken(NamedTuple):
    """A note in the inbox that became a lesson."""

    place: str
    digest: str
    entry: str
    entry_key: str


def named_page(kind: str, name: str) -> str:
    return f"{kind}:{hashed(name)[:12]}"


def own_parts(store: Store) -> dict[str, OwnPart]:
    rows = store.conn.execute("SELECT page, text, properties, tags, aliases FROM own_notes")
    return {
        page: OwnPart(text, properties, tuple(json.loads(tags)), tuple(json.loads(aliases)))
        for page, text, properties, tags, aliases in rows
    }


def save_own_part(store: Store, page: str, part: OwnPart, project: str | None = None) -> OwnPart:
    """Returns the part as stored, without secrets. It goes when its entry, or the `project` it is about, does."""
    part = OwnPart(
        clean(part.text), clean(part.properties), tuple(map(clean, part.tags)), tuple(map(clean, part.aliases))
    )
    lists = [json.dumps(words, ensure_ascii=False) for words in (part.tags, part.aliases)]
    with store.write() as conn:
        conn.execute("DELETE FROM own_notes WHERE page = ?", (page,))
        if part != OwnPart():
            conn.execute(
                "INSERT INTO own_notes VALUES (?1, (SELECT id FROM entries WHERE id = ?1), ?2, ?3, ?4, ?5, ?6)",
                (page, project, part.text, part.properties, *lists),
            )
    return part


def move_project_page(store: Store, old: str, new: str) -> None:
    """What the person wrote on one project's page goes below what they wrote on another's."""
    parts, page = own_parts(store), named_page("project", new)
    if moved := parts.get(named_page("project", old)):
        kept = parts.get(page, OwnPart())
        # Two sets of properties may share a key, which would break the front matter.
        spare = moved.properties if kept.properties and kept.properties != moved.properties else ""
        text = "\n\n".join(filter(None, (kept.text, moved.text, spare)))
        tags, aliases = dict.fromkeys(kept.tags + moved.tags), dict.fromkeys(kept.aliases + moved.aliases)
        save_own_part(store, page, OwnPart(text, kept.properties or moved.properties, (*tags,), (*aliases,)), new)


class WrittenFiles:
    """The record of our files. It is read a row at a time, and what is changed waits here until `save`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._changed: dict[str, Written | None] = {}

    def get(self, page: str) -> Written | None:
        if page in self._changed:
            return self._changed[page]
        row = self._store.conn.execute("SELECT * FROM vault_files WHERE page = ?", (page,)).fetchone()
        return Written(*row) if row else None

    def put(self, written: Written) -> None:
        self._changed[written.page] = written

    def remove(self, page: str) -> None:
        self._changed[page] = None

    def pages(self, start: str) -> set[str]:
        """Those whose id starts like this."""
        rows = self._store.conn.execute("SELECT page FROM vault_files WHERE page >= ?1 AND page < ?1 || '~'", (start,))
        pages = {row[0] for row in rows}.union(page for page in self._changed if page.startswith(start))
        return {page for page in pages if self._changed.get(page, True)}

    def places(self) -> Iterable[tuple[str, str, str]]:
        """Each page with its place and its stamp, as they were last saved."""
        return self._store.conn.execute("SELECT page, place, stamp FROM vault_files")

    def save(self, links: Mapping[str, Collection[str]]) -> None:
        """`links` replaces what those pages link to."""
        removed = [page for page, written in self._changed.items() if written is None]
        with self._store.write() as conn:
            conn.executemany("DELETE FROM vault_files WHERE page = ?", zip(removed))
            kept = filter(None, self._changed.values())
            conn.executemany("REPLACE INTO vault_files VALUES (?, ?, ?, ?, ?, ?, ?)", kept)
            conn.executemany("DELETE FROM vault_links WHERE page = ?", zip([*links, *removed]))
            pairs = ((page, target) for page, targets in links.items() for target in targets)
            conn.executemany("INSERT INTO vault_links VALUES (?, ?)", pairs)
        self._changed.clear()


def look_again(store: Store) -> None:
    """Have the next sync read every note, so that what the person wrote there outlives a restore."""
    with store.write() as conn:
        conn.execute("UPDATE vault_files SET stamp = ''")
        store.set_state(SETTINGS, "")


def note_changed_elsewhere(store: Store, page: str) -> None:
    """The person's part of a page has come from another machine. An edit of the note here is now added to it."""
    store.conn.execute("UPDATE vault_files SET mark = '' WHERE page = ?", (page,))
    store.set_state(SETTINGS, "")


def pages_linking_to(store: Store, targets: Collection[str]) -> set[str]:
    rows = store.conn.execute(
        "SELECT page FROM vault_links WHERE target IN (SELECT value FROM json_each(?))", (json.dumps(list(targets)),)
    )
    return {row[0] for row in rows}


def taken(store: Store) -> list[Taken]:
    return [Taken(*row) for row in store.conn.execute("SELECT * FROM vault_inbox")]


def record_taken(store: Store, note: Taken) -> None:
    with store.write() as conn:
        conn.execute("REPLACE INTO vault_inbox VALUES (?, ?, ?, ?)", note)
