"""Every text that the store keeps, to be read through or rewritten where it stands."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from memory_tiered.storage.store import Store


class Owner(NamedTuple):
    entry: str | None
    turn: str | None


class _Table(NamedTuple):
    name: str
    key: str
    owner: str  # two expressions, for the entry and the turn
    plain: str
    as_json: str


_WORDING = "title text category applies short", "tags keywords triggers"
# The index and the vectors are left out, because they are made from these.
_TABLES = (
    _Table("turns", "id", "entry, id", "text", "sequel"),
    _Table("versions", "rowid", "entry, NULL", *_WORDING),
    _Table("entries", "id", "id, NULL", *_WORDING),
    _Table("sessions", "entry", "entry, NULL", "name", "files commits report"),
    _Table("evidence", "entry, turn", "entry, NULL", "quote", ""),
    _Table("translations", "entry", "entry, NULL", "words", ""),
    _Table("proposals", "key", "substr(turn, 1, instr(turn, '.') - 1), turn", "", "body"),
    _Table("recalls", "key", "session, NULL", "query", ""),
    _Table("questions", "id", "entry, NULL", "", "detail"),
    _Table("own_notes", "page", "entry, NULL", "text properties", "tags aliases"),
    _Table("stage_runs", "id", "NULL, NULL", "", "problems"),
    _Table("transcripts", "key", "NULL, NULL", "", "problems"),
)


class _Cell(NamedTuple):
    table: _Table
    key: tuple[object, ...]
    column: str
    owner: Owner
    content: Any  # a text, or what its JSON holds


def every(store: Store) -> Iterator[tuple[Owner, str]]:
    return ((cell.owner, text) for cell in _cells(store) for text in _texts(cell.content))


def rewrite(store: Store, change: Callable[[Owner, str], str]) -> bool:
    """The past is rewritten too, and no version is made. Returns whether anything changed."""
    with store.write() as conn:
        changed = [
            (cell, new) for cell in _cells(store) if (new := _changed(cell, cell.content, change)) != cell.content
        ]
        for (table, key, column, owner, _), new in changed:
            stored = new if column in table.plain.split() else json.dumps(new, ensure_ascii=False)
            places = ", ".join("?" * len(key))
            conn.execute(f"UPDATE {table.name} SET {column} = ? WHERE ({table.key}) = ({places})", (stored, *key))
            touch(store, owner)
    return bool(changed)


def touch(store: Store, owner: Owner) -> None:
    if owner.entry:
        store.touch(owner.entry)
    if owner.turn:
        store.touch_turn(owner.turn)


def _cells(store: Store) -> Iterator[_Cell]:
    for table in _TABLES:
        plain, columns = table.plain.split(), f"{table.plain} {table.as_json}".split()
        query = f"SELECT {table.owner}, {', '.join(columns)}, {table.key} FROM {table.name}"
        for entry, turn, *rest in store.conn.execute(query):
            key, owner = tuple(rest[len(columns) :]), Owner(entry, turn)
            for column, stored in zip(columns, rest, strict=False):
                if stored and stored != "[]":
                    yield _Cell(table, key, column, owner, stored if column in plain else json.loads(stored))


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, list | dict):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _texts(part)


def _changed(cell: _Cell, content: Any, change: Callable[[Owner, str], str]) -> Any:
    if isinstance(content, dict):
        return {name: _changed(cell, part, change) for name, part in content.items()}
    if isinstance(content, list):
        return [_changed(cell, part, change) for part in content]
    return change(cell.owner, content) if isinstance(content, str) else content
