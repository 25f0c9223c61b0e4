"""A night that a hook starts has the person's variables, and not those of the project that the agent is in."""

import json
import os
import sys

import pytest

from cron import environment
from cron.job import Job
from memory_app.hook import nights
from memory_tiered.errors import RefusedError
from memory_tiered.records import sessions
from tests.support.commands import Command

PROJECTS = {"ANTHROPIC_BASE_URL": "http://project.invalid", "ANTHROPIC_API_KEY": "project", "HTTPS_PROXY": "project"}
CLAUDE = f"""#!{sys.executable}
import json, os
print(json.dumps(dict(os.environ)), file=open(os.path.expanduser("~/calls"), "a"))
raise SystemExit("Not logged in")
"""
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fake agent is a POSIX script")


@pytest.fixture
def config(world, write, monkeypatch):
    write(".local/bin/claude", CLAUDE).chmod(0o755)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable))
    world.configure(model={"backend": "claude"})
    world.talk("one", "Always run the tests before a commit.")
    return world.store.config


def provider_variables(home):
    return {tuple(map(json.loads(line).get, PROJECTS)) for line in (home / "calls").read_text().splitlines()}


@pytest.mark.parametrize("keeper", ["the job", "the choice of model"])
def test_it_takes_the_saved_variables_and_no_others(config, hook, home, monkeypatch, eventually, world, keeper):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mine")
    if keeper == "the job":
        Job(config).save("cron", environment.needed(config))
    else:
        environment.remember(config)
    hook("claude", hook_event_name="SessionStart", env=os.environ | PROJECTS)
    eventually(lambda: world.store.state("night.distill"))
    assert provider_variables(home) == {(None, "mine", None)}


def test_with_none_saved_it_calls_no_model_and_the_sessions_wait(config, hook, home, eventually, world):
    hook("claude", hook_event_name="SessionStart", env=os.environ | PROJECTS)
    eventually(lambda: not nights.is_overdue(world.store.conn))
    assert not (home / "calls").exists()
    assert len(sessions.awaiting_model(world.store)) == 1


def test_so_does_a_night_that_the_agent_runs_in_its_shell(config, home, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mine")
    in_the_agent = os.environ | PROJECTS | {"CLAUDECODE": "1"}
    assert "No model is called" in Command("memory-tiered")("run", env=in_the_agent).stderr
    assert not (home / "calls").exists()
    environment.remember(config)
    Command("memory-tiered")("run", env=in_the_agent)
    assert provider_variables(home) == {(None, "mine", None)}


def test_a_projects_variables_are_not_saved_from_inside_an_agent(config, monkeypatch):
    environment.remember(config)
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setenv("HTTPS_PROXY", "project")
    environment.remember(config)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "project")
    with pytest.raises(RefusedError, match=r"ANTHROPIC_API_KEY.*terminal"):
        environment.remember(config)
    assert "project" not in environment.saved(config).values()
