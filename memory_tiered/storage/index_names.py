"""Keeping the table of names in step with the entries. The caller holds the transaction."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterator

from memory_tiered.text import index_text
from memory_tiered.text.names import KNOWN, aliases_in, folded, mentions, names_in

# A fix is about its error, whichever tools it names on the way.
_ENTRIES = """SELECT id, text FROM entries WHERE tier != 'L1' AND status = 'current'
              AND kind NOT IN ('fix', 'draft', 'note')"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_OPENING = 100  # characters; a name that comes later is only mentioned
# These come up in all kinds of work, so naming one says nothing of what a prompt is about.
_EVERYWHERE = ("Git", "GitHub", "Claude Code", "Claude", "Codex")
_SUBJECT = r"(?!Let\b)([A-ZА-ЯЁ][a-zа-яё]{2,})(?:['’]s | (?:is|was|has|—|-) | [a-z]{2,}[^s\W]s (?:the|our|all|an?) )"


def update(conn: sqlite3.Connection, entries: Collection[str] | None = None) -> None:
    """Read the names of these entries afresh, or of all."""
    ids = () if entries is None else (json.dumps(list(entries)),)
    conn.execute("DELETE FROM index_names" + f" WHERE entry {_AMONG}" * len(ids), ids)
    found = conn.execute(_ENTRIES + f" AND id {_AMONG}" * len(ids), ids).fetchall()
    rows = (row for entry, text in found for row in _rows(entry, text))
    conn.executemany("INSERT OR IGNORE INTO index_names VALUES (?, ?, ?, ?, ?, ?)", rows)


def _rows(entry: str, text: str) -> Iterator[tuple[str, str, str, bool, str, bool]]:
    for name, kind in _subjects(text):
        if terms := index_text.terms(name.lower()):
            ordinary = not mentions(name.lower(), name)
            # Only its start, which a Russian ending leaves alone.
            capital = name[:3] if (ordinary or kind == "name") and name[0].isupper() else ""
            yield terms[0], " ".join(terms), entry, kind == "person", capital, ordinary


def _subjects(text: str) -> Iterator[tuple[str, str]]:
    """Each name with its kind, in every spelling by which a prompt may call it."""
    opening = text if len(text) <= _OPENING else text[:_OPENING].rpartition(" ")[0] or text[:_OPENING]
    for name, kind in names_in(opening).items():
        if name in _EVERYWHERE:
            continue
        spellings = KNOWN[folded(name)][1] if folded(name) in KNOWN else (name,)
        yield from ((spelling, kind) for spelling in spellings)
        if kind == "person":
            yield from ((part, kind) for part in name.split())
    yield from ((name, "name") for pair in aliases_in(opening) for name in pair)
    if subject := re.match(_SUBJECT, opening):
        yield subject[1], "name"
