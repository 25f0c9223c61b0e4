"""The Windows code under Wine, for a user whose name has a space and Chinese in it, and its lines in PowerShell."""

import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import mcp
import pytest
from mcp.types import ListRootsResult, Root

from memory_app.install import commands
from memory_tiered.config import load_config
from tests.e2e import wine
from tests.e2e.installs import MissingToolError
from tests.support.paths import ROOT

RULE = "From now on, always run the 发票 exporter with the zephyr flag."
QUESTION = "Which flag should the 发票 exporter run with?"
HOOK_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}


@pytest.fixture(scope="module")
def powershell():
    try:
        return [wine.powershell(), "-NoProfile", "-NonInteractive", "-Command"]
    except MissingToolError as error:
        pytest.skip(f"cannot install PowerShell: {error}")


@pytest.fixture(autouse=True)
def no_telemetry(home, monkeypatch):
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    """After a night that read one session of Claude Code, and an install for every agent."""
    try:
        system = wine.Windows(tmp_path_factory.mktemp("wine"))
    except MissingToolError as error:
        pytest.skip(f"cannot run Windows programs: {error}")
    with closing(system):
        system.start()
        for name in ("my 商店", "client"):
            (system.home / name / ".git").mkdir(parents=True)
        tell_claude(system, "first", RULE)
        system.run(system.python, "-m", "memory_app", "run")
        system.run(system.python, "-m", "memory_app", "install", *HOOK_FILES, "hermes", "opencode", "cursor")
        yield system


def tell_claude(windows, session, text):
    said = {"type": "user", "sessionId": session, "uuid": session, "cwd": windows.path(windows.home / "my 商店")}
    said |= {"timestamp": datetime.now(UTC).isoformat(), "message": {"role": "user", "content": text}}
    transcript = windows.home / ".claude" / "projects" / "shop" / f"{session}.jsonl"
    transcript.parent.mkdir(parents=True, exist_ok=True)
    transcript.write_text(json.dumps(said, ensure_ascii=False) + "\n", encoding="utf-8")
    return windows.path(transcript)


def memory(windows, *words, **options):
    """Through the launcher, as an agent that uses no shell starts it."""
    command, *args, _ = server_of(windows)
    return windows.run(command, *args, *words, **options)


def server_of(windows):
    server = json.loads((windows.home / ".claude.json").read_text(encoding="utf-8"))["mcpServers"]["memory-tiered"]
    return [server["command"], *server["args"]]


def hook_lines(file):
    events = json.loads(file.read_text(encoding="utf-8"))["hooks"]
    return {hook["command"] for groups in events.values() for group in groups for hook in group["hooks"]}


def parsed(powershell, line):
    """The words of each command in a line, as PowerShell reads them. An error in it fails the test."""
    script = """$errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput([Console]::In.ReadToEnd(), [ref]$null, [ref]$errors)
    if ($errors) { throw $errors[0] }
    $found = $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)
    ConvertTo-Json -InputObject @($found | ForEach-Object { , @($_.CommandElements.Value) })"""
    done = subprocess.run([*powershell, script], input=line, capture_output=True, encoding="utf-8", check=True)
    return json.loads(done.stdout)


def test_the_night_learns_and_the_search_command_of_the_rule_finds_it(windows, powershell):
    (lesson,) = json.loads(memory(windows, "list", "--tier", "L2", "--json"))
    (session,) = json.loads(memory(windows, "list", "--tier", "L1", "--json"))
    assert ("发票" in lesson["text"], session["project"]) == (True, "my 商店")
    notes = (windows.home / ".memory-tiered" / "vault").rglob("*.md")
    assert any(lesson["text"] in note.read_text(encoding="utf-8") for note in notes)

    rule = (windows.home / ".codex" / "AGENTS.md").read_text(encoding="utf-8")
    assert wine.USER not in rule
    (words,) = parsed(powershell, re.search(r"Search: `(.+?) KEYWORD", rule)[1])
    python, script, search = (re.sub(r"^(~|\$HOME)", "C:/users/" + wine.USER, word) for word in words)
    assert lesson["text"] in windows.run(python, script, search, "发票")


@pytest.mark.parametrize("agent", HOOK_FILES)
def test_a_hook_line_parses_in_powershell_and_answers_a_prompt(windows, powershell, agent):
    (line,) = hook_lines(windows.home / HOOK_FILES[agent])
    (words,) = parsed(powershell, line)
    assert words == [f"C:/users/{wine.USER}/.memory-tiered/bin/memory_hook.cmd", agent]
    event = {"hook_event_name": "BeforeAgent" if agent == "gemini" else "UserPromptSubmit", "prompt": QUESTION}
    event["cwd"] = windows.path(windows.home / "my 商店")
    # The hook gives up in under a second, which a busy Wine may need.
    events = (json.dumps(event | {"session_id": f"try{n}"}, ensure_ascii=False) for n in range(20))
    answer = next(filter(None, (windows.run("cmd", "/d", "/c", "call", *words, input=each) for each in events)))
    assert answer.isascii()
    assert "发票 exporter" in json.loads(answer)["hookSpecificOutput"]["additionalContext"]


