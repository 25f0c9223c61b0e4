"""Giving entries and turns other ids, in every place where the store holds one."""

import json
import re
from collections.abc import Iterator, Mapping

from memory_tiered.records import vault
from memory_tiered.review import questions
from memory_tiered.storage import machines
from memory_tiered.storage.store import Store

_ID = re.compile(r"\b(L[123]-\d+)(\.\d+)?\b")
# The columns that hold an id with no foreign key to say so.
_UNDECLARED = (
    ("entries", "merged_into"), ("versions", "merged_into"), ("own_notes", "page"), ("vault_files", "page"),
    ("vault_links", "page"), ("vault_links", "target"), ("vault_inbox", "entry"), ("former_ids", "new"),
    ("entries", "id"), ("turns", "id"),
)  # fmt: skip
_IN_JSON = (("recalls", "entries"), ("proposals", "body"), ("questions", "detail"))
_MOVING = "IN (SELECT old FROM moves)"


def renumber(store: Store, moves: Mapping[str, str]) -> None:
    """`moves` gives the new id for each old one. A session takes its turns along. Two may swap their ids."""
    if not moves:
        return
    with store.write() as conn:
        moves = dict(moves) | _turns_along(store, moves)
        asked = _question_keys(store)
        conn.execute("PRAGMA defer_foreign_keys = ON")
        conn.execute("CREATE TEMP TABLE moves (old TEXT PRIMARY KEY, new TEXT NOT NULL)")
        conn.executemany("INSERT INTO moves VALUES (?, ?)", moves.items())
        conn.execute(f"DELETE FROM vectors WHERE entry {_MOVING} OR entry || '.' || n {_MOVING}")
        conn.execute("DELETE FROM offers")
        _move_columns(store)
        conn.execute("DROP TABLE moves")
        _move_in_json(store, moves)
        _rekey_questions(store, asked)
        for any_id in {*moves, *moves.values()}:
            (store.touch_turn if "." in any_id else store.touch)(any_id)
        for tier, _, number in (each.partition("-") for each in moves.values() if "." not in each):
            machines.note_number(store, tier, int(number))
        conn.execute("UPDATE vault_files SET digest = ''")
        store.set_state(vault.SETTINGS, "")  # so that every note and link is written again
        store.flush()
        conn.execute("PRAGMA defer_foreign_keys = OFF")


def _turns_along(store: Store, moves: Mapping[str, str]) -> dict[str, str]:
    query = "SELECT id, entry, n FROM turns WHERE entry IN (SELECT value FROM json_each(?))"
    return {
        turn_id: f"{moves[entry]}.{n}" for turn_id, entry, n in store.conn.execute(query, [json.dumps(list(moves))])
    }


def _id_columns(store: Store) -> Iterator[tuple[str, str]]:
    declared = store.conn.execute(
        'SELECT m.name, k."from" FROM sqlite_master m, pragma_foreign_key_list(m.name) k'
        " WHERE m.type = 'table' AND k.\"table\" IN ('entries', 'turns') AND m.name != 'vectors'"
    )
    yield from map(tuple, declared.fetchall())
    yield from _UNDECLARED


def _move_columns(store: Store) -> None:
    """By way of values that nothing has, since SQLite checks uniqueness row by row."""
    conn, columns = store.conn, list(_id_columns(store))
    conn.execute(f"UPDATE entries SET number = -number WHERE id {_MOVING}")
    conn.execute(f"UPDATE turns SET n = -rowid WHERE id {_MOVING}")
    for table, column in columns:
        conn.execute(
            f"UPDATE {table} SET {column} = '~' || (SELECT new FROM moves WHERE old = {column})"
            f" WHERE {column} {_MOVING}"
        )
    for table, column in columns:
        # A forgotten entry's note may still be on record under an id that is now another's.
        verb = "UPDATE OR REPLACE" if table.startswith("vault_") else "UPDATE"
        conn.execute(
            f"{verb} {table} SET {column} = substr({column}, 2) WHERE {column} IN (SELECT '~' || new FROM moves)"
        )
    conn.execute("UPDATE entries SET number = substr(id, 4) WHERE id IN (SELECT new FROM moves)")
    conn.execute(
        "UPDATE turns SET entry = substr(id, 1, instr(id, '.') - 1), n = substr(id, instr(id, '.') + 1)"
        " WHERE id IN (SELECT new FROM moves)"
    )


def _move_in_json(store: Store, moves: Mapping[str, str]) -> None:
    for table, column in _IN_JSON:
        for key, stored in store.conn.execute(
            f"SELECT key, {column} FROM {table} WHERE {column} GLOB '*L[123]-*'"
        ).fetchall():
            if (moved := _ID.sub(lambda found: moves.get(found[0], found[0]), stored)) != stored:
                store.conn.execute(f"UPDATE {table} SET {column} = ? WHERE key = ?", (moved, key))


def _question_keys(store: Store) -> dict[int, bool]:
    """For each question about an entry, whether its key is that of what it now shows."""
    rows = store.conn.execute("SELECT * FROM questions WHERE entry NOTNULL").fetchall()
    return {row["id"]: questions.doubt_of(store, row).key == row["key"] for row in rows}


def _rekey_questions(store: Store, asked: Mapping[int, bool]) -> None:
    """Their hashes are made of ids, and what was answered must not be asked again."""
    for row in store.conn.execute("SELECT * FROM questions WHERE entry NOTNULL").fetchall():
        doubt = questions.doubt_of(store, row)
        if doubt.matter != row["matter"]:
            key = doubt.key if asked[row["id"]] else row["key"]
            store.conn.execute(
                "UPDATE OR REPLACE questions SET key = ?, matter = ? WHERE id = ?", (key, doubt.matter, row["id"])
            )
