"""Keeping the search index in step with the entries and turns. The caller holds the transaction."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, count

from memory_query import tokens
from memory_query.search import FIRST_LESSON
from memory_tiered.storage import index_names, index_primer, index_triggers
from memory_tiered.text import index_text, splitting

# A row of index_passages, without its id.
Passage = tuple[str, int, int, int, int, str | None, float, int, str, str, str, int | None]

# The passages of the person's own notes lie between those of the archive and those of the lessons, so that thousands
# of them take no lesson's place among the candidates.
FIRST_NOTE = FIRST_LESSON // 2

_COLUMNS = "body, aliases, setting"
_AMONG = "IN (SELECT value FROM json_each(?))"
_OF_TURN = "entry = substr(value, 1, instr(value, '.') - 1) AND n = substr(value, instr(value, '.') + 1)"
_VERSIONS = """SELECT entry, version, kind, title, text, category, applies, tags, keywords, date, project,
                      (SELECT words FROM translations t JOIN entries e ON e.id = t.entry
                       WHERE t.entry = v.entry AND e.text = v.text)
               FROM versions v WHERE status = 'current' AND entry NOT IN withheld"""
_TURNS = """SELECT t.entry, t.n, t.role, t.text, date(t.time, 'localtime'), e.project,
                   (SELECT max(n) FROM turns WHERE entry = t.entry AND n BETWEEN t.n - 100 AND t.n
                    AND role = 'user' AND t.role != 'user')
            FROM turns t JOIN entries e ON e.id = t.entry AND t.id NOT IN withheld"""


def is_stale(conn: sqlite3.Connection) -> bool:
    """Whether the index is new, or was made by another version of the tokeniser."""
    row = conn.execute("SELECT value FROM state WHERE name = 'index_version'").fetchone()
    return row is None or row[0] != tokens.VERSION


def rebuild(conn: sqlite3.Connection) -> None:
    """Make the whole index again from the entries and turns."""
    conn.execute("DELETE FROM index_pinyin")
    conn.executemany("INSERT INTO index_pinyin VALUES (?, ?)", index_text.pinyin_rows())
    conn.execute("DELETE FROM index_passages")
    conn.execute("INSERT INTO index_terms (index_terms) VALUES ('delete-all')")
    conn.execute("DELETE FROM index_vocabulary")
    conn.execute("DELETE FROM index_totals")
    conn.execute("INSERT INTO index_totals VALUES (0, 0)")
    _add(conn, _turn_passages(conn.execute(f"{_TURNS} ORDER BY t.rowid")))
    _add_entries(conn, "1")
    index_names.update(conn)
    index_primer.update(conn)
    index_triggers.update(conn)
    _withhold(conn)
    conn.execute("UPDATE wordings SET hash = NULL")  # a hash is of stems, so it is made again when next needed
    conn.execute("INSERT OR REPLACE INTO state VALUES ('index_version', ?)", (tokens.VERSION,))


def update(conn: sqlite3.Connection, entries: Collection[str], turns: Collection[str]) -> None:
    """Index these entries and turns afresh. An id with no row has been deleted."""
    if not entries and not turns:
        return
    entry_ids, turn_ids = json.dumps(list(entries)), json.dumps(list(turns))
    gone = conn.execute("SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM entries)", (entry_ids,))
    outdated = _passage_ids(conn, "entry = value", json.dumps([row[0] for row in gone]))
    outdated |= _passage_ids(conn, "entry = value AND n = 0", entry_ids)
    outdated |= _passage_ids(conn, _OF_TURN, turn_ids)
    _remove(conn, outdated)
    _add(conn, _turn_passages(conn.execute(f"{_TURNS} WHERE t.id {_AMONG} ORDER BY t.rowid", (turn_ids,))))
    _add_entries(conn, f"entry {_AMONG}", entry_ids)
    index_names.update(conn, entries)
    index_primer.update(conn, entries)
    index_triggers.update(conn, entries)
    _withhold(conn)


def _withhold(conn: sqlite3.Connection) -> None:
    """What holds a secret is given to no agent."""
    if conn.execute("SELECT 1 FROM withheld").fetchone():
        for table in ("index_names", "index_primer", "index_triggers"):
            conn.execute(f"DELETE FROM {table} WHERE entry IN withheld")


def scrub(conn: sqlite3.Connection) -> None:
    """Leave no trace of what was deleted. FTS5 keeps a deleted row's words until it is rebuilt."""
    _remove(conn, {row[0] for row in conn.execute(_ORPHANS)})
    conn.execute("INSERT INTO index_terms (index_terms) VALUES ('rebuild')")


_ORPHANS = """SELECT id FROM index_passages p
              WHERE NOT EXISTS (SELECT 1 FROM versions WHERE entry = p.entry AND version = p.version)
                AND NOT EXISTS (SELECT 1 FROM turns WHERE entry = p.entry AND n = p.n)"""


def faults(conn: sqlite3.Connection) -> list[str]:
    """How the index differs from what the entries and turns would give. It only reads."""
    if is_stale(conn):
        return ["The search index was made by another version."]
    # Setting and prompt are left out: a local day moves with the time zone, and a prompt may be forgotten.
    held = {hash(tuple(row)[1:-2]) for row in conn.execute("SELECT * FROM index_passages")}
    wanted = {hash(passage[:-2]) for passage in _turn_passages(conn.execute(_TURNS))}
    wanted |= {hash(passage[:-2]) for passage in _entry_passages(conn.execute(_VERSIONS))}
    found = []
    if wanted - held:
        found.append(f"The search index lacks {len(wanted - held)} passage(s).")
    if held - wanted:
        found.append(f"The search index holds {len(held - wanted)} passage(s) that the store does not.")
    if not _terms_agree(conn):
        found.append("The search index's terms do not agree with its passages.")
    return found


