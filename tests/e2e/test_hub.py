"""The hub behind a real pooler, and between two real agents."""

import shutil
import socket
import subprocess
from contextlib import closing, suppress

import pytest

from tests.e2e.debian import unpacked
from tests.support.fleet import Fleet
from tests.support.postgres import AS_USER, PASSWORD, Postgres, free_port, programs

RULE = "Always send the exporter's jobs through the zephyr queue."


@pytest.fixture
def postgres():
    """One for each test, since a server that was started before the tests left the network is out of their reach."""
    if not programs():
        pytest.skip("PostgreSQL's server programs are not installed")
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def pooled_address(postgres, eventually):
    """Two server connections take turns, and none keeps anything from one transaction to the next."""
    found = shutil.which("pgbouncer", path="/usr/sbin:/usr/bin:/usr/local/bin:/opt/homebrew/bin")
    root = None if found else unpacked("pgbouncer", "libevent-2.1-7", "libc-ares2")
    folder, port, address = postgres.folder, free_port(), postgres.new_address()
    if root:  # the user that it runs as may not read the cache
        shutil.copytree(root / "usr", folder / "usr", symlinks=True)
    (folder / "users").write_text(f'"person1" "{PASSWORD}"\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={postgres.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = md5\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 2\n"
        "server_round_robin = 1\nserver_reset_query_always = 1\n"
    )
    libraries = {"LD_LIBRARY_PATH": ":".join(map(str, folder.glob("usr/lib/*-linux-gnu")))}

    def is_listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True
        return False

    command = [found or folder / "usr/sbin/pgbouncer", "-q", "pgbouncer.ini"]
    with subprocess.Popen(command, cwd=folder, env=libraries, **AS_USER) as pooler:
        try:
            eventually(is_listening)
            yield address.replace(f":{postgres.port}/", f":{port}/")
        finally:
            pooler.kill()


def test_it_works_through_pgbouncer_in_transaction_mode(postgres, pooled_address, home, monkeypatch):
    from memory_tiered.hub import syncing

    with closing(Fleet(postgres, home, monkeypatch)) as fleet:
        fleet.address = pooled_address
        server, laptop = fleet.of("server", "laptop")
        # Enough pages for the driver to prepare a statement, were it allowed to.
        with server.store.write():
            for number in range(7000):
                server.learn(f"Queue {number} is slow.")
        server.sync()
        laptop.sync()
        laptop.change("L2-1", "Queue 0 is fast.")
        laptop.sync()
        server.sync()
        assert (len(laptop.lessons()), server.get("L2-1").text) == (7000, "Queue 0 is fast.")
        assert [syncing.lease(each.store, 5) for each in (server, laptop)] == [True, False]


def test_hermes_on_one_machine_teaches_codex_on_another(
    start_agent, postgres, model, cli, home, monkeypatch, eventually
):
    hermes = start_agent("hermes")
    code = cli.json("hub", "create", postgres.new_address(), "--name", "server")["code"]
    cli("install", "hermes")

    laptop = home.with_name("laptop")
    laptop.mkdir()
    monkeypatch.setenv("HOME", str(laptop))
    codex = start_agent("codex")
    codex.project = laptop / "shop"
    for folder in (hermes.project, codex.project):
        subprocess.run(["git", "init", "-q", folder], check=True)
        subprocess.run(["git", "remote", "add", "origin", "git@example.com:acme/shop.git"], cwd=folder, check=True)
    cli("hub", "join", "-", "--name", "laptop", input=code)
    cli("install", "codex")
    codex.approve_hooks()

    monkeypatch.setenv("HOME", str(home))
    hermes.run(RULE)
    cli("run")

    # Nobody syncs by hand: the start of one session brings the lesson, and the next one is given it.
    monkeypatch.setenv("HOME", str(laptop))
    codex.run("hello")
    eventually(lambda: any(each["text"] == RULE for each in cli.json("list")))
    cli("run")
    model.requests.clear()
    codex.run("add a job to the exporter")
    assert RULE in model.text
