"""The documents that may have changed here. Triggers note them, so that no writer can leave one out."""

import json
from collections.abc import Iterator

from memory_tiered.forget.rewriting import WORDING
from memory_tiered.hub.tables import KINDS, PARTS, Name, Travelling
from memory_tiered.storage.store import Store

_EVENTS = {"INSERT": ("new",), "UPDATE": ("old", "new"), "DELETE": ("old",)}
# The rest of an entry's row is derived, or comes with a new version.
_WATCHED = {"entries": " OF id, flagged"}


def watch(store: Store) -> None:
    """Make the triggers. If any was lacking, changes may have gone unnoted, so everything is looked at."""
    wanted = {f"hub_{name}": f"CREATE TRIGGER hub_{name} {body}" for name, body in _triggers()}
    if _present(store) != wanted:
        with store.write() as conn:
            stop_watching(store)
            for statement in wanted.values():
                conn.execute(statement)
            add_everything(store)


def stop_watching(store: Store) -> None:
    for name in _present(store):
        store.conn.execute(f"DROP TRIGGER {name}")


def _present(store: Store) -> dict[str, str]:
    return dict(store.conn.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'hub_*'"))


def _triggers() -> Iterator[tuple[str, str]]:
    for event, rows in _EVENTS.items():
        for table, kind in KINDS.items():
            notes = "".join(_noting(table, f"SELECT {_name(kind, f'{row}.')} AS name") for row in rows)
            columns = _WATCHED.get(table, "") if event == "UPDATE" else ""
            yield f"{table}_{event}", f"AFTER {event}{columns} ON {table} BEGIN {notes} END"
        for table, (whole, target, column) in PARTS.items():
            note = _noting(whole, f"{_names(KINDS[whole])} WHERE {target} = {rows[-1]}.{column}")
            yield f"{table}_{event}", f"AFTER {event} ON {table} BEGIN {note} END"
    # An entry that moves may come under a seal, or out of one, with all that hangs on it.
    notes = "".join(
        _noting(table, f"{_names(kind)} WHERE {column} IN ({_ids_of_new_entry(column)})")
        for table, kind in KINDS.items()
        for column in kind.about
    )
    yield "moved", f"AFTER UPDATE OF project ON entries WHEN new.project IS NOT old.project BEGIN {notes} END"
    new, old = (", ".join(f"{row}.{column}" for column in WORDING) for row in ("new", "old"))
    count = "UPDATE versions SET rewritten = rewritten + 1 WHERE rowid = new.rowid;"
    yield "rewritten", f"AFTER UPDATE ON versions WHEN ({new}) != ({old}) BEGIN {count} END"


def _ids_of_new_entry(column: str) -> str:
    return "SELECT id FROM turns WHERE entry = new.id" if column == "turn" else "new.id"


def _name(kind: Travelling, prefix: str = "") -> str:
    return f"json_array({', '.join(prefix + column for column in kind.key)})"


def _names(kind: Travelling) -> str:
    return f"SELECT {_name(kind)} AS name FROM {kind.table}"


def _noting(kind: str, names: str) -> str:
    # Not REPLACE: a statement's own conflict clause overrides those of the triggers that it fires.
    return (
        f"DELETE FROM hub_outbox WHERE kind = '{kind}' AND name IN ({names});"
        f"INSERT INTO hub_outbox (kind, name) SELECT '{kind}', name FROM ({names});"
    )


def add_everything(store: Store) -> None:
    for table, kind in KINDS.items():
        store.conn.execute(
            f"INSERT OR IGNORE INTO hub_outbox (kind, name) SELECT ?, name FROM ({_names(kind)})", [table]
        )


def add(store: Store, kind: str, name: Name) -> None:
    store.conn.execute("REPLACE INTO hub_outbox (kind, name) VALUES (?, json(?))", (kind, _text(name)))


def discard(store: Store, kind: str, name: Name, up_to: int = 2**62) -> None:
    """`up_to` spares a change that was made after `position` gave that number."""
    store.conn.execute(
        "DELETE FROM hub_outbox WHERE kind = ? AND name = ? AND position <= ?", (kind, _text(name), up_to)
    )


def has(store: Store, kind: str, name: Name) -> bool:
    query = "SELECT 1 FROM hub_outbox WHERE kind = ? AND name = ?"
    return store.conn.execute(query, (kind, _text(name))).fetchone() is not None


def names(store: Store, kind: str, limit: int = -1) -> list[Name]:
    rows = store.conn.execute("SELECT name FROM hub_outbox WHERE kind = ? LIMIT ?", (kind, limit))
    return [json.loads(name) for (name,) in rows]


def position(store: Store) -> int:
    return int(store.conn.execute("SELECT coalesce(max(position), 0) FROM hub_outbox").fetchone()[0])


def size(store: Store) -> int:
    return int(store.conn.execute("SELECT count(*) FROM hub_outbox").fetchone()[0])


def _text(name: Name) -> str:
    """As SQLite writes it."""
    return json.dumps(name, ensure_ascii=False, separators=(",", ":"))
