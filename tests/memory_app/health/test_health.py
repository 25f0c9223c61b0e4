import json
import os
import sys
import time
from datetime import datetime, timedelta

import pytest

from memory_app.health.status import night_findings
from memory_tiered.config import load_config
from tests.support.nights import MODEL
from tests.support.stores import damage


def claude_transcript(home, name, content):
    file = home / ".claude" / "projects" / "p" / f"{name}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    record = {"type": "user", "uuid": name, "sessionId": name, "timestamp": "2026-03-02T10:00:00Z"}
    file.write_text(json.dumps(record | {"message": {"content": content}}) + "\n")
    return file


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
