"""Fifty nights killed at seeded random moments, a disk that really fills up, and searches under heavy writing."""

import shutil

import pytest

from memory_tiered.config import load_config
from tests.e2e.debian import privately
from tests.support import nights


def test_a_first_night(home, cli, query):
    nights.write_history(home)
    nights.check_kills(20, cli, query)


def test_a_first_night_with_a_model(home, cli, query):
    nights.write_history(home, model=nights.MODEL)
    entries, *_ = nights.check_kills(20, cli, query)
    assert "Rules last" in [title for *_, title, _ in entries]


def test_a_later_night_with_grown_sessions_and_a_hand_edit(home, cli, query):
    nights.write_history(home)
    config = load_config()
    week = config.inbox / "week.jsonl"
    lines = week.read_bytes().splitlines(keepends=True)
    week.write_bytes(b"".join(lines[: len(lines) // 2 - 1]))
    lesson = cli.json("add", "Deploy on Mondays only")
    cli("run")
    week.write_bytes(b"".join(lines))
    (note,) = config.vault.rglob(f"*({lesson['id']}).md")
    note.write_bytes(note.read_bytes().replace(b"Mondays", b"Tuesdays") + b"\nAsk the release manager first.\n")
    entries, *_ = nights.check_kills(10, cli, query)
    assert "Deploy on Tuesdays only" in [text for *_, text in entries]
    (note,) = config.vault.rglob(f"*({lesson['id']}).md")
    assert note.read_bytes().count(b"Ask the release manager first.") == 1


@pytest.mark.parametrize("kilobytes", [40, 300, 560, 700, 900, 1100])
def test_a_disk_that_fills_up_and_is_given_more_room(kilobytes, home, cli):
    nights.write_history(home)
    folder = load_config().home
    shutil.copytree(folder, home / "before")
    cli("run")
    expected = nights.outcome()
    shutil.rmtree(folder)
    script = """
        mkdir "$1"
        mount -t tmpfs -o "size=$2k,mode=700" none "$1"
        cp -r before/. "$1"
        if memory-tiered run 2>said; then echo "the disk never filled" >&2; exit 1; fi
        mount -o remount,size=50m "$1"
        memory-tiered run
        cp -a "$1" after
    """
    privately(script, folder, str(kilobytes))
    (message,) = (home / "said").read_text().splitlines()
    assert "space" in message
    folder.rmdir()
    (home / "after").rename(folder)
    assert nights.outcome() == expected


@pytest.mark.parametrize(("sessions", "turns"), [(1000, 30), (1, 30_000)])
def test_every_search_during_a_large_harvest_succeeds(sessions, turns, cli, query):
    nights.check_searches_during_a_harvest(sessions, turns, cli, query)
