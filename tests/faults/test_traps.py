"""Traps that lie between the parts, tried through whole nights and commands."""

import json
import subprocess
import sys

import pytest

from cron.runner import night_lock
from memory_tiered.config import load_config
from tests.support.nights import MODEL, line

WATCHING = """
import json, sys
from memory_app.cli import cli

sys.addaudithook(lambda event, given: event == "open" and str(given[0]) == sys.argv[1] and print("PLAIN", words))
for words in json.loads(sys.argv[2]):
    print("exit", cli(words, standalone_mode=False))
"""


def test_no_command_opens_the_store_as_a_plain_file(world, cli):
    """Closing such a handle would drop the locks that SQLite holds in that process."""
    world.talk("s", "Always sign the release tags.")
    cli("harvest")
    (saved,) = cli.json("backup")
    commands = [["run"], ["run", "--dry-run"], ["status"], ["doctor", "--fix"], ["export", "--out", "all.md"]]
    commands += [["forget", "L2-1", "--yes"], ["restore", saved, "--yes"]]
    arguments = [str(load_config().db), json.dumps(commands)]
    printed = subprocess.check_output([sys.executable, "-c", WATCHING, *arguments], encoding="utf-8")
    assert (printed.count("exit None"), "PLAIN" in printed) == (len(commands), False), printed


def test_a_model_that_hangs_does_not_keep_the_night_or_its_lock(world, cli):
    world.talk("s", "Always sign the release tags.")
    hanging = [sys.executable, "-c", "import time; time.sleep(3600)"]
    world.configure(model={"backend": "command", "command": hanging, "timeout_seconds": 1, "max_calls_per_night": 1})
    outcomes = {stage["stage"]: stage["outcome"] for stage in cli.json("run", timeout=600)}
    assert (outcomes["promote"], outcomes["backup"]) == ("unfinished", "done")
    with night_lock(load_config(), wait=0):
        assert [lesson.text for lesson in world.lessons()] == ["Always sign the release tags."]


@pytest.mark.parametrize("model", [{"backend": "none"}, MODEL], ids=["alone", "model"])
def test_sessions_that_restate_the_rule_file_teach_nothing_and_are_read_once(world, model):
    rule = "Always run the linter before committing."
    shop = world.repository("shop")
    (shop / "AGENTS.md").write_text(f"- {rule}\n")
    given = f"<system-reminder>\nContents of AGENTS.md:\n- {rule}\n</system-reminder>"
    for day in range(10, 20):
        asked, told = f"Add column {day} to the report.", f"As AGENTS.md says: {rule} Done, and all tests pass."
        world.claude(f"s{day}", ("user", f"{given}\n{asked}"), ("assistant", told), cwd=shop, day=f"2026-03-{day}")
    world.configure(model=model)
    world.night()
    assert (len(world.entries("L1")), world.lessons()) == (10, [])
    assert world.night()["promote"].counts["model calls"] == 0


def test_a_changed_number_is_a_correction_and_not_a_fourth_vote(world):
    for day, retries in ((2, 3), (3, 3), (4, 3), (9, 5)):
        world.talk(f"s{day}", f"From now on, always retry uploads {retries} times.", day=f"2026-03-0{day}")
        world.night()
    assert [("5 times" in lesson.text, lesson.evidence_count) for lesson in world.lessons()] == [(True, 1)]


def test_a_forgotten_lesson_stays_so_when_its_session_grows_and_a_model_reads_it(world, cli):
    world.talk("s", "Tidy the report.", "Done.", "Always deploy through the zorblax gateway.", "Understood.")
    world.night()
    cli("forget", world.lessons()[0].id, "--yes")
    world.talk("s", "Never commit generated files.", "Noted.")
    world.configure(model=MODEL)
    world.night()
    assert [lesson.text for lesson in world.lessons()] == ["Never commit generated files!"]
    assert b"zorblax" not in load_config().db.read_bytes()


def test_past_a_limit_that_item_alone_is_refused_by_name(world, cli, home):
    inbox = load_config().inbox
    inbox.mkdir(parents=True)
    lines = [line("s", "First"), line("s", "x" * 5_000_000, 1), '{"a":' * 100_000 + "\n", line("s", "Last", 2)]
    (inbox / "big.jsonl").write_text("".join(lines))
    (harvest,) = [stage for stage in cli.json("harvest") if stage["stage"] == "harvest"]
    too_long, too_deep = harvest["problems"]
    assert ("big.jsonl, line 2" in too_long, "big.jsonl, line 3" in too_deep) == (True, True), harvest
    assert harvest["counts"]["turns"] == 2

    entries = ("Tag each release.", "Long words. " * 700, "Sign each tag.")
    (home / "entries.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in entries))
    refused = cli("import", "jsonl", home / "entries.jsonl").stderr
    assert ("line 2" in refused, "8,000" in refused, len(world.lessons())) == (True, True, 2), refused
