import os
import shutil
from datetime import date, datetime, timedelta
from unittest.mock import ANY

import pytest

from memory_tiered.config import load_config
from memory_tiered.records import vault
from memory_tiered.report import Report
from memory_tiered.storage import backups
from memory_tiered.transfer import restoring
from tests.support.stores import damage


def texts(cli):
    return [entry["text"] for entry in cli.json("list")]


def test_nightly_backups_are_rotated(world, store):
    world.add("Use tabs in Go files")
    for days in range(0, 150, 5):
        store.clock = lambda days=days: datetime(2026, 1, 1, 12).astimezone() + timedelta(days=days)
        world.change("L2-1", f"Indent Go files by {days}")
        restoring.back_up(store, Report("backup"))
    kept = [date.fromisoformat(file.stem[-10:]) for file in backups.existing(store.config)]
    assert [day.month for day in kept] == [3, 4, 4, 5, 5, 5, 5, 5, 5]
    assert restoring.inspect(backups.existing(store.config)[0]) == {"L2": 1}


@pytest.mark.parametrize(
    ("days", "event", "made"),
    [
        (1, lambda world: None, 0),
        (7, lambda world: None, 1),
        (1, lambda world: world.end("L2-1"), 1),
        (1, lambda world: vault.save_own_part(world.store, "home", vault.OwnPart("Ask Dana.")), 1),
        (1, lambda world: backups.existing(world.store.config)[0].unlink(), 1),
    ],
)
def test_a_store_is_copied_again_when_it_has_changed_or_after_a_week(world, days, event, made):
    world.move_to("2026-03-02")
    world.add("Use tabs in Go files")
    world.night("age", "review", "sync", "backup")
    world.move_to(f"2026-03-0{2 + days}")
    event(world)
    assert world.night("age", "review", "sync", "backup")["backup"].counts["backups made"] == made


def test_a_backup_that_was_killed_is_cleared_away_but_not_one_in_progress(world, store):
    world.add("Use tabs in Go files")
    store.config.backups.mkdir()
    old, new = (store.config.backups / f"memory-2026-01-0{day}.partial" for day in (1, 2))
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    restoring.back_up(store, Report("backup"))
    assert list(store.config.backups.glob("*.partial")) == [new]


@pytest.mark.parametrize("store_is_damaged", [False, True])
def test_a_restore_makes_no_false_edit_and_keeps_what_the_person_wrote_in_the_vault(cli, store_is_damaged):
    cli("add", "Use tabs in Go files")
    (saved,) = cli.json("backup")
    (note,) = load_config().vault.rglob("*(L2-1).md")
    note.write_bytes(note.read_bytes() + b"\nAsk the linter first.\n")
    cli("change", "L2-1", "Use spaces in Go files")
    if store_is_damaged:
        damage(load_config().db)
    cli("restore", saved, "--yes")
    cli("run")
    assert [version["text"] for version in cli.json("history", "L2-1")] == ["Use tabs in Go files"]
    assert cli.json("review") == []
    (note,) = load_config().vault.rglob("*(L2-1)*.md")
    assert (b"Ask the linter first." in note.read_bytes(), b"spaces" in note.read_bytes()) == (True, False)


def test_restore_keeps_what_it_replaces_and_reuses_no_id(cli, query):
    cli("add", "Use tabs in Go files")
    (saved,) = cli.json("backup")
    cli("change", "L2-1", "Use spaces in Go files")
    cli("add", "Invoices are numbered by year")
    assert "--yes" in cli("restore", saved, code=1).stderr
    kept = cli("restore", saved, "--yes").stdout.split()[-1]
    cli("run")
    assert texts(cli) == ["Use tabs in Go files"]
    assert query("search", "invoices").stdout == ""
    assert not [file for file in load_config().vault.rglob("*.md") if "Invoices" in file.read_text(encoding="utf-8")]
    assert cli.json("add", "Deploy on Mondays")["id"] == "L2-3"
    cli("restore", kept, "--yes")
    assert texts(cli) == ["Use spaces in Go files", "Invoices are numbered by year"]


@pytest.mark.parametrize("spoil", [damage, lambda file: file.write_text("notes"), lambda file: file.write_bytes(b"")])
def test_a_bad_backup_is_refused(cli, home, spoil):
    cli("add", "Use tabs in Go files")
    (saved,) = cli.json("backup")
    spoil(home / saved)
    before = load_config().db.read_bytes()
    assert cli("restore", saved, "--yes", code=1).stderr.count("\n") == 1
    assert load_config().db.read_bytes() == before
    assert "newest backup" in cli("doctor", code=1).stdout
    cli("doctor", "--fix")


