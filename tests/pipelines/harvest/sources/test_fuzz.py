"""Damaged transcripts give problems, never a crash, and no text makes a pattern blow up."""

import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memory_tiered.clock import read_time
from pipelines.harvest.sources import injected, recalls, records, tools

ODD_VALUES = [None, True, -1, 1e308, 10**30, "", "\ud800\0", "user", [], [None, 1], {}, {"type": []}, [{"text": {}}]]
SAMPLES = {
    "inbox": {"session": 1, "role": "user", "text": "a", "time": "2026/3/1", "agent": "x", "project": "p"},
    "cursor": {"role": "assistant", "message": {"content": [{"type": "tool_use", "name": "Write", "input": {}}]}},
    "antigravity": {"type": "PLANNER_RESPONSE", "content": "a", "tool_calls": [{"name": "x", "args": {"Cwd": "/"}}]},
}


def mutated(value, chance):
    if chance.random() < 0.06:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {name: mutated(item, chance) for name, item in value.items()}
    return [mutated(item, chance) for item in value] if isinstance(value, list) else value


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(4):
        at = chance.randrange(len(data))
        data[at : at + chance.randrange(40)] = chance.randbytes(chance.randrange(1, 4))
    return bytes(data)


def assert_sound(found):
    for session in found.sessions:
        f"{session.id}{session.name}{session.folder}{''.join(session.files + session.commits)}".encode()
        for message in session.messages:
            assert message.key.isascii()
            assert message.text.strip()
            assert read_time(message.time) == message.time


@pytest.mark.parametrize(
    "name", ["claude", "codex", "codex-0.114", "gemini", "copilot", "pi", "openclaw-2026.7", *SAMPLES]
)
def test_damaged_lines(name, unpack, read, home, tmp_path):
    agent, chance = name.partition("-")[0], random.Random(name)
    if name in SAMPLES:
        records = [SAMPLES[name]] * 20
    else:
        first = read(agent, unpack(name, tmp_path / "x")).transcripts[0].name
        records = [json.loads(line) for line in Path(first).read_bytes().splitlines()]
    for _ in range(40):
        data = "".join(json.dumps(mutated(record, chance), separators=(",", ":")) + "\n" for record in records)
        (home / "a.jsonl").write_bytes(damaged(data.encode(), chance))
        assert_sound(read(agent, home / "a.jsonl"))


@pytest.mark.parametrize("agent", ["gemini", "opencode"])
def test_damaged_documents(agent, read, home):
    chance = random.Random(agent)
    message = {"type": "user", "content": "a", "info": {"role": "user"}, "parts": [{"type": "text", "text": "a"}]}
    document = {"sessionId": "s", "info": {"id": "s"}, "messages": [message] * 20}
    for _ in range(100):
        data = json.dumps(mutated(document, chance)).encode()
        (home / "a.json").write_bytes(chance.choice([data, damaged(data, chance), data[: len(data) // 2]]))
        assert_sound(read(agent, home / "a.json"))


@pytest.mark.parametrize(
    ("name", "table", "columns"),
    [
        ("hermes-compacted", "messages", ["role", "content", "tool_calls", "timestamp", "tool_call_id"]),
        ("openclaw", "transcript_events", ["event_json", "event_zstd"]),
        ("opencode", "part", ["data"]),
        ("opencode", "message", ["data"]),
    ],
)
def test_damaged_rows(name, table, columns, unpack, find, home):
    chance = random.Random(table)
    for _ in range(15):
        with (
            closing(
                sqlite3.connect(next(file for file in unpack(name).rglob("*") if file.suffix in (".db", ".sqlite")))
            ) as connection,
            connection,
        ):
            for column in columns:
                for row, value in connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall():
                    if str(value).startswith(("{", "[{")):
                        value = json.dumps(mutated(json.loads(value), chance))
                    value = chance.choice([b"\xff", 7, "", "{"]) if chance.random() < 0.1 else value
                    connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [value, row])
        assert_sound(find())


@pytest.mark.parametrize(
    "unit", ["<system-reminder>", "<ide_selection ", "[Image: ", "<memory-tiered>", "git commit -m ", "[a ", '"', " "]
)
def test_floods_of_openings_finish(unit):
    """At this length, a pattern that takes quadratic time would run for minutes."""
    flood = "a " + unit * (200_000 // len(unit))
    assert injected.own_words(flood).startswith("a")
    assert recalls.framed_entries(flood) == []
    assert tools.commit_subjects("git commit -q " + flood, flood, succeeded=True) == []
    assert len(tools.describe_failure(tools.describe_call("k", "Bash", {"command": flood}), flood, 1)) < 700


JSON_SCRAPS = (
    r"""{ } [ ] , : "a": "a" "\ud800" "\ud83d\ude00" "\u0000" "é" NaN -Infinity 1e999 -0 -0.0 0.1 1E2 01 1. true"""
)


@given(st.lists(st.sampled_from([*JSON_SCRAPS.split(), "9" * 30, '"\t"', "\ufeff", "\r", " ", '{"a":']), max_size=6))
@example(["[" * 300, "]" * 300])
def test_the_fast_parser_reads_a_line_as_the_lenient_one_does(scraps):
    for line in (f'{{"a":{"".join(scraps)}}}\n', f'{{"a":1,"a":[{",".join(scraps)}]}}', f"{{}}{''.join(scraps)}"):
        assert repr(records._parse(line.encode())) == repr(records._parse_leniently(line.encode()))
