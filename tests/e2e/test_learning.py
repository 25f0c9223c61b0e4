"""A real agent, with the scripted model behind it, catches up the memory through `learn`."""

import json
import re
import shlex

import pytest

from tests.e2e.mock_model import Mcp, Shell
from tests.support.chat_model import lesson

SAID = "hm, why is the exporter not going through the zephyr queue?"
LESSON = "Send the exporter's jobs through the zephyr queue."
REPLY = {
    "lessons": [lesson(SAID, LESSON, origin="inferred")],
    "summaries": [{"session": 1, "asked": "About the queue."}],
}
# What the person grants when asked: Claude Code asks before these tools, and Codex before a command leaves its sandbox.
APPROVAL = {"claude": ("--allowedTools", "mcp__memory-tiered"), "codex": ("--sandbox", "danger-full-access")}


def offered(seen):
    """The id of the request, which must have reached the model together with the person's words."""
    assert SAID in seen.text
    return re.findall(r'(?:"id\\*": \\*"|learn submit )([0-9a-f]{12})\b', seen.text)[-1]


def by_tools(_):
    def submit(seen):
        return Mcp("memory-tiered", "learn_submit", {"id": offered(seen), "reply": REPLY})

    return [Mcp("memory-tiered", "learn_next"), submit, Mcp("memory-tiered", "learn_next")]


def by_shell(program):
    def submit(seen):
        return Shell(f"printf %s {shlex.quote(json.dumps(REPLY))} | {program} learn submit {offered(seen)}")

    return [Shell(f"{program} learn next"), submit, Shell(f"{program} learn next")]


@pytest.mark.parametrize("way", [by_tools, by_shell])
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_agent_works_through_learn_and_the_lesson_is_then_found(name, way, start_agent, model, cli, query, home):
    agent = start_agent(name)
    cli("install", name)
    agent.run(SAID)
    model.script, model.answer = way(home / ".memory-tiered/bin/memory-tiered"), "I learned about the zephyr queue."
    agent.run("catch up my memory", *APPROVAL[name])
    assert not model.script
    assert "memory-learn" in model.text
    (found,) = query.json("search", "zephyr queue", "--tier", "L2")
    assert (found["text"], found["agent"]) == (LESSON, name)

    cli("run")
    assert [each["tier"] for each in cli.json("list")] == ["L1", "L2"]
    assert query.json("search", "learned") == []


def test_claude_code_is_not_allowed_to_learn_unasked(start_agent, model, cli):
    agent = start_agent("claude")
    cli("install", "claude")
    agent.run(SAID)
    model.requests.clear()
    model.script = [Mcp("memory-tiered", "learn_next")]
    agent.run("catch up my memory")
    assert not model.script
    assert SAID not in model.text
