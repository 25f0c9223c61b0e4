"""What becomes of the lessons and drafts that format 1's rules made."""

import sqlite3
from contextlib import closing

import pytest

from memory_tiered.editing import edits, old_extracts, undo
from memory_tiered.editing.author import Author
from memory_tiered.records import entries, versions
from memory_tiered.report import Report
from memory_tiered.transcript import Citation
from memory_tiered.transfer import archive
from pipelines.promote.claims import claim_of
from pipelines.promote.filing import Filer
from pipelines.promote.proposals import Proposal
from tests.support.released import unpack_store

RULE = "Always sign the release tags."
JUNK = ["The narrow version of the sidebar.", "No, the importer gets the other queue.", "Basically a marker file."]


@pytest.fixture
def old(world):
    """A rule, three guesses and a draft, a week before the upgrade."""
    world.move_to("2026-03-02")
    lessons = [world.learn_from(world.say(text), text) for text in (RULE, *JUNK)]
    world.draft(*lessons[1:])
    old_extracts.mark_all(world.store)
    world.move_to("2026-03-09")
    return world


def test_the_first_night_ends_what_the_rules_would_not_make_and_hides_no_turn(old, query):
    counts = old.night()["promote"].counts
    assert (counts["old lessons retired"], counts["old drafts retired"]) == (3, 1)
    assert (old.lesson_texts(), old.entries("L3")) == ([RULE], [])
    assert {hit["tier"] for hit in query.json("search", "importer queue")} == {"L1"}
    assert not +old.night()["promote"].counts


@pytest.mark.parametrize("day", ["2026-03-02", "2026-03-09"])
def test_undo_brings_them_back_for_good(old, day):
    old.move_to(day)
    old.night()
    undo.undo_night(old.store, day)
    old.move_to("2026-03-10")
    old.night()
    assert set(old.lesson_texts()) >= set(JUNK)
    assert old.get("L3-1").status == "current"


@pytest.mark.parametrize(
    "vouch",
    [
        lambda world: world.pin("L2-2"),
        lambda world: world.correct("L2-2", "The sidebar is narrow on tablets."),
        lambda world: edits.give_feedback(world.store, Author(), "L2-2", "helped"),
        lambda world: versions.revise(world.store, "L2-2", "refine", "model", text="The sidebar is narrow on tablets."),
    ],
)
def test_what_someone_vouched_for_is_spared(old, vouch):
    vouch(old)
    old.night()
    assert [lesson.id for lesson in old.lessons()] == ["L2-1", "L2-2"]


def test_a_stump_gives_way_to_the_whole_sentence(world):
    world.talk("a", "Always use approx. 4 workers for the importer.")
    world.night("harvest")
    world.learn("Always use approx.", "L1-1.1")
    world.store.conn.execute("UPDATE sessions SET extracted = revision")
    old_extracts.mark_all(world.store)
    world.night()
    assert world.lesson_texts() == ["Always use approx. 4 workers for the importer."]


def test_a_model_may_learn_the_very_same_words_again(world):
    turn = f"{world.say(JUNK[0])}.1"
    proposal = Proposal(JUNK[0], "fact", "said", (Citation(turn, JUNK[0]),), lasting=True)

    def file(actor):
        with world.store.write():
            Filer(world.store, Report("promote")).file(claim_of(world.store, proposal, actor))

    file("extract")
    old_extracts.mark_all(world.store)
    world.night()
    assert world.lessons() == []
    file("model")
    file("model")
    assert [(lesson.text, lesson.actor) for lesson in world.lessons()] == [(JUNK[0], "model")]


def test_a_new_store_has_nothing_to_check(world):
    world.learn_from(world.say(JUNK[0]), JUNK[0])
    world.night()
    assert world.lesson_texts() == [JUNK[0]]


@pytest.mark.parametrize("way", ["upgrade", "restore", "archive"])
def test_every_way_in_from_format_1_is_checked(way, world, home, cli, tmp_path):
    file = unpack_store(home) / "memory.db"
    if way != "upgrade":
        file = file.rename(tmp_path / "old.db")
    if way == "restore":
        cli("restore", str(file), "--yes")
    if way == "archive":
        archive.load(world.store, archive_of(file))
    assert old_extracts.are_waiting(world.store)
    world.night("promote")
    assert not old_extracts.are_waiting(world.store)
    assert entries.current(world.store, "L2")


def archive_of(file):
    """As version 1 wrote it."""
    with closing(sqlite3.connect(file)) as conn:
        conn.row_factory = sqlite3.Row
        present = {row["name"] for row in conn.execute("SELECT name FROM sqlite_master")}
        tables = [table for table in archive.TABLES if table in present]
        rows = [{"table": name, "row": dict(row)} for name in tables for row in conn.execute(f"SELECT * FROM {name}")]
    lines = [{"format": "memory-tiered archive", "version": 1}, *rows, {"rows": len(rows)}]
    return [(f"line {n}", line) for n, line in enumerate(lines, 1)]
