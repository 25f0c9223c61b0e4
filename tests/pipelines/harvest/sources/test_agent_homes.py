"""Transcripts as the real agents wrote them."""

import json
import os
import shutil
from pathlib import Path

import pytest
import zstandard

from memory_tiered.config import SourceConfig
from pipelines.agents import PLACE_VARIABLES
from tests.support.paths import AGENT_HOMES

EXPECTED = json.loads((AGENT_HOMES / "expected.json").read_bytes())["sessions"]
HOMES = sorted({session["home"] for session in EXPECTED})


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", HOMES)
def test_each_session_gives_exactly_the_persons_words(name, unpack, find, home):
    unpack(name)
    before = snapshot(home)
    found = find()
    sessions = [session for session in EXPECTED if session["home"] == name]
    for session in sessions:
        assert found.texts("user", session["session_id"]) == session["human_messages"]
    assert {session.id for session in found.sessions} == {s["session_id"] for s in sessions if s["kind"] != "subagent"}
    assert not found.problems
    assert {session.folder for session in found.sessions} == {"/home/dev/app"}
    for _, message in found.owned.values():
        assert not any(mark in message.text for mark in ("HOOKCTX", "MARK-", "vendor text"))
        assert message.time.startswith("2026-12-25T")
    assert {text.partition("\n")[0] for text in found.texts("tool")} == {"python3 missing_test.py"}
    assert snapshot(home) == before


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_a_subagents_report_is_filed_under_its_parent_and_is_no_evidence(name, unpack, find):
    unpack(name)
    parent = next(s["parent"] for s in EXPECTED if s["home"] == name and s["kind"] == "subagent")
    reports = [message.text for message in find().messages("assistant", parent) if not message.independent]
    assert reports == ["There are four files."]


@pytest.mark.parametrize(("old", "new"), [("codex-0.114", "codex-migrated"), ("hermes", "hermes-compacted")])
def test_keys_outlive_a_rewrite(old, new, unpack, find):
    unpack(old)
    before = find()
    unpack(new)
    after = find()
    assert set(before.owned) <= set(after.owned)
    assert [after.owned[key][1].text for key in after.owned if key not in before.owned] in ([], ["Keep going.", "ok"])
    assert before.transcripts[0].stamp != after.transcripts[0].stamp


def test_keys_outlive_archiving_and_compression(unpack, find, home):
    unpack("codex")
    before = find()
    (archive := home / ".codex/archived_sessions").mkdir()
    for number, file in enumerate(sorted(home.rglob("rollout-*"))):
        (archive / f"{file.name}.zst").write_bytes(zstandard.compress(file.read_bytes()))
        file.rename(archive / file.name) if number else file.unlink()
    after = find()
    assert after.owned == before.owned
    assert len(after.transcripts) == len(before.transcripts)


def test_an_original_comes_before_its_fork_whatever_their_names_and_ages(unpack, find, home):
    unpack("claude")
    fork = next(home.rglob("2222*.jsonl"))
    os.utime(fork.rename(fork.with_name(fork.name.replace("2", "0"))), (1, 1))
    assert len(find().texts("user", "11111111-1111-4111-8111-111111111111")) == 3


@pytest.mark.parametrize("name", HOMES)
def test_a_source_may_name_any_level_of_an_agents_layout(name, unpack, read, tmp_path):
    root = unpack(name, tmp_path / "other machine")
    agent = name.partition("-")[0]
    whole = read(agent, root)
    file = Path(whole.transcripts[0].name.partition("#")[0])
    for level in [folder for folder in file.parents if folder.is_relative_to(root)]:
        found = read(agent, level)
        assert (found.texts(), found.problems) == (whole.texts(), [])
    assert read(agent, file).texts()[0] == whole.texts()[0]


@pytest.mark.parametrize(
    ("name", "variable", "place"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude"),
        ("codex", "CODEX_HOME", ".codex"),
        ("hermes", "HERMES_HOME", ".hermes"),
        ("gemini", "GEMINI_CLI_HOME", ""),
        ("opencode", "XDG_DATA_HOME", ".local/share"),
        ("opencode", "OPENCODE_DB", ".local/share/opencode/opencode.db"),
    ],
)
def test_an_agents_variable_moves_its_transcripts(name, variable, place, unpack, find, tmp_path, monkeypatch):
    root = unpack(name, tmp_path / "moved")
    assert not find().transcripts
    monkeypatch.setenv(variable, str(root / place))
    assert find().texts()
    assert variable in PLACE_VARIABLES


def test_a_transcript_that_is_named_twice_is_listed_once(unpack, find, home):
    unpack("claude")
    assert len(find(sources=(SourceConfig("claude", home / ".claude"),)).transcripts) == len(find().transcripts)


def test_a_missing_empty_or_mistaken_source_is_a_problem(unpack, find, read, home, tmp_path):
    (missing,) = find(sources=(SourceConfig("hermes", home / "gone.db"),)).problems
    assert "gone.db" in missing
    assert "holds no codex transcripts" in read("codex", home).problems[0]
    rollout = next(unpack("codex-0.114", tmp_path / "x").rglob("*.jsonl"))
    for agent in ("claude", "gemini", "cursor", "antigravity"):
        assert "unknown format" in read(agent, rollout).problems[0]
    assert "not a database" in read("hermes", rollout).problems[0]


def test_a_hermes_profile_is_read(unpack, find, home, tmp_path):
    shutil.copytree(unpack("hermes", tmp_path / "x") / ".hermes", home / ".hermes/profiles/work")
    assert len(find().texts()) == 4
