"""A lesson that two machines learned apart becomes one, with the sessions of both behind it."""

from collections.abc import Callable

from memory_tiered.hub import outbox
from memory_tiered.identity import merging
from memory_tiered.lookup import similar
from memory_tiered.records import entries, projects, versions
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store
from memory_tiered.text import rewording


def join_lessons(store: Store, is_sent: Callable[[str], bool]) -> int:
    """Compare each lesson that the hub has yet to get with those that it has. Returns how many were joined."""
    joined = 0
    for (key,) in outbox.names(store, "entries"):
        ours = None if is_sent(key) else entries.with_key(store, key)
        if ours and _is_lesson(ours) and projects.may_send(store, ours, "hub"):
            with store.write():
                near = (each for each in similar.nearest(store, ours.text) if is_sent(each.key))
                if theirs := next((each for each in near if _is_double(store, ours, each)), None):
                    _join(store, entries.get(store, ours.id), theirs)
                    joined += 1
    return joined


def _is_lesson(entry: Entry) -> bool:
    return entry.tier == "L2" and entry.status == "current" and entry.kind != entries.NOTE


def _is_double(store: Store, ours: Entry, theirs: Entry) -> bool:
    if not _is_lesson(theirs) or (ours.project, ours.expires) != (theirs.project, theirs.expires):
        return False
    if entries.is_protected(store, ours) and entries.is_protected(store, theirs):
        return theirs in similar.repeats(store, "L2", ours.text)  # as `add` would have judged on one machine
    return rewording.is_repeat(ours.text, theirs.text)


def _join(store: Store, ours: Entry, theirs: Entry) -> None:
    """The person's own wording stays, or else the hub's."""
    keep, other = sorted((theirs, ours), key=lambda each: not entries.is_protected(store, each))
    merging.absorb(store, keep, other, "import" if entries.is_protected(store, other) else "extract")
    if other.pinned:
        versions.revise(store, keep.id, "pin", "import", pinned=True)
