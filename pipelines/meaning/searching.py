"""Search by words and meaning together. A model that is missing or slow leaves the words' hits, and a note."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

from memory_query.search import Hit
from memory_tiered.config import MeaningConfig
from memory_tiered.errors import ConfigError
from memory_tiered.lookup import showing
from memory_tiered.records import projects, sessions
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import clean
from pipelines.meaning import choice, reranking
from pipelines.meaning.pieces import whole
from pipelines.models.base import ModelError

T = TypeVar("T")

_POOL = 50  # hits taken from each ranking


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
    from pipelines.meaning import inference

    reranker, hits = store.config.reranker, found.hits[: max(limit, reranking.DEPTH)]
    read = [hit for hit in hits[: reranking.DEPTH] if reranking.can_read(reranker, query, hit.text)]
    read = [hit for hit in read if not reranker.is_remote or _may_leave(store, hit)]
    try:
        _check_may_ask(store, reranker)
        if read:
            odds = _in_time(lambda: inference.rerank(reranker, query, [whole(hit.text) for hit in read]), reranker)
            found.hits = reranking.reorder(query, hits, dict(zip(read, odds, strict=True)))
    except ModelError as error:
        found.notes.append(f"Not reranked. {error}")


def _may_leave(store: Store, hit: Hit) -> bool:
    session = sessions.find(store, hit.row["entry"])
    return projects.may_leave(store, hit.row["project"], session.folder if session else None)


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
