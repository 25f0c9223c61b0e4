"""Making one history of an entry that changed on two machines. Ours is put after the hub's, and no clock is asked."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from memory_tiered.forget import rewriting
from memory_tiered.hub.tables import Row
from memory_tiered.records.entries import BY_THE_CALENDAR, CONTENT_FIELDS, NIGHT_ACTORS

# These describe one text, so they are never mixed from two versions.
_WORDING = ("title", "text", "kind", "origin", "applies", "keywords", "short", "triggers")
_ERASABLE = (*rewriting.WORDING, "rewritten")
_STANDING = ("status", "merged_into")
_LABELS = ("name", "files", "commits")
_RISING = ("ended", "last_turn", "revision", "extracted", "read_to", "compared")


class Merged(NamedTuple):
    document: Row
    rival: str | None  # the hub's text, if both sides reworded the entry


def merge(ours: Row, theirs: Row, *, keep_labels: bool) -> Merged:
    """`keep_labels` is for a session whose title, files and commits have lost what was forgotten."""
    own = {version["mark"]: version for version in ours["versions"]}
    history = [_common(own.get(version["mark"]), version) for version in theirs["versions"]]
    marks, arrived = {version["mark"] for version in history}, history[-1]
    is_hubs_own = _is_reworded_by_hand([version["mark"] not in own for version in history], history)
    for place, version in enumerate(ours["versions"]):
        if version["mark"] not in marks:
            _replay(history, ours["versions"][place - 1] if place else None, version)
    is_ours_too = _is_reworded_by_hand([version["mark"] not in marks for version in history], history)
    document = theirs | {
        "flagged": ours["flagged"] or theirs["flagged"],
        "versions": history,
        "session": _session(ours["session"], theirs["session"], keep_labels),
    }
    is_clash = is_hubs_own and is_ours_too and arrived["text"] != history[-1]["text"]
    return Merged(document, arrived["text"] if is_clash else None)


def _is_reworded_by_hand(counted: list[bool], history: list[Row]) -> bool:
    return any(
        counts and new["text"] != old["text"] and new["actor"] not in NIGHT_ACTORS
        for counts, (old, new) in zip(counted[1:], pairwise(history), strict=True)
    )


def _common(ours: Row | None, theirs: Row) -> Row:
    """A version that both sides have. Ours has been through every erasure that is known here."""
    if ours is None:
        return dict(theirs)
    feedback = Counter(map(tuple, ours["feedback"])) | Counter(map(tuple, theirs["feedback"]))
    is_later = ours["rewritten"] >= max(theirs["rewritten"], 1)
    return (
        theirs
        | {column: ours[column] for column in _ERASABLE if is_later}
        | {"until": min(filter(None, (ours["until"], theirs["until"])), default=None)}
        | {"feedback": sorted(map(list, feedback.elements()))}
    )


def _replay(history: list[Row], before: Row | None, version: Row) -> None:
    """Add a version that changes in the last one what `version` changed in the one `before` it."""
    last = history[-1]
    changed = {column for column in CONTENT_FIELDS if before and version[column] != before[column]}
    changed.update(_WORDING if "text" in changed else (), _STANDING if "status" in changed else ())
    if _yields(version, history):
        changed.clear()
    new: Row = version | {column: last[column] for column in CONTENT_FIELDS if column not in changed} | {"until": None}
    if new["status"] != "current":
        new["pinned"] = 0
    if not changed:
        # It is kept for its mark and its machine, and must not pass for an edit or an undoing of one.
        new["action"] = "add" if before is None else "confirm"
    for earlier in history:
        is_wrong = new["action"] == "correct" and before and earlier["text"] == before["text"]
        end = earlier["date"] if is_wrong else max(earlier["date"], new["date"])
        earlier["until"] = min(earlier["until"] or end, end)
    history.append(new)


def _yields(version: Row, history: list[Row]) -> bool:
    """The night leaves alone what the person ended, edited or pinned, also when it had not heard of that."""
    if version["actor"] not in NIGHT_ACTORS or version["action"] in BY_THE_CALENDAR:
        return False
    edits = (each for each in history[1:] if each["action"] not in ("pin", "unpin"))
    return (
        history[-1]["status"] != "current"
        or history[-1]["pinned"]
        or any(each["actor"] not in NIGHT_ACTORS for each in edits)
    )


def _session(ours: Row | None, theirs: Row | None, keep_labels: bool) -> Row | None:
    if not (ours and theirs):
        return ours or theirs
    is_fuller = keep_labels or ours["last_turn"] > theirs["last_turn"]
    labels = {column: ours[column] for column in _LABELS if is_fuller}
    # Lines that only one side has may tell of something that the other has since forgotten. They are written again.
    report = {} if ours["report"] == theirs["report"] else {"report": "{}", "reported": 0}
    return theirs | labels | report | {column: max(ours[column], theirs[column]) for column in _RISING}
