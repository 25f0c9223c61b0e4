"""Giving a vector to each text that lacks one."""

from collections.abc import Sequence

import numpy as np

from memory_tiered.lookup import vectors
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.meaning import choice, inference
from pipelines.meaning.glossary import Glossary
from pipelines.meaning.pieces import pieces, whole
from pipelines.models.http import StatusError

_TEXTS_PER_COMMIT = 32
_TOO_MUCH = (400, 413, 422)  # how servers turn down one text, as opposed to every request
_UNRELATED = (
    "The compiler rejects an unused import.",
    "Her sister plays the cello on Sundays.",
    "Rainfall was low in the northern valleys.",
    "Invoices are due within a month.",
)


def fill(store: Store, report: Report, wanted: Sequence[vectors.Text]) -> None:
    """Each batch is committed by itself, so a run that is stopped loses little."""
    batches = [wanted[start : start + _TEXTS_PER_COMMIT] for start in range(0, len(wanted), _TEXTS_PER_COMMIT)]
    for batch in report.track(batches):
        try:
            _fill_batch(store, report, batch)
        except StatusError as error:
            if error.status not in _TOO_MUCH:
                raise
            _fill_singly(store, report, batch)


def adopt_model(store: Store) -> None:
    """Drop other models' vectors, once this one has answered. A server may put a new one behind the same name."""
    config = store.config.embeddings
    rows = inference.embed(config, _UNRELATED)
    vectors.keep_only(store, choice.label(config), rows.shape[1])
    vectors.set_baseline(store, float(np.median((rows @ rows.T)[np.triu_indices(len(rows), 1)])))


def translate(store: Store, report: Report, wanted: Sequence[tuple[str, str]]) -> None:
    words = Glossary(choice.EMBEDDER).translate([text for _, text in wanted])
    vectors.keep_translations(store, zip(wanted, words, strict=True))
    report.counts["entries given words in other languages"] += len(wanted)


def _fill_batch(store: Store, report: Report, batch: Sequence[vectors.Text]) -> None:
    config = store.config.embeddings
    split = [[whole(each.text)] if each.n else pieces(each.text) for each in batch]
    distinct = list(dict.fromkeys(piece for found in split for piece in found))
    rows = inference.embed(config, distinct)
    packed = {piece: inference.pack(rows[place : place + 1]) for place, piece in enumerate(distinct)}
    made = [b"".join(packed[piece] for piece in found) for found in split]
    vectors.keep(store, choice.label(config), rows.shape[1], zip(batch, made, strict=True))
    report.counts["texts embedded"] += len(batch)


def _fill_singly(store: Store, report: Report, batch: Sequence[vectors.Text]) -> None:
    """A text that the server will not take must not hold back the others, night after night."""
    for text in batch:
        try:
            _fill_batch(store, report, [text])
        except StatusError as error:
            if error.status not in _TOO_MUCH:
                raise
            report.problem(f"A text of {text.entry} is found by its words only: {error}")
