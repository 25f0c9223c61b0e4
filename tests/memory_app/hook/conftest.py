import json

import pytest

from cron import timetable
from memory_app.hook import events, protocol
from tests.support.commands import Command


@pytest.fixture
def save(world):
    return lambda text, **options: world.add(text, **options)


@pytest.fixture
def rested(store):
    """No night is overdue, so the hook starts none."""
    for slot in store.config.schedule:
        timetable.mark(store, slot, timetable.last_occurrence(store, slot), done=True)


@pytest.fixture
def ask(store, rested, home):
    """The context for one event, without the cost of a process."""

    def send(prompt="", agent="claude", **fields):
        event = {"cwd": home, "prompt": prompt} | fields | {"session_id": str(fields.get("session_id", "one"))}
        arguments = [agent, "--home", str(store.config.home), "--db", str(store.config.db)]
        return events.handle(protocol.read(arguments, json.dumps(event, default=str).encode()))

    return send


@pytest.fixture
def hook(home):
    """What the installed command prints for one event."""

    def send(*arguments, env=None, **fields):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": str(home)} | fields
        done = Command("memory_hook")(*arguments, input=json.dumps(event), env=env)
        assert done.stderr == ""
        return done.stdout

    return send
