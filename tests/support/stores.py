"""Opening a store and filling it, for tests that need a store other than the world's."""

from unittest import mock

from memory_tiered import clock, opening
from memory_tiered.config import load_config
from memory_tiered.editing.author import Author
from memory_tiered.forget import forgetting
from memory_tiered.prose.summary import summarise
from memory_tiered.records import archiving, entries, sealing


def open_store(config=None, *, now=clock.now, **options):
    store = opening.for_writing(config or load_config(), **options)
    store.clock = now
    return store


def forget(store, entry_id):
    return forgetting.apply(store, forgetting.preview(store, Author(), entry_id))


def every_entry(store):
    """Ended and sealed ones too."""
    return entries.select(store)


def save_session(store, session, project=None, summary=None):
    """Gives the id of its entry, whose title and text are those of `summary` if there is one."""
    with mock.patch.object(archiving, "summarise", (lambda *_: summary) if summary else summarise):
        return archiving.save(store, session, lambda: project and sealing.project_named(store, str(project)))[0]


def damage(file):
    data = file.read_bytes()
    file.write_bytes(data[:4096] + b"\xff" * 40_000 + data[44_096:])
