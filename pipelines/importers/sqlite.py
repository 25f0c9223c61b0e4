"""`import sqlite`: a home-made table of memories."""

import sqlite3
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from memory_tiered.records.entries import TIERS
from pipelines.harvest.sources import database
from pipelines.harvest.sources.base import Problem
from pipelines.harvest.sources.values import Record
from pipelines.importers import fields
from pipelines.importers.reading import Found, roots

# Each field that a column can fill, and the columns that fill it when no flag names one.
USUAL_COLUMNS = {
    "text": ("text", "content", "memory", "body"),
    "title": ("title",),
    "tier": ("tier",),
    "kind": ("kind",),
    "category": ("category",),
    "date": ("date", "created_at", "created", "timestamp"),
    "project": ("project",),
    "tags": ("tags",),
    "id": ("id",),
    "links": ("links", "sources"),
}


def read(path: Path, table: str | None, named: Mapping[str, str | None]) -> Found:
    """`named` gives the column for a field. An empty name leaves the field out."""
    roots(path, (), "database")
    for row in database.query(path, "import", partial(_rows, table=table, named=named)):
        if isinstance(row, Problem):
            yield RefusedError(row.message)
        else:
            yield _item(f"{path}, row {row['row']}", row)


def _item(place: str, row: Record) -> Item | RefusedError:
    try:
        values = {field: value.decode() if isinstance(value, bytes) else value for field, value in row.items()}
    except UnicodeDecodeError:
        return RefusedError(f"{place}: A column holds bytes that are not UTF-8 text.")
    return fields.item_from(place, values | {"sources": values.get("links")})


def _rows(conn: sqlite3.Connection, table: str | None, named: Mapping[str, str | None]) -> Iterator[Record]:
    cursor = conn.execute('SELECT * FROM "{}"'.format(_table(conn, table).replace('"', '""')))
    present = {column[0].lower(): column[0] for column in cursor.description}
    tier = (named.get("tier") or "").upper()
    fixed = {"tier": tier} if tier in TIERS and tier.lower() not in present else {}
    columns = {field: _column(field, named.get(field), present) for field in USUAL_COLUMNS if field not in fixed}
    if not columns["text"]:
        raise RefusedError(f"Name the column that holds the text with --text. There are: {', '.join(present)}.")
    for number, row in enumerate(cursor, 1):
        values = {field: row[column] for field, column in columns.items() if column}
        yield values | fixed | {"row": number}


def _table(conn: sqlite3.Connection, wanted: str | None) -> str:
    rows = conn.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite%'")
    tables = [str(row[0]) for row in rows]
    chosen = [name for name in tables if wanted is None or name.lower() == wanted.lower()]
    if len(chosen) != 1:
        raise RefusedError(f"Name the table with --table. There are: {', '.join(tables) or 'none'}.")
    return chosen[0]


def _column(field: str, wanted: str | None, present: Mapping[str, str]) -> str | None:
    if wanted is None:
        return next((present[name] for name in USUAL_COLUMNS[field] if name in present), None)
    if wanted and wanted.lower() not in present:
        raise RefusedError(f"The table has no column {wanted!r} for --{field}. There are: {', '.join(present)}.")
    return present.get(wanted.lower())
