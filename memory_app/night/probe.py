"""Checking, from inside a scheduled job, that it can do what a night needs.

A terminal proves nothing: macOS keeps background jobs out of Documents and iCloud, and an agent's
CLI that is logged in at the terminal may not be under cron.
"""

import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace

from memory_tiered.config import Config
from memory_tiered.errors import MemoryTieredError
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import clean
from pipelines.models.backends import open_backends
from pipelines.models.base import NotReadyError

_STATE = "probe"
_REQUESTED = "requested"
_THIS_MACHINE = r"https?://(?:localhost|127\.0\.0\.1|\[::1\])[:/]"
_FILLER = "This line is here to fill the space, and you do not need to read it.\n"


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
    for name, problem in try_models(store.config).items():
        if problem:
            yield f"Under the scheduler, the model does not answer through {name}. {problem}"


def try_models(config: Config) -> dict[str, str | None]:
    """For each backend what went wrong: empty if nothing did, and None if it is not ready. No session is sent."""
    from pipelines.models import prompting, replies  # a night with no model is spared pydantic

    class Words(replies.Shape):
        words: list[str]

    asked = prompting.request("probe", Words)
    asked = replace(asked, prompt=asked.prompt + _filler(config))
    found: dict[str, str | None] = {}
    for name, backend in open_backends(config).items():
        try:
            is_usable = replies.parse(backend(asked, config.model.timeout_seconds).text, Words)
            found[name] = "" if is_usable else "Its reply is something other than the JSON asked for."
        except NotReadyError:
            found[name] = None
        except MemoryTieredError as error:
            found[name] = str(error)
    return found


def _filler(config: Config) -> str:
    """A server on this machine often has too small a context, and a request of full size costs nothing there."""
    model = config.model
    if model.backend != "openai" or not re.match(_THIS_MACHINE, model.base_url):
        return ""
    return "\n\n" + _FILLER * (model.max_characters_per_call // len(_FILLER))
