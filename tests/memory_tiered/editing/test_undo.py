import pytest

from memory_tiered.editing import edits, undo
from memory_tiered.editing.author import Author
from memory_tiered.errors import NotFoundError
from memory_tiered.records import entries, versions

pytestmark = pytest.mark.usefixtures("on_10_march")


SQUASH, KEEP = "Always squash commits in this repo.", "Never squash commits in this repo."


def test_a_night_is_taken_back_and_not_done_again(world, cli):
    world.talk("one", SQUASH, "OK.")
    world.whole_night()
    before = world.lesson_with("squash")
    world.move_to("2026-03-12")
    world.talk("two", KEEP, "OK.", "Always use pnpm in this repo.", "OK.")
    world.whole_night()
    assert world.lesson_texts() == [KEEP, "Always use pnpm in this repo."]

    assert "pnpm" in cli("undo", "--night", "2026-03-12", "--dry-run").stdout
    done = cli.json("undo", "--night", "2026-03-12")

    assert done == {"night": "2026-03-12", "ended": ["L2-2"], "restored": ["L2-1"], "kept": []}
    after = world.get("L2-1")
    assert (after.text, after.date, after.sources) == (before.text, before.date, before.sources)
    assert len(entries.current(world.store, "L1")) == 2
    world.move_to("2026-03-13")
    world.talk("two", "Now the next task.", "Done.")
    world.whole_night()
    assert world.lesson_texts() == [SQUASH]
    again = undo.undo_night(world.store, "2026-03-12")
    assert again.ended == again.restored == again.kept == []
    assert world.get("L2-1").sources == before.sources


def test_a_later_edit_or_confirmation_wins(world):
    world.talk("one", SQUASH, "OK.", "Always use pnpm in this repo.", "OK.", "Never commit generated files.", "OK.")
    world.whole_night()
    edits.set_pinned(world.store, Author(), world.lesson_with("pnpm").id, True)
    world.move_to("2026-03-11")
    world.talk("two", SQUASH, "OK.")
    world.whole_night()
    assert len(undo.undo_night(world.store, "2026-03-10").kept) == 2
    assert world.lesson_texts() == [SQUASH, "Always use pnpm in this repo."]


def test_evidence_of_that_night_no_longer_counts(world):
    for day in ("2026-03-10", "2026-03-11"):
        world.move_to(day)
        world.talk(day, SQUASH, "OK.")
        world.whole_night()
    assert world.lesson_with("squash").evidence_count == 2
    undo.undo_night(world.store, "2026-03-11")
    assert world.lesson_with("squash").evidence_count == 1


def test_a_summary_that_a_model_rewrote_comes_back_and_still_follows_its_session(world):
    world.talk("one", "Tidy the billing report.", "It is tidy.")
    world.night("harvest")
    before = world.get("L1-1").text
    world.store.night = world.day
    versions.revise(world.store, "L1-1", "refine", "model", text="Nonsense.")
    world.store.night = None
    undo.undo_night(world.store, world.day)
    assert world.get("L1-1").text == before
    assert versions.is_open_to_night(world.store, world.get("L1-1"))


def test_an_unknown_night_names_the_latest(world):
    world.whole_night()
    with pytest.raises(NotFoundError, match="2026-03-10"):
        undo.undo_night(world.store, "2026-03-09")
