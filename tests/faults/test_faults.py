"""Whatever goes wrong during a night, the next one ends where an undisturbed night would have."""

import shutil
import subprocess
import sys
import threading

import pytest

from memory_tiered.config import load_config
from tests.support import nights
from tests.support.modes import obey_modes

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits or folder modes")


@pytest.fixture
def undisturbed(home, cli):
    """What a night makes of the history. The memory is then put back to before it."""
    nights.write_history(home)
    folder = load_config().home
    before = shutil.copytree(folder, home / "before")
    cli("run")
    expected = nights.outcome()
    shutil.rmtree(folder)
    before.rename(folder)
    return expected


def test_killed_nights(home, cli, query):
    nights.write_history(home, model=nights.MODEL)
    nights.check_kills(3, cli, query)


@posix_only
def test_a_full_disk(undisturbed, cli):
    import resource

    for size in (0, 100_000, 330_000):  # too little for anything, for the schema, and for the harvest
        limit = (resource.RLIMIT_FSIZE, (size, size))
        failed = cli("run", code=1, preexec_fn=lambda limit=limit: resource.setrlimit(*limit))
        (message,) = failed.stderr.splitlines()
        assert "free space" in message
    cli("run")
    assert nights.outcome() == undisturbed


@posix_only
def test_a_read_only_vault_holds_nothing_else_back(undisturbed, cli):
    vault = load_config().vault
    vault.mkdir(mode=0o500)
    stages = cli.json("run", code=1, preexec_fn=obey_modes)
    assert {stage["stage"] for stage in stages if stage["outcome"] != "done"} == {"sync"}
    assert nights.knowledge() == undisturbed[0]
    assert "cannot be written" in cli("doctor", code=1, preexec_fn=obey_modes).stdout
    vault.chmod(0o700)
    cli("run", preexec_fn=obey_modes)
    assert nights.outcome() == undisturbed


@posix_only
def test_an_edit_in_a_vault_that_turns_read_only_is_taken_once(cli):
    lesson = cli.json("add", "Deploy on Mondays only")
    (note,) = load_config().vault.rglob(f"*({lesson['id']}).md")
    note.write_bytes(note.read_bytes().replace(b"Mondays", b"Tuesdays"))
    note.parent.chmod(0o500)
    cli("run", code=1, preexec_fn=obey_modes)
    note.parent.chmod(0o700)
    cli("run")
    assert [each["text"].split()[2] for each in cli.json("history", lesson["id"])] == ["Mondays", "Tuesdays"]
    assert cli.json("review") == []


def test_three_nights_at_once(undisturbed, cli):
    commands = ([cli.path, "run"], [cli.path, "run"], [cli.path, "run", "--due"])
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [night.wait() for night in running] == [0, 0, 0]
    assert nights.outcome() == undisturbed


def test_a_transcript_that_is_being_written_is_taken_exactly_once(store, cli, query):
    store.config.inbox.mkdir(exist_ok=True)
    said, enough = [], threading.Event()

    def talk():
        with open(store.config.inbox / "live.jsonl", "wb", buffering=0) as file:
            while not enough.is_set():
                said.append(f"Step {len(said)} of the work")
                data = nights.line("live", said[-1], len(said)).encode()
                file.write(data[:40])
                enough.wait(0.01)
                file.write(data[40:])

    writer = threading.Thread(target=talk)
    writer.start()
    try:
        problems = [stage["problems"] for _ in range(2) for stage in cli.json("harvest") if stage["problems"]]
    finally:
        enough.set()
        writer.join()
    cli("harvest")
    assert problems == []
    assert [turn["text"] for turn in query.json("show", "L1-1")["turns"]] == said


def test_every_search_during_a_harvest_succeeds(home, cli, query):
    nights.check_searches_during_a_harvest(20, 40, cli, query)
