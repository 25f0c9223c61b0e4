"""The lessons and drafts of format 1 that wait to be checked against the present rules."""

from memory_tiered.records import entries, versions
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store

# A pin or an edit is a version too. An answer about a pair that left the entry standing is a "keep it".
_UNVOUCHED = """id IN (SELECT entry FROM old_extracts) AND status = 'current' AND NOT pinned
    AND id NOT IN (SELECT entry FROM versions WHERE actor != 'extract' AND action NOT IN ('pin', 'unpin'))
    AND id NOT IN (SELECT entry FROM feedback WHERE verdict = 'helped')
    AND NOT EXISTS (SELECT 1 FROM questions q WHERE entry_records.id IN (q.entry, q.other)
                    AND q.status = 'answered' AND q.kind IN ('conflict', 'same', 'principle'))
    AND NOT EXISTS (SELECT 1 FROM own_notes n WHERE n.entry = entry_records.id AND n.text != '')"""


def mark_all(store: Store) -> None:
    """For an archive of version 1, as the migration does for a store."""
    with store.write() as conn:
        conn.execute("INSERT OR IGNORE INTO old_extracts SELECT id FROM entries WHERE tier != 'L1'")


def are_waiting(store: Store) -> bool:
    return store.conn.execute("SELECT 1 FROM old_extracts").fetchone() is not None


def unvouched(store: Store) -> list[Entry]:
    """Those that neither the person nor a model has touched, lessons before drafts."""
    return entries.select(store, _UNVOUCHED)


def retire(store: Store, entry: Entry) -> None:
    """End it, and have its sessions read again, since the present rules may cut the same words better."""
    with store.write() as conn:
        versions.revise(store, entry.id, "retire", "extract", status="ended")
        conn.execute(
            "UPDATE sessions SET extracted = 0"
            " WHERE entry IN (SELECT t.entry FROM evidence v JOIN turns t ON t.id = v.turn WHERE v.entry = ?)",
            (entry.id,),
        )


def is_retired(store: Store, entry: Entry | None) -> bool:
    """Such an entry says nothing about its words: they may be learned from again."""
    return entry is not None and entry.status == "ended" and entries.history(store, entry.id)[-1].action == "retire"


def mark_checked(store: Store) -> None:
    with store.write() as conn:
        conn.execute("DELETE FROM old_extracts")
