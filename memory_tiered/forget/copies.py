"""Carrying an erasure through the store's file, its backups and the other files of the home folder.

What is erased is the caller's business. Each function returns, in words, the places that it could not reach.
"""

import glob
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memory_tiered.config import Config
from memory_tiered.errors import StoreError
from memory_tiered.forget import owed
from memory_tiered.storage import backups, database, migrations
from memory_tiered.storage.store import Store

Eraser = Callable[[Store], bool]  # it runs in a transaction, and returns whether that store held any of it


def erase_everywhere(
    store: Store, erase: Eraser, traces: Iterable[str] = (), *, names_pages: bool = False
) -> list[str]:
    """The vaults and the rule files are left owed, for the next sync. Call this outside a transaction.

    Every page of the vault is made again, unless the eraser `names_pages`: it touches each entry whose page, or whose
    line on another page, may show what went, or else it adds `owed.EVERY_PAGE` itself.
    """
    if store.dry_run:
        with store.write():
            erase(store)
        return []
    # The store comes after its backups: if this is killed half-way, the entry is still there to be forgotten again.
    purged = {file: _stamp(file) for file in backups.existing(store.config) if _purge(store.config, file, erase)}
    with store.write():
        erase(store)
        # A night may have made a backup meanwhile.
        left = [file.name for file in backups.existing(store.config) if purged.get(file) != _stamp(file)]
        for_the_sync = owed.FOR_THE_SYNC - {owed.EVERY_PAGE} if names_pages else owed.FOR_THE_SYNC
        owed.add(store, [owed.STORE, owed.SCRATCH, owed.LEFTOVERS, *for_the_sync, *left], traces)
    return clear_owed(store, erase)


def clear_owed(store: Store, erase: Eraser) -> list[str]:
    config, places = store.config, owed.read(store).places - owed.FOR_THE_SYNC
    clearers: dict[str, Callable[[], Iterable[str]]] = {
        owed.STORE: lambda: _compact_store(store),
        owed.SCRATCH: lambda: _clear(config, [*config.logs.glob("*"), *config.cache.glob("*")]),
        owed.LEFTOVERS: lambda: [*_clear(config, _leftovers(config)), *set_aside(config)],
    }
    missed = {
        place: list(clearers[place]() if place in clearers else _purge_backup(config, config.backups / place, erase))
        for place in sorted(places, key=lambda place: (place in clearers, place))
    }
    owed.settle(store, *(place for place in places if not missed[place]))
    return [message for messages in missed.values() for message in messages]


def erase_in(config: Config, file: Path, erase: Eraser) -> None:
    """For another copy of the store, of any format."""
    config = replace(config, db=file)
    with database.explained(file), Store(database.connect(config, create=False, dry_run=False), config) as copy:
        with copy.write() as conn:
            migrations.migrate(conn, file)
            if erase(copy):
                owed.add(copy, [owed.STORE])
        if owed.STORE in owed.read(copy).places:  # also when an earlier try was killed just here
            _compact(copy)
            owed.settle(copy, owed.STORE)


def set_aside(config: Config) -> Iterator[str]:
    for damaged in sorted(config.db.parent.glob(f"{glob.escape(config.db.name)}.*-damaged*")):
        yield f"{damaged}, a damaged store that `restore` set aside. Delete it yourself."


def _stamp(file: Path) -> int:
    with suppress(FileNotFoundError):
        return file.stat().st_mtime_ns
    return 0


def _purge(config: Config, file: Path, erase: Eraser) -> bool:
    try:
        erase_in(config, file, erase)
    except (StoreError, OSError):
        return not file.exists()
    return True


def _purge_backup(config: Config, file: Path, erase: Eraser) -> Iterator[str]:
    if not _purge(config, file, erase):
        yield f"The backup {file}, which could not be opened or written. Make it writable, or delete it."


def _compact(store: Store) -> None:
    """secure_delete zeroes a deleted row, but not every copy that moving rows between pages left behind."""
    with database.explained(store.config.db):
        store.conn.execute("VACUUM")


def _compact_store(store: Store) -> Iterator[str]:
    try:
        _compact(store)
    except StoreError as error:
        yield f"Unused parts of the store's file, which could not be compacted: {error}"


def _leftovers(config: Config) -> list[Path]:
    """What a backup or a restore leaves when it is killed, and the journal of a backup that has gone."""
    staged = backups.staging_path(config)
    journals = config.backups.glob("*.db-journal")
    return [
        *(each for file in (staged, backups.partial_of(staged)) for each in (file, backups.journal_of(file))),
        *config.backups.glob("*.partial*"),
        *(journal for journal in journals if not journal.with_suffix(".db").exists()),
    ]


def _clear(config: Config, paths: Iterable[Path]) -> Iterator[str]:
    """These hold nothing that is needed, so they go whole."""
    for path in paths:
        try:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif path.parent == config.logs:
                path.write_bytes(b"")  # a running daemon has it open
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            yield f"{path}, which could not be cleared ({error.strerror}). Delete it yourself."
