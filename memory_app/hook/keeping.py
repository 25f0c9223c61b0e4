"""Keeping the hook's record of what it gave. The hook may not write to the store, and not every transcript shows it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby

from memory_app.hook import given
from memory_tiered.clock import to_time
from memory_tiered.records import archiving, sessions
from memory_tiered.storage.store import Store
from memory_tiered.transcript import Recall


def keep_given(store: Store) -> None:
    """For the sessions that are stored by now."""
    records = [each for each in given.recent(str(store.config.cache)) if each.notes]
    with store.write():
        for record in records:
            if stored := sessions.named(store, record.session):
                archiving.add_recalls(store, stored.entry, stored.agent, list(_recalls(record)))


def _recalls(record: given.Given) -> Iterator[Recall]:
    for second, notes in groupby((note for note in record.notes if note.reason != "ended"), lambda note: note.time):
        time = to_time(datetime.fromtimestamp(second, UTC))
        yield Recall(f"hook {record.session} {second}", time, None, [note.id for note in notes])
