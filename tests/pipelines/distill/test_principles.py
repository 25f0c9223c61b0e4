"""Principles, written by a model."""

import pytest

from memory_tiered.records import pending
from pipelines.distill import clusters
from pipelines.distill import principles as principles_module
from tests.support.chat_model import lesson, principle

WAITS = [
    "Never use fixed sleeps in Playwright tests.",
    "Always wait for the network to be idle in Playwright tests.",
    "Always poll the job status in Playwright tests.",
]


def teach_waits(world, model):
    for number, text in enumerate(WAITS, 2):
        world.talk(f"s{number}", text, day=f"2026-03-0{number}")
    model.lessons = {text: lesson(text, f"{text} Runners are slow.") for text in WAITS}
    model.principles = [principle("L2-1", "L2-2", "L2-3")]


def test_extracts_and_drafts_are_upgraded_in_place(world, model):
    teach_waits(world, model)
    model.use(backend="none")
    world.night()
    before = [entry.id for entry in world.entries()]
    model.use()
    world.night()
    assert [entry.id for entry in world.entries()] == before
    assert all(each.text.endswith("Runners are slow.") for each in world.lessons())
    assert [(each.kind, each.applies) for each in world.entries("L3")] == [("principle", "Writing a wait")]


@pytest.mark.parametrize("principles", [[], [principle("L2-1", "L2-2")], [principle("L2-1", "L2-8", "L2-9")]])
def test_there_may_be_no_principle_and_one_needs_three_real_lessons(world, model, principles):
    teach_waits(world, model)
    model.principles = principles
    world.night()
    calls = len(model.prompts)
    world.night()
    assert (world.entries("L3"), len(model.prompts)) == ([], calls)


def test_a_principle_is_revised_only_when_its_lessons_changed(world, model):
    teach_waits(world, model)
    world.night()
    model.principles = [principle(id="L3-1", statement="Wait for a state, never for a time.")]
    world.add("Invoices are numbered by year")
    world.night()
    assert world.entries("L3")[0].version == 1
    world.change("L2-1", "Never use sleeps or timers in Playwright tests.")
    assert world.entries("L3")[0].flagged
    world.night()
    assert [(each.text, each.flagged) for each in world.entries("L3")] == [
        ("Wait for a state, never for a time.", False)
    ]


def test_a_model_comes_to_see_every_lesson_though_few_are_held_at_once(world, model, monkeypatch):
    monkeypatch.setattr(clusters, "MOST_LESSONS", 3)
    monkeypatch.setattr(principles_module, "_OLD_UNSEEN", 2)
    held, index_of = [], clusters.index_of
    monkeypatch.setattr(clusters, "index_of", lambda store, some: held.append(len(some)) or index_of(store, some))
    for number in range(9):
        world.add(f"Service {number} listens on port {8000 + number}.")
    world.night()
    assert (len(pending.distilled(world.store)), max(held)) == (9, 5)


def test_the_cap_keeps_calls_for_principles_and_the_backlog_drains(world, model):
    teach_waits(world, model)
    for number in range(11):
        world.talk(f"old{number}", f"Look at ticket {number}", day="2026-01-05", project=f"p{number}")
    model.use(max_calls_per_night=6)
    world.night()
    assert len(model.prompts) == 6
    assert world.entries("L3")[0].kind == "principle"
    assert [world.night()["promote"].counts["sessions awaiting the model"] for _ in range(2)] == [4, 0]
