"""The two agents whose events are put into Claude Code's words. Copilot's are as 1.0.102 sent them."""

import json
import subprocess
import sys

import pytest

from memory_app.hook import background, protocol
from memory_app.install import installer
from tests.support.hooks import ids
from tests.support.shell import work

NO_PYTHON = "zsh: command not found: python"
CURSOR = {"conversation_id": "c1", "cursor_version": "3.11.13", "cwd": ""}
SCRIPT = {"command": "sh nightly.sh"}


@pytest.fixture
def wall(world):
    work(world, "s", ("python tally.py", NO_PYTHON, 127), "python3 tally.py")
    world.night("harvest", "promote")
    return world.lesson_with("python3").id


@pytest.fixture
def copilot(ask):
    return lambda tool_input, printed="", **fields: ask(
        "",
        "copilot",
        hook_event_name="PostToolUse",
        tool_input=tool_input,
        tool_result={"result_type": "success", "text_result_for_llm": printed},
        **fields,
    )


@pytest.fixture
def cursor(ask, home):
    return lambda event, **fields: ask(
        "", "cursor", **CURSOR | {"hook_event_name": event, "workspace_roots": [home]} | fields
    )


@pytest.mark.parametrize(
    ("ending", "failed"),
    [
        ("<shellId: 0 completed with exit code 127>", True),
        ("<exited with exit code 1>", True),
        ("<shellId: 1 completed with exit code 0>", False),
        ("<command with shellId: 1 is still running after 30 seconds>", False),
    ],
)
def test_copilot_tells_a_failure_only_in_the_text(ending, failed, copilot, wall):
    assert ids(copilot(SCRIPT, f"{NO_PYTHON}\n{ending}")) == [wall] * failed


PATCH = "*** Begin Patch\n*** Update File: db/migrations/1.sql\n*** End Patch"


@pytest.mark.parametrize("tool_input", [{"path": "db/migrations/1.sql"}, PATCH])
def test_copilots_edits(tool_input, copilot, save):
    lesson = save("Never edit db/migrations/ by hand.")
    assert ids(copilot(tool_input)) == [lesson.id]
    assert copilot(tool_input) == ""
    assert ids(copilot(tool_input, session_id="a1", agent_id="a1", parent_agent_id="one")) == [lesson.id]


def test_copilot_gets_the_primer_with_its_first_prompt_and_the_first_after_a_compaction(ask, wall, monkeypatch):
    harvested = []
    monkeypatch.setattr(background, "start_harvest", harvested.append)
    assert [ids(ask("Hello.", "copilot")) for _ in range(2)] == [[wall], []]
    assert ask("", "copilot", hook_event_name="PreCompact") == ""
    assert (ids(ask("Hello.", "copilot")), len(harvested)) == ([wall], 1)


@pytest.mark.parametrize(
    ("event", "fields", "failed"),
    [
        ("postToolUseFailure", {"error_message": NO_PYTHON, "failure_type": "error", "is_interrupt": False}, True),
        ("postToolUseFailure", {"error_message": NO_PYTHON, "failure_type": "error", "is_interrupt": True}, False),
        ("postToolUseFailure", {"error_message": NO_PYTHON, "failure_type": "permission_denied"}, False),
        ("postToolUse", {"tool_output": json.dumps({"output": NO_PYTHON, "exitCode": 127})}, True),
        ("postToolUse", {"tool_output": json.dumps({"stdout": "", "stderr": NO_PYTHON, "exitCode": 127})}, True),
        ("postToolUse", {"tool_output": {"output": NO_PYTHON, "exitCode": 127}}, True),
        ("postToolUse", {"tool_output": json.dumps({"output": NO_PYTHON, "exitCode": 0})}, False),
        ("postToolUse", {"tool_output": NO_PYTHON}, False),
    ],
)
def test_cursor_may_report_a_failure_at_either_event(event, fields, failed, cursor, wall):
    assert ids(cursor(event, tool_input=SCRIPT, **fields)) == [wall] * failed
    assert cursor(event, tool_input=SCRIPT, **fields) == ""


def test_cursors_project_is_its_first_workspace(cursor, save, repository):
    shop = repository("shop")
    lesson = save("`make ship` needs the tunnel.", project=str(shop))
    assert cursor("postToolUse", tool_input={"command": "make ship"}) == ""
    assert ids(cursor("postToolUse", tool_input={"command": "make ship"}, workspace_roots=[shop])) == [lesson.id]


@pytest.mark.parametrize(("roots", "folder"), [(["/c:/work"], "c:/work"), ([], "."), (None, "."), ([7], "7")])
def test_odd_workspaces(roots, folder):
    event = CURSOR | {"hook_event_name": "sessionStart", "workspace_roots": roots}
    assert protocol.read(["cursor"], json.dumps(event).encode()).folder == folder


def test_each_is_answered_with_context_and_nothing_else(hook, wall, rested):
    assert list(json.loads(hook("copilot"))) == ["additionalContext"]
    assert list(json.loads(hook("cursor", **CURSOR, hook_event_name="sessionStart"))) == ["additional_context"]


@pytest.mark.parametrize(
    ("agent", "event"),
    [
        *[("claude", event) for event in ("sessionStart", "SessionStart", "preToolUse", "PreToolUse")],
        *[("cursor", event) for event in ("preToolUse", "beforeSubmitPrompt", "")],
    ],
)
def test_cursor_gets_nothing_through_claude_codes_hooks_or_where_it_could_block(agent, event, hook, wall, rested):
    assert hook(agent, **CURSOR, hook_event_name=event, tool_input={"command": "python a.py"}) == ""


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_the_installed_line_reads_the_here_document_that_cursor_appends(store, wall, rested, home):
    installer.install(store, "cursor")
    (ours,) = json.loads((home / ".cursor/hooks.json").read_text())["hooks"]["sessionStart"]
    event = json.dumps(CURSOR | {"hook_event_name": "sessionStart", "workspace_roots": [str(home)]})
    line = f"{ours['command']} <<'CURSOR_HOOK_EOF'\n{event}\nCURSOR_HOOK_EOF"
    done = subprocess.run(["sh", "-c", line], stdin=subprocess.DEVNULL, capture_output=True, check=True)
    assert ids(json.loads(done.stdout)["additional_context"]) == [wall]
