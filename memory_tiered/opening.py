"""Opening the store: to search it, to read it, or to write to it."""

import json
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from memory_query import store as reader
from memory_tiered import launcher
from memory_tiered.config import Config
from memory_tiered.errors import StoreError
from memory_tiered.records import exposure, holds, sealing
from memory_tiered.storage import backups, database, index, migrations
from memory_tiered.storage.store import Store


@contextmanager
def for_search(config: Config) -> Iterator[Store]:
    """As `memory_query` opens it: this never writes, and so works in a read-only sandbox.

    Until a command has put a new seal in force, this gives a throwaway copy in which it is.
    """
    try:
        with Store(reader.connect(config.db), config) as store:
            store.read_only = True
            if not sealing.has_new_seal(store):
                yield store
                return
            masking = store.conn.text_factory
        with for_reading(config, dry_run=True) as copy:
            copy.conn.text_factory = masking
            yield copy
    except sqlite3.Error as error:
        raise StoreError(str(reader.explain(error, str(config.db)))) from None
    except reader.QueryError as error:
        raise StoreError(str(error)) from None


def for_reading(config: Config, *, create: bool = False, dry_run: bool = False) -> Store:
    """The file changes only if it is of an older format, or if the config has a seal that is not yet in force."""
    with database.explained(config.db), ExitStack() as on_error:
        conn = database.connect(config, create=create, dry_run=dry_run)
        store = on_error.enter_context(Store(conn, config, dry_run=dry_run))
        if _migrate(store) and not dry_run:
            launcher.install(config)
        if not exposure.is_looked_through(store):
            exposure.look_through(store)
        sealing.add_seals(store)
        on_error.pop_all()
    store.read_only = True
    return store


def for_an_agent(config: Config) -> Store:
    """As `for_reading`, with the secrets that wait to be erased masked in every text. It must never write."""
    with ExitStack() as on_error:
        store = on_error.enter_context(for_reading(config))
        if exposure.known(store):
            with for_search(config) as masked:
                store.conn.text_factory = masked.conn.text_factory
        on_error.pop_all()
    return store


def for_writing(config: Config, *, create: bool = False, dry_run: bool = False) -> Store:
    with ExitStack() as on_error:
        store = allow_writing(on_error.enter_context(for_reading(config, create=create, dry_run=dry_run)))
        on_error.pop_all()
    return store


def allow_writing(store: Store) -> Store:
    """Bring the store in step with the config, which may lift a seal. For a reader that turns out to write."""
    if store.read_only:
        store.read_only = False
        with database.explained(store.config.db):
            sealing.follow_config(store)
            sealing.note_followed(store)
            # The prompt hook has no time to parse YAML.
            store.set_state("hermes_shared_chats", str(int(store.config.hermes_shared_chats)))
            store.set_state("primer", str(store.config.primer))
            store.set_state("schedule", json.dumps(dict(store.config.schedule)))
        if not store.dry_run:
            launcher.install(store.config)
    return store


def _migrate(store: Store) -> bool:
    """Returns whether there was anything to do."""
    version = migrations.format_of(store.conn, store.config.db)
    if version == reader.FORMAT_VERSION and not index.is_stale(store.conn):
        return False
    if 0 < version < reader.FORMAT_VERSION and not store.dry_run:
        backups.save(store.conn, store.config, f"{store.today()}-format-{version}")
    with store.write() as conn:
        migrations.migrate(conn, store.config.db)
        holds.settle_all(store)
        conn.execute("INSERT OR IGNORE INTO state VALUES ('store', ?)", (uuid.uuid4().hex,))
    return True
