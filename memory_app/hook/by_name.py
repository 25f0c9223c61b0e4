"""The lessons about a person or a thing that a prompt names, even if they share no other word with it."""

import sqlite3
import time

# A thing that more lessons are about, or that more of the archive names, is part of the furniture: naming it does not
# say which lesson is needed.
_MOST_ABOUT_A_THING = 3
_MOST_OF_THE_ARCHIVE = 0.01
_MOST_READ = 40  # lessons about one name

_NAMES = """SELECT first, terms, max(person), min(capital), max(ordinary) FROM index_names
            WHERE first IN ({}) GROUP BY first, terms"""
_IS_COMMON = f"""SELECT 1 FROM index_vocabulary, index_totals
                 WHERE term = ? AND doc > 10 + passages * {_MOST_OF_THE_ARCHIVE}"""
_ABOUT = f"""
SELECT e.id, e.version, e.text, e.flagged, e.project, e.pinned, e.trust, e.date
FROM index_names n JOIN entries e ON e.id = n.entry
WHERE n.first = ? AND n.terms = ? AND e.status = 'current' AND ? < coalesce(e.expires, 'never')
  AND (e.project IS NULL OR e.project = ?)
LIMIT {_MOST_READ}"""


def about_names(conn: sqlite3.Connection, prompt: str, stems: set[str], here: str | None) -> list[sqlite3.Row]:
    """The best lesson about each name, then the second best of each. People come before things."""
    found = conn.execute(_NAMES.format(", ".join("?" * len(stems))), tuple(stems)).fetchall()
    ranked = []
    for first, terms, is_person, capital, is_ordinary in found:
        is_named = stems.issuperset(terms.split()) and _is_written_as_name(prompt, capital, is_ordinary)
        if is_named and (is_person or not _is_common(conn, terms)):
            rows = conn.execute(_ABOUT, (first, terms, time.strftime("%Y-%m-%d"), here)).fetchall()
            if is_person or len(rows) <= _MOST_ABOUT_A_THING:
                rows.sort(key=lambda row: (row["pinned"], row["trust"], row["date"]), reverse=True)
                ranked += [((place, not is_person, len(rows)), row) for place, row in enumerate(rows)]
    ranked.sort(key=lambda pair: pair[0])
    return list({row["id"]: row for _, row in ranked}.values())


def _is_common(conn: sqlite3.Connection, terms: str) -> bool:
    return all(conn.execute(_IS_COMMON, (term,)).fetchone() for term in terms.split())


def _is_written_as_name(prompt: str, capital: str, is_ordinary: bool) -> bool:
    """A person is named in "ask Mark", and neither in "mark it" nor in "Mark it"."""
    if not (capital and is_ordinary):
        return capital in prompt
    return any(before.rstrip(" ")[-1:].isalnum() for before in prompt.split(capital)[:-1])
