import json
import os
import sys
import time
from datetime import date, datetime, timedelta

import pytest

from memory_app.health.status import night_findings
from memory_tiered.config import load_config
from memory_tiered.report import Report
from memory_tiered.storage import backups
from memory_tiered.transfer import restoring
from tests.support.nights import MODEL


def texts(cli):
    return [entry["text"] for entry in cli.json("list")]


def claude_transcript(home, name, content):
    file = home / ".claude" / "projects" / "p" / f"{name}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    record = {"type": "user", "uuid": name, "sessionId": name, "timestamp": "2026-03-02T10:00:00Z"}
    file.write_text(json.dumps(record | {"message": {"content": content}}) + "\n")
    return file


def damage(file):
    data = file.read_bytes()
    file.write_bytes(data[:4096] + b"\xff" * 40_000 + data[44_096:])


def test_nightly_backups_are_rotated(world, store):
    world.add("Use tabs in Go files")
    for days in range(0, 150, 5):
        store.clock = lambda days=days: datetime(2026, 1, 1, 12).astimezone() + timedelta(days=days)
        restoring.back_up(store, Report("backup"))
    kept = [date.fromisoformat(file.stem[-10:]) for file in backups.existing(store.config)]
    assert [day.month for day in kept] == [3, 4, 4, 5, 5, 5, 5, 5, 5]
    assert restoring.inspect(backups.existing(store.config)[0]) == {"L2": 1}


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


def test_a_damaged_store_is_left_alone_and_doctor_names_the_backup(cli):
    cli("add", "Use tabs in Go files")
    (saved,) = cli.json("backup")
    db = load_config().db
    damage(db)
    damaged = db.read_bytes()
    cli("run", code=1)
    assert f"restore {saved}" in cli("doctor", "--fix", code=1).stdout
    assert db.read_bytes() == damaged
    cli("restore", saved, "--yes")
    assert [file.read_bytes() for file in db.parent.glob("*-damaged")] == [damaged]
    cli("doctor")


@pytest.mark.skipif(sys.platform == "win32", reason="modes are POSIX")
def test_doctor_fixes_the_index_the_permissions_and_an_expiring_transcript(world, cli, query, store, home):
    world.add("Use tabs in Go files")
    store.conn.execute("INSERT INTO index_terms (index_terms) VALUES ('delete-all')")
    store.config.db.chmod(0o644)
    weeks_ago = time.time() - 25 * 86_400
    os.utime(claude_transcript(home, "s", "Look at the zeppelin"), (weeks_ago, weeks_ago))
    assert {finding["subject"] for finding in cli.json("doctor", code=1)} == {"index", "permissions", "claude"}
    cli("doctor", "--fix")
    assert "tabs" in query("search", "tabs").stdout
    assert "zeppelin" in query("search", "zeppelin").stdout


def test_doctor_sees_a_store_in_a_synced_folder(cli, home, monkeypatch):
    monkeypatch.setenv("MEMORY_TIERED_HOME", str(home / "Dropbox" / "memory"))
    cli("add", "Use tabs in Go files")
    assert "synced" in cli("doctor", code=1).stdout


def test_status_and_the_night_count_the_sessions_that_no_model_has_read(world, cli, home):
    world.add("Use tabs in Go files")
    assert "no model has read" not in cli("run").stdout + cli("status").stdout
    claude_transcript(home, "real", "Always sign release tags with the team key.")
    advice = 'Sessions that no model has read: 1. Say "catch up my memory"'
    assert advice in cli("run").stdout
    assert advice in cli("status").stdout
    status = cli.json("status")
    assert (status["backlog"]["sessions_awaiting_model"], status["catch_up"].startswith(advice)) == (1, True)
    world.configure(model=MODEL)
    assert "has read: 1. The next night" in cli("status").stdout
    assert "no model has read" not in cli("run").stdout
    assert cli.json("status")["catch_up"] is None


def test_status_shows_growth_and_coverage_and_warns_of_empty_harvests(cli, home):
    claude_transcript(home, "real", "Always sign release tags with the team key.")
    cli("run")
    for name in "ab":
        claude_transcript(home, name, "<command-name>/clear</command-name>")
        assert cli.json("status")["warnings"] == []
        cli("harvest")
    claude_transcript(home, "new", "Hello")
    status = cli.json("status")
    assert status["tiers"]["L2"] == {"count": 1, "last_7_days": 1, "last_30_days": 1}
    assert status["sources"] == {"claude": {"sessions": 1, "transcripts": 4, "unread": 1, "partial": 0}}
    assert "found no messages" in cli("status").stdout


def test_nights_that_have_stopped_are_a_finding(cli, store):
    cli("run")
    store.clock = lambda: datetime.now().astimezone() + timedelta(days=5)
    assert [finding.subject for finding in night_findings(store)] == ["night"]
