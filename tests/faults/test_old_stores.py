"""A memory written in any released format opens whole, and goes on working.

If this fails after a change to the schema, that change belongs in a new format, with its migration.
"""

import json
import shutil

import pytest

from memory_tiered.config import load_config
from memory_tiered.lookup import showing
from tests.support import nights
from tests.support.commands import Command
from tests.support.released import unpack_store
from tests.support.stores import open_store

RESTORE = ("restore", "memory.db", "--yes")


def narrowed(records, expected):
    """A later release may add fields, but not change those that there were."""
    return [{name: record[name] for name in old} for record, old in zip(records, expected, strict=True)]


def assert_same_history(expected):
    with open_store() as store:
        for name, versions in expected.items():
            found = json.loads(json.dumps(showing.history(store, name)))
            assert narrowed(found, versions) == versions


@pytest.mark.parametrize("version", [1, 2])
def test_a_store_opens_whole_and_goes_on(version, home, cli, query):
    unpack_store(home, version)
    config = load_config()
    expected = json.loads((config.home / "expected.json").read_bytes())
    assert narrowed(cli.json("list"), expected["list"]) == expected["list"]
    assert_same_history(expected["history"])

    (port, *_) = query.json("search", "staging port")
    assert port["text"] == "Staging runs on port 9001"
    assert "port 8000" in query("search", "staging port", "--as-of", "2026-02-01").stdout
    assert "队列" in query("search", "队列").stdout
    assert query.json("search", "zeppelin") == query.json("search", "Lisbon") == []
    assert "squash" in cli("review", "--json").stdout

    cli("sync")
    assert_same_history(expected["history"])  # no old note is taken for an edit
    assert cli.json("change", port["id"], "Staging runs on port 9002")["version"] == port["version"] + 1
    config.inbox.mkdir(exist_ok=True)
    (config.inbox / "new.jsonl").write_text(nights.line("new", "Always write the changelog before tagging."))
    cli("run")
    assert query.json("search", "changelog", "--tier", "L2")[0]["id"] not in expected["history"]
    assert any(b"She is away in August." in note.read_bytes() for note in config.vault.rglob("*.md"))
    (config.vault / "Memory inbox" / "idea.md").unlink()  # the checker takes every note for one of ours
    assert nights.outcome()

    config.file.unlink()  # which lifts the seal
    cli("run")
    assert query.json("search", "zeppelin", "--tier", "L2")


@pytest.mark.parametrize(
    ("version", "command"), [(1, RESTORE), (2, RESTORE), (2, ("import", "archive", "archive.jsonl"))]
)
def test_a_backup_or_an_archive_gives_a_new_machine_the_memory_with_its_seals(
    version, command, tmp_path, cli, query, monkeypatch
):
    (tmp_path / "old").mkdir()
    monkeypatch.chdir(old := unpack_store(tmp_path / "old", version))
    expected = json.loads((old / "expected.json").read_bytes())
    assert "acme. List them under `sealed`" in cli(*command).stderr
    assert_same_history(expected["history"])
    cli("run")
    assert query.json("search", "staging port")[0]["text"] == "Staging runs on port 9001"
    assert query.json("search", "zeppelin") == []


@pytest.mark.parametrize("is_lifted_here", [True, False])
def test_a_restore_lifts_a_seal_only_if_the_store_that_it_replaces_had(world, cli, query, is_lifted_here):
    world.configure(sealed=["acme"])
    cli("add", "Sign zeppelin invoices with the blue key.", "--project", "acme")
    backup = shutil.copy(load_config().db, world.home / "copy.db")
    world.configure(sealed=[])
    if not is_lifted_here:
        load_config().db.unlink()
    cli("add", "Tag each release.")
    cli("restore", backup, "--yes")
    assert bool(query.json("search", "zeppelin")) == is_lifted_here


def test_search_and_the_hook_answer_from_an_older_store_without_migrating_it(home, query):
    unpack_store(home, 1)
    file = load_config().db
    (file.parent / "cache").mkdir(exist_ok=True)
    (file.parent / "cache" / "night-started").touch()  # or the hook would start the overdue night
    before = file.read_bytes()
    assert "port 9001" in query("search", "staging port").stdout
    prompt = json.dumps({"session_id": "one", "cwd": str(home), "prompt": "which port does staging run on?"})
    assert "port 9001" in Command("memory_hook")("claude", input=prompt).stdout
    assert file.read_bytes() == before
