"""Searching, and entries in the JSON form that the command line, the MCP server and the API share."""

from dataclasses import asdict, fields
from typing import Any

from memory_query import records
from memory_query import search as words
from memory_query import store as reader
from memory_query.search import Hit
from memory_query.store import QueryError
from memory_tiered.errors import RefusedError
from memory_tiered.records import entries
from memory_tiered.storage.store import Store

Record = dict[str, Any]


def search(store: Store, text: str, *, limit: int = 10, **filters: str | None) -> list[Hit]:
    try:
        return words.search(store.conn, text, here=store.here(), limit=limit, **filters)
    except QueryError as error:
        raise RefusedError(str(error)) from None


def record(store: Store, id: str, version: int = 0) -> Record:
    """The caller has made sure that it may be seen."""
    return records.record(store.conn, id, version)


def in_full(store: Store, typed_id: str) -> Record:
    return records.show(store.conn, typed_id, store.here())


def principles(store: Store) -> list[Record]:
    return records.principles(store.conn, store.here())


def recent(store: Store, project: str | None, limit: int) -> list[Record]:
    return records.recent(store.conn, store.here(), project_meant(store, project), limit)


def project_meant(store: Store, typed: str | None) -> str | None:
    """The project that a filter names, by a name or by a folder such as `.`."""
    return reader.project_meant(store.conn, typed or None)


def history(store: Store, typed_id: str) -> list[Record]:
    from memory_tiered import api_types  # slow to import, and every edit imports this module

    entry = entries.look_up(store, typed_id, follow=False)
    versions = (asdict(each) | {"id": entry.id} for each in entries.history(store, entry.id))
    return [{field.name: values[field.name] for field in fields(api_types.Version)} for values in versions]
