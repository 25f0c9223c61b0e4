"""Entries and their versions as typed values, and the ways to read them."""

import json
import re
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, Literal, get_args

from memory_query.store import VISIBLE
from memory_tiered.errors import NotFoundError
from memory_tiered.storage.store import Store, hashed

TIERS = ("L1", "L2", "L3")
LessonKind = Literal["rule", "preference", "fix", "decision", "workflow", "fact"]
LESSON_KINDS: tuple[str, ...] = get_args(LessonKind)
NOTE = "note"  # the kind of an L2 entry that follows one of the person's own notes. Its title is that note's name
NO_NOTE = f"kind != '{NOTE}'"
HOLDS = "status = 'current' AND coalesce(expires > :day, 1)"
_READ_AT_ONCE = 500
ORIGINS = ("said", "observed", "inferred", "imported")

# `extract` is the night without a model, and `agent` an agent that saves or edits through a tool.
Actor = Literal["person", "agent", "import", "extract", "model"]
NIGHT_ACTORS = ("extract", "model")
# The view index_candidates depends on how these are spelt.
Action = Literal[
    "add", "change", "correct", "refine", "confirm", "end", "expire", "resume", "retire", "merge",
    "revert", "pin", "unpin", "undo",
]  # fmt: skip
BY_THE_CALENDAR = ("expire", "resume")  # these follow from a date that was given, and are nobody's conclusion


@dataclass(frozen=True, kw_only=True, slots=True)
class Content:
    """The part of an entry that has versions."""

    title: str = ""
    text: str
    kind: str
    origin: str
    status: str = "current"
    pinned: bool = False
    project: str | None = None
    date: str
    expires: str | None = None
    category: str = ""
    applies: str = ""
    tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    merged_into: str | None = None
    short: str = ""  # the lesson in one line
    triggers: tuple[str, ...] = ()  # such as "path:db/migrations/*", "command:git push" or "error:no such flag --fast"


CONTENT_FIELDS = tuple(field.name for field in fields(Content))


@dataclass(frozen=True, kw_only=True, slots=True)
class Entry(Content):
    id: str
    key: str
    tier: str
    number: int
    version: int
    actor: Actor
    agent: str | None
    session: str | None
    sources: tuple[str, ...]
    evidence_count: int
    confirmed: str | None
    trust: float
    strength: float
    flagged: bool
    sealed: bool
    machine: str = ""  # where it was made, once a hub has it

    def visible_from(self, here: str | None) -> bool:
        """What `VISIBLE` asks in SQL, for an entry that is already in hand."""
        return not self.sealed or self.project == here


@dataclass(frozen=True, kw_only=True)
class Version(Content):
    entry: str
    version: int
    action: Action
    actor: Actor
    recorded: str
    night: str | None
    until: str | None
    machine: str = ""
    mark: str = ""
    rewritten: int = 0


def principle_key(lesson_key: str) -> str:
    """Once this is forgotten, the night makes no principle from that lesson again."""
    return hashed("principle", lesson_key)


def content_of(source: Content) -> dict[str, Any]:
    return {name: getattr(source, name) for name in CONTENT_FIELDS}


def _values(rows: sqlite3.Cursor) -> Iterator[dict[str, Any]]:
    # Keyword arguments are matched several times faster by interned names.
    names = [sys.intern(column[0]) for column in rows.description]
    lists = [name for name in names if name in ("tags", "keywords", "triggers", "sources")]
    flags = [name for name in names if name in ("pinned", "flagged", "sealed")]
    for row in rows:
        values = dict(zip(names, row, strict=True))
        for name in lists:
            values[name] = () if values[name] == "[]" else tuple(json.loads(values[name]))
        for name in flags:
            values[name] = bool(values[name])
        yield values


def select(
    store: Store, where: str = "1", parameters: Sequence[object] | Mapping[str, object] = (), *, notes: bool = False
) -> list[Entry]:
    """For this package's named queries: what meets a condition on the view entry_records, sealed or not.

    The person's own notes are left out unless asked for, which keeps them from every stage, list and export.
    """
    where = where if notes else f"{NO_NOTE} AND ({where})"
    rows = store.conn.execute(f"SELECT * FROM entry_records WHERE {where}", parameters)
    return sorted((Entry(**values) for values in _values(rows)), key=attrgetter("tier", "number"))


def find(store: Store, entry_id: str) -> Entry | None:
    return next(iter(select(store, "id = ?", [entry_id], notes=True)), None)


def with_key(store: Store, key: str) -> Entry | None:
    return next(iter(select(store, "key = ?", [key], notes=True)), None)


def with_ids(store: Store, ids: Iterable[str]) -> list[Entry]:
    return select(store, "id IN (SELECT value FROM json_each(?))", [json.dumps(list(ids))], notes=True)


def gone(store: Store, ids: Iterable[str]) -> list[str]:
    query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM entries)"
    return [row[0] for row in store.conn.execute(query, [json.dumps(list(ids))])]


def in_tier(store: Store, tier: str) -> list[Entry]:
    """Whatever their status or seal."""
    return select(store, "tier = ?", [tier])


