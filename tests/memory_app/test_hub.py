"""The hub as a person meets it: setting it up, and then not thinking of it."""

import json
import stat
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from memory_app import sharing
from memory_app.first_run.dialogue import Dialogue
from memory_app.night import with_hub
from memory_tiered.hub import link, syncing
from memory_tiered.hub import server as hub_server
from memory_tiered.records import archiving, sessions
from memory_tiered.report import Report
from memory_tiered.storage import upkeep
from memory_tiered.text.redact import MARKER, redact
from memory_tiered.transcript import Recall
from tests.support.paths import BIN
from tests.support.postgres import PASSWORD, free_port
from tests.support.released import unpack_store

RULE = "Always run the migrations in a transaction."


def test_without_a_hub_nothing_of_it_is_imported_or_made(world):
    world.talk("one", RULE)
    script = """if True:
        import sys
        from memory_app.cli import cli
        for words in (["run"], ["add", "The port is 80."], ["status"], ["forget", "L2-1", "--yes"]):
            cli(words, standalone_mode=False)
        sys.exit(", ".join(name for name in sys.modules if name.startswith(("psycopg", "memory_tiered.hub"))) or 0)"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False).stderr == ""
    assert world.store.conn.execute("SELECT * FROM hub_outbox").fetchall() == []
    assert list(world.folder.glob("*hub*")) == []


def test_each_mistake_gets_one_line_and_changes_nothing(fleet, monkeypatch):
    fleet.of("server")
    laptop, address, key = fleet.machine("laptop"), fleet.address, link.read_code(fleet.code).key
    before = laptop.files(), fleet.ask("SELECT * FROM memory_tiered_heads")

    def refused(*arguments):
        (line,) = laptop.cli("hub", *arguments, code=1).stderr.splitlines()
        assert PASSWORD not in line
        assert (laptop.files(), fleet.ask("SELECT * FROM memory_tiered_heads")) == before
        return line

    for wrong, told in {
        address.replace(str(fleet.postgres.port), str(free_port())): "cannot be reached",
        address.replace(PASSWORD, "wrong"): "the user or the password",
        f"{address}x": "no such database",
        address.replace("postgresql", "mysql"): "not a PostgreSQL address",
        address.replace(PASSWORD, f"{PASSWORD}%zz"): "not a PostgreSQL address",
        address.replace(PASSWORD, f"a@{PASSWORD}"): "%40",
    }.items():
        assert told in refused("create", wrong)
        assert told in refused("join", link.Invitation(wrong, key).code)
    assert "may not make" in refused("create", fleet.postgres.new_address(may_create=False))
    assert "not a join code" in refused("join", "hello")
    assert "cut short" in refused("join", fleet.code[:-3])
    assert "no memory for this code" in refused("join", link.Invitation(address, bytes(32)).code)
    assert "name" in refused("join", fleet.code, "--name", "my laptop")
    for name in ("sync", "status", "invite", "leave"):
        assert "has no hub" in refused(name)
    monkeypatch.setattr(hub_server, "FORMAT", 0)
    assert "newer memory-tiered" in refused("join", fleet.code)
    monkeypatch.setattr(sharing, "find_spec", lambda _: None)
    assert "the extra `hub`" in refused("join", fleet.code)


def test_the_code_is_a_secret(fleet):
    (server,) = fleet.of("server")
    server.cli("run")
    assert server.json("hub", "invite") == server.json("hub", "create", fleet.address) == {"code": fleet.code}
    assert server.holding(fleet.code.lower()) == ["memory.db.hub"]
    assert server.holding(PASSWORD) == []
    assert sys.platform == "win32" or stat.S_IMODE(server.store.config.hub_link.stat().st_mode) == 0o600
    assert redact(f"Join with {fleet.code} please") == f"Join with {MARKER} please"
    wrapped = f'\ufeff"{fleet.code[:60]}\r\n  {fleet.code[60:]}"\r\n'
    fleet.machine("laptop").cli("hub", "join", "-", input=wrapped)


def test_an_address_that_gives_the_password_away_is_warned_of(fleet, monkeypatch):
    monkeypatch.setattr(hub_server, "_is_local", lambda _: False)
    assert "sslmode=verify-full" in fleet.machine("server").cli("hub", "create", fleet.address).stderr


def test_a_store_with_entries_is_renumbered_once_with_its_files(fleet):
    (server,) = fleet.of("server")
    server.add("Deploys need a ticket.")
    server.sync()
    laptop = fleet.machine("laptop")
    laptop.talk("one", RULE, "Understood.")
    laptop.cli("run")
    laptop.cli("pin", "L2-1")
    (laptop.home / ".codex").mkdir()
    laptop.cli("install", "codex")
    (note,) = (laptop.folder / "vault").rglob("*(L2-1).md")
    note.write_text(note.read_text() + "\nAsk Ana first.\n")
    (backup,) = laptop.store.config.backups.iterdir()
    before = laptop.files()
    assert "L2-1 -> L2-10001" in laptop.cli("hub", "join", fleet.code, "--dry-run").stdout
    assert laptop.files() == before
    assert "Add --yes" in laptop.cli("hub", "join", fleet.code, code=1).stderr
    assert laptop.get("L2-1").text == RULE

    assert "L2-1 -> L2-10001" in fleet.admit(laptop).stdout
    assert (laptop.get("L2-10001").sources, laptop.get("L2-1").text) == (("L1-10001.1",), "Deploys need a ticket.")
    notes = {file.stem.rpartition(" ")[2]: file.read_text() for file in (laptop.folder / "vault").rglob("*(L2-*).md")}
    assert {name: "Ask Ana" in text for name, text in notes.items()} == {"(L2-1)": False, "(L2-10001)": True}
    assert "[L2-10001] Always run" in (laptop.home / ".codex" / "AGENTS.md").read_text()
    recalls = [
        Recall("old", "2026-03-02T10:00:00Z", None, ["L2-1"]),
        Recall("new", "2999-01-01T00:00:00Z", None, ["L2-1"]),
    ]
    archiving.add_recalls(laptop.store, "L1-10001", "hermes", recalls)
    assert laptop.rows("SELECT entries FROM recalls ORDER BY time") == [('["L2-10001"]',), ('["L2-1"]',)]
    fleet.settle()
    laptop.close()
    laptop.cli("restore", backup, "--yes")
    assert [each.id for each in laptop.lessons()] == ["L2-10001"]
    fleet.settle()


def test_a_store_of_the_released_format_joins(fleet):
    (server,) = fleet.of("server")
    server.add("Deploys need a ticket.")
    server.sync()
    laptop = fleet.machine("laptop")
    unpack_store(laptop.home)
    fleet.admit(laptop)
    fleet.settle()
    assert {each.tier for each in server.entries()} == {"L1", "L2", "L3"}
    assert upkeep.damage(laptop.store) == upkeep.index_faults(laptop.store) == []


def test_a_machine_that_leaves_keeps_its_copy_and_may_come_back(fleet):
    server, laptop = fleet.of("server", "laptop")
    server.add("The port is 80.")
    server.sync()
    laptop.cli("hub", "leave")
    server.sync()
    assert [each["name"] for each in server.json("hub", "status")["machines"]] == ["server"]
    laptop.change("L2-1", "The port is 81.")
    laptop.add("Deploys need a ticket.")
    assert "->" not in fleet.admit(laptop).stdout
    fleet.settle()
    assert server.lesson_texts() == ["The port is 81.", "Deploys need a ticket."]
    assert [each["name"] for each in server.json("hub", "status")["machines"]] == ["laptop", "server"]


def test_init_asks_whether_there_is_a_memory_to_join(fleet, monkeypatch):
    monkeypatch.setattr(Dialogue, "is_at_terminal", lambda _: True)
    (server,) = fleet.of("server")
    server.add("The port is 80.")
    server.sync()
    laptop = fleet.machine("laptop")
    result = laptop.cli("init", "--model", "none", input=f"y\nhello\n{fleet.code}\n" + "\n" * 5)
    assert "not a join code" in result.stderr
    assert laptop.lesson_texts() == ["The port is 80."]


def test_it_syncs_after_a_write_and_when_a_session_starts(fleet, eventually):
    server, laptop = fleet.of("server", "laptop")
    for machine in (server, laptop):
        machine.cli("run")  # so that the hook owes no night
        machine.configure(hub_auto_sync=True)
    server.cli("add", "The port is 80.")
    eventually(lambda: not server.rows("SELECT * FROM hub_outbox"))
    laptop.enter()
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(laptop.home)})
    subprocess.run([BIN / "memory_hook", "claude"], input=event, text=True, check=True)
    eventually(lambda: list((laptop.folder / "vault").rglob("*(L2-1).md")))


def test_it_syncs_around_a_night_and_at_each_tick(fleet):
    server, laptop = fleet.of("server", "laptop")
    laptop.cli("run")
    for machine in (server, laptop):
        machine.configure(hub_auto_sync=True)
    server.talk("one", RULE)
    stages = [each["stage"] for each in server.json("run")]
    assert (stages[0], stages[-1]) == ("hub", "hub")
    laptop.cli("pause")
    laptop.cli("run", "--due")
    assert laptop.lessons() == []
    laptop.cli("resume")
    assert laptop.cli("run", "--due").stdout == ""
    assert laptop.lesson_texts() == [RULE]


def test_a_day_out_of_step_is_told_with_its_reason(fleet):
    server, laptop = fleet.of("server", "laptop")
    fleet.ask("UPDATE memory_tiered_visits SET seen = now() - interval '25 hours'")
    server.cli("hub", "sync")
    assert "laptop has not reached the hub" in server.cli("status").stdout
    assert "laptop has been out of step" in (server.folder / "vault" / "Home.md").read_text()

    fleet.ask("ALTER ROLE CURRENT_USER PASSWORD 'changed'")
    laptop.configure(hub_auto_sync=True)
    laptop.cli("run")
    assert laptop.json("status")["warnings"] == []
    own = link.read(laptop.store.config)
    own.synced = f"{datetime.now(UTC) - timedelta(hours=25):%FT%TZ}"
    link.save(laptop.store.config, own)
    laptop.cli("run")
    told = (
        laptop.cli("status").stdout,
        laptop.cli("doctor", code=1).stdout,
        (laptop.folder / "vault" / "Home.md").read_text(),
    )
    assert all("out of step" in each and "the password" in each for each in told)


@pytest.mark.parametrize("lends", [False, True])
def test_a_model_reads_another_machines_sessions_only_if_that_one_allows_it(fleet, lends):
    server, laptop = fleet.of("server", "laptop")
    server.configure(hub_lends_sessions=lends)
    session = server.say("Look at the queue.")
    fleet.settle()
    assert [each.entry for each in sessions.awaiting_model(laptop.store)] == [session] * lends
    sessions.mark_read(laptop.store, session, 1)
    fleet.settle()
    assert sessions.awaiting_model(server.store) == []


def test_model_work_runs_on_one_machine_at_a_time(fleet):
    server, laptop = fleet.of("server", "laptop")
    laptop.configure(hub_auto_sync=True, model={"backend": "command", "command": ["true"]})
    ran = []

    def night():
        stage = with_hub.Stage("promote", lambda store, _: ran.append(store.is_cut_off), "promote")
        with_hub.around(laptop.store, [stage])[1].run(laptop.store, report := Report("promote"))
        return report.outcome

    assert syncing.lease(server.store, 60)
    assert (night(), ran) == ("unfinished", [])
    fleet.ask("UPDATE memory_tiered_heads SET leased_until = now() - interval '1 second'")
    assert (night(), ran) == ("done", [False])
    assert syncing.lease(server.store, 60)
    fleet.ask("ALTER ROLE CURRENT_USER PASSWORD 'changed'")
    assert (night(), ran) == ("done", [False, True])
