"""The sync that follows an edit, which does not look through the folder."""

import pytest

from memory_tiered.records import entries
from memory_tiered.report import Report
from obsidian_sync import catalog, folder, sync, writer


def touch_up(world):
    report = Report("sync")
    sync(world.store, report, whole=False)
    return report


def test_it_looks_only_at_the_notes_that_it_writes(world, filled, monkeypatch):
    for number in range(30):
        world.add(f"Service {number} listens on port {8000 + number}.", project="blog")
    filled.sync()
    looked_at, stamp = set(), folder._stamp
    monkeypatch.setattr(folder, "_stamp", lambda path: looked_at.add(path) or stamp(path))
    world.add("Backups run on Sundays.", project="blog")
    touch_up(world)
    assert "Backups run on Sundays" in filled.read("Home")
    assert len(looked_at) < 10
    assert not filled.sync().counts["notes written"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda world: world.add("Backups run on Sundays."),
        lambda world: world.add("Backups run on Sundays.", project="new"),
        lambda world: world.change("L2-1", "Install packages with bun."),
        lambda world: world.end("L2-2"),
        lambda world: world.session("Move the blog", times=["2026-05-11T10:00:00Z"], project="blog"),
    ],
)
@pytest.mark.parametrize("moved", [None, "L2-3", "Home"])
def test_it_leaves_what_a_whole_sync_would(world, filled, edit, moved):
    if moved:
        filled.path(moved).rename(filled.root / "Mine.md")
        filled.sync()
    edit(world)
    touch_up(world)
    written = filled.contents()
    world.store.set_state("vault.settings", "")
    filled.sync()
    assert filled.contents() == written


def test_no_hand_edit_is_written_over(world, filled):
    filled.append("L2-2", "\nAsk Dana first.\n")
    filled.edit("L2-4", "8080", "9090")
    world.end("L2-2")
    touch_up(world)
    assert "Ask Dana first." in filled.read("L2-2")
    filled.sync()
    assert entries.get(world.store, "L2-4").text == "The staging port is 9090."


def test_a_vault_that_is_written_in_batches_is_the_same(world, filled, monkeypatch):
    whole = filled.contents()
    monkeypatch.setattr(catalog, "_KEPT_IN_MEMORY", 2)
    monkeypatch.setattr(writer, "_SAVED_AT_ONCE", 3)
    for path in filled.root.rglob("*.md"):
        path.unlink()
    filled.sync()
    assert filled.contents() == whole
    assert not filled.sync().counts["notes written"]
