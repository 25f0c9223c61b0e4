"""The lessons that were drawn from failed commands."""

from memory_tiered.records import entries
from memory_tiered.records.entries import NIGHT_ACTORS, Entry
from memory_tiered.storage.store import Store, hashed


def wall_key(signature: str) -> str:
    """Once this is forgotten, no lesson is made of that error again."""
    return hashed("wall", signature)


def lessons(store: Store) -> dict[Entry, set[str]]:
    """Each lesson that cites a failure or has an error as a trigger, with the failures that it cites.

    One that the night itself ended is left out, since it may be made again in better words.
    """
    rows = store.conn.execute(
        "SELECT v.entry, v.turn FROM evidence v JOIN turns t ON t.id = v.turn WHERE t.role = 'tool'"
        " UNION ALL SELECT id, '' FROM entries WHERE tier = 'L2' AND instr(triggers, '\"error:') ORDER BY 1"
    )
    cited: dict[Entry, set[str]] = {}
    for entry_id, turn_id in rows.fetchall():
        lesson = entries.survivor(store, entries.get(store, entry_id))
        if lesson.status == "current" or lesson.actor not in NIGHT_ACTORS:
            cited.setdefault(lesson, set()).update(filter(None, [turn_id]))
    return cited


def stamp(store: Store) -> str:
    """Differs whenever a failure, a sequel, a seal or a lesson about an error has come or gone."""
    row = store.conn.execute(
        "SELECT count(*), max(time), total(length(text) + length(sequel)),"
        " (SELECT group_concat(name) FROM projects WHERE sealed),"
        " (SELECT total(number + version) FROM entries WHERE tier = 'L2' AND kind = 'fix')"
        " FROM turns WHERE role = 'tool'"
    ).fetchone()
    return hashed(repr(tuple(row)))
