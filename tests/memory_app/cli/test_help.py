"""Finding the right command, and getting JSON out of it."""

import json

import click
import pytest

from memory_app.cli.groups import GROUPS
from tests.support.commands import every_command

# These two ask questions, `export` prints a document, and the last two run until they are stopped.
NO_REPORT = {"init", "model use", "export", "mcp", "schedule daemon"}


def test_every_command_is_in_one_group():
    grouped = " ".join(GROUPS.values()).split()
    assert sorted(grouped) == sorted(name for name in every_command() if " " not in name), "see cli/groups.py"


def test_help_opens_with_the_everyday_commands_and_cuts_no_summary(cli):
    page = cli("--help").stdout
    assert page.index("Every day:") < page.index("  search ") < page.index("Set up:") < page.index("  init ")
    assert "...\n" not in page.partition("Every day:")[2]
    assert "audience" not in page


def test_a_command_in_no_group_is_still_listed(cli, monkeypatch):
    monkeypatch.delitem(GROUPS, "For agents")
    assert "Other:\n  mcp " in cli("--help").stdout


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("serach", "memory-tiered search"),
        ("stauts", "memory-tiered status"),
        ("lsit", "memory-tiered list"),
        ("docter", "memory-tiered doctor"),
        ("sched", "memory-tiered schedule"),
        ("STATUS", "memory-tiered status"),
        ("ls", "memory-tiered list"),
        ("delete", "memory-tiered end` or `memory-tiered forget"),
        ("help", "memory-tiered --help"),
        ("primer", "memory_query primer"),
    ],
)
def test_a_wrong_name_suggests_the_right_one_and_runs_nothing(cli, home, typed, right):
    assert f"Did you mean `{right}`?" in cli(typed, "word", code=2).stderr
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("typed", ["zzzz", "", "状态", "audiance", "\x1b[2J"])
def test_a_name_like_no_other_gets_no_guess(cli, typed):
    said = cli(typed, code=2).stderr
    assert "No such command" in said
    assert "Did you mean" not in said
    assert "\x1b" not in said


def test_a_wrong_subcommand_suggests_the_right_one(cli):
    assert "Did you mean 'install'" in cli("schedule", "instal", code=2).stderr


def test_every_command_that_reports_takes_json():
    runnable = {
        name: command
        for name, command in every_command().items()
        if not isinstance(command, click.Group) or command.invoke_without_command
    }
    assert {name for name, each in runnable.items() if all("--json" not in p.opts for p in each.params)} == NO_REPORT


def test_what_needs_no_argument_prints_only_json(cli, world):
    world.add("Deploy on Mondays only.")
    # These would reach for the account's scheduler, a download or a server, or move this process to another HOME.
    elsewhere = ("schedule install", "schedule remove", "embed", "hub", "demo")
    printed = []
    for name, command in every_command().items():
        takes_json = any("--json" in each.opts for each in command.params)
        if takes_json and not name.startswith(elsewhere) and not any(each.required for each in command.params):
            result = cli.run([*name.split(), "--json"], "")
            if result.stdout or not result.returncode:
                printed.append(name)
                assert isinstance(json.loads(result.stdout), dict | list | None), name
    assert {"status", "doctor", "run", "list", "model off"} <= set(printed)


def test_restore_reports_in_json(cli, world):
    world.add("Deploy on Mondays only.")
    cli("backup")
    file = next(world.store.config.backups.glob("*.db"))
    assert cli.json("restore", file, "--dry-run") == {
        "entries": {"L2": 1},
        "restored": False,
        "kept": None,
        "offered": 0,
    }
    assert cli.json("restore", file, "--yes")["restored"]


@pytest.mark.processes
def test_the_demo_reports_in_json(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    found = cli.json("demo")
    assert found["folder"].startswith(str(tmp_path))
    assert {stage["outcome"] for stage in found["night"]} == {"done"}
