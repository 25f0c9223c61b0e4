import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml

from memory_app.install import commands, installer, uninstaller
from memory_app.install.agents.claude import HOOK_SECONDS
from memory_tiered.config import AGENTS, load_config
from tests.support.stores import open_store

THEIR_HOOK = {"hooks": [{"type": "command", "command": "notify-send done"}]}
SETTINGS = {
    ".claude/CLAUDE.md": "# Mine\r\nBe brief.",
    ".claude/settings.json": json.dumps({"hooks": {"SessionEnd": [THEIR_HOOK]}, "permissions": {"allow": []}}),
    ".claude.json": '\ufeff{\r\n    "numStartups": 3\r\n}',
    ".codex/AGENTS.md": "",
    ".codex/config.toml": '# mine\nmodel = "m"  # fast\n\n[mcp_servers.docs]\ncommand = "docs"\n\n# look\n[tui]\na = 1',
    ".codex/hooks.json": json.dumps({"hooks": {"UserPromptSubmit": [THEIR_HOOK]}}, indent=1),
    ".hermes/config.yaml": "# mine\nmemory:\n  provider: ''  # none\n  memory_enabled: yes\nmcp_servers: {}\n",
    ".hermes/SOUL.md": "Ты — помощник.\n",
    ".gemini/settings.json": '{\n  // mine\n  "ui": {"theme": "x"},\n}\n',
    ".config/opencode/opencode.jsonc": '{\n  "mcp": {\n    // none yet\n  }\n}\n',
    ".cursor/mcp.json": '{"mcpServers": {"memory-tiered": {"command": "memory-tiered", "env": {"A": "b"}}}}',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"sessionStart": [{"command": "./mine.sh"}]}}',
    ".copilot/mcp-config.json": '{"mcpServers": {"docs": {"type": "http", "url": "https://example.com"}}}',
    ".gemini/config/mcp_config.json": "",
}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs sh, modes and links")


@pytest.fixture
def settings(write):
    return [write(name, text) for name, text in SETTINGS.items()]


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize("start", ["empty", "settings"])
def test_twice_is_once_and_uninstall_gives_back_every_byte(name, start, request, install, uninstall, snapshot):
    if start == "settings":
        request.getfixturevalue(start)
    before = snapshot()
    assert install(name).changes
    once = snapshot()
    assert not install(name).changes
    assert snapshot() == once
    uninstall(name)
    assert snapshot() == before


def test_cursors_file_keeps_its_version_for_a_hook_that_was_added_since(install, uninstall, home):
    install("cursor")
    file = home / ".cursor/hooks.json"
    settings = json.loads(file.read_text())
    settings["hooks"]["sessionStart"].append({"command": "./mine.sh"})
    file.write_text(json.dumps(settings))
    uninstall("cursor")
    assert json.loads(file.read_text()) == {"version": 1, "hooks": {"sessionStart": [{"command": "./mine.sh"}]}}


def test_comments_and_line_ends_survive_an_install(settings, install, home):
    for name in AGENTS:
        install(name)
    for name, text in SETTINGS.items():
        now = (home / name).read_bytes().decode()
        assert all(word in now for word in ("mine", "none", "fast", "look", "\ufeff", '"env"') if word in text), name
        assert now.count("\r\n") == (now.count("\n") if "\r\n" in text else 0), name
    assert yaml.safe_load((home / ".hermes/config.yaml").read_text())["memory"]["provider"] == "memory-tiered"
    assert not (home / ".config/opencode/opencode.json").exists()


def test_what_was_added_after_the_install_survives_upgrade_and_uninstall(settings, install, uninstall, home):
    install("codex")
    config, hooks, rule = (home / ".codex" / name for name in ("config.toml", "hooks.json", "AGENTS.md"))
    config.write_text(config.read_text() + '\n# trusted\n[projects."/a"]\ntrust_level = "trusted"\n')
    rule.write_text(f"Above.\n{rule.read_text()}Below.\n")
    later = {"hooks": [{"type": "command", "command": "later"}]}
    events = json.loads(hooks.read_text())
    events["hooks"]["UserPromptSubmit"].append(later)
    hooks.write_text(json.dumps(events))

    assert not install("codex").changes
    outcome = uninstall("codex")

    assert json.loads(hooks.read_text()) == {"hooks": {"UserPromptSubmit": [THEIR_HOOK, later]}}
    assert "trust them again" in outcome.steps[0]
    trusted = {"projects": {"/a": {"trust_level": "trusted"}}}
    assert tomllib.loads(config.read_text()) == tomllib.loads(SETTINGS[".codex/config.toml"]) | trusted
    assert "# trusted" in config.read_text()
    assert rule.read_text() == "Above.\nBelow.\n"


def test_a_permission_that_the_person_already_gave_stays(write, install, uninstall):
    allowed = {"permissions": {"allow": ["mcp__memory-tiered__search"]}}
    file = write(".claude/settings.json", json.dumps(allowed))
    install("claude")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"model": "m"}))
    uninstall("claude")
    assert json.loads(file.read_text()) == allowed | {"model": "m"}


@posix_only
def test_a_link_and_a_mode_are_kept(write, install, uninstall, snapshot, home):
    target = write("dotfiles/claude.json", "{}\n")
    target.chmod(0o640)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(target)
    before = snapshot()
    install("claude")
    assert "memory_hook" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640
    uninstall("claude")
    assert snapshot() == before


