"""Search by words and meaning together. A model that is missing or slow leaves the words' hits, and a note."""

import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

from memory_query import search as words
from memory_query.search import Hit
from memory_tiered.config import Config, MeaningConfig
from memory_tiered.errors import ConfigError
from memory_tiered.lookup import vectors
from memory_tiered.records import projects
from memory_tiered.text.cleaning import clean
from pipelines.meaning import choice, reranking, stage
from pipelines.meaning.pieces import whole
from pipelines.models.base import ModelError

T = TypeVar("T")

_POOL = 50  # hits taken from each ranking


@dataclass
class Found:
    hits: list[Hit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # why a model that is turned on took no part


def search(
    conn: sqlite3.Connection, config: Config, text: str, *, here: str | None, limit: int = 10, **filters: str | None
) -> Found:
    """As memory_query's search. It ends any transaction, because an open read would make writers wait for a model."""
    if not config.embeddings.is_on:
        return Found(words.search(conn, text, here=here, limit=limit, **filters))
    conn.commit()
    found, query = Found(), whole(clean(text))
    try:
        found.hits = _by_both(conn, config, text, query, here, max(limit, _POOL), filters)
    except (ModelError, ConfigError) as error:
        return Found(words.search(conn, text, here=here, limit=limit, **filters), [f"By words only. {error}"])
    if config.reranker.is_on:
        try:
            found.hits = _reranked(conn, config, query, here, found.hits[: max(limit, reranking.DEPTH)])
        except ModelError as error:
            found.notes.append(f"Not reranked. {error}")
    del found.hits[limit:]
    return found


def _by_both(
    conn: sqlite3.Connection,
    config: Config,
    text: str,
    query: str,
    here: str | None,
    limit: int,
    filters: dict[str, str | None],
) -> list[Hit]:
    stage.require_extra()
    from pipelines.meaning import fusing, inference

    if not query:
        return []
    _check_may_ask(conn, config, config.embeddings, here)
    (vector,) = _in_time(lambda: inference.embed(config.embeddings, [query]), config.embeddings)
    conn.execute("BEGIN")  # one view of the store, whatever a writer does meanwhile
    try:
        close = fusing.closeness_to(conn, choice.label(config.embeddings), vector)
        if not close:
            raise ModelError("Nothing has a vector from this model yet. Run `memory-tiered embed --yes`.")
        by_words = words.search(conn, text, here=here, limit=limit, **filters)
        return fusing.fuse(conn, by_words, close, words.filter_values(here, filters), limit)
    finally:
        conn.commit()


def _reranked(conn: sqlite3.Connection, config: Config, query: str, here: str | None, hits: list[Hit]) -> list[Hit]:
    from pipelines.meaning import inference

    reranker = config.reranker
    _check_may_ask(conn, config, reranker, here)
    read = [hit for hit in hits[: reranking.DEPTH] if reranking.can_read(reranker, query, hit.text)]
    read = [hit for hit in read if not (reranker.is_remote and _is_private(conn, config, hit))]
    if not read:
        return hits
    odds = _in_time(lambda: inference.rerank(reranker, query, [whole(hit.text) for hit in read]), reranker)
    return reranking.reorder(query, hits, dict(zip(read, odds, strict=True)))


def _is_private(conn: sqlite3.Connection, config: Config, hit: Hit) -> bool:
    session = conn.execute("SELECT folder FROM sessions WHERE entry = ?", (hit.row["entry"],)).fetchone()
    return vectors.is_private(conn, config, hit.row["project"], session and session["folder"])


def _check_may_ask(conn: sqlite3.Connection, config: Config, model: MeaningConfig, here: str | None) -> None:
    if model.is_remote and vectors.is_private(conn, config, here, _working_folder()):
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
