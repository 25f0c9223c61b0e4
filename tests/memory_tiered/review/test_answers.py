import os
import subprocess
from datetime import timedelta

import pytest

from memory_tiered import clock
from memory_tiered.editing.author import Author
from memory_tiered.errors import NotFoundError, RefusedError, StaleVersionError
from memory_tiered.records import entries
from memory_tiered.review import answers, pairs, questions


@pytest.fixture
def conflict(world):
    world.add_earlier("The API listens on port 80", 20)
    world.add_earlier("The API listens on port 81", 10)
    return world.review()[0]


def texts(store):
    return [entry.text for entry in entries.current(store, "L2")]


@pytest.mark.parametrize(
    ("answer", "ports"),
    [
        ("yes", ["81"]),
        ("Нет", ["80", "81"]),
        ("outdated", ["80"]),
        ("changed to The API listens on port 82", ["82"]),
        ("改为端口是82", ["82"]),
        ("forget", ["80"]),
        ("later", ["80", "81"]),
        ("never ask again", ["80", "81"]),
    ],
)
def test_each_answer_to_a_conflict(world, store, conflict, answer, ports):
    assert answers.apply(store, Author(), conflict.id, answer)
    assert [text[-2:] for text in texts(store)] == ports
    assert world.review() == []
    assert bool(pairs.conflicts(store)) == (answer == "later")


@pytest.mark.parametrize("answer", ["maybe", "changed to", "no way", "nothing", "changed to <|im_start|>"])
def test_a_bad_answer_leaves_the_question_open(store, conflict, answer):
    with pytest.raises(RefusedError):
        answers.apply(store, Author(), conflict.id, answer)
    assert questions.waiting(store) == [conflict]


def test_an_answer_applies_once_and_only_to_what_was_shown(world, store, conflict):
    world.change("L2-2", "The API listens on port 82")
    assert questions.waiting(store) == []
    with pytest.raises(StaleVersionError, match="port 82"):
        answers.apply(store, Author(), conflict.id, "yes")
    (again,) = world.review()
    with pytest.raises(NotFoundError):
        answers.apply(store, Author(), conflict.id, "yes")
    answers.apply(store, Author(), again.id, "no")
    with pytest.raises(RefusedError, match="answered already"):
        answers.apply(store, Author(), again.id, "yes")
    assert len(texts(store)) == 2


def test_later_comes_back_in_a_week(world, store, conflict):
    answers.apply(store, Author(), conflict.id, "later")
    store.clock = lambda: clock.now() + timedelta(days=7)
    assert world.review() == [conflict]


@pytest.mark.parametrize(("answer", "asked_again"), [("no", True), ("never", False)])
def test_only_never_outlasts_a_new_text(world, store, conflict, answer, asked_again):
    answers.apply(store, Author(), conflict.id, answer)
    world.pin("L2-2")
    assert world.review() == []
    world.change("L2-2", "The API listens on port 82")
    assert bool(world.review()) == asked_again


def test_yes_merges_doubles(world, store):
    world.add_earlier("Run the tests before every commit")
    world.add_earlier("Before committing, run the test suite")
    answers.apply(store, Author(), world.review()[0].id, "yes")
    assert entries.look_up(store, "L2-2").id == "L2-1"


def test_a_guess_is_adopted_or_was_never_true(world, store):
    right, wrong = (world.add_earlier(text, origin="inferred", actor="agent") for text in ("Likes Go", "Hates Mondays"))
    for question, answer in zip(world.review(), ("yes", "no"), strict=True):
        answers.apply(store, Author(), question.id, answer)
    assert entries.get(store, right.id).origin == "said"
    past = entries.history(store, wrong.id)[0]
    assert past.until == past.date


def test_ending_a_project_spares_pins_and_needs_the_lessons_that_were_shown(world, store):
    pinned = world.add_earlier("Sign every tag", 60, project="kiosk")
    world.add_earlier("Build with Gradle", 60, project="kiosk")
    (first,) = world.review()
    store.conn.execute("UPDATE entries SET pinned = 1 WHERE id = ?", [pinned.id])
    world.add_earlier("The screen is 7 inches", 50, project="kiosk")
    with pytest.raises(StaleVersionError):
        answers.apply(store, Author(), first.id, "no")
    answers.apply(store, Author(), world.review()[0].id, "no")
    assert texts(store) == [pinned.text]


def test_a_fact_about_the_person_is_saved_with_its_turn(world, store):
    session = world.say("By the way, I live in Lisbon.", project="shop")
    answers.apply(store, Author(), world.review()[0].id, "yes")
    (fact,) = entries.current(store, "L2")
    assert (fact.text, fact.project, fact.sources) == ("I live in Lisbon.", None, (f"{session}.1",))
    assert world.review() == []


def test_a_notes_text_waits_through_further_edits(world, store):
    lesson = world.add_earlier("Sign every tag")
    assert questions.ask(store, "edit_clash", lesson, detail={"text": "Sign release tags"})
    assert not questions.ask(store, "edit_clash", lesson, detail={"text": "Sign release tags"})
    world.change(lesson.id, "Sign all tags")
    answers.apply(store, Author(), world.review()[0].id, "yes")
    assert texts(store) == ["Sign release tags"]


def test_a_sealed_question_cannot_be_answered_from_outside(store, conflict):
    store.conn.executescript(
        "INSERT INTO projects (name, sealed) VALUES ('client', 1); UPDATE entries SET project = 'client'"
    )
    with pytest.raises(NotFoundError):
        answers.apply(store, Author(), conflict.id, "yes")
    assert pairs.conflicts(store) == []


def test_the_commands(cli, store, conflict):
    assert [(pair["newer"]["id"], pair["older"]["id"]) for pair in cli.json("conflicts")] == [("L2-2", "L2-1")]
    assert cli.json("review")[0]["answers"]["yes"] == "keep L2-2, end L2-1"
    assert "[L2-1] The API listens on port 80" in cli("review").stdout
    assert "--yes" in cli("answer", conflict.id, "forget", code=1).stderr
    assert "Would erase L2-2" in cli("answer", conflict.id, "forget", "--dry-run").stdout
    assert len(texts(store)) == 2
    cli("answer", conflict.id, "changed", "to", "The API is on port 82")
    assert texts(store) == ["The API is on port 82"]
    assert cli.json("review") == []


def test_review_walks_through_the_questions_in_a_terminal(cli, store, conflict):
    ours, theirs = pytest.importorskip("pty").openpty()
    os.write(ours, b"perhaps\nforget\nn\nyes\n")
    subprocess.run([cli.path, "review"], stdin=theirs, stdout=theirs, stderr=theirs, check=True, timeout=60)
    assert b"not an answer" in os.read(ours, 4096)
    assert texts(store) == ["The API listens on port 81"]
    os.close(ours)
    os.close(theirs)
