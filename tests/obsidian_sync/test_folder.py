import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from memory_tiered.config import load_config
from memory_tiered.editing.author import Author
from memory_tiered.errors import MemoryTieredError
from memory_tiered.forget import forgetting
from memory_tiered.records import entries, vault
from memory_tiered.report import Report
from memory_tiered.storage import backups
from memory_tiered.transfer import restoring
from obsidian_sync import how_to_open, sync, writer
from obsidian_sync.folder import is_conflict_copy
from obsidian_sync.mirror import VaultError
from tests.support import vault_checker
from tests.support.stores import open_store


def test_nothing_new_writes_nothing_and_one_change_only_what_shows_it(world, filled):
    before, store_before = filled.stamps(), world.store.conn.total_changes
    assert +filled.sync().counts == {}
    assert (filled.stamps(), world.store.conn.total_changes) == (before, store_before)
    world.change("L2-4", "The staging port is 7070.")
    filled.sync()
    written = {
        str(path.relative_to(filled.root)) for path, stamp in filled.stamps().items() if before.get(path) != stamp
    }
    assert written == set(filled.mentions("7070"))
    assert vault_checker.faults(filled.root) == []


def test_a_dry_run_counts_and_writes_nothing(world, filled):
    filled.edit("L2-4", "8080", "9090")
    before, report = filled.stamps(), Report("sync")
    with open_store(dry_run=True, now=world.store.clock) as copy:
        sync(copy, report)
    assert filled.stamps() == before
    assert world.get("L2-4").version == 1
    assert +report.counts == +filled.sync().counts


def test_a_name_follows_its_title_unless_the_person_links_to_it(world, vault):
    main = vault.inside_obsidian()
    world.add("The staging port is 8080.")
    world.add("Backups run on Sundays.")
    vault.sync()
    (main / "Plan.md").write_text(f"See [[{vault.path('L2-1').stem}]].")
    world.change("L2-1", "The staging port is 7070.")
    world.change("L2-2", "Backups run on Mondays.")
    vault.sync()
    assert vault.path("L2-1").stem == "The staging port is 8080 (L2-1)"
    assert vault.path("L2-2").stem == "Backups run on Mondays (L2-2)"
    assert vault_checker.faults(vault.root) == []


@pytest.mark.parametrize("place", ["Memory/Mine/Ports.md", "Elsewhere/Ports.md"])
def test_a_moved_note_is_followed_to_the_end(world, vault, place):
    moved = vault.inside_obsidian() / place
    world.add("The staging port is 8080.")
    vault.sync()
    vault.edit("L2-1", "8080", "9090")
    moved.parent.mkdir()
    vault.path("L2-1").rename(moved)
    vault.sync()
    assert world.get("L2-1").version == 2
    world.change("L2-1", "The staging port is 7070.")
    vault.sync()
    assert "7070" in moved.read_text(encoding="utf-8")
    assert "[[Ports|L2-1]]" in vault.read("Home")
    assert not list(vault.root.glob("Lessons/*"))
    world.forget("L2-1")
    vault.sync()
    assert not moved.exists()


def test_links_that_obsidian_rewrote_are_no_edit(filled):
    old = filled.path("L2-1")
    old.rename(old.with_name("Packages.md"))
    for path in filled.root.rglob("*.md"):
        path.write_text(path.read_text(encoding="utf-8").replace(f"[[{old.stem}|", "[[Packages|"), encoding="utf-8")
    assert +filled.sync().counts == {}
    assert vault_checker.faults(filled.root) == []


def test_the_persons_files_and_settings_are_never_touched(world, vault):
    main = vault.inside_obsidian()
    names = [
        ".obsidian/app.json",
        "Review.md",
        "Memory/Home.md",
        "Memory/Memory.base",
        "Memory/Lessons/Use uv (L2-1).md",
    ]
    for name in names:
        (main / name).parent.mkdir(parents=True, exist_ok=True)
        (main / name).write_text("mine")
    world.add("Use uv.")
    vault.sync()
    assert "[[Memory/Review|" in vault.read("Home - 2")
    world.forget("L2-1")
    vault.sync()
    assert [(main / name).read_text() for name in names] == ["mine"] * len(names)