def each_in_tier(store: Store, tier: str) -> Iterator[Entry]:
    rows = store.conn.execute(f"SELECT id FROM entries WHERE tier = ? AND {NO_NOTE} ORDER BY number", (tier,))
    return each_of(store, [row[0] for row in rows])


def lessons_saying(store: Store, texts: Sequence[str]) -> list[Entry]:
    """In the order of the texts."""
    found = (
        select(store, "tier = 'L2' AND text IN (SELECT value FROM json_each(?))", [json.dumps(texts)]) if texts else []
    )
    return sorted(found, key=lambda lesson: texts.index(lesson.text))


def pinned(store: Store, project: str | None) -> list[Entry]:
    return select(store, f"pinned AND project IS :project AND {HOLDS}", {"project": project, "day": store.today()})


def get(store: Store, entry_id: str) -> Entry:
    """Exactly this entry, whatever its status or project."""
    entry = find(store, entry_id)
    if entry is None:
        raise NotFoundError(f"There is no entry {entry_id}. `memory-tiered list` shows the ids.")
    return entry


def look_up(store: Store, typed_id: str, *, follow: bool = True, folder: str | None = ".") -> Entry:
    """The entry that a person or an agent in `folder` means by an id. A merged id leads on, and a seal holds."""
    entry = get(store, re.sub(r"[\s\[\]]", "", typed_id).upper())
    if follow:
        entry = survivor(store, entry)
    if not entry.visible_from(store.here(folder)):
        raise NotFoundError(f"{entry.id} belongs to a sealed project. Run this from inside that project.")
    return entry


def survivor(store: Store, entry: Entry) -> Entry:
    """The entry that this one was merged into, or itself."""
    while entry.merged_into and (target := find(store, entry.merged_into)):
        entry = target
    return entry


def each_of(store: Store, ids: Sequence[str]) -> Iterator[Entry]:
    """As `with_ids`, for ids that are in order. Few are in memory at once, and the store is not locked in between."""
    for start in range(0, len(ids), _READ_AT_ONCE):
        yield from with_ids(store, ids[start : start + _READ_AT_ONCE])


def current(store: Store, tier: str | None = None, *, inside: str | None = None) -> list[Entry]:
    """Current entries, less those of any sealed project other than `inside`."""
    return list(each_current(store, tier, inside=inside))


def each_current(store: Store, tier: str | None = None, *, inside: str | None = None) -> Iterator[Entry]:
    found = each_of(store, current_ids(store, tier, inside=inside))
    return (each for each in found if each.status == "current" and each.visible_from(inside))


def current_ids(store: Store, tier: str | None = None, *, inside: str | None = None) -> list[str]:
    where = f"{'tier = :tier' if tier else '1'} AND {NO_NOTE} AND {HOLDS} AND {VISIBLE}"
    values = {"day": store.today(), "tier": tier, "here": inside}
    return [
        row[0]
        for row in store.conn.execute(f"SELECT id FROM entry_records WHERE {where} ORDER BY tier, number", values)
    ]


def every_id(store: Store) -> list[str]:
    """Whatever its status, seal or kind."""
    return [row[0] for row in store.conn.execute("SELECT id FROM entries ORDER BY tier, number")]


def counts(store: Store, added_since: str = "") -> dict[str, int]:
    """Current entries in each tier that has any."""
    rows = store.conn.execute(
        f"SELECT tier, count(*) FROM entries e WHERE status = 'current' AND {NO_NOTE}"
        " AND (?1 = '' OR (SELECT recorded FROM versions WHERE entry = e.id AND version = 1) >= ?1) GROUP BY 1",
        (added_since,),
    )
    return dict(rows.fetchall())


def count_notes(store: Store) -> int:
    """Current entries that come from the person's own notes."""
    query = "SELECT count(*) FROM entries WHERE kind = ? AND status = 'current'"
    return int(store.conn.execute(query, (NOTE,)).fetchone()[0])


def newest_notes(store: Store, limit: int) -> list[Entry]:
    """Entries of the person's own notes: the newest, and all that a principle rests on."""
    newest = "SELECT id FROM entries WHERE kind = ?1 AND status = 'current' ORDER BY date DESC, number DESC LIMIT ?2"
    where = f"kind = ?1 AND (id IN ({newest}) OR id IN (SELECT lesson FROM supports))"
    return select(store, where, (NOTE, limit), notes=True)


def history(store: Store, entry_id: str) -> list[Version]:
    rows = store.conn.execute("SELECT * FROM versions WHERE entry = ? ORDER BY version", (entry_id,))
    return [Version(**values) for values in _values(rows)]


def is_protected(store: Store, entry: Entry) -> bool:
    """Whether the person wrote, edited or pinned it, so that the night must leave it alone."""
    edited = store.conn.execute(
        "SELECT 1 FROM versions WHERE entry = ? AND action NOT IN ('pin', 'unpin')"
        " AND (actor = 'person' OR (actor = 'agent' AND version > 1))",
        (entry.id,),
    )
    return entry.pinned or edited.fetchone() is not None
