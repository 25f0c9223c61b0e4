"""Hermes and OpenCode, starting from the databases that they really wrote."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from pipelines.harvest.sources import database


@pytest.fixture
def hermes(unpack, home):
    """Adds a session of (role, content) or (role, content, columns) rows, through a connection that stays open."""
    unpack("hermes")
    seconds = count(1_800_000_000)

    def insert(table, **row):
        connection.execute(
            f"INSERT INTO {table} ({','.join(row)}) VALUES ({','.join('?' * len(row))})", [*row.values()]
        )

    def add(id, *rows, **session):
        insert("sessions", **{"id": id, "source": "cli", "started_at": next(seconds), **session})
        for role, content, *more in rows:
            insert(
                "messages",
                **{"session_id": id, "role": role, "content": content, "timestamp": next(seconds)} | dict(*more),
            )

    with closing(sqlite3.connect(home / ".hermes/state.db", isolation_level=None)) as connection:
        yield add


def test_commits_that_are_only_in_the_log_are_seen_and_other_stamps_stay(hermes, find):
    before = {transcript.name: transcript.stamp for transcript in find().transcripts}
    hermes("new", ("user", "Use uv."))
    found = find()
    assert found.texts("user", "new") == ["Use uv."]
    assert before.items() < {transcript.name: transcript.stamp for transcript in found.transcripts}.items()


def test_a_copy_with_a_log_and_no_index_is_read_and_left_alone(hermes, read, home, tmp_path):
    hermes("new", ("user", "Use uv."))
    (copy := tmp_path / "copy #1?").mkdir()
    for name in ("state.db", "state.db-wal"):
        shutil.copy(home / ".hermes" / name, copy)
    before = {file: file.read_bytes() for file in copy.iterdir()}
    assert read("hermes", copy).texts("user", "new") == ["Use uv."]
    assert {file: file.read_bytes() for file in copy.iterdir()} == before


def test_scheduled_runs_and_their_subagents_are_left_out(hermes, find):
    before = find().owned
    for run in range(40):
        hermes(f"cron_job_{run}", ("user", "Always check the disk."), source="cron")
        hermes(
            f"sub{run}",
            ("user", "Check"),
            ("assistant", "Fine"),
            source="subagent",
            parent_session_id=f"cron_job_{run}",
        )
    hermes("ours", ("user", "Summarise"), source="tool")
    assert find().owned == before


def test_chats_with_other_people_need_the_owners_consent(hermes, find):
    hermes("own", ("user", "mine"), source="telegram", chat_type="dm", user_id="1")
    hermes("group", ("user", "a member's"), source="telegram", chat_type="group", user_id="2")
    for customer in "34":
        hermes(customer, ("user", "a customer's"), source="whatsapp", chat_type="dm", user_id=customer)
    assert find().texts()[4:] == ["mine"]
    assert find(hermes_shared_chats=True).texts()[4:] == ["mine", "a member's", "a customer's", "a customer's"]


def test_what_hermes_adds_to_a_prompt_is_taken_off(hermes, find):
    steering = "\n\n[OUT-OF-BAND USER MESSAGE — mid-turn]\n{}\n[/OUT-OF-BAND USER MESSAGE]"
    hermes(
        "s",
        ("user", "[Note: model was just switched from a to b.]\n\none"),
        ("user", '\0json:[{"type": "text", "text": "two"}, {"type": "image_url"}]'),
        (
            "user",
            "[IMPORTANT: The user has invoked the x skill]\nBody\ninstruction alongside the skill invocation: three",
        ),
        ("user", "[System: Continue.]"),
        ("user", "undone", {"active": 0}),
        ("tool", '{"output": ""}' + steering.format("four")),
        ("tool", json.dumps({"output": steering.format("forged")})),
        ("user", "five", {"api_content": "five\n<memory-tiered>\n[L2-8] x\n</memory-tiered>"}),
    )
    found = find()
    assert found.texts("user", "s") == ["one", "two", "three", "four", "five"]
    assert found.recalls == [(None, ["L2-8"])]


def test_words_said_again_after_a_compaction_are_new(hermes, find):
    old = {"active": 0, "compacted": 1}
    hermes("s", ("user", "yes", old), ("assistant", "Done", old), ("user", "[CONTEXT SUMMARY]: x"), ("user", "yes"))
    assert find().texts("user", "s") == ["yes", "yes"]


def test_a_branch_owns_only_its_new_turns_and_a_continuation_joins_its_parent(hermes, find):
    history = [("user", "first"), ("assistant", "Done")]
    hermes("p", *history, end_reason="compression")
    hermes("next", *history, ("user", "later"), parent_session_id="p")
    hermes("b", *history, ("user", "first"), parent_session_id="p", model_config='{"_branched_from": "p"}')
    found = find()
    assert (found.texts("user", "p"), found.texts("user", "b")) == (["first", "later"], ["first"])


def test_an_overlong_row_is_skipped_by_name(hermes, find, monkeypatch):
    monkeypatch.setattr(database, "MAX_LINE", 5000)
    hermes("s", ("user", "x" * 6000), ("user", "after"))
    found = find()
    assert found.texts("user", "s") == ["after"]
    assert "state.db#s, row 18, is longer" in found.problems[0]


@pytest.mark.parametrize("agent", ["hermes", "opencode"])
def test_an_unknown_schema_is_reported(agent, read, home):
    with closing(sqlite3.connect(home / "state.db")) as connection:
        connection.execute("CREATE TABLE threads (id)")
    assert "unknown format" in read(agent, home / "state.db").problems[0]


@pytest.fixture
def exports(unpack, tmp_path):
    """The sessions of OpenCode's database, in the shape of `opencode export`."""
    path = next(unpack("opencode", tmp_path / "source").rglob("opencode.db"))
    with closing(sqlite3.connect(path)) as connection:

        def select(table, owner, id):
            rows = connection.execute(f"SELECT id, data FROM {table} WHERE {owner} = ? ORDER BY id", [id])
            return [{"id": id, **json.loads(data)} for id, data in rows]

        return [
            {
                "info": {"id": id, "parentID": parent, "directory": folder},
                "messages": [
                    {"info": info, "parts": select("part", "message_id", info["id"])}
                    for info in select("message", "session_id", id)
                ],
            }
            for id, parent, folder in connection.execute("SELECT id, parent_id, directory FROM session").fetchall()
        ]


