"""Which backend gets a request, and when one is given up."""

import threading
from dataclasses import replace

import pytest

from memory_tiered.errors import ConfigError
from memory_tiered.report import Report
from pipelines.models import caller as calling
from pipelines.models.base import ModelError, Reply
from pipelines.models.caller import Caller
from pipelines.models.replies import Shape
from tests.support.backends import REQUEST

SAYS_ITS_NAME = {
    "claude": "print(json.dumps({'type': 'result', 'result': json.dumps({'lessons': ['claude']})}))",
    "hermes": "print(json.dumps({'lessons': ['hermes']}))",
}


class Lessons(Shape):
    lessons: list[str]


@pytest.fixture
def caller(world, program):
    for name, body in SAYS_ITS_NAME.items():
        program(name, body)

    def make(**model):
        world.configure(model={"parallel_calls": 1} | model)
        return Caller(world.store, Report("promote"), for_principles=False)

    return make


def readers(caller, *agents):
    jobs = [(agent, replace(REQUEST, agent=agent)) for agent in agents]
    return [(agent, answer.reply and answer.reply.lessons[0]) for agent, answer in caller.ask(Lessons, jobs)]


def test_with_auto_a_session_goes_to_the_agent_that_wrote_it_or_to_none(caller):
    auto = caller(backend="auto", main_agent="claude")
    agents = ("hermes", "cursor", "claude", "codex", None)
    assert readers(auto, *agents) == [("hermes", "hermes"), ("claude", "claude"), (None, "claude")]
    assert [auto.takes(agent) for agent in agents] == [True, False, True, False, True]
    assert auto.report.counts["model calls"] == 3


def test_the_main_agent_reads_the_others_that_the_person_named(caller):
    auto = caller(backend="auto", main_agent="claude", main_also_reads=["cursor", "hermes"])
    assert readers(auto, "cursor", "hermes", "antigravity") == [("cursor", "claude"), ("hermes", "claude")]


def test_one_backend_reads_every_agent(caller):
    assert readers(caller(backend="hermes"), "claude", "cursor") == [("claude", "hermes"), ("cursor", "hermes")]


def test_a_backend_that_fails_stops_alone_and_its_sessions_go_to_no_other(caller, program):
    program("hermes", "sys.exit('Not logged in')")
    auto = caller(backend="auto", main_agent="claude")
    assert readers(auto, "hermes", "claude", "hermes", None) == [
        ("hermes", None),
        ("claude", "claude"),
        (None, "claude"),
    ]
    assert "hermes is not signed in" in auto.report.problems[0]
    assert not auto.has_answered


@pytest.mark.parametrize(("wait", "pauses", "expected"), [(90, [90], ["late", "late"]), (3600, [], [None])])
def test_a_pause_is_kept_in_full_or_else_the_backend_is_left_alone(caller, monkeypatch, wait, pauses, expected):
    errors, paused = [ModelError("Too soon.", retry=True, wait=wait)], []

    def busy_at_first(request, timeout):
        if errors:
            raise errors.pop()
        return Reply('{"lessons": ["late"]}')

    class NoSleep(threading.Event):
        def wait(self, seconds):
            return self.is_set() or paused.append(seconds)

    monkeypatch.setattr(calling, "open_backends", lambda config: {"claude": busy_at_first})
    asking = caller(backend="claude")
    asking._lines["claude"].stopped = NoSleep()
    assert [reply for _, reply in readers(asking, None, None)] == expected
    assert paused == pauses


@pytest.mark.parametrize("model", [{"backend": "auto"}, {"max_characters_per_call": 100}])
def test_settings_that_cannot_work_are_refused(caller, model):
    with pytest.raises(ConfigError, match=r"model\.ma"):
        caller(**model)
