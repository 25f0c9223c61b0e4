"""The hook as agents run it: its formats, its silence, and what it imports."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.commands import Command

LESSON = 'Память воркера ограничена: 512 МБ, "soft" limit.'
PROMPT = "какая память у воркера?"
HOOK = Command("memory_hook")


@pytest.fixture(autouse=True)
def lesson(save, rested):
    return save(LESSON)


@pytest.mark.parametrize(
    ("agent", "event"), [("claude", "UserPromptSubmit"), ("codex", "UserPromptSubmit"), ("gemini", "BeforeAgent")]
)
def test_three_agents_get_json(hook, agent, event):
    output = json.loads(hook(agent, hook_event_name=event, prompt=PROMPT))["hookSpecificOutput"]
    assert output["hookEventName"] == event
    assert f"[L2-1] {LESSON}" in output["additionalContext"]


@pytest.mark.parametrize("agent", ["opencode", "hermes"])
def test_the_plugins_get_text(hook, agent):
    assert hook(agent, prompt=PROMPT).startswith("<memory-tiered>\n")


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_utf8_whatever_the_locale(start):
    body = start + json.dumps({"prompt": PROMPT}, ensure_ascii=False).encode() + b"\r\n"
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252", "LANG": "C"}
    done = subprocess.run([HOOK.path, "opencode"], input=body, env=environment, capture_output=True)
    assert LESSON in done.stdout.decode()


def test_odd_characters_in_a_prompt_or_an_id_are_harmless(hook, store):
    assert LESSON in hook("opencode", prompt=f'\0 \ud83d "* {PROMPT}', session_id="../../я", extra={"a": [1]})
    assert [path.parent.name for path in store.config.home.rglob("opencode-*")] == ["given"]


def test_another_home_or_store_can_be_named(hook, store, tmp_path):
    elsewhere = {**os.environ, "MEMORY_TIERED_HOME": str(tmp_path / "none")}
    assert hook("claude", prompt=PROMPT, env=elsewhere) == ""
    assert hook("claude", "--home", store.config.home, prompt=PROMPT, env=elsewhere)
    assert hook(f"--db={store.config.db}", "claude", prompt=PROMPT, env=elsewhere)


@pytest.mark.parametrize("body", ["", "{", "[1]", "null", '{"prompt": 7}', '{"hook_event_name": "Other"}'])
def test_bad_input_is_met_with_silence(body):
    done = HOOK("claude", input=body)
    assert done.stdout == done.stderr == ""


@pytest.mark.parametrize("arguments", [[], ["nobody"], ["claude", "--unknown"], ["claude", "--db"]])
def test_bad_arguments_are_met_with_silence(hook, arguments):
    assert hook(*arguments, prompt=PROMPT) == ""


def test_an_input_that_never_closes_is_given_up():
    with subprocess.Popen([HOOK.path, "claude"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(timeout=20) == 0
        assert process.stdout.read() == b""


def test_a_locked_damaged_or_missing_store_is_met_with_silence(hook, store):
    store.close()
    with closing(sqlite3.connect(store.config.db)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert hook("claude", prompt=PROMPT) == ""
    whole = store.config.db.read_bytes()
    for damaged in (whole[:4096] + b"\xff" * (len(whole) - 4096), b"text" * 500, b""):
        store.config.db.write_bytes(damaged)
        assert hook("claude", prompt=PROMPT) == ""
    store.config.db.unlink()
    assert hook("claude", prompt=PROMPT) == hook("claude", hook_event_name="SessionStart") == ""
    assert not store.config.db.exists()


def test_silent_while_paused_and_inside_our_own_model_calls(hook, store):
    assert hook("claude", prompt=PROMPT, env={**os.environ, "MEMORY_TIERED_CALL": "1"}) == ""
    store.config.pause_marker.touch()
    assert hook("claude", prompt=PROMPT) == ""


def test_it_writes_only_ids_and_only_to_the_cache(ask, store):
    before = store.config.db.read_bytes()
    ask(PROMPT)
    assert store.config.db.read_bytes() == before
    (file,) = (path for path in store.config.cache.rglob("*") if path.is_file())
    assert [word for word in file.read_text().split() if not word.isdigit()] == ["L2-1", "match"]


def test_a_damaged_or_unwritable_cache_only_costs_a_repeat(ask, store):
    store.config.cache.write_text("a file where the folder should be")
    assert ask(PROMPT)
    store.config.cache.unlink()
    ask(PROMPT)
    (store.config.cache / "given" / "claude-one").write_bytes(b"\xff\x00")
    assert ask(PROMPT)
    assert ask(PROMPT) == ""


def test_the_cache_is_bounded(ask, store):
    for number in range(300):
        ask("", session_id=number)
    assert len(list((store.config.cache / "given").iterdir())) <= 250


def imports_for(event):
    command = [sys.executable, "-X", "importtime", "-c", "from memory_app.hook import main; main()", "claude"]
    done = subprocess.run(command, input=json.dumps(event), capture_output=True, encoding="utf-8")
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.partition("| site\n")[2].splitlines()}


@pytest.mark.parametrize("event", [{"prompt": PROMPT}, {"hook_event_name": "SessionStart"}])
def test_it_imports_nothing_slow(event):
    said, modules = imports_for(event)
    assert "L2-1" in said
    assert "sqlite3" in modules
    assert modules.isdisjoint({"re", "json", "typing", "pathlib", "subprocess", "click"})
    assert {name for name in modules if name.startswith("memory_tiered.")} == {"memory_tiered.query_entry"}


def test_a_tool_call_that_gets_nothing_loads_no_search_and_writes_nothing(store):
    said, modules = imports_for({"hook_event_name": "PreToolUse", "session_id": "s", "tool_input": {"command": "ls"}})
    assert said == ""
    assert "memory_app.hook.triggers" in modules
    assert modules.isdisjoint({"memory_query.search", "memory_app.hook.given"})
    assert not (store.config.cache / "given").exists()


def test_why_shows_what_was_given_as_it_then_read(ask, cli):
    assert "no prompt yet" in cli("why").stderr
    ask("hello", session_id="first-session")
    ask(PROMPT, session_id="first-session")
    cli("change", "L2-1", "Лимит снят.")
    shown = cli("why").stdout
    assert f"[L2-1] {LESSON}" in shown
    assert "changed or ended since" in shown
    ask("hello", "codex", session_id="second-session")
    assert cli.json("why") == []
    (record,) = cli.json("why", "first")
    assert (record["id"], record["prompt"], record["reason"], record["outdated"]) == ("L2-1", 2, "match", True)
    assert "no record" in cli("why", "third", code=1).stderr


def test_why_keeps_a_seal(ask, cli, save, store, repository):
    client = repository("client")
    save("The ledger export runs at noon.", project=str(client))
    store.config.file.write_text("sealed: [client]")
    ask("when is the ledger export?", cwd=client)
    outside = cli("why").stdout
    assert "ledger" not in outside
    assert "erased or sealed: 1" in outside
    assert "ledger" in cli("why", cwd=client).stdout
