"""Lost answers, kills, restores, copies and a hub that is not as it was left."""

import subprocess
import sys

import pytest

from memory_tiered.errors import HubError
from memory_tiered.hub import ledger, link, membership, receiving, sending, syncing
from memory_tiered.hub import server as hub_server
from memory_tiered.records import vault
from memory_tiered.report import Report
from memory_tiered.storage import upkeep
from memory_tiered.transfer import restoring
from tests.support.paths import ROOT

DOCUMENTS = "SELECT * FROM memory_tiered_documents ORDER BY revision"


def restore(machine, backup):
    machine.close()
    machine.cli("restore", backup, "--yes")


def test_nothing_new_takes_two_statements_and_none_is_prepared(fleet, monkeypatch):
    (server,) = fleet.of("server")
    asked, ask = [], hub_server.HubServer._ask
    monkeypatch.setattr(hub_server.HubServer, "_ask", lambda *given, **values: asked.append(1) or ask(*given, **values))
    server.sync()
    assert len(asked) == 2
    with syncing.meeting(server.store, link.read(server.store.config), None) as hub:
        for _ in range(10):
            hub.server.fetch(0, b"")
        held = "SELECT count(*) FROM pg_prepared_statements UNION ALL SELECT count(*) FROM pg_listening_channels()"
        assert hub.server._ask(held) == [(0,), (0,)]
        assert fleet.ask("SELECT * FROM pg_locks WHERE locktype = 'advisory'") == []


def test_a_push_whose_answer_is_lost_changes_nothing_when_it_is_tried_again(fleet, monkeypatch):
    server, laptop = fleet.of("server", "laptop")
    entry = server.add("The port is 80.")
    vault.save_own_part(server.store, entry.id, vault.OwnPart("First thought."))

    def lose(*_):
        raise HubError("The line went dead.")

    def sync_and_lose_the_answer():
        with monkeypatch.context() as patch, pytest.raises(HubError):  # noqa: PT012
            patch.setattr(sending, "note_delivered", lose)
            server.sync()

    sync_and_lose_the_answer()
    before = fleet.ask(DOCUMENTS)
    server.sync()
    assert fleet.ask(DOCUMENTS) == before
    vault.save_own_part(server.store, entry.id, vault.OwnPart("Second thought."))
    sync_and_lose_the_answer()
    vault.save_own_part(server.store, entry.id, vault.OwnPart("Third thought."))
    fleet.settle()
    assert (laptop.history(entry.id), vault.own_parts(laptop.store)[entry.id].text) == ([entry.text], "Third thought.")


def test_a_push_that_another_came_before_is_merged_and_made_again(fleet, monkeypatch):
    server, laptop = fleet.of("server", "laptop")
    entry = server.add("The port is 80.")
    fleet.settle()
    server.change(entry.id, "The port is 81.")
    laptop.change(entry.id, "The port is 82.")
    push = hub_server.HubServer.push

    def overtaken(*given):
        monkeypatch.setattr(hub_server.HubServer, "push", push)
        laptop.sync()
        return push(*given)

    monkeypatch.setattr(hub_server.HubServer, "push", overtaken)
    server.sync()
    assert server.history(entry.id) == ["The port is 80.", "The port is 82.", "The port is 81."]


def test_two_machines_of_one_name_that_join_at_once_share_neither_it_nor_a_block(fleet, monkeypatch):
    fleet.of("server")
    first, second = fleet.machine("first"), fleet.machine("second")
    push = hub_server.HubServer.push

    def overtaken(*given):
        monkeypatch.setattr(hub_server.HubServer, "push", push)
        membership.join(first.store, link.read_code(fleet.code), "laptop", Report("hub"), lambda *_: None)
        return push(*given)

    monkeypatch.setattr(hub_server.HubServer, "push", overtaken)
    membership.join(second.store, link.read_code(fleet.code), "laptop", Report("hub"), lambda *_: None)
    assert [link.read(each.store.config).machine for each in (first, second)] == ["laptop", "laptop-2"]
    assert [each.add("The port is 80.").id for each in (first, second)] == ["L2-10001", "L2-20001"]


def test_a_sync_that_is_killed_goes_on_from_there(fleet):
    server, laptop = fleet.of("server", "laptop")
    for number, (machine, step) in enumerate([(server, 12), (laptop, 6), (server, 18), (laptop, 14)]):
        server.learn_from(server.say(f"Look at queue {number}."), f"Queue {number} is slow.")
        if machine is laptop:
            server.sync()
        machine.enter()
        died = subprocess.run([sys.executable, ROOT / "tests/support/dying.py", str(step), "hub", "sync"], check=False)
        assert died.returncode != 0
    fleet.settle()
    assert (len(laptop.entries()), upkeep.index_faults(laptop.store)) == (8, [])
    assert [name for (name,) in laptop.rows("SELECT name FROM machines")] == ["laptop", "server"]


