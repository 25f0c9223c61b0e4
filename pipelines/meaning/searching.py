"""Search by words and meaning together. A model that is missing or slow leaves the words' hits, and a note."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

from memory_query.search import Hit
from memory_tiered.config import MeaningConfig
from memory_tiered.errors import ConfigError
from memory_tiered.lookup import showing
from memory_tiered.records import entries, projects, sessions
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import clean
from pipelines.meaning import choice
from pipelines.meaning.pieces import whole
from pipelines.models.base import ModelError

T = TypeVar("T")

_POOL = 50  # hits taken from each ranking
_DEPTH = 15  # how many hits the reranker reads
_WEIGHT = 0.04  # of its log-odds, beside a hit's own score
_CHANCE = -10.0  # log-odds
_SURE_WORDS = 0.75  # a hit with this confidence is no chance match, whatever the model thinks


@dataclass
class Found:
    hits: list[Hit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # why a model that is turned on took no part


def search(store: Store, text: str, *, limit: int = 10, **filters: str | None) -> Found:
    config, found = store.config, Found()
    if config.embeddings.is_on:
        try:
            found.hits = _by_both(store, text, max(limit, _POOL), filters)
            if config.reranker.is_on:
                _rerank(store, whole(clean(text)), found, limit)
            return Found(found.hits[:limit], found.notes)
        except (ModelError, ConfigError) as error:
            found.notes.append(f"By words only. {error}")
    with store.snapshot():
        return Found(showing.search(store, text, limit=limit, **filters), found.notes)


def _by_both(store: Store, text: str, limit: int, filters: dict[str, str | None]) -> list[Hit]:
    choice.require_extra()
    from pipelines.meaning import fusing, inference

    model, query = store.config.embeddings, whole(clean(text))
    if not query:
        return []
    _check_may_ask(store, model)
    (vector,) = _in_time(lambda: inference.embed(model, [query]), model)
    with store.snapshot():
        close = fusing.closeness_to(store, choice.label(model), vector)
        if not close:
            raise ModelError("Nothing has a vector from this model yet. Run `memory-tiered embed --yes`.")
        return fusing.fuse(store, showing.search(store, text, limit=limit, **filters), close, filters, limit)


def _rerank(store: Store, query: str, found: Found, limit: int) -> None:
    """A second look at the best hits, by a model that reads the query and the text together."""
    from pipelines.meaning import inference

    reranker, hits = store.config.reranker, found.hits[: max(limit, _DEPTH)]
    read = [hit for hit in hits[:_DEPTH] if _can_read(reranker, query, hit.text)]
    read = [hit for hit in read if not reranker.is_remote or _may_leave(store, hit)]
    try:
        _check_may_ask(store, reranker)
        if read:
            odds = _in_time(lambda: inference.rerank(reranker, query, [whole(hit.text) for hit in read]), reranker)
            found.hits = _reorder(query, hits, dict(zip(read, odds, strict=True)))
    except ModelError as error:
        found.notes.append(f"Not reranked. {error}")


def _can_read(config: MeaningConfig, query: str, text: str) -> bool:
    """Models trained on MS MARCO know only English, and score everything else as irrelevant."""
    return "ms-marco" not in (config.name or choice.RERANKER).lower() or _is_english(query, text)


def _reorder(query: str, hits: list[Hit], odds: Mapping[Hit, float]) -> list[Hit]:
    """The hits that were read change places among themselves. The others keep theirs."""
    better = iter(sorted(odds, key=lambda hit: -(hit.score + _WEIGHT * odds[hit])))
    ordered = [next(better) if hit in odds else hit for hit in hits]
    # Nothing tells which languages an unknown model reads, so only English is ever dropped. And a small one sees
    # nothing in a synonym, so a hit without the query's words goes only when the model has found a real answer.
    has_answer = max(odds.values()) > 0
    doubted = {
        hit for hit in odds if odds[hit] < _CHANCE and (hit.matched or has_answer) and _is_english(query, hit.text)
    }
    return [hit for hit in ordered if hit not in doubted or hit.confidence >= _SURE_WORDS]


def _is_english(*texts: str) -> bool:
    """As far as the letters show. A name with an accent is allowed for."""
    return all(sum(c.isalpha() and not c.isascii() for c in text) <= len(text) // 50 for text in texts)


def _may_leave(store: Store, hit: Hit) -> bool:
    session = sessions.find(store, hit.row["entry"])
    if session:
        return sessions.may_leave(store, session)
    entry = entries.find(store, hit.row["entry"])
    return entry is not None and projects.may_send(store, entry, "model")


def _check_may_ask(store: Store, model: MeaningConfig) -> None:
    if model.is_remote and not projects.may_leave(store, store.here(), _working_folder()):
        raise ModelError("Nothing is sent to an endpoint from inside a sealed or excluded project.")


def _working_folder() -> str | None:
    try:
        return projects.absolute(".")
    except FileNotFoundError:
        return None


def _in_time(work: Callable[[], T], model: MeaningConfig) -> T:
    """Work that is late goes on unseen, so a server that was still loading its model has it for the next search."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()  # a pool's thread would keep the process from ending
    try:
        return result.result(model.timeout_seconds)
    except TimeoutError:
        raise ModelError(
            f"The model took over {model.timeout_seconds} s. If this goes on, raise timeout_seconds in config.yaml."
        ) from None
