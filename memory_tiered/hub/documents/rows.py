"""The documents that are one plain row: reading one, writing one, and choosing between two."""

import json

from memory_tiered.hub.tables import Name, Row, Travelling
from memory_tiered.storage.store import Store

_FINALITY = ("open", "answered", "never")


def read(store: Store, kind: Travelling, name: Name) -> Row | None:
    found = store.conn.execute(f"SELECT * FROM {kind.table} WHERE {_is_named(kind)} AND {kind.only}", name).fetchone()
    return {column: value for column, value in dict(found).items() if column not in kind.local} if found else None


def upsert(store: Store, table: str, key: tuple[str, ...], row: Row) -> None:
    columns = ['"{}"'.format(column.replace('"', '""')) for column in row]
    store.conn.execute(
        f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(row))})"
        f" ON CONFLICT ({', '.join(key)}) DO UPDATE SET {', '.join(f'{each} = excluded.{each}' for each in columns)}",
        list(row.values()),
    )


def delete(store: Store, kind: Travelling, name: Name) -> None:
    store.conn.execute(f"DELETE FROM {kind.table} WHERE {_is_named(kind)}", name)


def _is_named(kind: Travelling) -> str:
    return " AND ".join(f"{column} = ?" for column in kind.key)


def merged(kind: Travelling, ours: Row | None, theirs: Row | None, *, is_stale: bool) -> Row | None:
    """For a row that changed on both sides. The hub's holds, unless it is an older one that has come back."""
    if ours and theirs:
        match kind.table:
            case "own_notes":
                return _both_notes(ours, theirs)
            case "questions":
                return max(theirs, ours, key=lambda row: (_FINALITY.index(row["status"]), row["not_before"]))
            case "machines":
                return ours | {"gone": ours["gone"] or theirs["gone"]}
            case "id_blocks":
                return theirs
    if kind.table == "own_notes" and not is_stale:
        return ours or theirs  # new words outlast a deletion that knew nothing of them
    return ours if is_stale else theirs


def _both_notes(ours: Row, theirs: Row) -> Row:
    # Two sets of properties may share a key, which would break the front matter. The second then becomes text.
    properties = ours["properties"] or theirs["properties"]
    known = {*ours["text"].split("\n"), *properties.split("\n")}
    more = [line for line in f"{theirs['text']}\n{theirs['properties']}".split("\n") if line not in known]
    lists = {part: dict.fromkeys(json.loads(ours[part]) + json.loads(theirs[part])) for part in ("tags", "aliases")}
    return (
        ours
        | {"text": "\n\n".join(filter(None, [ours["text"], "\n".join(more).strip()])), "properties": properties}
        | {part: json.dumps(list(words), ensure_ascii=False) for part, words in lists.items()}
    )
