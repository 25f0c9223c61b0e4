import json
import shutil
from unittest.mock import Mock

import pytest

from memory_tiered.records import runs, sessions
from pipelines.harvest.stage import harvest
from pipelines.promote.stage import promote
from tests.support.paths import AGENT_HOMES

EXPECTED = json.loads((AGENT_HOMES / "expected.json").read_text(encoding="utf-8"))["sessions"]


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


def commits_in(world, *stages):
    statements = []
    world.store.conn.set_trace_callback(statements.append)
    for stage in stages:
        world.run(stage)
    return statements.count("COMMIT")


def test_small_sessions_share_their_transactions(world):
    for number in range(40):
        world.talk(f"s{number}", f"What does module {number} do?", "It parses dates.")
    assert commits_in(world, harvest, promote) < 15
    assert len(said(world)) == 40


def test_much_text_is_stored_in_several_transactions(world):
    for number in range(20):
        world.talk(f"s{number}", f"What does module {number} do?", "It parses dates. " * 8000)
    assert commits_in(world, harvest) >= 20


def test_transcripts_whose_transaction_failed_are_read_again(world, monkeypatch):
    for name in ("a", "b"):
        world.talk(name, f"Rename the module {name}", "Renamed it.")
    with monkeypatch.context() as patch:
        patch.setattr(runs, "record_reading", Mock(side_effect=[None, KeyboardInterrupt]))
        with pytest.raises(KeyboardInterrupt):
            world.run(harvest)
    assert world.run(harvest).counts["transcripts read"] == 2
    assert said(world).keys() == {"a", "b"}