def test_a_long_transfer_is_not_begun_again(fleet, monkeypatch):
    (server,) = fleet.of("server")
    for number in range(12):
        server.say(f"Look at queue {number}.")
    server.sync()
    fetched, fetch = [], hub_server.HubServer.fetch

    def in_small_pages(self, after, machine, limit=10):
        if len(fetched) == 20 and limit:
            fetched.append(None)
            raise HubError("The line went dead.")
        head, records = fetch(self, after, machine, limit)
        fetched.extend(each.revision for each in records)
        return head, records

    monkeypatch.setattr(syncing, "PAGE", 10)
    monkeypatch.setattr(hub_server.HubServer, "fetch", in_small_pages)
    laptop = fleet.machine("laptop")
    laptop.cli("hub", "join", fleet.code, code=1)
    fleet.admit(laptop)
    assert (len(laptop.entries()), len(fetched)) == (12, len(set(fetched)))


def test_the_database_restarts(fleet):
    server, laptop = fleet.of("server", "laptop")
    fleet.postgres.stop()
    try:
        server.cli("add", "The port is 80.")
        (line,) = server.cli("hub", "sync", code=1).stderr.splitlines()
        assert "cannot be reached" in line
        assert "L2-1" in server.cli("search", "port").stdout
        assert server.json("hub", "status")["to_send"] == 1
    finally:
        fleet.postgres.start()
    fleet.settle()
    assert laptop.lesson_texts() == ["The port is 80."]


def test_a_restored_store_pushes_no_old_row_and_gives_out_no_id_again(fleet):
    server, laptop = fleet.of("server", "laptop")
    entry = laptop.add("The port is 80.")
    laptop.pin(entry.id)
    backup = restoring.save_copy(laptop.store, restoring.label_now("manual"))
    fleet.settle()
    server.change(entry.id, "The port is 81.")
    later = laptop.add("Deploys need a ticket.")
    fleet.settle()
    restore(laptop, backup)
    before = fleet.ask(DOCUMENTS)
    assert laptop.add("The queue is slow.").number == later.number + 1
    fleet.settle()
    assert fleet.ask(DOCUMENTS)[:-1] == before
    assert laptop.lesson_texts() == ["The port is 81.", later.text, "The queue is slow."]


def test_a_backup_from_before_the_hub_comes_back_in_step(fleet):
    (server,) = fleet.of("server")
    server.add("Deploys need a ticket.")
    server.sync()
    laptop = fleet.machine("laptop")
    laptop.add("The port is 80.")
    fleet.admit(laptop)
    laptop.change("L2-10001", "The port is 81.")
    fleet.settle()
    restore(laptop, *laptop.store.config.backups.glob("*before-joining.db"))
    fleet.settle()
    assert [each.id for each in laptop.lessons()] == ["L2-1", "L2-10001"]
    assert server.history("L2-10001") == ["The port is 80.", "The port is 81."]


def test_a_copied_home_becomes_a_machine_of_its_own(fleet):
    server, laptop = fleet.of("server", "laptop")
    twin = fleet.copy(laptop, "twin")
    assert laptop.add("The port is 80.").id == twin.add("Deploys need a ticket.").id
    laptop.sync()
    assert "This one is now laptop-2" in twin.cli("hub", "sync").stderr
    laptop.add("The queue is slow.")
    twin.add("Logs are kept for a week.")
    fleet.settle()
    assert [each.id for each in server.lessons()] == ["L2-10001", "L2-10002", "L2-20001", "L2-20002"]


@pytest.mark.parametrize("loss", ["older dump", "emptied", "dropped"])
def test_a_hub_that_lost_its_records_is_given_them_again(fleet, loss):
    server, laptop = fleet.of("server", "laptop")
    kept, forgotten = server.add("The port is 80."), server.add("Feed the zebrafish.")
    fleet.settle()
    dump = fleet.postgres.dump(fleet.address)
    (desktop,) = fleet.of("desktop")
    desktop.change(kept.id, "The port is 81.")
    desktop.add("Deploys need a ticket.")
    desktop.forget(forgotten.id)
    desktop.sync()
    if loss == "older dump":
        fleet.postgres.restore(fleet.address, dump)
    else:
        fleet.ask(
            "TRUNCATE memory_tiered_documents"
            if loss == "emptied"
            else "DROP TABLE memory_tiered_documents, memory_tiered_heads"
        )
    for number in range(12):  # the hub's revision passes the one that the desktop remembers
        laptop.say(f"Look at queue {number}.")
    fleet.settle()
    (tablet,) = fleet.of("tablet")
    fleet.settle()
    assert tablet.lesson_texts() == ["The port is 81.", "Deploys need a ticket."]
    assert tablet.add("The queue is slow.").id == "L2-30001"


