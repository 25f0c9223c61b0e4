"""One ranking from two: the hits of the words, and the passages closest in meaning."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

import numpy as np

from memory_query.search import Hit, repeats
from memory_tiered.lookup import vectors
from memory_tiered.storage.store import Store
from pipelines.meaning import inference
from pipelines.meaning.inference import Floats

_WORDS = 0.7  # what the best hit of the words adds to its closeness, if it is a sure one
_CHANCE, _SURE = 0.2, 0.9  # the confidence at which words count for nothing, and in full
_NEIGHBOURS = 0.3  # the share of a turn's closeness that comes from the passages on either side
_WHOLE = 0.3  # the share of an entry's that comes from its whole text, beside its best sentence
_WORTH = 0.5  # the power of a passage's worth
_LEAST_CLOSENESS = 0.25  # of a hit that has none of the query's words
_WEAK = 0.5  # and the share of the best score that it needs


def closeness_to(store: Store, model: str, query: Floats) -> dict[int, float]:
    """For each passage that has a vector, how close it is to the query."""
    size, rows = len(query), vectors.of_passages(store, model, len(query))
    if not rows:
        return {}
    cosines = np.concatenate([inference.unpack(data, size) @ query for data in _blocks(rows)])
    firsts = np.cumsum([0, *(len(row["data"]) // size for row in rows[:-1])])
    scores = _WHOLE * cosines[firsts] + (1 - _WHOLE) * np.maximum.reduceat(cosines, firsts)
    scores = inference.closeness(_with_neighbours(rows, scores), vectors.baseline(store))
    return dict(zip((row["passage"] for row in rows), scores.tolist(), strict=True))


def _blocks(rows: list[sqlite3.Row]) -> Iterator[bytes]:
    """As floats, all of a large store's vectors would take four times the memory."""
    for start in range(0, len(rows), 2000):
        yield b"".join(row["data"] for row in rows[start : start + 2000])


def _with_neighbours(rows: list[sqlite3.Row], scores: Floats) -> Floats:
    """A reply often leaves its subject to the turn before it."""
    joined = np.array([a["n"] > 0 and a["entry"] == b["entry"] for a, b in pairwise(rows)], bool)
    before, after = scores.copy(), scores.copy()
    before[1:][joined], after[:-1][joined] = scores[:-1][joined], scores[1:][joined]
    return (1 - _NEIGHBOURS) * scores + _NEIGHBOURS * (before + after) / 2


def fuse(
    store: Store, by_words: list[Hit], close: dict[int, float], filters: dict[str, str | None], limit: int
) -> list[Hit]:
    """The best hits first, each with its joint score."""
    matched = {hit.row["passage"] for hit in by_words}
    nearest = sorted((each for each in close if close[each] >= _LEAST_CLOSENESS), key=close.__getitem__, reverse=True)
    rows = islice(vectors.passages_among(store, nearest, filters), limit)
    by_meaning = [_hit(row) for row in rows if row["passage"] not in matched]
    _score(by_words, by_meaning, close)
    best = max((hit.score for hit in by_words + by_meaning), default=0)
    hits = by_words + [hit for hit in by_meaning if hit.score >= _WEAK * best]
    # What a lesson used to say must not come back through a turn that still says it.
    old = [_hit(row) for row in vectors.replaced_passages(store, filters)] if by_meaning else []
    return _distinct(sorted(hits, key=lambda hit: -hit.score), old, limit)


def _hit(row: sqlite3.Row) -> Hit:
    return Hit(row, matched=set(), score=0, confidence=0)


def _score(by_words: list[Hit], by_meaning: list[Hit], close: dict[int, float]) -> None:
    """Words count by how sure their best match is: between two languages, they mostly meet by chance."""
    confidence = max((hit.confidence for hit in by_words), default=0)
    weight = _WORDS * min(1, max(0, (confidence - _CHANCE) / (_SURE - _CHANCE)))
    best_words = max((hit.score for hit in by_words), default=0) or 1
    closest = max((close.get(hit.row["passage"], 0) for hit in by_words + by_meaning), default=0)
    for hit in by_words + by_meaning:
        share = hit.score / best_words
        # What was saved since the last night has no vector yet, and must not sink for that.
        closeness = close.get(hit.row["passage"], share * closest)
        hit.score = weight * share + closeness * hit.row["worth_here"] ** _WORTH


def _distinct(hits: Iterable[Hit], old: list[Hit], limit: int) -> list[Hit]:
    chosen: list[Hit] = []
    for hit in hits:
        if len(chosen) < limit and not any(repeats(hit, other) for other in chosen + old):
            chosen.append(hit)
    return chosen
