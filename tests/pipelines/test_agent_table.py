"""Every part of the program finds an agent's files in the same place."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from cron import environment
from memory_app.first_run import survey
from memory_app.hook import audience
from memory_app.hook.protocol import HookCall
from memory_app.install import installer
from memory_tiered.config import SOURCE_AGENTS, load_config
from memory_tiered.editing import adding
from memory_tiered.editing.author import Author
from memory_tiered.report import Report
from pipelines import hermes_chats
from pipelines.agents import HERMES, LAYOUTS, PLACE_VARIABLES, claude_slug
from pipelines.importers import claude_memory
from pipelines.models.base import ModelError
from pipelines.review.rule_files import read_rules
from tests.support.backends import REQUEST, backend
from tests.support.paths import AGENT_HOMES

RULE = "Indent with tabs."
NOTE = "The API listens on port 80."
# For each variable: the agent, the place that the variable stands in for, and who uses a file in that place.
MOVES = {
    "CLAUDE_CONFIG_DIR": ("claude", ".claude", {"rules": "CLAUDE.md", "notes": "agent-memory/a/MEMORY.md"}),
    "CODEX_HOME": ("codex", ".codex", {"rules": "AGENTS.md", "notes": "memories/MEMORY.md"}),
    "HERMES_HOME": (
        "hermes",
        ".hermes",
        {"rules": "SOUL.md", "notes": "memories/MEMORY.md", "leftover": "sessions/request_dump_s1_0.json"},
    ),
    "GEMINI_CLI_HOME": ("gemini", "", {"rules": ".gemini/GEMINI.md", "leftover": ".gemini/tmp/{call}/chat.json"}),
    "COPILOT_HOME": ("copilot", ".copilot", {"rules": "copilot-instructions.md"}),
    "OPENCLAW_STATE_DIR": ("openclaw", ".openclaw", {}),
    "OPENCLAW_HOME": ("openclaw", "", {}),
    "PI_CODING_AGENT_DIR": ("pi", ".pi/agent", {}),
    "PI_CODING_AGENT_SESSION_DIR": ("pi", ".pi/agent/sessions", {}),
    "XDG_CONFIG_HOME": ("opencode", ".config", {"rules": "opencode/AGENTS.md"}),
    "XDG_DATA_HOME": ("opencode", ".local/share", {}),
    "XDG_STATE_HOME": ("opencode", ".local/state", {"choice": "opencode/model.json"}),
    "OPENCODE_DB": ("opencode", ".local/share/opencode/opencode.db", {}),
    "LOCALAPPDATA": ("hermes", "AppData/Local", {"notes": "hermes/memories/MEMORY.md"}),
}
LEAVE_A_FILE = """
call = "-".join(filter(None, pathlib.Path.cwd().name.replace("_", "-").split("-")))
file = pathlib.Path({file!r}.format(call=call))
file.parent.mkdir(parents=True, exist_ok=True)
file.write_text("the prompt")
(pathlib.Path.home() / "left").write_text(str(file))
print("session_id: s1", file=sys.stderr)
"""
KEEP_THE_SETTINGS = """
(pathlib.Path.home() / "settings").write_text(os.environ.get("OPENCODE_CONFIG_CONTENT", ""))
print("{}")
"""


@pytest.fixture
def compared(store):
    """The files that the review reads."""
    return lambda: {rule.file for rule in read_rules(store, os.environ, Report("review"))}


@pytest.fixture
def call_backend(write, monkeypatch):
    def call(agent, script):
        if sys.platform == "win32":
            pytest.skip("the fake programs are POSIX scripts")
        program = write(f"bin/{agent}", f"#!{sys.executable}\nimport os, pathlib, sys\n{script}")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent))
        with suppress(ModelError):  # the fakes give no answer
            backend(backend=agent)(REQUEST, 60)

    return call


def test_the_table_has_every_agent_and_this_file_every_variable():
    assert (*LAYOUTS, "inbox") == SOURCE_AGENTS
    assert set(PLACE_VARIABLES) == set(MOVES)


@pytest.mark.parametrize("start", ["{home}", " ~"])
@pytest.mark.parametrize("variable", MOVES)
def test_every_part_follows_a_variable(variable, start, store, home, write, monkeypatch, compared, call_backend):
    agent, place, files = MOVES[variable]
    moved = Path("moved", place)
    monkeypatch.setenv(variable, f"{start.format(home=home)}/{moved}")
    assert variable in environment.needed(store.config)

    shutil.copytree(AGENT_HOMES / agent, home / "moved")
    if variable == "LOCALAPPDATA":
        shutil.move(home / "moved/.hermes", home / moved / "hermes")
    if variable not in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        assert {transcript.agent for transcript in survey.transcripts(store.config)} == {agent}
    if "rules" in files:
        file = write(moved / files["rules"], RULE)
        assert installer.install(store, agent).problems == []
        assert "memory-tiered:begin" in file.read_text()
        assert f"~/{(moved / files['rules']).as_posix()}" in compared()
    if "notes" in files:
        write(moved / files["notes"], NOTE)
        (imported,) = survey.agents_notes(store.config).values()
        assert NOTE in [item.text for item in imported]
    if "leftover" in files:
        call_backend(agent, LEAVE_A_FILE.format(file=str(home / moved / files["leftover"])))
        assert not Path((home / "left").read_text()).exists()
    if "choice" in files:
        write(moved / files["choice"], json.dumps({"recent": [{"providerID": "opencode", "modelID": "m"}]}))
        call_backend(agent, KEEP_THE_SETTINGS)
        assert "disabled_providers" not in json.loads((home / "settings").read_text())


@pytest.mark.parametrize(("override", "loaded"), [(RULE, "AGENTS.override.md"), ("", "AGENTS.md")])
def test_the_review_reads_the_global_file_that_codex_loads(override, loaded, write, compared):
    write(".codex/AGENTS.md", RULE)
    write(".codex/AGENTS.override.md", override)
    assert compared() == {f"~/.codex/{loaded}"}


def test_the_review_reads_a_borrowed_file_only_while_an_agent_loads_it(write, home, monkeypatch, compared):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "moved"))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "moved"))
    write(".claude/CLAUDE.md", RULE)
    write(".gemini/GEMINI.md", RULE)
    assert compared() == set()
    write(".config/opencode/opencode.json", "{}")
    write(".gemini/antigravity/mcp_config.json", "{}")
    assert compared() == {"~/.claude/CLAUDE.md", "~/.gemini/GEMINI.md"}
    write(".config/opencode/AGENTS.md", RULE)
    assert compared() == {"~/.config/opencode/AGENTS.md", "~/.gemini/GEMINI.md"}


@pytest.mark.parametrize(
    ("loaded", "hidden"),
    [
        (["AGENTS.override.md", "AGENTS.md"], []),
        ([".hermes.md"], ["HERMES.md", ".cursorrules"]),
        ([".cursorrules"], []),
        (["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "HERMES.md"], []),
    ],
)
def test_the_review_reads_the_project_files_that_some_agent_loads(loaded, hidden, store, repository, write, compared):
    adding.add_text(store, Author(), NOTE, project=str(repository("shop")))
    for name in loaded + hidden:
        write(f"shop/{name}", RULE)
    assert compared() == {f"~/shop/{name}" for name in loaded}


def test_on_windows_hermes_works_in_local_app_data_unless_it_has_an_older_folder(home, monkeypatch):
    env = {**os.environ, "LOCALAPPDATA": str(home / "local")}
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        newer = HERMES.folder(env)
        (home / ".hermes").mkdir()
        older = HERMES.folder(env)
    assert (newer, older) == (home / "local/hermes", home / ".hermes")


def test_a_file_is_not_taken_for_the_folder_of_a_slug(home, write):
    write("my-shop", "a file that has the same slug")
    (home / "my_shop").mkdir()
    write(f".claude/projects/{claude_slug(str(home / 'my_shop'))}/memory/MEMORY.md", f"- {NOTE}")
    (item,) = claude_memory.read(None, load_config())
    assert Path(item.folder).name == "my_shop"


@pytest.mark.parametrize(
    ("other_chat", "is_harvested", "is_told"),
    [(("me", "group"), True, True), (("guest", "group"), True, False), (("guest", "dm"), False, False)],
)
def test_a_sender_in_a_group_closes_direct_chats_to_memory_but_not_to_the_harvest(
    other_chat, is_harvested, is_told, home, monkeypatch
):
    monkeypatch.setenv("HERMES_HOME", "~/moved")
    (home / "moved").mkdir()
    with closing(sqlite3.connect(home / "moved/state.db")) as conn, conn:
        conn.row_factory = sqlite3.Row
        conn.execute("CREATE TABLE sessions (id, user_id, chat_type, source)")
        conn.executemany("INSERT INTO sessions VALUES (?, ?, ?, 'qq')", [("own", "me", "dm"), ("other", *other_chat)])
        sessions = {row["id"]: row for row in conn.execute("SELECT * FROM sessions")}
    assert hermes_chats.shared(sessions) == ({"other"} if is_harvested else {"own", "other"})
    assert audience.is_owner(HookCall("hermes", "", "", {"platform": "qq", "chat_type": "dm"})) == is_told
