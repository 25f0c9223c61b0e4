"""What a release wrote into a person's home goes on working after an upgrade, with no `install` run again."""

import asyncio
import json
import os
import re
import runpy
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from types import SimpleNamespace

import mcp
import pytest
import yaml

from memory_app.install.checks import checks
from memory_tiered.config import load_config
from tests.support import nights
from tests.support.paths import AGENT_HOMES, ROOT
from tests.support.released import unpack_install, unpack_store
from tests.support.stores import open_store

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the saved launchers are POSIX scripts")

STORED, PROMPT = "Staging runs on port 9001", "Which port does staging run on?"
NEW = "The invoice exporter needs the zephyr flag"
HOOKS = {
    "claude": (".claude/settings.json", "UserPromptSubmit"),
    "codex": (".codex/hooks.json", "UserPromptSubmit"),
    "gemini": (".gemini/settings.json", "BeforeAgent"),
}
SERVERS = {
    ".claude.json": (json.loads, "mcpServers"),
    ".codex/config.toml": (tomllib.loads, "mcp_servers"),
    ".config/opencode/opencode.json": (json.loads, "mcp"),
    ".cursor/mcp.json": (json.loads, "mcpServers"),
    ".gemini/settings.json": (json.loads, "mcpServers"),
    ".gemini/config/mcp_config.json": (json.loads, "mcpServers"),
    ".hermes/config.yaml": (yaml.safe_load, "mcp_servers"),
}


@pytest.fixture(autouse=True)
def folder(home, tmp_path, monkeypatch):
    """The memory's folder. The only crontab in reach is the file of that name in HOME."""
    crontab = tmp_path / "programs" / "crontab"
    crontab.parent.mkdir()
    crontab.write_text(f'#!/bin/sh\nif [ "$1" = -l ]; then cat "{home}/crontab"; else cat > "{home}/crontab"; fi\n')
    crontab.chmod(0o755)
    monkeypatch.setenv("PATH", str(crontab.parent), prepend=os.pathsep)
    made = unpack_store(home)
    unpack_install(home, "0.1.0")
    return made