def _terms_agree(conn: sqlite3.Connection) -> bool:
    expected = _vocabulary(conn, "FROM index_passages")
    try:
        conn.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.indexed_terms USING fts5vocab(main, index_terms, row)")
        tables = ("index_vocabulary", "indexed_terms")
        return all(dict(map(tuple, conn.execute(f"SELECT term, doc FROM {table}"))) == expected for table in tables)
    except sqlite3.DatabaseError:
        return False


def _turn_passages(rows: Iterable[sqlite3.Row]) -> Iterator[Passage]:
    for entry, n, role, text, day, project, prompt in rows:
        setting = index_text.setting(day, project)
        for start, length in splitting.passages(text):
            yield entry, 0, n, start, length, role, *_content(role, text[start : start + length]), setting, prompt


def _entry_passages(rows: Iterable[sqlite3.Row]) -> Iterator[Passage]:
    for entry, version, kind, title, text, category, applies, tags, keywords, day, project, translations in rows:
        labels = [category, applies, *json.loads(tags), *json.loads(keywords), translations or ""]
        # Most titles are the text's own first words, which should not count twice.
        if title.rstrip("…") not in " ".join(text.split()):
            labels.append(title)
        setting = index_text.setting(day, project)
        yield entry, version, 0, 0, len(text), None, *_content(kind, text, " ".join(labels)), setting, None


def _content(kind: str, text: str, labels: str = "") -> tuple[float, int, str, str]:
    body, aliases = index_text.body_and_aliases(text, labels)
    return index_text.worth(kind, text), body.count(" ") + 1, body, aliases


def _passage_ids(conn: sqlite3.Connection, matching: str, ids: str) -> set[int]:
    """`matching` compares a passage with `value`, which is each of the ids in a JSON array."""
    query = f"SELECT p.id FROM json_each(?) CROSS JOIN index_passages p ON {matching}"
    return {row[0] for row in conn.execute(query, (ids,))}


def _add_entries(conn: sqlite3.Connection, where: str, *values: str) -> None:
    for kinds, first in (("kind != 'note'", FIRST_LESSON), ("kind = 'note'", FIRST_NOTE)):
        _add(conn, _entry_passages(conn.execute(f"{_VERSIONS} AND {kinds} AND {where} ORDER BY rowid", values)), first)


def _add(conn: sqlite3.Connection, passages: Iterable[Passage], first: int = FIRST_LESSON) -> None:
    """Those that are not of the archive are numbered from `first`."""
    last = "SELECT coalesce(max(id), ?1) FROM index_passages WHERE id BETWEEN ?1 AND ?1 + ?2 - 1"
    archive, lessons = (conn.execute(last, (start, FIRST_NOTE)).fetchone()[0] for start in (0, first))
    archive_ids, lesson_ids = count(archive + 1), count(lessons + 1)
    rows = ((next(archive_ids if row[0].startswith("L1") else lesson_ids), *row) for row in passages)
    if not conn.executemany(f"INSERT INTO index_passages VALUES ({', '.join('?' * 13)})", rows).rowcount:
        return
    for added in ((archive + 1, FIRST_NOTE - 1), (lessons + 1, first + FIRST_NOTE - 1)):
        new = "FROM index_passages WHERE id BETWEEN ? AND ?"
        conn.execute(
            f"INSERT INTO index_terms (rowid, {_COLUMNS}) SELECT id, {_COLUMNS} {new}",
            added,
        )
        _count_in(conn, new, added, 1)


def _remove(conn: sqlite3.Connection, ids: Collection[int]) -> None:
    if not ids:
        return
    old, values = f"FROM index_passages WHERE id {_AMONG}", (json.dumps(sorted(ids)),)
    conn.execute(
        f"INSERT INTO index_terms (index_terms, rowid, {_COLUMNS}) SELECT 'delete', id, {_COLUMNS} {old}",
        values,
    )
    _count_in(conn, old, values, -1)
    conn.execute(f"DELETE {old}", values)


def _count_in(conn: sqlite3.Connection, rows: str, values: tuple[object, ...], sign: int) -> None:
    """Add these rows of index_passages to the vocabulary and the totals, or take them away."""
    passages, size = conn.execute(f"SELECT count(*), coalesce(sum(size), 0) {rows}", values).fetchone()
    conn.execute("UPDATE index_totals SET passages = passages + ?, size = size + ?", (sign * passages, sign * size))
    counts = _vocabulary(conn, rows, values)
    conn.execute(
        "INSERT INTO index_vocabulary SELECT key, ? * value FROM json_each(?) WHERE true"
        " ON CONFLICT (term) DO UPDATE SET doc = doc + excluded.doc",
        (sign, json.dumps(counts, ensure_ascii=False)),
    )
    if sign < 0:
        conn.executemany("DELETE FROM index_vocabulary WHERE term = ? AND doc <= 0", zip(counts))


def _vocabulary(conn: sqlite3.Connection, rows: str, values: tuple[object, ...] = ()) -> Counter[str]:
    texts = conn.execute(f"SELECT body || ' ' || aliases || ' ' || setting {rows}", values)
    return Counter(chain.from_iterable(set(text.split()) for (text,) in texts))
