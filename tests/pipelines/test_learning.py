"""`learn`: the agent in front of the person as the model, by command and over MCP."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from memory_tiered.records import sessions
from pipelines import learning
from tests.support import fake_model
from tests.support.shell import call, result
from tests.support.tools import call_tool

RULES = ["fine, but never squash here", "and always sign tags then", "well never ship on Friday"]


@pytest.fixture
def shop(world, monkeypatch):
    """Three sessions here, whose rules only a model finds, and one in another project."""
    folder = world.repository("shop")
    for number, text in enumerate(RULES, 1):
        world.talk(f"s{number}", f"Why is it so?\n{text}?".replace("\n", " "), project=folder, day=f"2026-03-0{number}")
    world.talk("other", "Why so? The walrus must always be fed?", project=world.repository("blog"))
    monkeypatch.chdir(folder)
    return folder


def reply_to(request):
    return json.dumps(fake_model.reply(request["prompt"]))


def catch_up(cli, *options):
    prompts = []
    while request := cli.json("learn", "next", *options):
        assert set(request) == {"id", "system", "prompt", "schema"}
        cli("learn", "submit", request["id"], input=reply_to(request))
        prompts.append(request["prompt"])
        assert len(prompts) < 20
    return prompts


def test_it_covers_sessions_merging_principles_and_reports_of_this_project(world, shop, cli, query):
    prompts = catch_up(cli)
    marks = ("Write the lessons", "Proposals:", "Principles that", "<report n=")
    assert [mark for each in prompts for mark in marks if mark in each] == list(marks)
    assert "walrus" not in "".join(prompts)
    assert [(each.project, each.actor) for each in world.lessons()] == [("shop", "model")] * 3
    assert [each.kind for each in world.entries("L3")] == ["principle"]
    assert query.json("search", "squash", "--tier", "L2")
    assert any("squash" in note.name for note in world.store.config.vault.rglob("*(L2-*"))
    assert "Nothing waits" in cli("learn", "next").stdout
    assert "walrus" in catch_up(cli, "--all")[0]


def test_the_tools_mirror_the_commands(world, shop):
    while request := json.loads(call_tool("learn_next")):
        assert "Taken" in call_tool("learn_submit", id=request["id"], reply=json.loads(reply_to(request)))
    assert len(world.lessons()) == 3


def test_it_is_given_what_a_backend_would_be(world, shop, cli):
    world.configure(model={"backend": "command", "command": [sys.executable, fake_model.__file__]})
    shown = cli("run", "--dry-run").stdout
    request = cli.json("learn", "next")
    assert f"{request['system']}\n\n{request['prompt']}" in shown


@pytest.mark.parametrize("setting", ["sealed", "exclude"])
def test_no_sealed_or_excluded_session_is_shown(world, shop, cli, setting):
    world.night()
    world.configure(**{setting: ["blog"]})
    assert "walrus" not in "".join(catch_up(cli, "--all"))


def test_a_reply_is_not_stored_once_its_project_is_sealed_or_its_session_forgotten(world, shop, cli, home):
    request = cli.json("learn", "next")
    world.configure(sealed=["shop"])
    assert "sealed" in cli("learn", "next", "--all", code=1).stderr
    assert "sealed" in cli("learn", "submit", request["id"], input=reply_to(request), code=1).stderr
    assert cli.json("learn", "submit", request["id"], input=reply_to(request), cwd=home)["counts"] == {}
    request = cli.json("learn", "next", "--all", cwd=home)
    world.forget("other")
    assert "lapsed" in cli("learn", "submit", request["id"], input=reply_to(request), cwd=home, code=1).stderr


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("", "no JSON"),
        ('{"lessons": [', "cut off"),
        ('{"lessons": [{"kind": "tip"}], "summaries": []}', "lessons.0.kind"),
    ],
)
def test_a_faulty_reply_is_named_and_can_be_sent_again(world, shop, cli, reply, fault):
    request = cli.json("learn", "next")
    assert fault in cli("learn", "submit", request["id"], input=reply, code=1).stderr
    assert cli.json("learn", "submit", request["id"], input=reply_to(request))["counts"]["lessons proposed"] == 3


def test_an_invented_quote_is_dropped(world, shop, cli):
    request = cli.json("learn", "next")
    counts = cli.json("learn", "submit", request["id"], input=reply_to(request).replace("squash", "rebase"))["counts"]
    assert (counts["lessons proposed"], counts["proposals dropped as unfounded"]) == (2, 1)


def test_two_agents_get_different_work_and_one_that_stops_holds_nothing_back(world, shop, cli):
    first, second, third = (cli.json("learn", "next", "--all")["id"] for _ in range(3))
    assert first != second
    assert third == first
    catch_up(cli, "--all")
    assert sessions.awaiting_model(world.store) == []


def test_a_second_reply_and_a_night_store_nothing_twice(world, shop, cli):
    world.configure(model={"backend": "command", "command": [sys.executable, fake_model.__file__]})
    while request := cli.json("learn", "next"):
        if "<session n=" not in request["prompt"]:
            world.night()
        cli("learn", "submit", request["id"], input=reply_to(request))
        before = world.entries()
        assert cli.json("learn", "submit", request["id"], input=reply_to(request))["counts"] == {}
        assert world.entries() == before
    assert [(each.project, each.version) for each in world.lessons() if each.project == "shop"] == [("shop", 1)] * 3


@pytest.mark.processes
def test_two_agents_and_a_night_at_once(world, shop, cli):
    world.configure(model={"backend": "command", "command": [sys.executable, fake_model.__file__]})
    with ThreadPoolExecutor() as pool:
        for each in [pool.submit(catch_up, cli, "--all"), pool.submit(catch_up, cli, "--all"), pool.submit(cli, "run")]:
            each.result()
    assert [each.evidence_count for each in world.lessons()] == [1] * 4
    assert len(world.entries("L3")) == 1


def test_a_smaller_request_can_be_asked_for(world, shop, cli):
    world.talk(
        "long", *(f"Step {number} of the work is to be done." for number in range(600)), project=shop, day="2026-04-01"
    )
    cli.json("learn", "next")
    sizes = [len(each) for each in catch_up(cli, "--max-characters", "8000")]
    assert len(sizes) > 6
    assert max(sizes) < 10_000


def test_it_never_runs_in_a_chat_that_others_may_read(world, shop, cli, write):
    world.configure(hermes_shared_chats=True)
    assert "Other people" in cli("learn", "next", env={"HERMES_SESSION_PLATFORM": "telegram"}, code=1).stderr
    assert cli.json("learn", "next", env={"HERMES_SESSION_PLATFORM": "cli"})


@pytest.mark.parametrize(
    "step",
    [
        call("c", "~/.memory-tiered/bin/memory-tiered learn submit 12ab <<EOF\nAlways feed the walrus\nEOF"),
        {"type": "tool_use", "id": "c", "name": "mcp__memory-tiered__learn_next", "input": {}},
    ],
)
def test_a_session_in_which_an_agent_learned_is_no_evidence(world, step):
    learned = [("assistant", [step]), ("user", [result("c", "walrus error", 1)]), ("assistant", "The walrus is fed.")]
    world.claude("only", ("user", "catch up my memory"), ("assistant", "I will."), *learned)
    later = [("user", "Remember that our queue is Kafka."), ("assistant", "The walrus needs Kafka.")]
    world.claude("more", ("user", "catch up my memory"), *learned, *later)
    world.night()
    (stored,) = sessions.every(world.store)
    turns = [(turn.text, turn.independent) for turn in sessions.turns(world.store, stored.entry)]
    assert turns == [("Remember that our queue is Kafka.", True), ("The walrus needs Kafka.", False)]


def test_the_estimate_follows_the_history(world, shop):
    world.night("harvest")
    small = learning.estimate(world.store)
    world.talk("long", *(f"Step {number} of the work is to be done. " * 9 for number in range(1500)), project=shop)
    world.night("harvest")
    large = learning.estimate(world.store)
    assert (small.sessions, small.calls, large.sessions) == (4, 5, 5)
    assert 10 <= large.calls <= 16
    assert 150_000 < large.tokens < 300_000
