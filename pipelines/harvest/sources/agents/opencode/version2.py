"""OpenCode 2: its tables, and its messages put into the shape of version 1.

It copies the sessions of version 1 with their times and the ids of their calls, so both shapes give the same keys.
"""

import sqlite3
from collections.abc import Iterator

from memory_tiered import lazy
from pipelines.agents import OPENCODE_2_SESSIONS
from pipelines.harvest.sources.database import bounded, has_table, rows
from pipelines.harvest.sources.values import Record, as_record, as_records, as_text, decoded, joined, text_parts

_LOST_FILE = lazy.regex(r"(?:\n\n)?\[Attachment unavailable after migration: [^\n]{0,1000}\]")
_SHELL_NOTE = lazy.regex(r"Exited with code -?\d+|\(no output\)")


def sessions(connection: sqlite3.Connection) -> Iterator[Record]:
    return rows(
        connection,
        "SELECT id, parent_id, directory, title, time_updated, 2 AS version, (SELECT count(*) || ':' ||"
        " max(m.time_updated) FROM session_message m WHERE m.session_id = s.id) AS stamp"
        f" FROM {OPENCODE_2_SESSIONS} s ORDER BY time_created, id DESC",
    )


def messages(session: str, connection: sqlite3.Connection) -> Iterator[Record]:
    """The rows of a session, in the shape of an export. Those that version 1 still holds are read there."""
    own = " AND id NOT IN (SELECT id FROM message WHERE session_id = ?1)" if has_table(connection, "message") else ""
    sql = f"SELECT id, type, {bounded('data', 'data')} FROM session_message WHERE session_id = ?1{own} ORDER BY seq"
    for row in rows(connection, sql, session):
        yield {**as_record(decoded(row.pop("data"))), **row}


def in_older_shape(message: Record) -> Record | None:
    """None for what is no part of the talk: a notice, a compaction, a skill, or a command that the person ran."""
    kind, details = message["type"], as_record(message.get("metadata"))
    if kind == "assistant":
        content = message.get("content")
        parts = [part for each in as_records(content) for part in _parts(each)] if isinstance(content, list) else [None]
    elif kind in ("user", "synthetic"):
        text = _LOST_FILE.sub("", message["text"]) if isinstance(message.get("text"), str) else None
        typed = {"type": "text", "text": text, "synthetic": kind == "synthetic" or "schedule" in details}
        given = {"type": "text", "text": details.get("memory-tiered"), "synthetic": True}
        kind, parts = "user", [None if text is None else typed, given]
    else:
        return None
    return {"info": {"id": message.get("id"), "role": kind, "time": message.get("time")}, "parts": parts}


def _parts(part: Record) -> list[Record | None]:
    if part.get("type") != "tool":
        return [{**part, "time": {"start": True}}]  # it is whole only once its message is
    state = as_record(part.get("state"))
    details, error = as_record(state.get("metadata")), as_record(state.get("error"))
    if error.get("type") == "permission.rejected":
        return []  # the message may be the person's reason or a plugin's, and nothing says which
    output = [text for text in text_parts(state.get("content")) if not _SHELL_NOTE.fullmatch(text)]
    state = {**state, "output": joined(output), "error": error.get("message")}
    if part.get("name") == "shell":
        state["metadata"] = {"exit": details.get("exit")}  # one that was left running has none
    if part.get("name") != "execute":
        return [{"type": "tool", "tool": part.get("name"), "callID": part.get("id"), "state": state}]
    # The tools of MCP servers are called from a script, and only what the whole script returned is kept.
    return [
        {
            "type": "tool",
            "tool": as_text(call.get("tool")),
            "callID": f"{part.get('id')} {number}",
            "state": {**call, "output": state["output"], "error": state["output"]},
        }
        for number, call in enumerate(as_records(details.get("toolCalls")))
    ]
