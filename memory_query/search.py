"""Ranking: FTS5 proposes passages, each is scored in its context, and padding and repeats are dropped."""

from __future__ import annotations

import math
import time
from _sqlite3 import Connection, Row

from memory_query.query import MOST_ROWS, Term, any_of, read_terms, respell, short_cuts
from memory_query.store import VISIBLE, QueryError
from memory_query.tokens import is_unspaced

FIRST_LESSON = 2**40  # passages of L2 and L3 entries are numbered from here
_LONGEST = 200_000  # characters of a query: room for any pasted stack trace
_K1, _B = 1.0, 0.6  # bm25's saturation and length penalty
_CONTEXT = {"setting": 2.0, "prompt": 0.4, "around": 0.15}  # what a word counts for there, beside one in the text
_PHRASE = 0.3  # bonus for two words of the query that stand together
_SESSION = 0.25  # bonus for a word of the query that only another hit of the same session has
_WEAK = 0.35  # a hit that scores less than this share of the best is padding
_RESTATED, _REPEATED = 0.6, 0.85  # shares of terms in common

# Of the passages that a subquery has `found`, those that the seals and the filters let through.
FILTERED = f"""
SELECT *, worth * coalesce(0.9 + 0.4 * (project = :here), 1) AS worth_here, nullif(project, :here) AS elsewhere,
       (SELECT title FROM entries WHERE id = entry AND kind = 'note') AS note, :day < coalesce(expires, 'never')
       AND CASE WHEN :as_of IS NULL THEN current ELSE date <= :as_of AND :as_of < coalesce(until, 'never') END AS holds
FROM ({{}}) CROSS JOIN index_candidates ON passage = found
WHERE {VISIBLE} AND CASE WHEN NOT holds THEN replaced AND :as_of IS NULL
      ELSE instr(coalesce(:tier, tier), tier) AND date >= coalesce(:since, '')
      AND (:project IS NULL OR project = :project COLLATE NOCASE) AND (:agent IS NULL OR agent = lower(:agent)) END"""
# The inner LIMITs stop SQLite from flattening the query, so only the best rows are joined and filtered.
_CANDIDATES = FILTERED.format(f"""
SELECT * FROM (SELECT rowid AS found, bm25(index_terms) * (1 + (rowid >= {FIRST_LESSON})) AS bm25
               FROM index_terms WHERE index_terms MATCH :match ORDER BY rowid DESC LIMIT :newest)
ORDER BY bm25, found DESC LIMIT -1""")
_LESSONS = FILTERED.format(f"SELECT id AS found FROM index_passages WHERE id >= {FIRST_LESSON}")


class Hit:
    """A match. `row` is its line of the view index_candidates, and `text` the entry or the turn's passage.

    `score` orders the hits of one search. `confidence` compares across searches: it grows with the share of the
    query's rare words that the text holds, and about 0.75 tells a real match from a chance one.
    """

    def __init__(self, row: Row, matched: set[Term], score: float, confidence: float) -> None:
        self.row, self.matched, self.score, self.confidence = row, matched, score, confidence
        self.id: str = row["id"]
        self.text: str = row["text"]
        self.terms = set(row["body"].split())
        self.is_lesson: bool = row["tier"] != "L1" and row["kind"] != "draft"


def search(
    conn: Connection, text: str, *, here: str | None = None, limit: int = 10, **filters: str | None
) -> list[Hit]:
    """The best hits first. `here` is the project of the working folder: it ranks first, and is unsealed.

    The filters are `tier` (one, or several as "L2,L3"), `project`, `agent`, and the days `since` and `as_of`.
    """
    if len(text) > _LONGEST:
        raise QueryError(f"The query has {len(text):,} characters, and the limit is {_LONGEST:,}. Give a few keywords.")
    values, terms = filter_values(here, filters), read_terms(conn, text)
    if not terms and text.strip() and text.isprintable():  # only signs, such as && or $?, which the index leaves out
        rows = conn.execute(f"{_LESSONS} AND instr(text, :signs)", {**values, "signs": text.strip()})
        return _select([Hit(row, set(), row["worth_here"], 1) for row in rows], limit)
    return _select(_find(conn, terms, values, limit) or _find(conn, respell(conn, terms), values, limit), limit)


def filter_values(here: str | None, filters: dict[str, str | None]) -> dict[str, str | None]:
    values = {**dict.fromkeys(("tier", "project", "agent", "since", "as_of")), **filters, "here": here}
    return {**values, "day": values["as_of"] or time.strftime("%Y-%m-%d")}


