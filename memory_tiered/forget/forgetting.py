"""Forgetting: the one way in which anything is erased. `preview` says what would go, and `apply` does it."""

import shutil
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from memory_tiered.api_types import Forgetting
from memory_tiered.config import Config
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError, StoreError
from memory_tiered.forget.erasing import erase
from memory_tiered.forget.planning import keys_of, plan_for_entry, plan_for_project, project_entries
from memory_tiered.forget.scope import AMONG, column
from memory_tiered.storage import backups, database, migrations
from memory_tiered.storage.store import Store


def preview(
    store: Store, author: Author, id: str | None = None, *, project: str | None = None, expect: int | None = None
) -> Forgetting:
    """For an entry, a session (by its L1 id or the agent's own), a single turn, or a project. This only reads."""
    if bool(id) == bool(project):
        raise RefusedError("Give either an id or a project to forget.")
    return plan_for_entry(store, author, id, expect) if id else plan_for_project(store, author, str(project))


def apply(store: Store, plan: Forgetting) -> Forgetting:
    """Erase what `plan` lists. Returns it, with any file that could not be cleared added to `unreached`.

    Call this outside a transaction, or the store's file cannot be compacted.
    """
    keys = keys_of(store, plan)
    # The store comes last: if this is killed half-way, the entry is still there to be forgotten again.
    missed = [] if store.dry_run else [*_purge_backups(store, keys, plan.project), *_clear_files(store.config)]
    if erase(store, keys) and not (store.dry_run or store.conn.in_transaction):
        try:
            _compact(store)
        except StoreError as error:
            missed.append(f"Unused parts of the store's file, which could not be compacted: {error}")
    return replace(plan, unreached=(*missed, *plan.unreached))


def tombstones(store: Store) -> set[str]:
    """The keys of all that was ever forgotten."""
    return column(store, "SELECT key FROM forgotten")


def reapply(config: Config, copy: Path, keys: Collection[str], project: str | None = None) -> None:
    """Erase what `keys` name from another copy of the store, and all that it files under `project`."""
    config = replace(config, db=copy)
    with database.explained(copy), Store(database.connect(config, create=False, dry_run=False), config) as store:
        with store.write() as conn:
            migrations.migrate(conn, copy)
            filed = project_entries(store, project) if project else set()
            filed_keys = column(store, f"SELECT key FROM entries WHERE id {AMONG}", filed)
            held_any = erase(store, filed_keys.union(keys))
        if held_any:
            _compact(store)


def _compact(store: Store) -> None:
    """secure_delete zeroes a deleted row, but not every copy that moving rows between pages left behind."""
    with database.explained(store.config.db):
        store.conn.execute("VACUUM")


def _purge_backups(store: Store, keys: Collection[str], project: str | None) -> Iterator[str]:
    for backup in backups.existing(store.config):
        try:
            reapply(store.config, backup, keys, project)
        except StoreError:
            yield f"The backup {backup}, which could not be opened or written. Delete it yourself."


def _clear_files(config: Config) -> Iterator[str]:
    """Logs, the cache and half-written backups hold nothing that is needed, so they go whole."""
    for path in [*config.logs.glob("*"), *config.cache.glob("*"), *config.backups.glob("*.partial")]:
        try:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif path.parent == config.logs:
                path.write_bytes(b"")  # a running daemon has it open
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            yield f"{path}, which could not be cleared ({error.strerror}). Delete it yourself."
