"""The start and the end of a session, and whom Hermes may tell."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from memory_app.hook import background, nights, session_end
from memory_tiered.records import entries, runs
from memory_tiered.report import Report
from memory_tiered.review import questions
from tests.support.paths import AGENT_HOMES
from tests.support.stores import open_store

SESSIONS = json.loads((AGENT_HOMES / "expected.json").read_text(encoding="utf-8"))["sessions"]


def main_session(agent):
    return next(each["session_id"] for each in SESSIONS if (each["home"], each["kind"]) == (agent, "main"))


@pytest.fixture
def question(store, save):
    questions.ask(store, "conflict", save("Deploy on Fridays."), save("Never deploy on Fridays."))


def test_a_quiet_start_says_nothing(ask, store):
    assert ask(hook_event_name="SessionStart") == ""
    assert not (store.config.cache / "night-started").exists()


def test_waiting_questions_are_told_once(ask, question):
    _, line, *_ = ask(hook_event_name="SessionStart").splitlines()
    assert line.startswith("1 question")
    assert ask(hook_event_name="SessionStart", source="resume") == ask("hello") == ""


@pytest.mark.parametrize("agent", ["gemini", "opencode", "hermes"])
def test_some_agents_are_told_with_the_first_prompt(ask, question, agent):
    assert ask(agent=agent, hook_event_name="SessionStart") == ""
    assert "1 question" in ask("hello", agent)
    assert ask("hello", agent) == ""


def test_failing_nights_are_told_until_one_succeeds(ask, store):
    report = Report("promote")
    report.outcome = "failed"
    runs.record_stage(store, report, store.now())
    assert "failing (promote)" in ask(hook_event_name="SessionStart")
    runs.record_stage(store, Report("promote"), store.now())
    assert ask(hook_event_name="SessionStart", session_id="later") == ""


def test_an_overdue_night_is_run(hook, store, eventually):
    assert nights.is_overdue(store.conn)
    hook("claude", hook_event_name="SessionStart")
    eventually(lambda: not nights.is_overdue(store.conn))
    assert runs.latest_runs(store)["harvest"].outcome == "done"


def test_sessions_that_start_together_start_one_night(ask, store, monkeypatch):
    started = []
    monkeypatch.setattr(background, "_detach", lambda call, *command: started.append(command))
    store.set_state("night.distill", "2020-01-01")
    ask("a prompt starts none")
    assert started == []
    for name in "abc":
        ask(hook_event_name="SessionStart", session_id=name)
    assert started == [("memory_app.cli", "run", "--due", "--from-hook")]


def test_a_store_that_awaits_recovery_is_repaired(hook, store, save, rested, eventually, query):
    save("The staging proxy drops idle sockets.")
    store.close()
    crash = (
        "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.execute('PRAGMA cache_size = 1');"
        "c.execute(\"INSERT INTO state VALUES ('big', zeroblob(900000))\"); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", crash, store.config.db], check=True)
    journal = Path(f"{store.config.db}-journal")
    assert journal.exists()
    assert hook("claude", hook_event_name="SessionStart") == ""
    eventually(lambda: not journal.exists())
    assert "idle sockets" in query("search", "proxy").stdout


def test_a_session_that_ends_is_soon_found_by_another_agent(hook, ask, store, home, eventually):
    shutil.copytree(AGENT_HOMES / "claude", home, dirs_exist_ok=True)
    session = main_session("claude")
    transcript = next(home.rglob(f"{session}.jsonl"))
    store.config.file.write_text("model: {backend: command, command: [no-such-model]}")
    assert hook("claude", hook_event_name="SessionEnd", session_id=session, transcript_path=str(transcript)) == ""
    log = store.config.logs / "memory-tiered.log"
    eventually(lambda: log.exists() and "session ended" in log.read_text())
    assert [entry.session for entry in entries.current(store, "L1")] == [session]
    assert "pnpm" in ask("should I take npm or pnpm?", "codex", cwd="/home/dev/app")
    assert runs.stage_runs(store) == []


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "hermes", "opencode"])
def test_a_session_is_found_by_its_id_alone(store, home, agent):
    shutil.copytree(AGENT_HOMES / agent, home, dirs_exist_ok=True)
    session = main_session(agent)
    session_end.learn(store, agent, session, "")
    assert [entry.session for entry in entries.current(store, "L1")] == [session]
    learned = entries.current(store)
    assert any(entry.tier == "L2" for entry in learned)
    session_end.learn(store, agent, session, "")
    assert entries.current(store) == learned


def test_a_wall_is_learned_when_its_session_ends(world):
    def ran(command, output, is_error):
        call = {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": command, "content": output, "is_error": is_error}
        return ("assistant", [call]), ("user", [result])

    failed = ran("ledgerctl export --fast", "Exit code 2\nledgerctl: error: unrecognized arguments: --fast", True)
    file = world.claude("s", ("user", "Export the ledger."), *failed, *ran("ledgerctl export", "exported", False))
    session_end.learn(world.store, "claude", "s", str(file))
    assert world.lesson_with("--fast")


def chats(home, *senders):
    (home / ".hermes").mkdir()
    with closing(sqlite3.connect(home / ".hermes" / "state.db")) as conn, conn:
        conn.execute("CREATE TABLE sessions (id, source, user_id, chat_type)")
        conn.executemany("INSERT INTO sessions VALUES (?1, 'telegram', ?1, 'dm')", zip(senders))


@pytest.mark.parametrize(
    ("senders", "chat", "is_told"),
    [
        (["me"], {"platform": "cli"}, True),
        (["me"], {"platform": "telegram", "chat_type": "dm"}, True),
        (["me"], {"platform": "telegram", "session_id": "me"}, True),
        (["me"], {"platform": "telegram"}, False),
        (["me"], {"platform": "telegram", "chat_type": "group"}, False),
        (["me"], {"platform": "webhook"}, False),
        (["me", "customer"], {"platform": "telegram", "chat_type": "dm"}, False),
    ],
)
def test_hermes_tells_only_its_owner(ask, save, home, question, senders, chat, is_told):
    chats(home, *senders)
    assert bool(ask("deploy this on Friday", "hermes", **chat)) == is_told


def test_a_bot_that_is_open_to_all_tells_nobody_unless_the_owner_opts_in(ask, store, home, question, monkeypatch):
    chats(home, "customer")
    monkeypatch.setenv("TELEGRAM_ALLOW_ALL_USERS", "true")
    assert ask("deploy this on Friday", "hermes", platform="telegram", chat_type="dm") == ""
    store.config.file.write_text("hermes_shared_chats: true")
    open_store().close()
    assert "Fridays" in ask("deploy this on Friday", "hermes", platform="telegram", chat_type="group")
