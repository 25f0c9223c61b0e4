"""Opening a store and filling it, for tests that need a store other than the world's."""

from memory_tiered.config import load_config
from memory_tiered.prose.summary import summarise
from memory_tiered.records import entries, sealing, sessions
from memory_tiered.storage.store import Store


def open_store(config=None, **options):
    return Store.open(config or load_config(), **options)


def every_entry(store):
    """Ended and sealed ones too."""
    return entries.select(store)


def save_session(store, session, project=None, summary=None):
    """Gives the id of its entry, whose title and text are those of `summary` if there is one."""
    return sessions.save(
        store,
        session,
        lambda: project and sealing.project_named(store, str(project)),
        (lambda *_: summary) if summary else summarise,
    )[0]