def _find(conn: Connection, terms: list[Term], values: dict[str, str | None], limit: int) -> list[Hit]:
    passages, size = conn.execute("SELECT passages, size FROM index_totals").fetchone()
    scale = math.sqrt(math.log(2 * passages + 2) * _idf(set(terms)))
    keys = {f" {key} ": (idf, term) for term in terms for key, idf in term.keys.items()}
    sought = [term for term in terms if term.keys and term.share]
    phrases = {f" {a.stem} {b.stem} ": min(a.idf, b.idf) for a, b in zip(sought, sought[1:]) if not is_unspaced(a.word)}
    hits = []
    for row in _propose(conn, sought, values, limit) if sought else ():
        score, matched = _bm25(row, keys, 1 - _B + _B * row["size"] * passages / size)
        if math.fsum(term.share for term in matched) >= 0.5:
            score += _PHRASE * sum(idf for phrase, idf in phrases.items() if phrase in row["terms"])
            hits.append(Hit(row, matched, score * row["worth_here"], _idf(matched) / scale))
    return hits


def _propose(conn: Connection, terms: list[Term], values: dict[str, str | None], limit: int) -> list[Row]:
    rows: dict[int, Row] = {}
    # Every match is ranked only where a filter or a seal may have turned down what the short cuts reached.
    narrowed = any(values[name] for name in ("project", "agent", "since", "as_of")) or values["tier"] in ("L1", "L3")
    room = 15.0 + 2 * limit
    for match, newest in [*((match, MOST_ROWS) for match in short_cuts(terms)), (any_of(terms), -1)]:
        if room > 0 and (newest > 0 or len(rows) < (limit if narrowed else 1)):
            for row in conn.execute(_CANDIDATES, {**values, "match": match, "newest": newest}):
                # FTS5 does not see a turn's context, so many more turns than entries have to be looked at.
                room -= (row["passage"] not in rows) * (0.2 if row["role"] else 1)
                rows[row["passage"]] = row
                if room <= 0:
                    break
    return list(rows.values())


def _bm25(row: Row, keys: dict[str, tuple[float, Term]], length: float) -> tuple[float, set[Term]]:
    """The score, and the terms that the passage itself holds. A term scores by the best of its keys."""
    fields = [(row["terms"], 1 / length), *((row[name], weight) for name, weight in _CONTEXT.items() if row[name])]
    everything = "".join(text for text, _ in fields)
    scores: dict[Term, float] = {}
    present = [(key, *keys[key]) for key in keys if key in everything]
    for key, idf, term in present:
        frequency = sum(weight * text.count(key) for text, weight in fields)
        scores[term] = max(scores.get(term, 0), idf * frequency * (_K1 + 1) / (frequency + _K1))
    return sum(scores.values()), {term for key, _, term in present if key in fields[0][0]}


def _select(hits: list[Hit], limit: int) -> list[Hit]:
    replaced = [hit for hit in hits if not hit.row["holds"]]
    hits = sorted((hit for hit in hits if hit.row["holds"]), key=lambda hit: -hit.score)
    # Lessons lead, down to the last one that holds all that the best hit does.
    lead = min((hit.score for hit in hits if hit.is_lesson and hit.matched >= hits[0].matched), default=math.inf)
    leaders = {hit for hit in hits if hit.is_lesson and hit.score >= lead}
    hits = [hit for hit in hits if hit in leaders or hit.score >= _WEAK * hits[0].score]
    by_entry: dict[str, set[Term]] = {}
    for hit in hits:
        by_entry.setdefault(hit.row["entry"], set()).update(hit.matched)
    for hit in hits:
        hit.score += _SESSION * _idf(by_entry[hit.row["entry"]] - hit.matched)
    hits.sort(key=lambda hit: (hit in leaders, hit.score, hit.row["date"]), reverse=True)
    chosen: list[Hit] = []
    while hits and len(chosen) < limit:
        hit = next((hit for hit in hits[1:10] if _updates(hit, hits[0])), hits[0])
        hits.remove(hit)
        if not any(repeats(hit, other) for other in chosen + replaced):
            chosen.append(hit)
    return chosen


def _idf(terms: set[Term]) -> float:
    return math.fsum(term.idf for term in terms)


def _updates(hit: Hit, best: Hit) -> bool:
    """Whether it says later what the best hit says, in nearly the same words: it may be a correction."""
    later = hit.row["date"] > best.row["date"] and hit.matched >= best.matched and hit.score >= 0.7 * best.score
    alike = later and all(hit.row[name] == best.row[name] for name in ("tier", "role", "project"))
    return alike and len(hit.terms & best.terms) >= _RESTATED * len(best.terms)


def repeats(hit: Hit, other: Hit) -> bool:
    if hit.is_lesson:  # two lessons that differ by a word may be opposites
        return bool(other.row["holds"]) and hit.text.casefold().rstrip(".") == other.text.casefold().rstrip(".")
    # A passage that wraps another adds little to it, unless the other is a remark of a few words.
    fewest = min(len(hit.terms), max(len(other.terms), 0 if other.is_lesson else 6))
    shared = len(hit.terms & other.terms) >= _REPEATED * fewest
    return hit.id == other.id or (shared and hit.matched <= other.matched)
