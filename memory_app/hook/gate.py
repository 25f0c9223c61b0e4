"""Telling a lesson that really matches a prompt from one that shares a few words with it.

Each word of the prompt has a weight from 0 to 1, by its rarity in the archive, or else among the lessons. A lesson
passes if the words that it shares with the prompt weigh enough, beside the whole prompt or beside the whole lesson,
whichever is shorter. An error's text is judged as a prompt is.
"""

import math
import os
import sqlite3
import time
from itertools import accumulate, pairwise

from memory_query import tokens
from memory_query.query import Term, any_of
from memory_query.search import FIRST_LESSON, Hit
from memory_query.store import VISIBLE

_LEAST_SCORE = 0.68
_LEAST_WEIGHT = 0.75
_CLOSE = 1.1  # the score that a fix from another project needs
_LEAST_FOR_A_NOTE = 0.9
_SHARE_OF_BEST = 0.6  # a lesson that scores less is padding

_SMALLEST_STORE = 200  # passages; in a smaller one, rarity is reckoned as if there were this many
# What the person works on most is all over the archive. A word that few lessons open with still points to them.
_AMONG_LESSONS = 0.8  # of the weight that it would have without the archive
_FEW_LESSONS = 3
_EVERYDAY = 0.15  # the weight of a small number, or of a word in everyday.txt
_LOOSE = 0.7  # the share of a word's weight that its root, its pinyin or a lesson's keyword earns
_PAIR = 0.7  # and that a pair of Chinese characters has, since pairs overlap
_STRADDLING_PAIR = 0.3
_PHRASE = 0.4  # bonus for two words that stand together in both texts
_LESSON_WORD = 0.6  # the usual weight of a lesson's word
_SENTENCE = 16  # terms

_MOST_ROWS = 400  # that FTS5 ranks
_CANDIDATES = 10  # that are judged

# The inner LIMITs stop SQLite from flattening the query, so only the best rows are joined and filtered.
_LESSONS = f"""
SELECT id, version, text, flagged, project, tier, kind, size, body, terms, worth,
       (SELECT title FROM entries WHERE id = entry AND kind = 'note') AS note
FROM (SELECT * FROM (SELECT rowid AS found, bm25(index_terms) AS bm25 FROM index_terms
                     WHERE index_terms MATCH :match AND rowid >= {FIRST_LESSON} ORDER BY rowid DESC LIMIT {_MOST_ROWS})
      ORDER BY bm25, found DESC LIMIT -1) CROSS JOIN index_candidates ON passage = found
WHERE current AND :day < coalesce(expires, 'never') AND kind != 'draft'
  AND (project IS NULL OR project = :here OR kind = 'fix') AND {VISIBLE}
LIMIT {_CANDIDATES}"""

# The person's own notes have the numbers just below the lessons'. There may be a hundred times as many of them.
_NOTE_RANGE = f"BETWEEN {FIRST_LESSON // 2} AND {FIRST_LESSON - 1}"
_HAS_NOTES = f"SELECT 1 FROM index_passages WHERE id {_NOTE_RANGE} LIMIT 1"
_NOTES = _LESSONS.replace(f">= {FIRST_LESSON}", _NOTE_RANGE)

_SIZES = (
    f"SELECT passages, max(0, coalesce((SELECT max(id) FROM index_passages), 0) - {FIRST_LESSON} + 1) FROM index_totals"
)
_LESSONS_WITH = f"""SELECT count(*) FROM (SELECT 1 FROM index_terms
                    WHERE index_terms MATCH ? AND rowid >= {FIRST_LESSON} LIMIT {_FEW_LESSONS + 1})"""


def _read_everyday_words() -> dict[str, list[str]]:
    """By their first letters: stemming them all would take longer than the search."""
    words: dict[str, list[str]] = {}
    with open(os.path.join(os.path.dirname(tokens.__file__), "everyday.txt"), encoding="utf-8") as file:
        for line in file:
            for word in () if line.startswith("#") else line.split():
                words.setdefault(word[:2], []).append(word)
    return words


_EVERYDAY_WORDS = _read_everyday_words()


def matches(conn: sqlite3.Connection, terms: list[Term], here: str | None) -> list[Hit]:
    """The best first. Of another project's lessons only a fix can match, since an error is the same anywhere."""
    passages, lessons = conn.execute(_SIZES).fetchone()
    weights = _weights(terms, passages)
    if not (sought := _sought(weights)):
        return []
    room = _MOST_ROWS * max(1, passages / max(lessons, 1))  # a word's count includes the archived turns
    values = {"match": _query(sought, room), "day": time.strftime("%Y-%m-%d"), "here": here}
    hits, subjects = [], _subjects(conn, sought, lessons) if passages > lessons else {}
    for row in conn.execute(_LESSONS, values):
        opening = row["body"].split()[: _SENTENCE * (2 if tokens.is_unspaced(sought[0].word) else 1)]
        raised = {term: max(weight, weights[term]) for term, weight in subjects.items() if term.stem in opening}
        hit = _judged(row, weights | raised)
        if hit.confidence >= (_LEAST_SCORE if row["project"] in (None, here) else _CLOSE):
            hits.append(hit)
    return _best(hits)


