"""`forget` reaches every file that we ever wrote, or names it and goes back to it."""

import os
import random
import shutil
import sys
import tempfile
from itertools import count

import pytest

from memory_tiered import Memory
from memory_tiered.config import load_config
from memory_tiered.storage import backups
from tests.support.commands import Command, attempt
from tests.support.forked import killed_at
from tests.support.modes import obey_modes

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and file modes")

MARKER = "zorblax"
RULE = "Always deploy through the zorblax gateway."
OTHER = "Invoices are numbered by year"


def holding(home, word=MARKER):
    """Every file under HOME with the word in its name or its bytes, but for the agents' transcripts."""
    files = (file for file in home.rglob("*") if file.is_file() and home / ".claude" / "projects" not in file.parents)
    return [
        name
        for file in files
        if word.encode() in ((name := file.relative_to(home).as_posix()).encode() + file.read_bytes()).lower()
    ]


def note_of(folder, entry_id):
    (note,) = folder.rglob(f"*({entry_id}).md")
    return note


def append(note, text):
    note.write_bytes(note.read_bytes() + f"\n{text}\n".encode())


def use_vault(world, cli, folder):
    (world.home / folder).parent.mkdir(parents=True, exist_ok=True)
    world.configure(vault=f"~/{folder}")
    cli("sync")
    return world.home / folder


@pytest.fixture
def two(cli):
    cli("add", OTHER)
    cli("add", RULE)


@pytest.mark.parametrize(
    "folders", [["A"], ["A", "B", "A"], ["A", "A/In"], ["A/In", "A"], ["Main/One", "Main/Two"], ["Main/One", "B"]]
)
def test_an_earlier_vault_loses_our_notes_and_keeps_the_persons(world, cli, home, two, folders):
    (home / "Main" / ".obsidian").mkdir(parents=True)
    theirs = world.folder / "vault" / "Lessons" / "Plan (L2-2).md"
    theirs.write_text("My own plan.")
    for folder in folders:
        vault = use_vault(world, cli, folder)
    cli("forget", "L2-2", "--yes")
    assert holding(home) == []
    assert theirs.read_text() == "My own plan."
    assert any(OTHER in note.read_text(encoding="utf-8") for note in vault.parent.rglob("*(L2-1).md"))
    assert "forget" not in attempt("doctor")


def test_what_the_person_wrote_in_an_earlier_vault_stays_unless_it_is_about_what_goes(world, cli, home, two):
    first = world.folder / "vault"
    use_vault(world, cli, "B")
    append(note_of(first, "L2-1"), "Ask Anna about the prefix.")
    append(note_of(first, "L2-2"), "Zorblax is slow.")
    append(first / "Home.md", "Tidy this on Friday.")
    cli("forget", "L2-2", "--yes")
    assert holding(home) == []
    assert sorted(file.name for file in first.rglob("*.md")) == ["My notes (L2-1).md", "My notes (home).md"]

    use_vault(world, cli, ".memory-tiered/vault")
    assert note_of(first, "L2-1").name.startswith(OTHER)
    assert note_of(first, "L2-1").read_text(encoding="utf-8").endswith("Ask Anna about the prefix.\n")
    assert (first / "Home.md").read_text(encoding="utf-8").endswith("Tidy this on Friday.\n")


def test_a_note_in_which_the_persons_words_are_mixed_with_ours_is_named_until_it_is_gone(world, cli, home, two):
    page = world.folder / "vault" / "Home.md"
    use_vault(world, cli, "B")
    page.write_bytes(page.read_bytes().replace(b"## ", b"A line of mine.\n\n## ", 1))
    assert "note of home" in cli.json("forget", "L2-2", "--yes")["unreached"][0]
    assert "note of home" in attempt("sync")
    assert holding(home) == [".memory-tiered/vault/Home.md"]
    page.unlink()
    assert "forget" not in attempt("sync")


def test_an_earlier_vault_that_is_away_is_named_once_and_cleared_when_it_is_back(world, cli, home, tmp_path, two):
    stick = use_vault(world, cli, "Stick")
    use_vault(world, cli, "B")
    shutil.move(stick, tmp_path / "away")
    with Memory() as memory:
        assert str(stick) in memory.forget("L2-2", yes=True).unreached[0]
    assert "Stick" not in attempt("run")
    shutil.move(tmp_path / "away", stick)
    cli("run")
    assert holding(home) == []


