"""A seal holds until the person takes it out of the list, and holds from the moment that it is written."""

import json
import subprocess
import sys
from contextlib import chdir

import pytest

from tests.support.commands import attempt
from tests.support.tools import call_tool
from tests.support.world import World

LIFTED = "The seal on acme is lifted"


def seal_acme(world, *patterns):
    world.configure(sealed=list(patterns))
    world.add("The walrus ledger closes at noon.", project=str(world.repository("clients/acme")))
    world.close()


def is_found(folder):
    with chdir(folder):
        return "walrus" in attempt("search", "ledger")


def move_home(world, monkeypatch):
    home = world.home.rename(world.home.with_name("moved"))
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    monkeypatch.delenv("MEMORY_TIERED_HOME", raising=False)
    monkeypatch.chdir(home)
    return World(home)


@pytest.mark.parametrize("of_first_release", [False, True])
@pytest.mark.parametrize("pattern", ["~/clients/*", "acme"])
def test_a_seal_survives_a_moved_home(world, monkeypatch, pattern, of_first_release):
    seal_acme(world, pattern)
    if of_first_release:
        with world.store.write() as conn:
            conn.execute("DELETE FROM state WHERE name GLOB 'seal.*'")
        world.close()
    world = move_home(world, monkeypatch)
    world.configure(sealed=[pattern, "other"])
    assert "lifted" not in attempt("sync")
    assert (is_found(world.home), is_found(world.home / "clients/acme")) == (False, True)


def test_a_seal_survives_a_moved_home_that_lacks_the_folder(world, monkeypatch):
    seal_acme(world, "~/clients/*")
    (world.home / "clients").rename(world.home.with_name("left"))
    world = move_home(world, monkeypatch)
    world.configure(sealed=["~/clients/*", "other"])
    attempt("sync")
    assert not is_found(world.home)
    world.configure(sealed=["other"])
    assert LIFTED in attempt("sync")
    assert is_found(world.home)


def test_a_seal_follows_a_folder_that_moved_along_with_its_pattern(world):
    seal_acme(world, "~/clients/*")
    (world.home / "clients").rename(world.home / "customers")
    world.configure(sealed=["~/customers/*"])
    assert "lifted" not in attempt("sync")
    assert (is_found(world.home), is_found(world.home / "customers/acme")) == (False, True)


def test_the_night_says_once_that_a_sealed_folder_has_gone(world):
    folder = world.home / "clients/acme"
    folder.mkdir(parents=True)
    world.configure(sealed=["~/clients/*"])
    world.add("The walrus ledger closes at noon.", project=str(folder))
    folder.rename(world.home / "elsewhere")
    (problem,) = world.night("harvest")["harvest"].problems
    assert "sealed project acme is gone" in problem
    assert world.night("harvest")["harvest"].problems == []
    assert not is_found(world.home)


def test_another_client_s_folder_of_the_same_name_does_not_inherit_the_text(world):
    seal_acme(world, "~/clients/*")
    (world.home / "clients/acme").rename(world.home / "clients/old")
    other = world.repository("clients/bolt/acme")
    attempt("sync")
    assert not is_found(other)


@pytest.mark.parametrize("command", ["sync", "run", "add Pages load slowly.", "MCP"])
def test_whatever_lifts_a_seal_says_so_once(world, command):
    seal_acme(world, "~/clients/*")
    world.configure(sealed=[])
    told = call_tool("add", text="Pages load slowly.") if command == "MCP" else attempt(*command.split(" ", 1))
    assert told.count(LIFTED) == 1
    assert LIFTED not in attempt("sync")


def test_a_seal_that_was_lifted_in_the_background_is_told_by_the_next_command(world):
    seal_acme(world, "~/clients/*")
    world.configure(sealed=[])
    assert not world.lesson_with("walrus").sealed
    assert LIFTED in attempt("sync")


def test_a_seal_from_an_archive_outlasts_a_change_to_the_list(world, tmp_path, monkeypatch):
    seal_acme(world, "~/clients/*")
    (tmp_path / "all.jsonl").write_text(attempt("export", "--format", "archive"), encoding="utf-8")
    world.folder.rename(tmp_path / "old")
    attempt("import", "archive", tmp_path / "all.jsonl")
    world.configure(sealed=["other"])
    attempt("sync")
    assert not is_found(world.home)
    assert "not listed under `sealed` in config.yaml: acme" in attempt("doctor")
    for sealed in (["acme"], []):
        world.configure(sealed=sealed)
        attempt("sync")
    assert is_found(world.home)


