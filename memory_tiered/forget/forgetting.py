"""Forgetting: the one way in which anything is erased. `preview` says what would go, and `apply` does it."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

from memory_tiered.api_types import Forgetting
from memory_tiered.config import Config
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.forget import copies, owed, secrets, twins
from memory_tiered.forget.erasing import erase
from memory_tiered.forget.planning import keys_of, plan_for_entries, plan_for_project
from memory_tiered.forget.scope import column
from memory_tiered.storage.store import Store


def preview(
    store: Store, author: Author, *ids: str | None, project: str | None = None, expect: int | None = None
) -> Forgetting:
    """For entries, sessions (by their L1 ids or the agent's own) and single turns, or a project. This only reads."""
    named = [each for each in ids if each]
    if bool(named) == bool(project):
        raise RefusedError("Give either an id or a project to forget.")
    if named:
        return plan_for_entries(store, author, named, expect)
    return plan_for_project(store, author, str(project))


def apply(store: Store, plan: Forgetting) -> Forgetting:
    """Erase what `plan` lists. Returns it, with any file that could not be cleared added to `unreached`.

    Call this outside a transaction, or the store's file cannot be compacted.
    """
    return with_unreached(plan, erase_keys(store, keys_of(store, plan), twins.traces_of(store, plan)))


def erase_keys(store: Store, keys: Collection[str], traces: Collection[str]) -> list[str]:
    """From the store and its copies. Returns the places that were out of reach."""
    return copies.erase_everywhere(store, partial(_erase, store, keys, traces), traces, names_pages=True)


def with_unreached(plan: Forgetting, missed: Collection[str]) -> Forgetting:
    return replace(plan, unreached=tuple(dict.fromkeys([*missed, *plan.unreached])))


def try_again(store: Store) -> list[str]:
    """Go back to the files that an earlier `forget` could not clear. Returns those that are still out of reach."""
    return copies.clear_owed(store, partial(_erase, store, tombstones(store), owed.read(store).traces))


def tombstones(store: Store) -> set[str]:
    """The keys of all that was ever forgotten."""
    return column(store, "SELECT key FROM forgotten")


def reapply(config: Config, copy: Path, keys: Collection[str]) -> None:
    """Erase what `keys` name from another copy of the store."""
    copies.erase_in(config, copy, lambda store: erase(store, keys))


def _erase(live: Store, keys: Collection[str], traces: Collection[str], store: Store) -> bool:
    held = [twins.drop_offers(store, traces)]
    if store is not live:
        held.append(secrets.TRACE in traces and secrets.erase(store))
        keys = twins.keys_in(store, live, traces).union(keys)
        held.append(twins.blank_versions(store, live, traces))
    return erase(store, keys) or any(held)