@pytest.mark.parametrize(
    ("name", "file", "content", "cause"),
    [
        ("claude", ".claude/settings.json", '{\n"a": }', "line 2"),
        ("claude", ".claude/settings.json", '{"hooks": {"SessionEnd": "x"}}', "not a list"),
        ("claude", ".claude.json", "[]", "named settings"),
        ("claude", ".claude/CLAUDE.md", "правила".encode("cp1251"), "UTF-8"),
        ("claude", ".claude/CLAUDE.md", "<!-- memory-tiered:begin -->\nMine.\n", "not one pair"),
        ("codex", ".codex/config.toml", "a = \n", "line 1"),
        ("hermes", ".hermes/config.yaml", "a:\n\tb: 1\n", "line 2"),
        ("hermes", ".hermes/config.yaml", "memory: [a]\n", "not a section"),
        ("gemini", ".gemini/settings.json", "{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_edited_stops_that_agent_untouched(name, file, content, cause, write, store, snapshot):
    path = write(file, content)
    before = snapshot()
    (problem,) = installer.install(store, name).problems
    assert str(path) in problem
    assert cause in problem
    assert snapshot() == before


def test_a_read_only_file_is_left_alone(write, store, snapshot):
    write(".cursor/mcp.json", "{}").chmod(0o444)
    before = snapshot()
    assert "read-only" in installer.install(store, "cursor").problems[0]
    assert snapshot() == before


def test_uninstall_does_what_it_can_and_finishes_later(install, uninstall, store, snapshot, home):
    before = snapshot()
    install("codex")
    hooks = home / ".codex/hooks.json"
    good = hooks.read_text()
    hooks.write_text("{")
    (outcome,) = uninstaller.uninstall(store.config, ["codex"], None, dry_run=False)
    assert "does not parse" in outcome.problems[0]
    assert list((home / ".codex").iterdir()) == [hooks]
    hooks.write_text(good)
    uninstall("codex")
    assert snapshot() == before


@pytest.mark.parametrize("lost", ["backups", "installed.json"])
def test_uninstall_keeps_the_settings_when_our_records_are_lost(lost, settings, install, uninstall, store, home):
    install("gemini")
    (store.config.home / lost).rename(home / "lost")
    uninstall("gemini")
    assert (home / ".gemini/settings.json").read_text() == SETTINGS[".gemini/settings.json"]


def test_a_shared_rule_file_keeps_the_block_for_the_last_agent(install, uninstall, home):
    install("gemini")
    install("antigravity")
    assert "antigravity uses it too" in uninstall("gemini").notes[0]
    assert (home / ".gemini/GEMINI.md").read_text().count("memory-tiered:begin") == 1
    uninstall("antigravity")
    assert not (home / ".gemini").exists()


def test_another_memory_provider_is_never_replaced(write, install):
    file = write(".hermes/config.yaml", "memory:\n  provider: honcho\n")
    assert "honcho" in install("hermes").notes[0]
    assert yaml.safe_load(file.read_text())["memory"] == {"provider": "honcho"}


def test_the_plugin_takes_the_place_of_hooks_and_server(install, home):
    install("claude")
    file = home / ".claude/settings.json"
    enabled = {"enabledPlugins": {"memory-tiered@memory-tiered": True}}
    file.write_text(json.dumps(json.loads(file.read_text()) | enabled))
    install("claude")
    assert "memory_hook" not in file.read_text()
    assert "memory-tiered" not in (home / ".claude.json").read_text()
    assert "memory_query.py search" in (home / ".claude/CLAUDE.md").read_text()


def test_a_moved_folder_is_used_and_remembered(install, uninstall, monkeypatch, home):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    install("claude")
    assert (home / "elsewhere/.claude.json").exists()
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    uninstall("claude")
    assert os.listdir(home) == [".memory-tiered"]


def test_a_second_home_takes_over_and_the_first_leaves_it_alone(install, uninstall, snapshot, home):
    install("claude")
    with open_store(load_config(home / ".memory-tiered/second"), create=True) as second:
        assert "takes its place" in installer.install(second, "claude").notes[0]
    assert (home / ".claude/settings.json").read_text().count("memory_hook") == len(HOOK_SECONDS)
    before = snapshot()
    uninstall("claude")
    assert snapshot() == before


@posix_only
def test_commands_run_from_an_awkward_home_with_no_variables(cli, home):
    folder, store = home / "o'neil's 记忆 $x", home / "my store.db"
    env = os.environ | {"MEMORY_TIERED_HOME": str(folder)}
    cli("--db", store, "add", "Deploy with the blue script", env=env)
    cli("--db", store, "install", "codex", env=env)
    (home / "click.py").write_text("raise SystemExit('a module of the project was loaded')")

    server = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["memory-tiered"]
    assert server["args"] == ["mcp", "--db", str(store)]
    assert "blue script" in subprocess.check_output([server["command"], "list", *server["args"][1:]], text=True)
    search = (home / ".codex/AGENTS.md").read_text().split("`")[1].replace("KEYWORD...", "deploy")
    assert "blue script" in subprocess.check_output(search, shell=True, text=True)


@posix_only
def test_the_hook_command_outlives_the_environment_and_the_home(install, store, monkeypatch, write, home):
    install("codex")
    before = (home / ".codex/hooks.json").read_text()
    command = json.loads(before)["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]

    def run():
        done = subprocess.run(command, shell=True, input="{}", capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    moved = write("new env/python", '#!/bin/sh\necho "$MEMORY_TIERED_HOME" "$@"')
    moved.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(moved))
    commands.write_launchers(store.config)
    assert not install("codex").changes
    assert run() == (0, f"{store.config.home} -EP -c from memory_app.hook import main; main() codex\n")
    moved.unlink()
    assert run() == (0, "")
    shutil.rmtree(store.config.home)
    assert run() == (0, "")


def test_agents_are_found_by_their_own_folders(store, write):
    assert installer.found_agents(store.config) == []
    write(".codex/config.toml", "")
    write(".gemini/antigravity-cli/history.jsonl", "")
    assert installer.found_agents(store.config) == ["codex", "antigravity"]
