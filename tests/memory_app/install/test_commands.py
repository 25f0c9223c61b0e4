import os

import pytest

from cron import schedulers
from cron.job import Job
from memory_tiered.config import load_config


def test_a_dry_run_shows_a_diff_without_secrets_and_writes_nothing(cli, write, snapshot, home):
    key = "sk-ant-api03-" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7" * 3
    write(".claude/settings.json", f'{{\n  "apiKey": "{key}"\n}}\n')
    before = snapshot()
    shown = cli("install", "--dry-run").stdout
    assert '+    "UserPromptSubmit": [' in shown
    assert key not in shown
    assert snapshot() == before
    assert not (home / ".memory-tiered").exists()


def test_uninstall_all_leaves_only_the_memory_even_if_the_store_is_damaged(cli, write, snapshot, home):
    write(".codex/config.toml", 'model = "m"\n')
    write("shop/.git/HEAD", "")
    before = snapshot()
    assert "Your step: Start Codex, type /hooks" in cli("install").stdout
    cli("install", "codex", "--project", "shop")
    cli("pause")
    installed = snapshot()
    assert "-command" in cli("uninstall", "--all", "--dry-run").stdout
    assert snapshot() == installed

    write(".memory-tiered/memory.db", "damaged")
    cli("uninstall", "--all")
    assert snapshot() == before
    assert (home / ".memory-tiered/memory.db").read_text() == "damaged"
    assert not {"paused", "installed.json", "memory_hook"} & {path.name for path in home.rglob("*")}


def test_one_broken_agent_fails_the_command_but_not_the_others(cli, write, home):
    write(".claude/settings.json", "{")
    write(".cursor/mcp.json", "{}")
    claude, cursor = cli.json("install", "--all", code=1)
    assert (claude["files"], len(claude["problems"])) == ([], 1)
    assert {"path": str(home / ".cursor/mcp.json"), "action": "change"} in cursor["files"]


def test_any_other_client_gets_a_snippet(cli):
    assert "install other" in cli("install", code=1).stderr
    server = cli.json("install", "other")["mcpServers"]["memory-tiered"]
    assert server["args"][-1] == "mcp"
    assert os.name == "nt" or os.access(server["command"], os.X_OK)


def test_wrong_usage(cli):
    cli("uninstall", code=2)
    assert "no folder or project" in cli("install", "codex", "--project", "nowhere", code=1).stderr
    assert "Leave out --project" in cli("install", "codex", "--project", ".", code=1).stderr


def test_pause_and_resume(cli, home):
    marker = home / ".memory-tiered/paused"
    cli("pause", "--dry-run")
    assert not marker.exists()
    assert cli.json("pause") == {"paused": True, "changed": True}
    assert marker.exists()
    assert cli.json("resume") == {"paused": False, "changed": True}
    assert not marker.exists()


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
def test_uninstall_all_removes_the_schedule(cli, write, monkeypatch, home):
    table = write("table", "0 0 1 1 * mine\n")
    crontab = write("bin/crontab", f'#!/bin/sh\nif [ "$1" = -l ]; then cat "{table}"; else cat > "{table}"; fi\n')
    crontab.chmod(0o700)
    monkeypatch.setenv("PATH", str(crontab.parent), prepend=os.pathsep)
    schedulers.install(Job(load_config()), "cron", {})
    assert "the job in cron" in cli("uninstall", "--all", "--dry-run").stdout
    assert "run --due" in table.read_text()
    cli("uninstall", "--all")
    assert table.read_text() == "0 0 1 1 * mine\n"


def test_each_edit_reaches_the_rule_file_and_forget_leaves_no_copy(cli, home):
    cli("install", "claude")
    entry = cli.json("add", "Install packages with pnpm")["id"]
    cli("pin", entry)
    cli("change", entry, "Install packages with zephyr")
    assert f"- [{entry}] Install packages with zephyr" in (home / ".claude/CLAUDE.md").read_text()
    cli("forget", entry, "--yes")
    assert not [path for path in home.rglob("*") if path.is_file() and b"zephyr" in path.read_bytes()]