@pytest.mark.parametrize("harm", ["changed", "swapped", "older", "older, and renumbered", "deleted"])
def test_a_record_that_was_tampered_with_is_noticed_and_replaced(fleet, harm):
    server, laptop = fleet.of("server", "laptop")
    entry = server.add("The port is 80.")
    server.sync()
    space, key, old_revision, old = fleet.ask(DOCUMENTS)[-1]
    server.change(entry.id, "The port is 81.")
    server.add("Deploys need a ticket.")
    server.sync()
    (_, _, revision, data), (*_, other) = sorted(fleet.ask(DOCUMENTS)[-2:], key=lambda row: row[1] != key)
    fleet.ask("DELETE FROM memory_tiered_documents WHERE key = %s", [key])
    forged = {
        "changed": (revision, data[:-1] + bytes([data[-1] ^ 1])),
        "swapped": (revision, other),
        "older": (old_revision, old),
        "older, and renumbered": (revision, old),
    }
    if harm in forged:
        fleet.ask("INSERT INTO memory_tiered_documents VALUES (%s, %s, %s, %s)", [space, key, *forged[harm]])
    assert "not as it was left" in laptop.cli("hub", "sync").stderr
    assert "Deploys need a ticket." in laptop.lesson_texts()
    fleet.settle()
    assert laptop.lesson_texts() == ["The port is 81.", "Deploys need a ticket."]


def test_a_document_that_does_not_fit_holds_up_no_other(fleet, monkeypatch):
    server, laptop = fleet.of("server", "laptop")
    server.add("The port is 80.")
    server.add("Deploys need a ticket.")
    server.sync()
    write = receiving.entry_documents.write
    with monkeypatch.context() as patch:
        patch.setattr(
            receiving.entry_documents,
            "write",
            lambda store, row: write(store, row | {"tier": "L9"} if row["number"] == 1 else row),
        )
        laptop.sync()
    assert (laptop.lesson_texts(), ledger.waiting(laptop.store)) == (["Deploys need a ticket."], (1, 0))
    laptop.cli("hub", "sync", "--afresh")
    fleet.settle()


def test_a_machine_that_is_not_upgraded_stops_and_loses_nothing(fleet, monkeypatch):
    server, laptop = fleet.of("server", "laptop")
    laptop.add("The port is 80.")
    with monkeypatch.context() as patch:
        patch.setattr(hub_server, "FORMAT", hub_server.FORMAT + 1)
        server.add("Deploys need a ticket.")
        server.sync()
    (line,) = laptop.cli("hub", "sync", code=1).stderr.splitlines()
    assert "newer memory-tiered" in line
    monkeypatch.setattr(hub_server, "FORMAT", hub_server.FORMAT + 1)
    fleet.settle()
    assert len(server.lessons()) == 2


def test_after_a_machine_is_lost_a_new_hub_keeps_every_id(fleet):
    server, laptop, stolen = fleet.of("server", "laptop", "stolen")
    for machine in fleet.machines:
        machine.add(f"The {machine.name} has a fan.")
    fleet.settle()
    server.cli("hub", "leave", "stolen")
    assert "struck off" in stolen.cli("hub", "sync", code=1).stderr
    fleet.ask("ALTER ROLE CURRENT_USER PASSWORD 'changed'")
    laptop.add("Deploys need a ticket.")
    for machine in (server, laptop):
        assert "were not told" in machine.cli("hub", "leave").stderr
    fleet.address, fleet.code = fleet.postgres.new_address(), None
    fleet.admit(server)
    assert "->" not in fleet.admit(laptop).stdout
    fleet.settle(server, laptop)
    assert [each.id for each in server.lessons()] == ["L2-1", "L2-10001", "L2-10002", "L2-20001"]
    assert [each["name"] for each in server.json("hub", "status")["machines"]] == ["laptop", "server"]
    assert laptop.add("The queue is slow.").id == "L2-10003"


@pytest.mark.parametrize(
    ("rest", "is_exposed"),
    [
        ("db.example.com/memory", True),
        ("db.example.com/memory?sslmode=require", True),
        ("localhost/memory?hostaddr=192.0.2.1", True),
        ("db.example.com/memory?sslmode=verify-full", False),
        ("db.example.com/memory?sslrootcert=system", False),
        ("localhost:5433/memory", False),
        ("[::1]/memory", False),
        ("/memory?host=/var/run/postgresql", False),
    ],
)
def test_an_address_that_does_not_verify_the_server_is_known(rest, is_exposed):
    assert hub_server.exposes_password(f"postgresql://me:secret@{rest}") == is_exposed
