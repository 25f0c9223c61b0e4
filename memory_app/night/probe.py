"""Checking, from inside a scheduled job, that it can do what a night needs.

A terminal proves nothing: macOS keeps background jobs out of Documents and iCloud, and an agent's
CLI that is logged in at the terminal may not be under cron.
"""

import json
import tempfile
from collections.abc import Iterator

from memory_tiered.errors import MemoryTieredError
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import clean
from pipelines.models.backends import open_backends
from pipelines.models.base import NotReadyError

_STATE = "probe"
_REQUESTED = "requested"


def request(store: Store) -> None:
    store.set_state(_STATE, _REQUESTED)


def result(store: Store) -> list[str] | None:
    """The problems that the last probe found, or None while it has not run."""
    saved = store.state(_STATE) or _REQUESTED
    return None if saved == _REQUESTED else list(json.loads(saved))


def run_if_requested(store: Store) -> None:
    if store.state(_STATE) == _REQUESTED:
        store.set_state(_STATE, json.dumps([clean(problem) for problem in (*_vault(store), *_model(store))]))


def _vault(store: Store) -> Iterator[str]:
    vault = store.config.vault
    try:
        vault.mkdir(exist_ok=True, mode=0o700)
        with tempfile.TemporaryFile(dir=vault, prefix=".memory-tiered-"):
            pass
    except OSError as error:
        yield (
            f"A scheduled job cannot write {vault} ({error.strerror})."
            " On macOS, give Python Full Disk Access, or keep the vault outside Documents and iCloud."
        )


def _model(store: Store) -> Iterator[str]:
    from pipelines.models import prompting, replies  # a night with no model is spared pydantic

    class Words(replies.Shape):
        words: list[str]

    asked = prompting.request("probe", Words)
    for backend in open_backends(store.config).values():
        try:
            if not replies.parse(backend(asked, store.config.model.timeout_seconds).text, Words):
                yield "Under the scheduler, the model answers with something other than the JSON asked for."
        except NotReadyError:
            continue
        except MemoryTieredError as error:
            yield f"Under the scheduler, the model does not answer. {error}"
