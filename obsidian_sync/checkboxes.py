"""The two properties by which a lesson or a principle is pinned or ended, in its note or in a table."""

from collections.abc import Mapping

from memory_tiered.editing import edits
from memory_tiered.editing.author import IN_THE_VAULT
from memory_tiered.errors import NotFoundError, RefusedError
from memory_tiered.records import entries
from memory_tiered.records.entries import Content, Entry
from memory_tiered.report import Report
from memory_tiered.storage.store import Store

_TICKS = {"true": True, "yes": True, "false": False, "no": False}


def of(content: Content) -> dict[str, bool]:
    if content.kind == "session" or content.status == "merged":
        return {}
    return {"pinned": content.pinned, "ended": content.status == "ended"}


def changed(store: Store, entry: Entry, shown: Mapping[str, str]) -> dict[str, bool]:
    """The boxes that the person changed since the version that the note shows.

    One that the store has changed since is left out, or an older copy of the note would undo a later decision.
    """
    ticks = {name: _TICKS[tick] for name in of(entry) if (tick := shown.get(name, "").lower()) in _TICKS}
    if ticks.items() <= of(entry).items():
        return {}
    history = {str(each.version): each for each in entries.history(store, entry.id)}
    if (base := history.get(shown.get("version", ""))) is None:
        return {}
    since = [of(each) for each in history.values() if each.version >= base.version]
    return {name: tick for name, tick in ticks.items() if all(each.get(name) is (not tick) for each in since)}


def bring_back(store: Store, entry: Entry, boxes: Mapping[str, bool], report: Report) -> Entry:
    """This comes before the note's other edits, which an ended entry would refuse."""
    held = [each.version for each in entries.history(store, entry.id) if each.status == "current"] if boxes else []
    if boxes.get("ended") is not False or not held:
        return entry
    report.counts["edits taken in"] += 1
    return edits.revert(store, IN_THE_VAULT, entry.id, held[-1])


def apply(store: Store, entry: Entry, boxes: Mapping[str, bool], report: Report) -> None:
    try:
        if boxes.get("ended"):
            edits.end(store, IN_THE_VAULT, entry.id)
        elif "pinned" in boxes:
            edits.set_pinned(store, IN_THE_VAULT, entry.id, boxes["pinned"])
        else:
            return
        report.counts["edits taken in"] += 1
    except (RefusedError, NotFoundError) as error:
        report.problem(f"Your tick in the note of {entry.id}: {error}")