@pytest.mark.parametrize(
    "suffix", [" (Conflicted copy phone 202605101200)", ".sync-conflict-20260510-ABC", " 2", "-PC"]
)
def test_a_conflict_copy_is_not_an_edit(world, filled, suffix):
    path = filled.path("L2-4")
    copy = path.with_stem(path.stem + suffix)
    copy.write_text(filled.read("L2-4").replace("8080", "9090"), encoding="utf-8")
    assert +filled.sync().counts == {}
    world.forget("L2-4")
    assert "conflict copies" in filled.sync().problems[0]
    assert filled.sync().problems == []
    assert copy.exists()


def test_an_offloaded_note_waits_and_then_catches_up(world, filled):
    path, content = filled.path("L2-4"), filled.read("L2-4")
    placeholder = path.rename(path.with_name(f".{path.name}.icloud"))
    assert +filled.sync().counts == {}
    world.change("L2-4", "The staging port is 7070.")
    assert "offloaded" in filled.sync().problems[0]
    assert not list(filled.root.rglob("*(L2-4).md"))
    placeholder.unlink()
    path.write_text(content, encoding="utf-8")
    filled.sync()
    assert "7070" in filled.path("L2-4").name
    assert vault_checker.faults(filled.root) == []


def test_a_missing_parent_is_reported_and_a_missing_folder_comes_back(world, vault):
    main = vault.inside_obsidian()
    world.add("Use uv.")
    vault.sync()
    before = vault.contents()
    shutil.rmtree(main)
    with pytest.raises(MemoryTieredError, match="not mounted"):
        vault.sync()
    assert not main.exists()
    main.mkdir()
    (main / ".obsidian").mkdir()
    vault.sync()
    assert vault.contents() == before


def test_another_stores_vault_is_left_alone(filled, home):
    before, report = filled.stamps(), Report("sync")
    with open_store(load_config(db=home / "other.db"), create=True) as other:
        sync(other, report)
    assert "another store" in report.problems[0]
    assert filled.stamps() == before


def test_forgotten_words_leave_every_page_name_and_link(world, filled):
    session = world.session("Ask zebrafish for access", times=["2026-04-01T10:00:00Z"], project="zebrafish")
    world.principle("Ask for access early.", [world.learn_from(session, "zebrafish grants access."), "L2-1"])
    filled.sync()
    filled.append("zebrafish (project)", "\nzebrafish pays late.\n")
    filled.sync()
    filled.append("L2-5", "\nA note on zebrafish that no sync has read.\n")
    forgetting.apply(world.store, forgetting.preview(world.store, Author(), project="zebrafish"))
    assert b"zebrafish" not in world.store.config.db.read_bytes()
    filled.sync()
    assert filled.mentions("zebrafish") == []
    assert b"zebrafish" not in world.store.config.db.read_bytes()
    assert not list(filled.root.rglob("2026-04-01*"))
    assert vault_checker.faults(filled.root) == []


def test_a_link_of_the_persons_does_not_keep_an_erased_title(world, vault):
    world.add("Ask zebrafish for access.")
    vault.sync()
    (vault.root / "Plan.md").write_text(f"[[{vault.path('L2-1').stem}]]")
    world.correct("L2-1", "Ask")
    with world.store.write() as conn:
        conn.execute("DELETE FROM versions WHERE version = 1")
    vault.sync()
    assert vault.mentions("zebrafish") == ["Plan.md"]


def test_a_forgotten_inbox_note_stays_forgotten(world, filled):
    (filled.root / "Memory inbox" / "a.md").write_text("Zebrafish grants access.")
    filled.sync()
    world.forget("L2-5")
    assert "yours to delete" in filled.sync().problems[0]
    assert filled.mentions("Zebrafish") == ["Memory inbox/a.md"]