def shell(line, input="", **options):
    done = subprocess.run(line, shell=True, input=input, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def first_answer(ask):
    """The hook gives up in silence on a busy machine. `ask` gets a new session's id for each try."""
    return next(filter(None, (ask(f"session-{attempt}") for attempt in range(20))), "")


def hook_line(home, agent, event):
    (group,) = json.loads((home / HOOKS[agent][0]).read_bytes())["hooks"][event]
    return group["hooks"][0]["command"]


def test_the_commands_in_the_rule_file_search_show_and_add(home):
    search, show, add = re.findall(r"`([^`]*/bin/[^`]*)`", (home / ".claude/CLAUDE.md").read_text(encoding="utf-8"))
    assert STORED in shell(search.replace("KEYWORD...", "staging port"))
    shell(add.replace("TEXT", NEW))
    found, text = re.match(r"\[(L2-\d+)\] (.*)", shell(search.replace("KEYWORD...", "zephyr"))).groups()
    assert text.startswith(NEW)
    assert NEW in shell(show.replace("ID", found))


def test_the_first_write_renews_the_copy_of_the_search_package(folder, cli):
    cli("add", NEW)
    sources = [file for file in (ROOT / "memory_query").iterdir() if file.is_file()]
    copies = folder / "bin" / "lib" / "memory_query"
    assert [file.name for file in sources if (copies / file.name).read_bytes() != file.read_bytes()] == []
    assert NEW in shell(f"{sys.executable} -IS {folder}/bin/memory_query.py search zephyr")


@pytest.mark.parametrize("agent", HOOKS)
def test_a_hook_line_answers_a_prompt(home, agent):
    name = HOOKS[agent][1]
    event = {"hook_event_name": name, "cwd": str(home), "prompt": PROMPT}
    printed = first_answer(
        lambda session: shell(hook_line(home, agent, name), json.dumps(event | {"session_id": session}))
    )
    answer = json.loads(printed)["hookSpecificOutput"]
    assert answer["hookEventName"] == name
    assert STORED in answer["additionalContext"]


def test_the_hook_of_the_opencode_plugin_answers_a_prompt(home):
    plugin = (home / ".config/opencode/plugins/memory-tiered.js").read_text(encoding="utf-8")
    command = json.loads(re.search(r"const HOOK = (.*);", plugin)[1])

    def ask(session):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": str(home), "prompt": PROMPT}
        return subprocess.check_output(command, input=json.dumps(event), encoding="utf-8")

    assert STORED in first_answer(ask)


def test_the_hook_line_for_the_end_of_a_session_has_it_stored(home, cli, eventually):
    shutil.copytree(AGENT_HOMES / "claude" / ".claude" / "projects", home / ".claude" / "projects")
    expected = json.loads((AGENT_HOMES / "expected.json").read_bytes())["sessions"]
    session = next(each["session_id"] for each in expected if each["home"] == "claude" and each["human_messages"])
    transcript = next(home.rglob(f"{session}.jsonl"))
    event = {"hook_event_name": "SessionEnd", "session_id": session, "transcript_path": str(transcript)}
    assert shell(hook_line(home, "claude", "SessionEnd"), json.dumps(event)) == ""
    eventually(lambda: session in [entry["session"] for entry in cli.json("list", "--tier", "L1")])


@pytest.mark.parametrize("file", SERVERS)
def test_an_mcp_entry_starts_a_server_that_searches_and_saves(home, query, file):
    parse, section = SERVERS[file]
    entry = parse((home / file).read_text(encoding="utf-8"))[section]["memory-tiered"]
    command, *args = [entry["command"], *entry["args"]] if "args" in entry else entry["command"]
    (home / "open" / ".git").mkdir(parents=True)  # outside any project, the seal would make it ask whose save this is

    async def use():
        async with mcp.Client(mcp.StdioServerParameters(command=command, args=args, cwd=home / "open")) as client:
            await client.call_tool("add", {"text": NEW})
            return await client.call_tool("search", {"query": "staging port"})

    assert STORED in asyncio.run(use()).content[0].text
    assert [hit["text"] for hit in query.json("search", "zephyr")] == [NEW]


@pytest.fixture
def hermes(home, monkeypatch):
    """The provider as the release wrote it, which calls the commands in its settings.json."""
    monkeypatch.setitem(sys.modules, "agent.memory_provider", SimpleNamespace(MemoryProvider=object))
    return runpy.run_path(str(home / ".hermes/plugins/memory-tiered/__init__.py"))["MemoryTiered"]()


def test_the_hermes_provider_recalls_searches_and_saves(hermes):
    hermes.initialize("session", platform="cli")
    assert STORED in first_answer(lambda session: hermes.prefetch(PROMPT, session_id=session))
    saved = json.loads(json.loads(hermes.handle_tool_call("memory_tiered_save", {"text": NEW}))["result"])
    assert (saved["text"], saved["origin"], saved["agent"]) == (NEW, "inferred", "hermes")
    assert NEW in json.loads(hermes.handle_tool_call("memory_tiered_search", {"query": "zephyr"}))["result"]


def test_the_hermes_provider_keeps_the_memory_from_a_group_chat(hermes):
    hermes.initialize("session", platform="telegram", chat_type="group")
    refused = json.loads(hermes.handle_tool_call("memory_tiered_search", {"query": "staging"}))
    assert refused == {"error": "The memory is not available in a chat that other people may read."}


def test_the_scheduled_job_runs_a_night_with_only_its_job_file(home, folder, tmp_path, cli, query):
    with closing(sqlite3.connect(folder / "memory.db")) as conn, conn:
        conn.execute("UPDATE state SET value = '2026-03-10' WHERE name LIKE 'night.%'")  # so that a night is due
    (folder / "inbox").mkdir()
    (folder / "inbox" / "new.jsonl").write_text(nights.line("new", "Always write the changelog before tagging."))
    (tmp_path / "elsewhere").mkdir()
    command = (home / "crontab").read_text().split(maxsplit=5)[5]
    shell(command, env={"HOME": str(tmp_path / "elsewhere")})
    assert "changelog" in query.json("search", "changelog", "--tier", "L2")[0]["text"]
    assert list((tmp_path / "elsewhere").iterdir()) == []
    schedule = cli.json("schedule")
    assert (schedule["scheduler"], schedule["problems"]) == ("cron", [])


def test_a_pin_reaches_the_rule_files_that_the_release_wrote(home, cli):
    cli("pin", cli.json("add", NEW)["id"])
    for file in (".claude/CLAUDE.md", ".codex/AGENTS.md", ".hermes/SOUL.md"):
        text = (home / file).read_text(encoding="utf-8")
        assert (text.count(NEW), text.count("memory-tiered:begin")) == (1, 1)


def test_uninstall_finds_all_that_the_release_wrote(home, folder, cli):
    cli("uninstall", "--all")
    left = [file for file in home.rglob("*") if file.is_file() and folder not in file.parents]
    assert [file.name for file in left if b"memory-tiered" in file.read_bytes()] == []


@pytest.mark.parametrize(
    ("agent", "event"), [("claude", "PostToolUseFailure"), ("codex", "PreToolUse"), ("gemini", "AfterTool")]
)
def test_doctor_names_the_newer_hooks_until_an_install_adds_them(home, cli, agent, event):
    def problems():
        with open_store(load_config()) as store:
            return " ".join(finding.problem for finding in checks(store) if finding.subject == agent)

    file = home / HOOKS[agent][0]
    before = json.loads(file.read_bytes())["hooks"]
    assert event in problems()
    cli("install", agent)
    assert event not in problems()
    after = json.loads(file.read_bytes())["hooks"]
    assert after[event][0]["matcher"]
    assert {name: after[name] for name in before} == before, "Codex would withdraw its trust from a changed hook"