def test_a_new_seal_holds_for_search_before_anything_is_written(world):
    seal_acme(world)
    world.add("The shop ledger is open.")
    world.configure(sealed=["~/clients/*"])
    before = world.files()
    for told in (attempt("search", "ledger"), call_tool("search", query="ledger")):
        assert ("walrus" in told, "shop" in told) == (False, True)
    assert is_found(world.home / "clients/acme")
    assert world.files() == before


def launch(world, *words):
    command = [sys.executable, "-IS", world.folder / "bin/memory_query.py", *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_new_seal_holds_for_memory_query_too(world, query, encoding):
    world.add("The shop ledger is open.")
    seal_acme(world, "other")
    (world.folder / "config.yaml").write_text("sealed: ~/clients/*\n", encoding=encoding)
    before = world.files()
    for told in (launch(world, "search", "ledger"), query("search", "ledger")):
        assert (told.stdout, told.returncode) == ("[L2-1] The shop ledger is open.\n", 0)
    assert launch(world, "show", "L2-2").returncode == 1
    with chdir(world.home / "clients/acme"):
        assert "walrus" in launch(world, "search", "ledger").stdout
    assert world.files() == before


def test_memory_query_needs_the_installation_only_while_the_store_is_behind(world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(world.home / "gone"))
        world.add("The shop ledger is open.")
        seal_acme(world, "acme")
    assert launch(world, "search", "ledger").stdout == "[L2-1] The shop ledger is open.\n"
    world.configure(sealed=["acme", "shop"])
    told = launch(world, "search", "ledger")
    assert (told.stdout, told.returncode, "memory-tiered sync" in told.stderr) == ("", 1, True)


@pytest.mark.parametrize("typed", ["sealed: $WORK/acme", "Sealed: acme", "seald: acme"])
def test_memory_query_names_the_cause_while_the_seals_cannot_be_read(world, typed):
    seal_acme(world)
    (world.folder / "config.yaml").write_text(typed)
    told = launch(world, "search", "ledger")
    assert (told.stdout, told.returncode, "config.yaml" in told.stderr) == ("", 1, True)


def test_the_check_for_a_new_seal_imports_nothing_slow(world):
    seal_acme(world, "acme")
    script = "from memory_tiered.query_entry import answer; answer('gone'); print(*set(sys.modules) - known)"
    command = [sys.executable, "-c", f"import sys; known = set(sys.modules); {script}", "search", "ledger"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "memory_query.search" in loaded
    assert loaded.isdisjoint({"re", "typing", "pathlib", "subprocess", "memory_tiered.config"})


def inbox(world, file, *lines):
    (world.folder / "inbox").mkdir(parents=True, exist_ok=True)
    turns = (
        {"session": "s", "role": "user", "text": f"walrus ledger {file}{n}"} | line for n, line in enumerate(lines)
    )
    (world.folder / "inbox" / f"{file}.jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in turns))


@pytest.mark.parametrize("key", ["sealed", "exclude"])
@pytest.mark.parametrize("pattern", ["~/clients/*", "~/clients", "acme"])
@pytest.mark.parametrize(
    "lines",
    [
        [{"project": "~/code/shop"}, {"project": "~/clients/acme"}],
        [{"project": "shop"}, {"project": "Acme"}],
        [{"project": "shop"}, {"role": "tool", "project": "~/clients/acme/src"}],
        [{"project": "acme"}],
    ],
)
def test_an_inbox_session_that_names_a_private_project_on_any_line(world, key, pattern, lines):
    (world.home / "clients/acme/.git").mkdir(parents=True)
    world.configure(**{key: [pattern]})
    inbox(world, "a", *lines)
    world.night("harvest")
    assert [entry.sealed for entry in world.entries()] == [True] * (key == "sealed")
    assert not is_found(world.home)
    if "/" in pattern:
        assert is_found(world.home / "clients/acme") == (key == "sealed")


@pytest.mark.parametrize("named", ["acme", "~/clients/acme"])
def test_an_inbox_session_that_names_it_in_a_later_file_moves_into_the_seal(world, named):
    world.repository("clients/acme")
    world.configure(sealed=["~/clients/*"])
    inbox(world, "a", {"project": "shop"})
    world.night("harvest")
    assert is_found(world.home)
    inbox(world, "b", {"project": named})
    world.night("harvest")
    assert (is_found(world.home), is_found(world.home / "clients/acme")) == (False, True)


def test_a_project_that_was_only_named_is_sealed_when_its_folder_is(world):
    world.add("The walrus ledger closes at noon.", project="acme")
    folder = world.repository("clients/acme")
    world.configure(sealed=["~/clients/*"])
    attempt("sync")
    assert (is_found(world.home), is_found(folder)) == (False, True)