def test_a_vault_that_the_person_moved_is_not_missed(world, cli, home, two):
    shutil.move(world.folder / "vault", home / "B")
    use_vault(world, cli, "B")
    assert "earlier vault" not in cli("forget", "L2-2", "--yes").stdout
    assert holding(home) == []


def test_another_stores_notes_in_an_earlier_vault_stay(world, cli, home, two):
    first = world.folder / "vault"
    use_vault(world, cli, "B")
    shutil.rmtree(first)
    world.configure(vault=str(first))
    cli("add", "Tag each release", "--db", home / "other.db")
    world.configure(vault="~/B")
    cli("forget", "L2-2", "--yes")
    assert note_of(first, "L2-1").name.startswith("Tag each")


@posix_only
def test_a_read_only_vault_is_named_leaves_no_trace_and_is_cleared_later(world, cli, home, two):
    confined, vault = Command("memory-tiered"), world.folder / "vault"
    folders = [vault, *(each for each in vault.rglob("*") if each.is_dir())]
    for folder in folders:
        folder.chmod(0o500)
    assert str(vault) in confined.json("forget", "L2-2", "--yes", preexec_fn=obey_modes)["unreached"][0]
    night = confined("run", code=1, preexec_fn=obey_modes)
    assert f"not reached this yet: The vault {vault}" in night.stdout + night.stderr
    assert [name for name in holding(home) if "/vault/" not in name] == []
    assert "may still be in: vault" in cli("doctor", code=1).stdout
    for folder in folders:
        folder.chmod(0o700)
    cli("run")
    assert holding(home) == []
    assert "forget" not in attempt("doctor")


@pytest.mark.parametrize("spoil", [b"\n<<<<<<< ours\n=======\n>>>>>>> theirs\n", b"\xff\xfa"])
def test_a_note_that_cannot_be_read_goes_and_its_name_is_not_recorded(world, cli, home, two, spoil):
    note = note_of(world.folder, "L2-2")
    note.write_bytes(note.read_bytes() + spoil)
    world.forget("L2-2")
    world.close()
    cli("run")
    assert holding(home) == []


def test_a_backup_that_was_out_of_reach_is_purged_by_a_later_night(cli, home, two):
    (saved,) = map(home.joinpath, cli.json("backup"))
    whole = saved.read_bytes()
    saved.write_bytes(b"not a store " * 100)
    assert saved.name in cli("forget", "L2-2", "--yes").stdout
    assert saved.name in attempt("sync")
    assert cli("add", "Tag each release").stderr == ""
    saved.write_bytes(whole)
    assert saved.name not in attempt("sync")
    assert holding(home) == []


@posix_only
@pytest.mark.parametrize("command", ["restore", "backup", "change"])
def test_no_temporary_file_outlives_it(cli, home, command):
    (home / ".claude").mkdir()
    cli("add", OTHER)
    cli("install", "claude")
    for step in count(1, 2):
        entry_id = cli.json("add", RULE)["id"]
        cli("pin", entry_id)
        shutil.rmtree(load_config().backups, ignore_errors=True)
        arguments = {"restore": [*cli.json("backup"), "--yes"], "backup": [], "change": [entry_id, f"{RULE} Today."]}
        was_killed = killed_at(step, command, *arguments[command])
        cli("forget", entry_id, "--yes")
        assert holding(home) == [], step
        if not was_killed:
            break


@posix_only
def test_a_forget_that_is_killed_is_either_not_done_or_finished_by_the_night(world, cli, home):
    cli("add", OTHER)
    for step in count(1, 5):
        entry_id = cli.json("add", RULE)["id"]
        use_vault(world, cli, "AB"[step % 2])
        shutil.rmtree(load_config().backups, ignore_errors=True)
        cli("backup")
        was_killed = killed_at(step, "forget", entry_id, "--yes")
        cli(*(["forget", entry_id, "--yes"] if len(cli.json("list")) == 2 else ["sync"]))
        assert holding(home) == [], step
        if not was_killed:
            break


@pytest.mark.parametrize("first_said", [("add", RULE), ("change", "L2-1", RULE)])
def test_a_backup_loses_the_same_text_from_before_a_restore(cli, home, first_said):
    cli("add", OTHER)
    (saved,) = cli.json("backup")
    cli(*first_said)
    cli("add", "Tag each release at the gateway")
    replaced = cli("restore", saved, "--yes").stdout.split()[-1]
    cli("forget", cli.json("add", RULE)["id"], "--yes")
    assert holding(home) == []
    cli("restore", replaced, "--yes")
    assert {"L2-1"} < {entry["id"] for entry in cli.json("list")}


