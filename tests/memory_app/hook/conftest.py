import json

import pytest

from cron import timetable
from memory_app.hook import events
from memory_app.hook.protocol import HookCall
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
        fields = {"session_id": "one", "cwd": str(home), "prompt": prompt} | {k: str(v) for k, v in fields.items()}
        return events.handle(HookCall(agent, str(store.config.home), str(store.config.db), fields))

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
