import json
import shutil

import pytest

from memory_tiered.records import sessions
from tests.support.paths import AGENT_HOMES

EXPECTED = json.loads((AGENT_HOMES / "expected.json").read_text(encoding="utf-8"))["sessions"]
TOKEN = "ghp_" + "q7ZrT2mXw9LbV4nKc8HdY3pF6sJg1AeU5oRi"


def said(world):
    return {
        archive.session: [turn.text for turn in sessions.turns(world.store, archive.entry) if turn.role == "user"]
        for archive in sessions.every(world.store)
    }


def expected_in(name):
    return {
        each["session_id"]: each["human_messages"]
        for each in EXPECTED
        if each["home"] == name and each["human_messages"]
    }


@pytest.mark.parametrize("name", sorted({each["home"] for each in EXPECTED}))
def test_each_agent_gives_exactly_the_persons_words(world, name):
    shutil.copytree(AGENT_HOMES / name, world.home, dirs_exist_ok=True)
    assert world.night()["harvest"].problems == []
    assert said(world) == expected_in(name)
    # Forks and subagents repeat the rules, and a headless prompt that is given twice counts once.
    assert {lesson.evidence_count for lesson in world.lessons()} == {1}


@pytest.mark.parametrize(("before", "after"), [("codex-0.114", "codex-migrated"), ("hermes", "hermes-compacted")])
def test_a_rewritten_session_is_still_one(world, before, after):
    for name in (before, after):
        shutil.copytree(AGENT_HOMES / name, world.home, dirs_exist_ok=True)
        world.night()
    assert said(world) == expected_in(after)


def test_a_session_grows_in_place_and_outlives_its_transcript(world):
    file = world.talk("s", "Rename the billing module", "Renamed it.")
    world.night()
    world.talk("s", "Now update the docs", "Updated the billing page.")
    assert world.night()["harvest"].counts["sessions updated"] == 1
    moved = file.rename(file.with_name("moved.jsonl"))
    world.night()
    moved.unlink()
    world.night()
    (entry,) = world.entries("L1")
    assert "billing page" in entry.text
    assert said(world) == {"s": ["Rename the billing module", "Now update the docs"]}


def test_half_a_line_is_taken_once_when_it_is_whole(world):
    file = world.claude("s", ("user", "First request"), ("user", "Second request"))
    whole = file.read_bytes()
    file.write_bytes(whole[:-20])
    assert world.night()["harvest"].problems == []
    file.write_bytes(whole)
    world.night()
    assert said(world) == {"s": ["First request", "Second request"]}


def test_an_unknown_format_is_partial_coverage_on_every_night(world):
    world.claude("s", ("user", "x")).write_text('{"kind": "utterance", "body": "hello"}\n' * 3)
    for _ in range(2):
        report = world.night()["harvest"]
        assert "partial coverage" in report.summary()
        assert "s.jsonl" in report.problems[0]


def test_entries_are_dated_by_the_persons_own_day(world, timezone):
    timezone("Pacific/Kiritimati")
    world.talk("s", "Always sign release tags with the team key.", "Noted.", day="2026-03-08")
    world.night()
    assert {entry.date for entry in world.entries()} == {"2026-03-09"}


def test_a_secret_reaches_no_file_of_ours(world, cli):
    world.talk("s", f"Always deploy with the token {TOKEN}. The database password is Tr0ub4dor&3.", f"Using {TOKEN}.")
    with (world.folder / "inbox" / "s.jsonl").open("a") as file:
        file.write(f'{{"broken": "{TOKEN}\n')
    result = cli("run")
    assert world.entries("L1")
    for data in [*world.files().values(), (result.stdout + result.stderr).encode()]:
        assert TOKEN[4:].lower().encode() not in data.lower()
        assert b"tr0ub4dor" not in data.lower()


def test_a_second_night_changes_no_entry_and_no_file(world, cli):
    for name in ("claude", "codex", "hermes", "gemini", "opencode"):
        shutil.copytree(AGENT_HOMES / name, world.home, dirs_exist_ok=True)
    cli("run")

    def snapshot():
        kept = (file for file in world.files() if file.name != "memory.db" and "logs" not in file.parts)
        return world.entries(), {
            file: (file.read_bytes(), file.stat().st_mtime_ns) for file in kept if file.suffix != ".lock"
        }

    before = snapshot()
    cli("run")
    assert snapshot() == before


def test_the_demo_fills_every_tier_and_reads_no_real_history(world, cli, tmp_path, monkeypatch):
    world.claude("s", ("user", "Always keep the zeppelin tethered."))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.home / ".claude"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert "\n[L2-" in cli("demo").stdout
    (db,) = tmp_path.glob("memory-tiered-demo-*/memory/memory.db")
    assert {entry["tier"] for entry in cli.json("list", "--db", db)} == {"L1", "L2", "L3"}
    assert b"zeppelin" not in db.read_bytes()
    assert not (world.folder / "memory.db").exists()
