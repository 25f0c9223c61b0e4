"""OpenCode 2, in rows of the shape that 2.2.5 writes. tests/e2e reads what the real program wrote."""

import json
import sqlite3
from contextlib import closing
from itertools import count

import pytest

FRAME = "<memory-tiered>\n[L2-7] The exporter writes to the gazpacho bucket\n</memory-tiered>"
TABLES = """
CREATE TABLE IF NOT EXISTS session_v2 (id PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
"""


@pytest.fixture
def database(home):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@pytest.fixture
def add(database):
    """Adds (type, data) messages to a session."""
    moments = count(1_798_000_000_000)

    def add(session, *messages, parent=None):
        with closing(sqlite3.connect(database)) as connection, connection:
            connection.executescript(TABLES)
            row = session, parent, next(moments)
            connection.execute("INSERT OR IGNORE INTO session_v2 VALUES (?1, ?2, '/home/dev/app', '', ?3, ?3)", row)
            for kind, data in messages:
                now = next(moments)
                data = {"time": {"created": now, "completed": now}, **data}
                connection.execute(
                    "INSERT INTO session_message (id, session_id, type, seq, time_created, time_updated, data)"
                    " VALUES (?1, ?2, ?3, ?4, ?4, ?4, ?5)",
                    [data.pop("id", f"msg_{now}"), session, kind, now, json.dumps(data)],
                )

    return add


def texts(*parts):
    return [{"type": "text", "text": text} for text in parts]


def tool(name, arguments, *output, **metadata):
    state = {"status": "completed", "input": arguments, "content": texts(*output), "metadata": metadata}
    return "assistant", {"content": [{"type": "tool", "id": "call_1", "name": name, "state": state}]}


def test_words_failures_and_edits_are_kept_and_what_the_hook_gave_is_a_recall(add, find):
    add(
        "ses",
        ("user", {"text": "Export the ledger.", "metadata": {"memory-tiered": FRAME.replace("7", "6")}}),
        tool("shell", {"command": "ledgerctl --fast"}, "error: no ledger\n", "Exited with code 2", FRAME, exit=2),
        tool("write", {"path": "/home/dev/app/rates.toml", "content": "new"}, "Created"),
        ("synthetic", {"text": "Continue if you have next steps."}),
        ("compaction", {"summary": "The user wants an export."}),
        ("assistant", {"content": [{"type": "reasoning", "text": "Hmm."}, *texts("Done.")]}),
        ("idle", {"outcome": "succeeded"}),
    )
    found = find()
    assert (found.texts(), found.texts("assistant"), found.problems) == (["Export the ledger."], ["Done."], [])
    assert found.texts("tool") == ["ledgerctl --fast\nerror: no ledger"]
    assert found.recalls == [(None, ["L2-6"]), (None, ["L2-7"])]
    assert (found.sessions[0].folder, found.sessions[0].files) == ("/home/dev/app", ["rates.toml"])


def test_a_search_from_a_script_is_a_recall(add, find):
    call = {"tool": "memory-tiered.search", "status": "completed", "input": {"query": "exporter"}}
    add("ses", tool("execute", {"code": "..."}, "[L2-7] The exporter is slow", toolCalls=[call]))
    assert find().recalls == [("exporter", ["L2-7"])]


def test_neither_a_subagents_prompt_nor_a_scheduled_one_is_the_persons(add, find):
    add("ses", ("user", {"text": "Check the build.", "metadata": {"schedule": {"id": "daily"}}}))
    add("child", ("user", {"text": "Count the files."}), ("assistant", {"content": texts("Four.")}), parent="ses")
    found = find()
    assert found.texts() == []
    assert [(each.text, each.independent) for each in found.messages("assistant", "ses")] == [("Four.", False)]


def test_a_damaged_message_is_reported_and_the_rest_is_read(add, find):
    add("ses", ("user", {"text": 5}), ("assistant", {"content": "?"}), ("user", {"text": "Still here."}))
    found = find()
    assert found.texts() == ["Still here."]
    assert "opencode.db#v2/ses" in found.problems[0]


def test_a_session_that_version_1_began_gains_only_its_new_turns(unpack, database, add, find):
    unpack("opencode")
    before = find()
    with closing(sqlite3.connect(database)) as connection:
        message, session = connection.execute("SELECT id, session_id FROM message ORDER BY time_created").fetchone()
    add(session, ("user", {"id": message, "text": before.texts()[0]}), ("user", {"text": "Keep going."}))
    after = find()
    assert after.texts("user", session) == [*before.texts("user", session), "Keep going."]
    assert not after.problems
