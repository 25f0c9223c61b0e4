"""A person's history, and what a night must make of it whatever happens on the way."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

from memory_app.demo import write_week
from memory_app.health import doctor
from memory_tiered.config import load_config
from tests.support import vault_checker
from tests.support.paths import AGENT_HOMES, SUPPORT
from tests.support.stores import open_store

MODEL = {"backend": "command", "command": [sys.executable, "-IS", str(SUPPORT / "fake_model.py")]}
_KNOWLEDGE = (
    "SELECT id, version, status, kind, origin, project, date, title, text FROM entries",
    "SELECT id, role, text FROM turns",
    "SELECT * FROM evidence",
    "SELECT * FROM supports",
    "SELECT count(*) FROM questions",
)


def write_history(home, **settings):
    for agent in ("claude", "codex", "hermes"):
        shutil.copytree(AGENT_HOMES / agent, home, dirs_exist_ok=True)
    config = load_config()
    write_week(config.inbox, datetime(2026, 3, 9, tzinfo=UTC))
    config.file.write_text(json.dumps(settings))
    config.home.chmod(0o700)


def knowledge():
    with closing(sqlite3.connect(load_config().db)) as conn:
        return [sorted(conn.execute(sql), key=repr) for sql in _KNOWLEDGE]


def outcome():
    """The knowledge and the names of the notes, once the store and the vault have been found sound."""
    config = load_config()
    with open_store(config) as store:
        assert [finding.problem for finding in doctor.examine(store)] == []
    assert vault_checker.faults(config.vault) == []
    assert {file.suffix for file in config.backups.iterdir()} == {".db"}
    return knowledge(), sorted(file.relative_to(config.vault) for file in config.vault.rglob("*"))


def night_killed_at(step):
    return subprocess.run([sys.executable, SUPPORT / "dying.py", str(step)], capture_output=True, encoding="utf-8")


def check_kills(count, cli, query):
    """From the memory as it now stands, kill `count` nights, and compare each with a night that was left alone."""
    folder = load_config().home
    before = shutil.copytree(folder, folder.with_name("before"))
    steps = int(night_killed_at(0).stderr)
    expected = outcome()
    moments = random.Random(count)
    for share in range(count):  # one moment in each equal share of the night
        step = 1 + int((share + moments.random()) / count * steps)
        print(f"killed at step {step} of {steps}")
        shutil.rmtree(folder)
        shutil.copytree(before, folder)
        killed = night_killed_at(step)
        assert (killed.returncode != 0, "Traceback" in killed.stderr) == (True, False), killed.stderr
        assert {stage["outcome"] for stage in cli.json("run")} == {"done"}
        assert query.json("search", "postgres", "migration")
        assert outcome() == expected
    return expected[0]


def line(session, text, second=0):
    return json.dumps({"session": session, "role": "user", "text": text, "time": 1772445600 + second}) + "\n"


def check_searches_during_a_harvest(sessions, turns, cli, query):
    lesson = cli.json("add", "Deploy on Mondays only")
    inbox, words = load_config().inbox, random.Random(sessions)
    inbox.mkdir(exist_ok=True)
    vocabulary = ["".join(words.choices("aeioubdgklmnprst", k=7)) for _ in range(20_000)]
    for session in range(sessions):
        lines = (line(session, " ".join(words.choices(vocabulary, k=60)), turn) for turn in range(turns))
        (inbox / f"{session}.jsonl").write_text("".join(lines))
    found = []
    with subprocess.Popen([cli.path, "harvest"], stdout=subprocess.DEVNULL) as harvest:
        while harvest.poll() is None:
            found.append(query.json("search", "mondays")[0]["id"])
    assert (harvest.returncode, set(found)) == (0, {lesson["id"]})
    assert len(cli.json("list", "--tier", "L1")) == sessions
    print(f"{len(found)} searches")
