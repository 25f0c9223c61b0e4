"""Pinning and ending an entry by a property of its note."""

from memory_tiered.editing import edits
from memory_tiered.editing.author import Author


def tick(vault, entry, box, value="true"):
    vault.edit(entry, f"memory_{box}: {'false' if value != 'false' else 'true'}", f"memory_{box}: {value}")


def test_each_box_works_both_ways(world, filled):
    tick(filled, "L2-1", "pinned")
    tick(filled, "L3-1", "ended", "True")
    filled.sync()
    assert (world.get("L2-1").pinned, world.get("L3-1").status) == (True, "ended")
    tick(filled, "L2-1", "pinned", "false")
    tick(filled, "L3-1", "ended", "false")
    filled.sync()
    assert (world.get("L2-1").pinned, world.get("L3-1").status) == (False, "current")
    assert "memory_ended" not in filled.read("L1-1")


def test_a_tick_and_a_new_text_are_both_taken(world, filled):
    for value, old, new, status in [("true", "8080", "9090", "ended"), ("false", "9090", "7070", "current")]:
        tick(filled, "L2-4", "ended", value)
        note = filled.path("L2-4")
        note.write_text(filled.read("L2-4").replace(f"{old}.\n\n<!-- /", f"{new}.\n\n<!-- /"), encoding="utf-8")
        filled.sync()
        assert (world.get("L2-4").status, world.get("L2-4").text) == (status, f"The staging port is {new}.")


def test_an_older_copy_of_a_note_undoes_nothing(world, filled):
    unticked = filled.read("L2-1")
    tick(filled, "L2-1", "pinned")
    ticked = filled.read("L2-1")
    filled.sync()
    filled.path("L2-1").write_text(unticked, encoding="utf-8")
    filled.sync()
    assert world.get("L2-1").pinned
    edits.set_pinned(world.store, Author(), "L2-1", False)
    filled.sync()
    filled.path("L2-1").write_text(ticked, encoding="utf-8")
    filled.sync()
    assert not world.get("L2-1").pinned
    assert "memory_pinned: false" in filled.read("L2-1")


def test_a_box_that_says_neither_is_put_back_and_an_ended_entry_takes_no_pin(world, filled):
    tick(filled, "L2-1", "ended", "maybe")
    tick(filled, "L2-2", "ended")
    filled.sync()
    assert "memory_ended: false" in filled.read("L2-1")
    tick(filled, "L2-2", "pinned")
    assert "has ended" in filled.sync().problems[0]
    assert "memory_pinned: false" in filled.read("L2-2")


def test_tables_that_an_earlier_release_wrote_get_the_boxes(world, filled):
    tables = filled.root / "Memory.base"
    now = tables.read_text(encoding="utf-8")
    before = now.replace("note.memory_pinned, note.memory_ended, ", "")
    for box in ("pinned", "ended"):
        before = before.replace(f'  note.memory_{box}:\n    displayName: "{box.title()}"\n', "")
    assert "pinned" not in before
    tables.write_text(before, encoding="utf-8")
    world.add("Deploy on Mondays.")
    filled.sync()
    assert tables.read_text(encoding="utf-8") == now