def test_mcp_follows_the_roots_of_its_client_and_keeps_a_seal(windows):
    (windows.home / ".memory-tiered" / "config.yaml").write_text("sealed:\n  - ~\\client\n", encoding="utf-8")
    opened = []

    async def roots(_context):
        return ListRootsResult(roots=[Root(uri=f"file:///c%3A/users/{wine.USER}/{name}") for name in opened])

    async def work(*steps):
        # Under Wine, Python does not start if a standard stream is a file.
        piped = ["-c", 'exec "$@" 2> >(cat >&2)', "bash", windows.wine, *server_of(windows)]
        server = mcp.StdioServerParameters(command="bash", args=piped, env=windows.environment, cwd=windows.home)
        async with mcp.Client(server, list_roots_callback=roots, mode="legacy") as client:
            return [(await client.call_tool(tool, arguments)).content[0].text for opened[:], tool, arguments in steps]

    save, search = ("add", {"text": "合同 renew in May."}), ("search", {"query": "合同"})
    steps = [
        ([], *save),
        (["client"], *save),
        (["client"], *search),
        (["my 商店"], *search),
        (["my 商店"], "recent", {}),
    ]
    unknown, saved, inside, outside, recent = asyncio.run(work(*steps))
    assert (unknown[:9], saved[:5], outside[:7]) == ("Not saved", "Saved", "No hits")
    assert "合同 renew in May." in inside
    assert "(my 商店, claude" in recent


def test_a_night_with_no_console_changes_no_launcher_and_no_rule(windows):
    files = [*(windows.home / ".memory-tiered" / "bin").glob("*.cmd"), windows.home / ".codex" / "AGENTS.md"]
    before = [file.read_bytes() for file in files]
    tell_claude(windows, "second", "Look into the walrus ticket.")
    start = (
        "import subprocess, sys; subprocess.run(sys.argv[1:], creationflags=subprocess.DETACHED_PROCESS, check=True)"
    )
    pythonw = windows.path(windows.python.with_name("pythonw.exe"))
    windows.run(windows.python, "-c", start, pythonw, "-P", "-m", "memory_app", "run")
    assert [file.read_bytes() for file in files] == before
    assert "walrus" in memory(windows, "search", "walrus ticket")


def test_a_session_is_stored_when_it_ends(windows):
    event = {"hook_event_name": "SessionEnd", "session_id": "third"}
    event["transcript_path"] = tell_claude(windows, "third", "Look into the narwhal ticket.")
    hook = windows.path(windows.home / ".memory-tiered" / "bin" / "memory_hook.cmd")
    for _ in range(20):
        windows.run("cmd", "/d", "/c", "call", hook, "claude", input=json.dumps(event))
        if "narwhal" in memory(windows, "search", "narwhal"):
            return
    pytest.fail("the hook started no harvest")


def test_forget_leaves_no_copy(windows):
    entry = json.loads(memory(windows, "save", "--agent", "hermes", input="The 汤 service is called gazpacho.\r\n"))
    assert entry["text"] == "The 汤 service is called gazpacho."
    memory(windows, "pin", entry["id"])
    memory(windows, "backup")
    assert "gazpacho" in memory(windows, "search", "汤 service")
    assert "gazpacho" in (windows.home / ".claude" / "CLAUDE.md").read_text(encoding="utf-8")
    memory(windows, "forget", entry["id"], "--yes")
    assert not [file for file in windows.home.rglob("*") if file.is_file() and b"gazpacho" in file.read_bytes()]


@pytest.mark.parametrize("name", ["张 三", "o'neil (R&D)", "a$b`c; #d", "“x” ‘y’ {1},@2"])
def test_powershell_and_bash_run_the_same_lines(powershell, tmp_path, monkeypatch, name):
    """Here the shells start a stand-in for each program, which prints its arguments."""
    home = tmp_path / name
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr(commands, "WINDOWS", True)
    monkeypatch.setattr(sys, "executable", str(home / name / "python.exe"))
    config = load_config(db=home / "my 库" / "memory.db")
    for program in map(Path, (sys.executable, *(commands.launcher(config, n) for n in (commands.HOOK, commands.NAME)))):
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
        program.chmod(0o700)
    lines = [commands.hook_line(config, "codex"), commands.search_line(config), commands.program_line(config)]
    db = ["--db", str(config.db)]
    for shell in (powershell, ["bash", "-c"]):
        done = subprocess.run([*shell, "\n".join(lines)], capture_output=True, encoding="utf-8")
        assert done.stdout.splitlines() == ["codex", *db, str(config.launcher), *db, *db], done.stderr


def test_the_plugin_runs_in_powershell_and_sh_and_never_fails(powershell, cli, monkeypatch):
    cli("add", RULE)
    (line,) = hook_lines(ROOT / "plugin" / "hooks" / "hooks.json")
    for shell in (powershell, ["/bin/sh", "-c"]):
        event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": QUESTION, "session_id": shell[-1]})
        options = {"input": event, "capture_output": True, "encoding": "utf-8", "check": True}
        assert "zephyr" in subprocess.run([*shell, line], **options).stdout
        with monkeypatch.context() as uninstalled:
            uninstalled.setenv("PATH", os.defpath)
            assert subprocess.run([*shell, line], **options).stdout == ""
