"""Which entries a primer may hold, in what words and in what order. `memory_query.primer` fills one from these."""

import json
import re
import sqlite3
from collections.abc import Collection

from memory_query.tokens import is_unspaced
from memory_tiered.text import outline
from memory_tiered.text.cleaning import shorten

_LONGEST_LESSON = 400
_LONGEST_SESSION = 220
_PINNED = 1000  # in sessions, as the whole part of a rank is
_SAID_AGAIN = 2
# Among lessons of as many sessions, what tells an agent how to act comes before what it may find out for itself.
_BY_KIND = {"rule": 0.4, "preference": 0.4, "workflow": 0.2}
_STATED = 0.3  # the person put it as lasting, and no model concluded it
_DAYS = 1e7  # more than any Julian day, so that age only parts equals
_TAG = re.compile(r"(?:<|&lt;)(?=\s*/|\s*(?:memory-|system|hook_context))", re.IGNORECASE)  # it could close the frame

# The primer reaches every session, so each entry in it needs a witness for its present text.
# The person wrote, pinned or confirmed that text. An import is none of these, whoever ran it.
_VOUCHED = """
EXISTS (SELECT 1 FROM versions v WHERE v.entry = e.id AND v.text = e.text AND v.actor = 'person'
        AND (v.action IN ('change', 'correct', 'confirm', 'revert', 'pin')
             OR (v.action = 'add' AND NOT EXISTS (SELECT 1 FROM imports WHERE entry = e.id))))
OR EXISTS (SELECT 1 FROM feedback f JOIN versions v USING (entry, version)
           WHERE f.entry = e.id AND v.text = e.text AND f.actor = 'person' AND f.verdict = 'helped')"""
# Or turns bear it out. Those that stood under it before an agent reworded or merged it prove nothing of the new text.
_WITNESSES = """
SELECT group_concat(DISTINCT t.role) FROM evidence v JOIN turns t ON t.id = v.turn
WHERE v.entry = e.id AND v.outdated IS NULL AND t.independent AND NOT EXISTS (
    SELECT 1 FROM versions w WHERE w.entry = e.id AND w.actor = 'agent' AND w.text = e.text
    AND w.action IN ('change', 'correct', 'merge') AND coalesce(v.night, '') <= date(w.recorded, 'localtime'))"""
_ENTRIES = f"""
SELECT e.*, ({_VOUCHED}) AS vouched, coalesce(({_WITNESSES}), '') AS witnesses,
       (SELECT count(DISTINCT voice) FROM repeats WHERE entry = e.id) AS said_again,
       (SELECT headless FROM sessions WHERE entry = e.id) AS headless,
       coalesce(julianday(coalesce(e.confirmed, e.date)), 0) AS day,
       (SELECT actor FROM versions WHERE entry = e.id AND text = e.text ORDER BY version LIMIT 1) AS worded_by
FROM entries e WHERE status = 'current' AND kind NOT IN ('draft', 'note')"""
_AMONG = "IN (SELECT value FROM json_each(?))"


def update(conn: sqlite3.Connection, entries: Collection[str] | None = None) -> None:
    """For these entries, or for all."""
    ids = () if entries is None else (json.dumps(list(entries)),)
    conn.execute("DELETE FROM index_primer" + f" WHERE entry {_AMONG}" * len(ids), ids)
    rows = [
        (entry["id"], entry["project"] or "", section, _rank(entry), _TAG.sub("‹", f"[{entry['id']}] {_words(entry)}"))
        for entry in conn.execute(_ENTRIES + f" AND id {_AMONG}" * len(ids), ids)
        if (section := _section(entry))
    ]
    conn.executemany("INSERT INTO index_primer VALUES (?, ?, ?, ?, ?)", rows)


def _section(entry: sqlite3.Row) -> str | None:
    if entry["tier"] == "L1":
        return "session" if entry["project"] and entry["headless"] == 0 else None
    if entry["tier"] == "L3":
        is_sound = entry["vouched"] or (entry["worded_by"] == "model" and entry["evidence_count"])
        return "principle" if is_sound and not entry["flagged"] else None
    is_persons = entry["vouched"] or "user" in entry["witnesses"]
    if entry["kind"] == "fix":
        return "wall" if is_persons or "tool" in entry["witnesses"] else None
    return "rule" if is_persons else None


def _rank(entry: sqlite3.Row) -> float:
    sessions = max(entry["evidence_count"], 1) + _SAID_AGAIN * entry["said_again"] + _PINNED * entry["pinned"]
    manner = _BY_KIND.get(entry["kind"], 0) + _STATED * (entry["origin"] == "said")
    return float(entry["day"] if entry["tier"] == "L1" else sessions + manner + entry["day"] / _DAYS)


def _words(entry: sqlite3.Row) -> str:
    if entry["tier"] == "L1":
        parts = outline.read(entry["text"])
        state = " ".join(filter(None, [parts.get("ended") or parts.get("done"), parts.get("open")]))
        title = entry["title"].rstrip(".。")
        stop = "。" if is_unspaced(title[-1:]) else ". "
        return shorten(f"{entry['date']}, {entry['agent']}: {title}{stop}{state}", _LONGEST_SESSION)
    # A model gives a principle a title that states it. Any other title is the text's first words.
    is_titled = entry["tier"] == "L3" and entry["worded_by"] == "model"
    return shorten(entry["title"] if is_titled else entry["short"] or entry["text"], _LONGEST_LESSON)
