"""Finding by meaning: the night's stage, and what the other stages ask of it.

Most modules of this package need numpy, which only the extra installs and which is slow to import. So they are
imported inside functions, once it is known that `embeddings` is turned on.
"""

from memory_tiered.errors import ConfigError
from memory_tiered.lookup import vectors
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.meaning import choice
from pipelines.models.base import ModelError


def missing(store: Store, *, lessons_only: bool = False) -> list[vectors.Text]:
    config = store.config.embeddings
    return vectors.missing(store, choice.label(config), remote=config.is_remote, lessons_only=lessons_only)


def untranslated(store: Store) -> list[tuple[str, str]]:
    """Only the default model's table of words has been measured for translating, and an endpoint shows none."""
    return vectors.untranslated(store) if choice.label(store.config.embeddings) == choice.EMBEDDER else []


def embed(store: Store, report: Report) -> None:
    """Without its model the memory still works by words, so that is a problem to report and no failure."""
    if not store.config.embeddings.is_on:
        return
    if store.dry_run:
        report.counts["texts to embed"] = len(missing(store))
        return
    try:
        if missing(store) or untranslated(store):
            embed_missing(store, report)
    except (ModelError, ConfigError) as error:
        report.problem(f"New texts are found by their words only. {error}")
        if isinstance(error, ModelError) and error.retry:
            report.outcome = "unfinished"


def embed_missing(store: Store, report: Report, *, lessons_only: bool = False) -> None:
    choice.require_extra()
    from pipelines.meaning import filling

    filling.adopt_model(store)
    if not lessons_only and (wanted := untranslated(store)):
        filling.translate(store, report, wanted)
    filling.fill(store, report, missing(store, lessons_only=lessons_only))
