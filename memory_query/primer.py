"""The primer: what an agent is told as a session starts. Its lines and their order are made at write time."""

from sqlite3 import Connection, Row

from memory_query.store import since_format_2

_BEST = """SELECT * FROM primer_lines l WHERE section = :section AND project = :scope AND session IS NOT :session
AND (projects IS NULL OR :here IN (SELECT value FROM json_each(projects))) AND NOT EXISTS (SELECT 1 FROM index_stated
WHERE entry = l.entry AND agent = :agent AND project IN ('', :here)) ORDER BY rank DESC LIMIT :most"""


def lines(conn: Connection, project: str, agent: str = "", session: str = "", spare: int = 0) -> list[Row]:
    """The frame and the headings have no entry. `session` is the one that asks, and `spare` is room to leave free."""
    if not (frame := since_format_2(conn, "SELECT * FROM primer_frame")):
        return []
    values, chosen = {"here": project, "agent": agent, "session": session}, [frame[0], frame[-1]]
    room = frame[0]["size"] - sum(len(row["line"]) for row in chosen) - 1 - spare
    asked = ({**dict(part), **values, "scope": scope} for part in frame[1:-1] for scope in {"", project})
    for row in sorted((row for each in asked for row in conn.execute(_BEST, each)), key=lambda row: -row["rank"]):
        taken = sum(each["place"] == row["place"] for each in chosen)
        more = [row] if taken else [frame[row["place"]], row]
        if taken <= frame[row["place"]]["most"] and (size := sum(len(each["line"]) + 1 for each in more)) <= room:
            chosen, room = chosen + more, room - size
    return sorted(chosen, key=lambda row: row["place"]) if chosen[2:] else []
