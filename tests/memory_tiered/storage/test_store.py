import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from memory_tiered import opening
from memory_tiered.config import load_config
from memory_tiered.editing import adding
from memory_tiered.editing.author import Author
from memory_tiered.records import entries
from memory_tiered.storage import backups, migrations
from tests.support.stores import open_store


def test_a_missing_store_is_one_line_and_is_not_made(home, cli):
    assert "no store" in cli("list", code=1).stderr
    assert list(home.iterdir()) == []


def test_an_empty_home_is_one_line(cli):
    result = cli("run")
    assert (result.stdout + result.stderr).count("\n") == 1
    assert "No agent history" in result.stdout


def sqlite_file(path, *statements):
    with closing(sqlite3.connect(path)) as conn:
        conn.executescript(";".join(statements))


@pytest.mark.parametrize("kind", ["text", "another database", "newer"])
def test_a_file_that_is_not_ours_is_refused_untouched(home, cli, kind):
    db = home / "other.db"
    if kind == "text":
        db.write_text("my notes\n" * 200)
    elif kind == "newer":
        cli("add", "Deploy on Mondays", "--db", db)
        sqlite_file(db, "PRAGMA user_version = 99")
    else:
        sqlite_file(db, "CREATE TABLE notes (text)")
    before = db.read_bytes()
    for command in (["run"], ["add", "Use tabs"], ["list"], ["run", "--dry-run"]):
        error = cli("--db", db, *command, code=1).stderr
        assert error.count("\n") == 1
        assert str(db) in error
    assert db.read_bytes() == before


@pytest.mark.parametrize("lose", [lambda db: db.unlink(), lambda db: db.write_bytes(b"")])
def test_a_lost_store_is_not_started_afresh_over_its_backups(cli, lose):
    config = load_config()
    with open_store(config, create=True) as store:
        backups.save(store.conn, config, "2026-01-01")
    lose(config.db)
    assert "restore" in cli("run", code=1).stderr


def test_six_processes_make_one_store_and_lose_no_save(cli):
    texts = [f"Service {name} is deployed by hand" for name in ["ant", "bee", "cat", "dog", "eel", "fox"]]
    processes = [subprocess.Popen([cli.path, "add", text], stdout=subprocess.DEVNULL) for text in texts]
    assert [process.wait() for process in processes] == [0] * 6
    assert sorted(entry["text"] for entry in cli.json("list")) == texts


@pytest.mark.skipif(sys.platform == "win32", reason="modes are POSIX")
def test_the_home_is_private_and_the_journal_is_rollback(store):
    assert stat.S_IMODE(store.config.home.stat().st_mode) == 0o700
    assert stat.S_IMODE(store.config.db.stat().st_mode) == 0o600
    assert store.conn.execute("PRAGMA journal_mode").fetchone()[0] == "delete"


def test_a_dry_run_does_the_work_and_keeps_none(home, cli):
    assert cli.json("add", "Use tabs in Go files", "--dry-run")["id"] == "L2-1"
    assert list(home.iterdir()) == []


def test_a_failed_write_leaves_no_entry_and_nothing_in_the_queue(store):
    with pytest.raises(ZeroDivisionError), store.write():
        print(adding.add_text(store, Author(), "Use tabs in Go files"), 1 / 0)
    assert entries.current(store) == []
    assert store.changes_for("vault") == ([], 0)


def test_each_reader_drains_the_queue_by_itself(store):
    entry = adding.add_text(store, Author(), "Use tabs in Go files").entry
    changed, position = store.changes_for("one")
    store.drained("one", position)
    assert (changed, store.changes_for("one")[0], store.changes_for("two")[0]) == ([entry.id], [], [entry.id])


@pytest.fixture
def next_format(store, tmp_path, monkeypatch):
    """Pretend that a later release has one more format, with the given SQL."""
    adding.add_text(store, Author(), "Use tabs in Go files")
    version = migrations.FORMAT_VERSION + 1
    folder = shutil.copytree(migrations._SCHEMA, tmp_path / "schema") / str(version)
    folder.mkdir()
    monkeypatch.setattr(migrations, "_SCHEMA", folder.parent)
    for module in (migrations, opening.reader):
        monkeypatch.setattr(module, "FORMAT_VERSION", version)
    return (folder / "10.sql").write_text


def test_a_migration_is_preceded_by_a_backup_and_keeps_the_entries(store, next_format):
    next_format("CREATE TABLE extra (x);\n")
    with open_store(store.config) as upgraded:
        assert migrations.format_of(upgraded.conn, store.config.db) == migrations.FORMAT_VERSION
        assert [entry.text for entry in entries.current(upgraded)] == ["Use tabs in Go files"]
    assert len(backups.existing(store.config)) == 1


def test_a_migration_that_fails_changes_nothing(store, next_format):
    next_format("CREATE TABLE extra (x);\nCREATE TABLE entries (x);\n")
    with pytest.raises(sqlite3.OperationalError):
        open_store(store.config)
    assert migrations.format_of(store.conn, store.config.db) == migrations.FORMAT_VERSION - 1
    assert not store.conn.execute("SELECT 1 FROM sqlite_master WHERE name = 'extra'").fetchone()