@pytest.mark.parametrize("store_is_damaged", [False, True])
def test_a_restore_does_not_bring_back_what_was_forgotten(cli, home, store_is_damaged):
    cli("add", "Use tabs in Go files")
    cli("add", "The zeppelin docks at nine")
    (saved,) = cli.json("backup")
    (home / "outside.db").write_bytes((home / saved).read_bytes())
    cli("forget", "L2-2", "--yes")
    if store_is_damaged:
        damage(load_config().db)
    cli("restore", home / "outside.db", "--yes")
    assert texts(cli) == ["Use tabs in Go files"]
    assert b"zeppelin" not in load_config().db.read_bytes()


@pytest.fixture
def lose_store(cli):
    """The store has L2-1 and is backed up. Calling this deletes it, and restores that backup."""
    cli("add", "Use tabs in Go files")
    (saved,) = cli.json("backup")

    def lose():
        load_config().db.unlink()
        return cli("restore", saved, "--yes").stdout

    return lose


def note_of(entry_id):
    (note,) = load_config().vault.rglob(f"*({entry_id}).md")
    return note


def answer(cli, reply):
    (question,) = cli.json("review")
    assert question["kind"] == "lost"
    cli("answer", question["id"], reply, "--yes")
    return question["quotes"]


def test_an_entry_that_was_lost_with_the_store_keeps_its_id_and_its_note_and_is_offered_back(cli, lose_store):
    cli("add", "Invoices are numbered by year", "--project", "shop", "--kind", "rule", "--expires", "2099-01-01")
    before = cli.json("list")[-1]
    note_of("L2-2").write_bytes(left := note_of("L2-2").read_bytes() + b"\nAsk Anna.\n")
    assert "offers them back" in lose_store()
    assert cli.json("add", "Deploy on Mondays")["id"] == "L2-3"
    cli("run")
    assert (note_of("L2-2").read_bytes(), b"Anna" in note_of("L2-3").read_bytes()) == (left, False)

    assert answer(cli, "yes") == [{"source": "L2-2", "text": "Invoices are numbered by year"}]
    assert before | {"key": ANY} in cli.json("list")
    cli("change", "L2-2", "Invoices are numbered by month")
    assert note_of("L2-2").read_bytes().endswith(b"Ask Anna.\n")


@pytest.mark.parametrize("reply", ["no", "forget"])
def test_a_lost_entry_that_is_not_wanted_goes(world, cli, lose_store, reply):
    cli("add", "The zeppelin docks at nine")
    cli("backup")
    lose_store()
    answer(cli, reply)
    cli("run")
    assert (cli.json("review"), list(load_config().vault.rglob("*(L2-2).md"))) == ([], [])
    assert bool(world.holding("zeppelin")) == (reply == "no")


def test_a_lost_entry_that_is_saved_again_is_no_longer_offered(cli, lose_store):
    cli("add", "The zeppelin docks at nine")
    lose_store()
    cli("add", "The zeppelin docks at nine")
    assert (cli.json("review"), list(load_config().vault.rglob("*(L2-2).md"))) == ([], [])


def test_a_lost_entry_that_only_a_rule_file_shows_is_offered_back(cli, home, lose_store):
    (home / ".claude").mkdir()
    cli("install", "claude")
    cli("pin", cli.json("add", "Invoices are numbered by year")["id"])
    shutil.rmtree(load_config().vault)
    lose_store()
    assert cli.json("add", "Deploy on Mondays")["id"] == "L2-3"
    answer(cli, "yes")
    assert "[L2-2] Invoices are numbered by year" in (home / ".claude" / "CLAUDE.md").read_text(encoding="utf-8")


def test_a_vault_that_is_not_mounted_during_the_restore_loses_nothing(world, cli, home, lose_store):
    (home / "stick").mkdir()
    world.configure(vault="~/stick/Memory")
    cli("add", "Invoices are numbered by year")
    (home / "stick").rename(home / "away")
    lose_store()
    assert cli.json("add", "Deploy on Mondays")["id"] == "L2-1002"
    (home / "away").rename(home / "stick")
    cli("sync")
    assert answer(cli, "yes")[0]["source"] == "L2-2"


def test_a_remark_on_an_entry_that_a_restore_takes_back_is_not_lost(cli):
    cli("add", "Use tabs in Go files")
    (saved,) = cli.json("backup")
    cli("add", "Invoices are numbered by year")
    note_of("L2-2").write_bytes(note_of("L2-2").read_bytes() + b"\nAsk Anna.\n")
    cli("restore", saved, "--yes")
    answer(cli, "no")
    assert note_of("L2-2").read_bytes().endswith(b"Ask Anna.\n")
