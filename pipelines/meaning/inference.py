"""Calling the embedder and the reranker, wherever they run. Every failure is a ModelError."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memory_tiered.config import MeaningConfig
from pipelines.meaning import choice, endpoint, local

Floats = NDArray[np.float32]

_BATCH = 32  # texts in one request
_PATIENCE = 12  # nobody is waiting at night, so a batch gets this many times a search's time-out


def embed(config: MeaningConfig, texts: Sequence[str]) -> Floats:
    """A row of length 1 for each text."""
    if not config.is_remote:
        return unit(local.embed(config.name or choice.EMBEDDER, texts))
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    rows = [row for batch in batches for row in endpoint.embed(config, batch, config.timeout_seconds * _PATIENCE)]
    return unit(np.array(rows, np.float32))


def rerank(config: MeaningConfig, query: str, texts: Sequence[str]) -> list[float]:
    """For each text, the log-odds that it answers the query."""
    if config.is_remote:
        return endpoint.rerank(config, query, texts, config.timeout_seconds)
    return local.rerank(config.name or choice.RERANKER, query, texts)


def closeness(cosines: Floats, baseline: float) -> Floats:
    """0 for texts with nothing in common and 1 for the same text, so that one threshold suits many models."""
    return (cosines - baseline) / (1 - baseline)


def pack(rows: Floats) -> bytes:
    """A byte a number. Only a vector's direction matters, so each is scaled to fill that range."""
    scaled: Floats = np.rint(127 * rows / np.abs(rows).max(axis=1, keepdims=True).clip(1e-12))
    return scaled.astype(np.int8).tobytes()


def unpack(data: bytes, size: int) -> Floats:
    return unit(np.frombuffer(data, np.int8).reshape(-1, size).astype(np.float32))


def unit(rows: Floats) -> Floats:
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None].clip(1e-12)
    return rows