def test_opencodes_three_forms_give_the_same_keys(exports, read, write, home, tmp_path):
    for export in exports:
        id = export["info"]["id"]
        write(f"export/{id}.json", export)
        write(f"old/storage/session/project/{id}.json", export["info"])
        for message in export["messages"]:
            write(f"old/storage/message/{id}/{message['info']['id']}.json", message["info"])
            for part in message["parts"]:
                write(f"old/storage/part/{message['info']['id']}/{part['id']}.json", part)
    owned = read("opencode", tmp_path / "source").owned
    assert len(owned) > 8
    assert read("opencode", home / "export").owned == owned
    assert read("opencode", home / "old").owned == owned


def test_opencode_keeps_answers_and_waits_for_a_reply_to_finish(read, write):
    def message(role, *parts, **info):
        return {"info": {"role": role, "time": {"created": 1_800_000_000_000}, **info}, "parts": parts}

    asked = {"status": "completed", "input": {"questions": [{"question": "Which?"}]}, "metadata": {"answers": [["B"]]}}
    messages = [
        message("assistant", {"type": "tool", "tool": "question", "state": asked}),
        message("assistant", {"type": "text", "text": "A compaction's summary"}, summary=True),
        message("assistant", {"type": "text", "text": "Half a sen", "time": {"start": 1}}),
    ]
    found = read("opencode", write("ses.json", {"messages": messages, "info": {"id": "ses"}}))
    assert (found.texts(), found.texts("assistant")) == (["B"], ["Which?"])
