"""Which lessons and proposals are close in meaning. A text without a vector is close to nothing."""

from collections.abc import Iterable, Sequence

import numpy as np

from memory_tiered.lookup import vectors
from memory_tiered.storage.store import Store
from pipelines.meaning import choice, inference
from pipelines.meaning.pieces import whole

_ROWS_AT_ONCE = 256  # of the table of every lesson against every other


class Nearness:
    """Vectors by their text, held in memory, so that a transaction never has to wait for the model."""

    def __init__(self, store: Store, *, with_proposals: bool) -> None:
        self._config = store.config.embeddings
        self._baseline = vectors.baseline(store)
        self._places: dict[str, int] = {}
        self._rows: inference.Floats = np.empty((0, 0), np.float32)
        self._add(vectors.of_lessons(store, choice.label(self._config), with_proposals=with_proposals))

    def learn(self, texts: Iterable[str]) -> None:
        """Call this outside a transaction."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._places]:
            rows = inference.embed(self._config, [whole(text) for text in new])
            # Packed as if stored, so that a night that is stopped and run again decides the same.
            self._add({text: inference.pack(row[None]) for text, row in zip(new, rows, strict=True)})

    def near(self, text: str, least: float, limit: int) -> dict[str, float]:
        """The closest texts with their closeness, closest first."""
        if text not in self._places:
            return {}
        return self._best(self._rows @ self._rows[self._places[text]], list(self._places), least, limit)

    def among(self, texts: Sequence[str], least: float, limit: int) -> dict[str, dict[str, float]]:
        """For each of these texts, the closest of them, itself included."""
        known = [text for text in dict.fromkeys(texts) if text in self._places]
        rows = self._rows[[self._places[text] for text in known]]
        parts = (rows[start : start + _ROWS_AT_ONCE] @ rows.T for start in range(0, len(known), _ROWS_AT_ONCE))
        found = (self._best(cosines, known, least, limit) for part in parts for cosines in part)
        return dict(zip(known, found, strict=True))

    def _add(self, packed: dict[str, bytes]) -> None:
        if packed:
            size = self._rows.shape[1] or len(next(iter(packed.values())))
            fitting = {text: data for text, data in packed.items() if len(data) == size}
            self._places |= {text: place for place, text in enumerate(fitting, len(self._places))}
            self._rows = np.concatenate(
                [self._rows.reshape(-1, size), inference.unpack(b"".join(fitting.values()), size)]
            )

    def _best(self, cosines: inference.Floats, texts: Sequence[str], least: float, limit: int) -> dict[str, float]:
        scores = inference.closeness(cosines, self._baseline)
        close = np.flatnonzero(scores >= least)
        return {texts[at]: float(scores[at]) for at in close[np.argsort(-scores[close], kind="stable")[:limit]]}
