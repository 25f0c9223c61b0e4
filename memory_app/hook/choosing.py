"""Which entries a prompt brings up, and what must be said about those that were given before."""

import os
import sqlite3
import time

from memory_app.hook import by_name, gate
from memory_app.hook.given import Given
from memory_query import store
from memory_query.query import read_terms
from memory_query.search import Hit

MOST_MATCHES = 5
MOST_NAMED = 2
MOST_NOTES = 2

# People put what they want before or after what they paste, and every word that is looked up takes time.
_HEAD, _TAIL = 360, 120

_MOVED_ON = f"""
SELECT e.id, e.version, e.text, e.merged_into, e.status = 'current' AND :day < coalesce(e.expires, 'never') AS holds,
       e.text != (SELECT text FROM versions WHERE entry = e.id AND version = given.value) AS changed
FROM json_each(:given) given CROSS JOIN entry_records e ON e.id = given.key
WHERE (e.version != given.value OR e.expires <= :day) AND e.tier != 'L1' AND {store.VISIBLE}"""
_ROOTLESS = """SELECT name FROM projects WHERE name = ? COLLATE NOCASE AND NOT sealed
               AND name NOT IN (SELECT project FROM project_roots)"""


class Offer:
    """A line for the agent. `reason` is one of those that `why` explains."""

    def __init__(self, id: str, version: int, reason: str, text: str, label: str = "", hit: Hit | None = None) -> None:
        self.id, self.version, self.reason, self.text, self.label, self.hit = id, version, reason, text, label, hit


def project_at(conn: sqlite3.Connection, folder: str) -> str | None:
    """A project that was only ever named, as by `add --project api`, is at home in a repository of that name."""
    if project := store.project_at(conn, folder):
        return project
    folder = os.path.abspath(folder)
    while folder != os.path.dirname(folder) and not os.path.exists(os.path.join(folder, ".git")):
        folder = os.path.dirname(folder)
    row = conn.execute(_ROOTLESS, (os.path.basename(folder),)).fetchone()
    return row[0] if row else None


def choose(conn: sqlite3.Connection, prompt: str, here: str | None, given: Given) -> list[Offer]:
    """The most needed first."""
    withheld, words = held(conn), _typed_words(prompt)
    updates = [each for each in _updates(conn, here, given) if each.id not in withheld or each.reason == "ended"]
    terms = read_terms(conn, words)
    # An entry that rests keeps its place, so that no weaker one moves up for it.
    hits = gate.matches(conn, terms, here)[:MOST_MATCHES]
    matched = {hit.id for hit in hits}
    named = by_name.about_names(conn, words, {term.stem for term in terms if term.share}, here)
    rows = [row for row in named if row["id"] not in matched][:MOST_NAMED]
    offers = [offer(hit.row, "match", here, hit) for hit in hits] + [offer(row, "name", here) for row in rows]
    for hit in gate.note_matches(conn, terms, here)[:MOST_NOTES]:
        offers.append(Offer(hit.id, hit.row["version"], "match", hit.text, f"(note {hit.row['note']})", hit))
    left_out = withheld | given.resting() | {each.id for each in updates}
    return updates + [each for each in offers if each.id not in left_out]


def offer(row: sqlite3.Row, reason: str, here: str | None, hit: Hit | None = None) -> Offer:
    elsewhere = row["project"] not in (None, here)
    label = " ".join(["(flagged)"] * row["flagged"] + [f"(a fix from {row['project']})"] * elsewhere)
    return Offer(row["id"], row["version"], reason, row["text"], label, hit)


def ends_of(text: str) -> str:
    return text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}\n{text[-_TAIL:]}"


def held(conn: sqlite3.Connection) -> set[str]:
    """Risky ways round that the person has not confirmed. A store of format 1 has no record of them."""
    return {row[0] for row in store.since_format_2(conn, "SELECT entry FROM holds WHERE NOT confirmed")}


def _typed_words(prompt: str) -> str:
    """Without what an agent or an editor puts in front, such as a task's notification or the open tabs."""
    text = prompt.strip()
    while text.startswith("<"):
        tag = text[1:80].replace(">", " ").partition(" ")[0]
        _, closed, rest = text.partition(f"</{tag}>")
        if not closed or tag.isalnum():  # those have compound names, unlike pasted HTML
            break
        text = rest.lstrip()
    if text.startswith("# ") and "# My request" in text:  # an editor lists its open files under headings
        text = text.partition("# My request")[2].partition(":")[2]
    return ends_of(text.strip())


def _updates(conn: sqlite3.Connection, here: str | None, given: Given) -> list[Offer]:
    """The old text is never repeated: the agent has it above, under the same id."""
    updates, latest = [], given.latest()
    versions = ", ".join(f'"{note.id}": {note.version}' for note in latest.values())
    for now in conn.execute(_MOVED_ON, {"given": f"{{{versions}}}", "day": time.strftime("%Y-%m-%d"), "here": here}):
        note = latest[now["id"]]
        if not now["holds"] and note.reason != "ended":
            fate = f"was merged into {now['merged_into']}" if now["merged_into"] else "has ended and no longer holds"
            updates.append(Offer(note.id, now["version"], "ended", "", f"Given earlier, this {fate}."))
        elif now["holds"] and (now["changed"] or note.reason == "ended"):
            updates.append(
                Offer(note.id, now["version"], "changed", now["text"], "Given earlier, this has changed to:")
            )
    return updates
