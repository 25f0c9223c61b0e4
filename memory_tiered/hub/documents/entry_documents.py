"""An entry as a document: its identity, its versions with their feedback, and its session without the turns."""

from memory_tiered.hub.documents import rows
from memory_tiered.hub.tables import Row
from memory_tiered.records import evidence
from memory_tiered.records.entries import CONTENT_FIELDS
from memory_tiered.storage import machines
from memory_tiered.storage.store import Store, hashed

_IDENTITY = "id, key, tier, number, agent, machine, flagged"
_LOCAL = ("entry", "version", "folder", "failures")


def read(store: Store, key: str) -> Row | None:
    conn = store.conn
    project_key = "(SELECT key FROM projects WHERE name = project) AS project_key"
    found = conn.execute(f"SELECT {_IDENTITY}, {project_key} FROM entries WHERE key = ?", (key,)).fetchone()
    if not found:
        return None
    own = (found["id"],)
    feedback = conn.execute("SELECT version, verdict, time, actor FROM feedback WHERE entry = ?", own).fetchall()
    versions = [
        _shared(dict(row)) | {"feedback": sorted(list(each[1:]) for each in feedback if each[0] == row["version"])}
        for row in conn.execute("SELECT * FROM versions WHERE entry = ? ORDER BY version", own)
    ]
    session = conn.execute("SELECT * FROM sessions WHERE entry = ?", own).fetchone()
    return dict(found) | {"versions": versions, "session": session and _shared(dict(session))}


def _shared(row: Row) -> Row:
    return {column: value for column, value in row.items() if column not in _LOCAL}


def sign(store: Store, key: str, machine: str) -> None:
    """Give the versions that were written here their machine and their mark.

    A mark is not random, so a version that a restore brings back unsigned is still known for the one that was sent.
    """
    conn = store.conn
    unsigned = conn.execute(
        "SELECT v.rowid, v.version, recorded, action, v.text FROM versions v JOIN entries ON id = entry"
        " WHERE key = ? AND mark = ''",
        (key,),
    ).fetchall()
    for rowid, *facts in unsigned:
        mark = hashed(key, *map(str, facts))[:16]
        conn.execute("UPDATE versions SET machine = ?, mark = ? WHERE rowid = ?", (machine, mark, rowid))
    if unsigned:
        conn.execute("UPDATE entries SET machine = ? WHERE key = ? AND machine = ''", (machine, key))


def write(store: Store, document: Row) -> None:
    conn, entry_id, versions = store.conn, document["id"], document["versions"]
    identity = {column: document[column] for column in _IDENTITY.split(", ")}
    standing = {column: versions[-1][column] for column in (*CONTENT_FIELDS, "actor")}
    before = conn.execute("SELECT project FROM entries WHERE id = ?", (entry_id,)).fetchone()
    rows.upsert(store, "entries", ("key",), identity | standing | {"version": len(versions)})
    for table in ("versions", "feedback") if before else ():
        conn.execute(f"DELETE FROM {table} WHERE entry = ?", (entry_id,))
    for number, version in enumerate(versions, 1):
        row = {column: value for column, value in version.items() if column != "feedback"}
        rows.upsert(store, "versions", ("entry", "version"), row | {"entry": entry_id, "version": number})
        conn.executemany(
            "INSERT INTO feedback (entry, version, verdict, time, actor) VALUES (?, ?, ?, ?, ?)",
            [(entry_id, number, *each) for each in version["feedback"]],
        )
    if document["session"]:
        rows.upsert(store, "sessions", ("entry",), document["session"] | {"entry": entry_id})
    if before and before["project"] != standing["project"]:  # the index knows a turn by its project too
        for (turn_id,) in conn.execute("SELECT id FROM turns WHERE entry = ?", (entry_id,)).fetchall():
            store.touch_turn(turn_id)
    machines.note_number(store, document["tier"], document["number"])
    evidence.weigh(store, entry_id)
