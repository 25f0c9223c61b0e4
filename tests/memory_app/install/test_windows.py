"""What is written for Windows. tests/e2e/test_windows.py runs it, under Wine and PowerShell."""

import json
import subprocess
import sys

import pytest

from memory_app.install import commands, windows
from memory_tiered.config import load_config

HOME = "C:\\Users\\张 三"


@pytest.fixture
def on_windows(monkeypatch, home):
    monkeypatch.setattr(commands, "WINDOWS", True)
    monkeypatch.setattr(sys, "executable", str(home / "env" / "python.exe"))


@pytest.mark.parametrize(
    ("path", "written"),
    [
        ("C:\\Users\\ann\\x.cmd", "C:/Users/ann/x.cmd"),
        (f"{HOME}\\x.cmd", 'C:/Users/"张 三"/x.cmd'),
        ("C:\\R&D\\o'neil$x\\x.cmd", 'C:/"R&D"/"o\'neil"\'$\'"x"/x.cmd'),
        ("\\\\host\\my share\\x.cmd", '//host/"my share"/x.cmd'),
    ],
)
def test_a_path_never_opens_with_a_quote(path, written):
    assert windows.quoted(path) == written


def test_a_line_for_a_rule_file_does_not_name_the_user():
    line = windows.line_from_home(
        HOME, "c:\\users\\张 三\\env\\python.exe", f"{HOME}\\a b\\q.py", "--db", f"{HOME}2\\m.db"
    )
    assert line == '~/env/python.exe "$HOME/a b/q.py" --db C:/Users/"张 三2"/m.db'


def test_a_night_under_pythonw_leaves_the_launchers_as_they_are(on_windows, monkeypatch, home):
    config = load_config()
    commands.write_launchers(config)
    search = commands.search_line(config)
    monkeypatch.setattr(sys, "executable", str(home / "env" / "pythonw.exe"))
    assert commands.launchers_are_current(config)
    assert commands.search_line(config) == search


@pytest.mark.parametrize(
    ("python", "program"),
    [
        ("C:\\100%\\python.exe", "C:\\100%%\\python.exe"),
        (f"{HOME}\\env\\python.exe", "%~dp0..\\..\\env\\python.exe"),
        (f"{HOME}\\环境\\python.exe", f"{HOME}\\环境\\python.exe"),
        ("D:\\环境\\python.exe", "D:\\环境\\python.exe"),
    ],
)
def test_a_launcher_runs_chcp_only_if_it_must_and_keeps_it_from_the_input(python, program):
    lines = windows.launcher_script(f"{HOME}\\.memory-tiered\\bin", python, "%*", "Note.").splitlines()
    assert lines[-1] == f'"{program}" %*'
    assert [line for line in lines if "chcp" in line] == ([] if program.isascii() else ["chcp 65001 <nul >nul"])


@pytest.mark.parametrize(("agent", "file"), [("claude", "settings"), ("codex", "hooks"), ("gemini", "settings")])
def test_an_earlier_hook_line_is_replaced_in_place(on_windows, cli, write, agent, file):
    earlier = {"type": "command", "command": f'& "C:/Users/Ann Lee/bin/memory_hook.cmd" {agent}'}
    settings = write(f".{agent}/{file}.json", json.dumps({"hooks": {"SessionEnd": [{"hooks": [earlier]}]}}))
    for _ in range(2):
        cli("install", agent)
    (group,) = json.loads(settings.read_text(encoding="utf-8"))["hooks"]["SessionEnd"]
    assert [hook["command"] for hook in group["hooks"]] == [commands.hook_line(load_config(), agent)]


def test_a_night_runs_with_no_standard_streams():
    as_pythonw = "import sys; sys.stdin = sys.stdout = sys.stderr = None; from memory_app.cli import main; main()"
    subprocess.run([sys.executable, "-c", as_pythonw, "run"], check=True)
