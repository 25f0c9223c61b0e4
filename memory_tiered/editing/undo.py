"""Taking back what one night concluded. The sessions that it archived stay, because they only record what was said."""

from dataclasses import dataclass, field
from itertools import takewhile

from memory_tiered.clock import read_day
from memory_tiered.errors import NotFoundError
from memory_tiered.records import entries, evidence, versions
from memory_tiered.records.entries import BY_THE_CALENDAR, Actor, Entry, Version, content_of
from memory_tiered.storage.store import Store

# An expiry that is undone would only happen again, and a summary without a model is a mere extract.
_CONCLUDED = f"night = ?1 AND action NOT IN {BY_THE_CALENDAR} AND (entry NOT LIKE 'L1-%' OR actor = 'model')"


@dataclass
class Undone:
    night: str
    ended: list[Entry] = field(default_factory=list)  # the night had added them
    restored: list[Entry] = field(default_factory=list)  # it had changed them, or given them evidence
    kept: list[Entry] = field(default_factory=list)  # a person or a later night has built on its work


def undo_night(store: Store, day: str) -> Undone:
    """Each step is a version, so `revert` brings any one entry back."""
    undone = Undone(read_day(day))
    with store.write() as conn:
        _check_ran(store, undone.night)
        touched = entries.select(
            store,
            f"id IN (SELECT entry FROM versions WHERE {_CONCLUDED}"
            " UNION SELECT entry FROM evidence WHERE night = ?1 AND outdated IS NULL)",
            [undone.night],
        )
        for entry in touched:  # lessons come before the principles that rest on them
            _undo_entry(store, entries.get(store, entry.id), undone)
        conn.execute(
            "DELETE FROM proposals WHERE status = 'new' AND turn IN"
            " (SELECT t.id FROM turns t JOIN versions v USING (entry) WHERE v.night = ?)",
            (undone.night,),
        )
    return undone


def _check_ran(store: Store, night: str) -> None:
    rows = store.conn.execute(
        "SELECT night FROM stage_runs UNION SELECT night FROM versions UNION SELECT night FROM evidence"
    )
    nights = sorted(row[0] for row in rows if row[0])
    if night not in nights:
        latest = f"The latest were {', '.join(nights[-3:])}." if nights else "None has run yet."
        raise NotFoundError(f"No night ran on {night}. {latest}")


def _undo_entry(store: Store, entry: Entry, undone: Undone) -> None:
    history = entries.history(store, entry.id)
    last_ones = list(takewhile(lambda each: _is_of(each, undone.night), reversed(history)))
    is_new = len(last_ones) == len(history)
    if last_ones and last_ones[0].action == "retire":  # even if an older release made it earlier on the same day
        _restore(store, entry, history[-2], undone)
        undone.restored.append(entries.get(store, entry.id))
        return
    if is_new and entry.status != "current":
        return
    if is_new and not _confirmed_after(store, entry, undone.night):
        # Its evidence stays, which is how the next night knows not to propose it again.
        undone.ended.append(versions.revise(store, entry.id, "undo", "person", status="ended"))
    elif is_new or (not last_ones and any(_is_of(each, undone.night) for each in history)):
        if history[-1].action != "undo":
            undone.kept.append(entry)
    else:
        _withdraw_evidence(store, entry, undone.night)
        if last_ones:
            _restore(store, entry, history[-len(last_ones) - 1], undone)
        undone.restored.append(entries.get(store, entry.id))


def _is_of(version: Version, night: str) -> bool:
    is_archiving = (version.entry[:2], version.version) == ("L1", 1)
    return version.night == night and version.action not in BY_THE_CALENDAR and not is_archiving


def _confirmed_after(store: Store, entry: Entry, night: str) -> bool:
    later = store.conn.execute("SELECT 1 FROM evidence WHERE entry = ? AND night > ?", (entry.id, night))
    return later.fetchone() is not None


def _withdraw_evidence(store: Store, entry: Entry, night: str) -> None:
    """Outdated evidence counts for nothing, and is not filed a second time."""
    store.conn.execute(
        "UPDATE evidence SET outdated = iif(night IS ?2, ?2, NULL) WHERE entry = ?1 AND ?2 IN (night, outdated)",
        (entry.id, night),
    )
    evidence.weigh(store, entry.id)


def _restore(store: Store, entry: Entry, before: Version, undone: Undone) -> None:
    # A person's version is closed to the night. A summary or a draft has to go on following its sources.
    follows = before.kind in ("session", "draft") and versions.is_open_to_night(store, entry)
    actor: Actor = "extract" if follows else "person"
    if entry.tier == "L3":
        evidence.rest_on(store, entry.id, set(entry.sources) - {each.id for each in undone.ended})
    versions.revise(store, entry.id, "undo", actor, **content_of(before))
