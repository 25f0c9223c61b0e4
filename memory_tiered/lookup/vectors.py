"""The vectors of entries, turns and proposals, as bytes under their model's name. Nothing here computes one."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from memory_query.search import FILTERED, FIRST_LESSON, filter_values
from memory_tiered.records import entries, projects
from memory_tiered.storage.index import FIRST_NOTE
from memory_tiered.storage.store import Store

_PASSAGES = f"""SELECT v.text, v.project, s.folder, v.entry, v.n, v.start, v.length, NULL
               FROM passage_vectors v LEFT JOIN sessions s USING (entry)
               WHERE v.model IS NOT :model AND (v.tier = 'L2' AND v.passage >= {FIRST_LESSON} OR NOT :lessons_only)
               ORDER BY v.tier = 'L1', v.n > 0, v.passage DESC"""
_PROPOSALS = """SELECT json_extract(p.body, '$.text'), e.project, s.folder, e.id, t.n, 0, 0, p.key
                FROM proposals p JOIN turns t ON t.id = p.turn JOIN entries e ON e.id = t.entry
                JOIN sessions s ON s.entry = e.id LEFT JOIN proposal_vectors v ON v.proposal = p.key
                WHERE v.model IS NOT :model AND e.id NOT IN (SELECT entry FROM exposed WHERE entry NOTNULL)"""
_OLD_WORDINGS = f"""SELECT p.id AS found FROM index_passages p JOIN entries e ON e.id = p.entry
                    WHERE p.id >= {FIRST_NOTE} AND p.version < e.version"""
_PASSAGES_AT_ONCE = 100
_PLACE = "entry = :entry AND start = :start AND length = :length"


@dataclass(frozen=True)
class Text:
    """An entry (`n` is 0), a stretch of a turn, or a proposal that cites a turn."""

    text: str
    project: str | None
    folder: str | None
    entry: str
    n: int
    start: int
    length: int
    proposal: str | None


def missing(store: Store, model: str, *, remote: bool, lessons_only: bool = False) -> list[Text]:
    """What has no vector from this model: lessons first, then the newest. A `remote` one gets nothing private."""
    values = {"model": model, "lessons_only": lessons_only}
    found = [Text(*row) for query in (_PROPOSALS, _PASSAGES) for row in store.conn.execute(query, values)]
    may_leave = cache(partial(projects.may_leave, store))
    if remote:
        found = [each for each in found if may_leave(each.project, each.folder)]
        lessons = entries.with_ids(store, {each.entry for each in found if not each.entry.startswith("L1")})
        kept = {each.id for each in lessons if not projects.may_send(store, each, "model")}
        found = [each for each in found if each.entry not in kept]
    return [each for each in found if each.text.strip()]


def keep(store: Store, model: str, size: int, made: Iterable[tuple[Text, bytes]]) -> None:
    """A text that was changed or forgotten while the model worked gets no vector."""
    with store.write() as conn:
        for text, data in made:
            values = {**vars(text), "model": model, "size": size, "data": data}
            if text.proposal:
                conn.execute(
                    "REPLACE INTO proposal_vectors SELECT key, :model, :size, :data FROM proposals"
                    " WHERE key = :proposal",
                    values,
                )
                continue
            conn.execute(f"DELETE FROM vectors WHERE {_PLACE} AND n IS nullif(:n, 0)", values)
            conn.execute(
                "INSERT INTO vectors SELECT entry, nullif(n, 0), start, length, :model, :size, :data"
                f" FROM passage_vectors WHERE {_PLACE} AND n = :n AND text = :text",
                values,
            )


def keep_only(store: Store, model: str | None, size: int = 0) -> int:
    """Delete the vectors of every other model, or of another size, and count them. None keeps no model's."""
    with store.write() as conn:
        return sum(
            conn.execute(f"DELETE FROM {table} WHERE model IS NOT ? OR size != ?", (model, size)).rowcount
            for table in ("vectors", "proposal_vectors")
        )


def baseline(store: Store) -> float:
    """The cosine that the model gives to texts with nothing in common: about 0 for some models, and 0.7 for others."""
    return float(store.state("vectors.baseline") or 0)


def set_baseline(store: Store, cosine: float) -> None:
    store.set_state("vectors.baseline", f"{min(max(cosine, 0), 0.95):.2f}")


def of_passages(store: Store, model: str, size: int) -> list[sqlite3.Row]:
    """The `passage`, `entry`, `n` and `data` of each, in the order of the conversation. Seals are not looked at."""
    return store.conn.execute(
        "SELECT passage, entry, n, data FROM passage_vectors WHERE model = ? AND size = ? ORDER BY entry, n, start",
        (model, size),
    ).fetchall()


def passages_among(store: Store, passages: list[int], filters: dict[str, str | None]) -> Iterator[sqlite3.Row]:
    """Those that hold, and that a search from here with these filters may show, in the same order."""
    query, values = FILTERED.format("SELECT value AS found FROM json_each(:some)"), filter_values(store.here(), filters)
    for start in range(0, len(passages), _PASSAGES_AT_ONCE):
        rows = store.conn.execute(query, values | {"some": json.dumps(passages[start : start + _PASSAGES_AT_ONCE])})
        yield from (row for row in rows.fetchall() if row["holds"])


def replaced_passages(store: Store, filters: dict[str, str | None]) -> list[sqlite3.Row]:
    """What lessons used to say."""
    rows = store.conn.execute(FILTERED.format(_OLD_WORDINGS), filter_values(store.here(), filters))
    return [row for row in rows if not row["holds"]]


def of_lessons(store: Store, model: str, *, with_proposals: bool = False) -> dict[str, bytes]:
    """By its text, the vector of each whole lesson."""
    queries = [
        "SELECT e.text, substr(v.data, 1, v.size) FROM entries e JOIN vectors v ON v.entry = e.id"
        " WHERE e.tier = 'L2' AND e.kind != 'note' AND v.model = ? ORDER BY e.number"
    ]
    if with_proposals:
        queries.append(
            "SELECT json_extract(p.body, '$.text'), v.data FROM proposals p"
            " JOIN proposal_vectors v ON v.proposal = p.key WHERE v.model = ? ORDER BY p.key"
        )
    return {text: data for query in queries for text, data in store.conn.execute(query, (model,))}


def lessons_stamp(store: Store) -> str:
    """Differs when lessons have gained vectors, or those of another model."""
    row = store.conn.execute("SELECT count(*), max(model) FROM vectors WHERE entry GLOB 'L2-*'").fetchone()
    return repr(tuple(row))


def untranslated(store: Store) -> list[tuple[str, str]]:
    """The id and text of each lesson and principle that has no words in other languages yet."""
    rows = store.conn.execute(
        "SELECT id, text FROM entries WHERE tier != 'L1' AND kind != 'draft' AND status = 'current'"
        " AND id NOT IN (SELECT entry FROM translations)"
    )
    return [(entry_id, text) for entry_id, text in rows]


def keep_translations(store: Store, made: Iterable[tuple[tuple[str, str], list[str]]]) -> None:
    with store.write() as conn:
        for (entry_id, text), words in made:
            values = (" ".join(words), entry_id, text)
            conn.execute("REPLACE INTO translations SELECT id, ? FROM entries WHERE id = ? AND text = ?", values)
            store.touch(entry_id)


def drop_translations(store: Store) -> None:
    with store.write() as conn:
        for (entry_id,) in conn.execute("SELECT entry FROM translations").fetchall():
            store.touch(entry_id)
        conn.execute("DELETE FROM translations")