def test_a_project_that_becomes_sealed_leaves_and_can_return(world, filled):
    filled.append("L2-3", "\nMy remark.\n")
    world.configure(sealed=["blog"])
    world.add("The blog has drafts.", project="blog")
    filled.sync()
    assert [name for word in ("blog", "stale cache", "drifted", "My remark") for name in filled.mentions(word)] == []
    assert vault_checker.faults(filled.root) == []
    world.configure(sealed=[])
    filled.sync()
    assert filled.read("L2-3").endswith("My remark.\n")


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize("files", [1, 3])
def test_a_sync_that_is_cut_short_is_made_good(world, filled, monkeypatch, files, recorded):
    real, left = writer.write_if_changed, iter(range(files))

    def write_some(path, data):
        if next(left, None) is None:
            raise OSError("disk full")
        return real(path, data)

    world.change("L2-1", "Install packages with bun.")
    world.add("Backups run on Sundays.")
    with monkeypatch.context() as patch:
        patch.setattr(writer, "write_if_changed", write_some)
        if not recorded:  # as after SIGKILL
            patch.setattr(vault.WrittenFiles, "save", lambda *_: None)
        with pytest.raises(VaultError, match="disk full"):
            filled.sync()
    assert filled.sync().problems == []
    mended = filled.contents()
    shutil.rmtree(filled.root)
    filled.sync()
    assert mended == filled.contents()
    assert vault.own_parts(world.store) == {}


def test_an_edit_made_during_a_sync_is_not_overwritten(world, filled, monkeypatch):
    real = writer.Writer.write

    def edit_first(*arguments):
        filled.append("L2-4", "\nTyped just now.\n")
        real(*arguments)

    world.change("L2-4", "The staging port is 7070.")
    with monkeypatch.context() as patch:
        patch.setattr(writer.Writer, "write", edit_first)
        filled.sync()
    filled.sync()
    assert "7070" in filled.read("L2-4")
    assert filled.read("L2-4").endswith("Typed just now.\n")


@pytest.mark.parametrize("damaged", [False, True])
def test_notes_written_after_a_backup_are_no_edits_once_it_is_restored(world, filled, damaged):
    config, before = world.store.config, filled.contents()
    backup = backups.save(world.store.conn, config, "test")
    world.change("L2-4", "The staging port is 7070.")
    world.add("Backups run on Sundays.")
    filled.sync()
    world.close()
    if damaged:
        config.db.write_bytes(b"damaged" * 1000)
    restoring.restore(config, backup)
    assert filled.sync().problems == []
    assert world.get("L2-4").version == 1
    if damaged:  # its note is all that is left of the new entry, so the person is asked first
        filled.edit("Review", "[ ] No", "[x] No")
        filled.sync()
        filled.sync()
    assert filled.contents() == before


@pytest.mark.processes
def test_many_processes_at_once(world, filled, cli):
    filled.edit("L2-4", "8080", "9090")
    texts = ["Tabs are banned.", "Meetings start at ten.", "Logs rotate weekly.", "Anna owns billing."]
    with ThreadPoolExecutor(len(texts)) as pool:
        assert [done.stderr for done in pool.map(lambda text: cli("add", text), texts)] == [""] * len(texts)
    assert world.get("L2-4").version == 2
    assert len(list(filled.root.glob("Lessons/*"))) == len(entries.current(world.store, "L2")) == 8
    assert vault_checker.faults(filled.root) == []


def test_how_to_open(world, vault):
    assert "picker hides it" in how_to_open(world.store.config)
    vault.inside_obsidian()
    assert how_to_open(world.store.config).endswith("%2FMain%2FMemory%2FHome.md")


def test_a_title_that_speaks_of_conflicts_makes_no_conflict_copy():
    assert not is_conflict_copy("Lessons/Handle edge cases (conflicts, splits) (L2-9).md")
    assert is_conflict_copy("Lessons/Handle edge cases (L2-9) (conflicted copy).md")