def note_matches(conn: sqlite3.Connection, terms: list[Term], here: str | None) -> list[Hit]:
    """The best first. Among so many texts some share a prompt's words by chance, so only a close match counts."""
    weights = _weights(terms, conn.execute(_SIZES).fetchone()[0]) if conn.execute(_HAS_NOTES).fetchone() else {}
    if not (sought := _sought(weights)):
        return []
    values = {"match": _query(sought, _MOST_ROWS), "day": time.strftime("%Y-%m-%d"), "here": here}
    hits = (_judged(row, weights) for row in conn.execute(_NOTES, values))
    return _best([hit for hit in hits if hit.confidence >= _LEAST_FOR_A_NOTE])


def _sought(weights: dict[Term, float]) -> list[Term]:
    return [term for term in weights if term.keys and not (_is_everyday(term) or _straddles(term))]


def _best(hits: list[Hit]) -> list[Hit]:
    hits.sort(key=lambda hit: -hit.score)
    return [hit for hit in hits if hit.score >= _SHARE_OF_BEST * hits[0].score]


def is_close(hit: Hit) -> bool:
    return hit.confidence >= _CLOSE


def _query(terms: list[Term], room: float) -> str:
    """Any of the rarest words, as many as `room` passages hold. With few lessons, that is every word."""
    terms = sorted(terms, key=lambda term: term.count)
    cut = max(1, sum(total <= room for total in accumulate(term.count for term in terms)))
    rare, common = terms[:cut], terms[cut:]
    if len(rare) > 1 or not common:
        return any_of(rare)
    return f"({any_of(rare)}) AND ({any_of(common[:3])})"


def _weights(terms: list[Term], passages: int) -> dict[Term, float]:
    """In the prompt's order."""
    counted = (term for term in terms if term.share and not term.stem.endswith(tokens.STOP_MARK))
    return {term: _weight(term, _rarity(term.count, passages)) for term in counted}


def _subjects(conn: sqlite3.Connection, terms: list[Term], lessons: int) -> dict[Term, float]:
    """The words that fill the archive and that few lessons have, with their weight as a lesson's subject."""
    common = [term for term in terms if term.count > _FEW_LESSONS]
    holders = {term: conn.execute(_LESSONS_WITH, (any_of([term]),)).fetchone()[0] for term in common}
    few = {term: count for term, count in holders.items() if 0 < count <= _FEW_LESSONS}
    return {term: _weight(term, _AMONG_LESSONS * _rarity(count, lessons)) for term, count in few.items()}


def _weight(term: Term, rarity: float) -> float:
    if tokens.is_unspaced(term.word):
        rarity *= _STRADDLING_PAIR if _straddles(term) else _PAIR
    return (min(rarity, _EVERYDAY) if _is_everyday(term) else rarity) * math.sqrt(term.share)


def _rarity(count: int, passages: int) -> float:
    passages = max(passages, _SMALLEST_STORE)
    return math.log((passages + 1) / (count + 0.5)) / math.log(2 * passages + 2)


def _straddles(term: Term) -> bool:
    """A pair of characters that the store lacks, or that holds a stop word, is seldom a word."""
    if not tokens.is_unspaced(term.word):
        return False
    return not term.count or len(term.word) == 1 or not tokens.STOP_WORDS.isdisjoint(term.word)


def _is_everyday(term: Term) -> bool:
    if term.word.isdigit():
        return len(term.word) < 3
    return any(term.stem == tokens.stem(word) for word in _EVERYDAY_WORDS.get(term.stem[:2], ()))


def _judged(row: sqlite3.Row, weights: dict[Term, float]) -> Hit:
    held, body = set(row["terms"].split()), row["body"].split()
    shared = {
        term: weight * (1 if term.stem in body or (term.stem in held and _translates(term, body)) else _LOOSE)
        for term, weight in weights.items()
        if not held.isdisjoint(term.keys)
    }
    score = 0.0
    if len(shared) > 1:
        # Words that are scattered over a long text meet there by chance, so those that stand close count double.
        weight = (sum(shared.values()) + _closest(shared, body)) / 2 + _PHRASE * _phrases(shared, row["terms"])
        if weight >= _LEAST_WEIGHT:
            score = weight / math.sqrt(min(sum(weights.values()), _LESSON_WORD * max(len(set(body)), 3)))
        # "Run the tests" has only common words, and is just what a short rule with all of them is for.
        if len(shared) == len(weights) and len(body) <= _SENTENCE and row["kind"] != "fix":
            score = max(score, _LEAST_SCORE)
    return Hit(row, set(shared), score * row["worth"], score)


def _translates(term: Term, body: list[str]) -> bool:
    """Whether a keyword is there for a prompt in another language. Any other only names a wider topic."""
    return not term.word.isascii() if "".join(body).isascii() else term.word.isascii()


def _closest(shared: dict[Term, float], body: list[str]) -> float:
    """The most weight that one sentence's length of the lesson holds. Its tags and roots belong to every stretch."""
    by_stem = {term.stem: weight for term, weight in shared.items()}
    length = _SENTENCE * (2 if any(tokens.is_unspaced(term.word) for term in shared) else 1)
    stretches = (by_stem.keys() & body[at : at + length] for at, stem in enumerate(body) if stem in by_stem)
    best = max((math.fsum(by_stem[stem] for stem in stretch) for stretch in stretches), default=0)
    return best + math.fsum(by_stem[stem] for stem in by_stem.keys() - body)


def _phrases(shared: dict[Term, float], terms: str) -> float:
    """The parts of one code word, and pairs of characters, always stand together, so they earn nothing."""
    return sum(
        min(shared[first], shared[second])
        for first, second in pairwise(shared)
        if first.share == second.share == 1
        and f" {first.stem} {second.stem} " in terms
        and not tokens.is_unspaced(first.word)
    )