def test_an_entry_that_a_restore_took_back_can_still_be_forgotten(world, cli, home):
    cli("add", OTHER)
    (saved,) = cli.json("backup")
    world.claude("one", ("user", "Tidy the report."), ("assistant", "Done."), ("user", RULE), ("assistant", "Noted."))
    cli("run")
    cli("change", "L2-2", "Deploy by hand")
    cli("restore", saved, "--yes")
    cli("harvest")
    assert "[L2-2] Deploy by hand" in cli("forget", "L2-2", "--yes").stdout
    cli("run")
    assert holding(home) == []
    cli("forget", "L2-2", "--yes", code=1)


def test_a_sealed_entry_that_a_restore_took_back_is_not_shown_from_outside(world, cli, repository):
    world.configure(sealed=["client"])
    cli("add", OTHER)
    (saved,) = cli.json("backup")
    cli("add", RULE, cwd=repository("client"))
    cli("restore", saved, "--yes")
    assert MARKER not in cli("forget", "L2-2", "--yes").stdout
    assert holding(world.home) == []


def test_the_folder_of_a_model_call_that_was_killed_goes(cli, home, monkeypatch, two):
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    killed, running = (home / f"memory-tiered-call-{name}" for name in ("a", "b"))
    for folder in (killed, running):
        folder.mkdir()
    (killed / "reply").write_text(RULE)
    os.utime(killed, (0, 0))
    cli("forget", "L2-2", "--yes")
    assert (killed.exists(), running.exists()) == (False, True)


class Life:
    """What may happen between saying something and forgetting it."""

    def __init__(self, world, seed):
        self.world, self.random = world, random.Random(seed)
        self.subjects = iter(f"{tool} {what}" for what in ("logs", "ports", "owners") for tool in TOOLS)

    def run(self, *args):
        if self.random.random() < 0.3:
            killed_at(self.random.randint(1, 14), *args)
        else:
            attempt(*args)

    def some_lesson(self):
        return f"L2-{self.random.randint(1, 4)}"

    def add(self):
        self.run("add", self.random.choice([RULE, f"Check the {next(self.subjects)}"]))

    def edit(self):
        self.run(self.random.choice(["pin", "pin", "unpin", "end"]), self.some_lesson())

    def reword(self):
        self.run("change", self.some_lesson(), f"Watch the {next(self.subjects)}")

    def remark(self):
        if notes := sorted(self.world.home.rglob("*.md")):
            append(self.random.choice(notes), "A remark of mine.")

    def night(self):
        self.run(self.random.choice(["sync", "run"]))

    def move_vault(self):
        self.world.configure(vault=self.random.choice(["vault", "~/A", "~/A/In", "~/Main/One", "~/Main/Two"]))
        self.run("sync")

    def back_up(self):
        self.run("backup")

    def restore(self):
        config = load_config()
        if saved := backups.existing(config):
            file = self.random.choice(saved)
            is_lost = self.random.random() < 0.3
            if is_lost:
                config.db.unlink()
            self.run("restore", file, "--yes")
            if not config.db.exists():
                attempt("restore", file, "--yes")

    def live(self, steps):
        for _ in range(steps):
            often = [self.add, self.move_vault, self.restore, self.back_up]
            self.random.choice([*often, *often, self.edit, self.reword, self.remark, self.night])()


TOOLS = ("redis", "kafka", "nginx", "celery", "grafana", "vite", "helm", "sentry")


@posix_only
@pytest.mark.parametrize("seed", range(6))
def test_whatever_went_before_the_marker_is_left_only_in_the_transcripts(world, cli, home, seed):
    for folder in (".claude", "A", "Main/.obsidian"):
        (home / folder).mkdir(parents=True)
    cli("add", OTHER)
    cli("install", "claude")
    cli("backup")
    world.claude("one", ("user", "Tidy the report."), ("assistant", "Done."), ("user", RULE), ("assistant", "Noted."))
    cli("run")
    Life(world, seed).live(14)
    cli("run")
    cli("add", RULE)

    while said := world.store.conn.execute("SELECT entry FROM versions WHERE text = ?", (RULE,)).fetchall():
        world.close()
        cli("forget", said[0]["entry"], "--yes")
    world.close()

    assert holding(home) == []
    cli("run")
    assert holding(home) == []
