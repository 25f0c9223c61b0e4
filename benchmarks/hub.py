"""The hub: what a sync and a join cost, and whether machines that push at once lose anything."""

import json
import select
import socket
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from benchmarks.harness import BIN, Home, made_up_sentences, print_table, scratch_home, write_jsonl
from tests.support.postgres import Postgres, programs

SESSIONS, TURNS = 1000, 20
MACHINES, ENTRIES_EACH = 10, 20
# The process's own work, without the start of Python, which would hide any growth. The vault is not written.
_ONE_CHANGE = """
import statistics, sys, time
from memory_tiered import opening
from memory_tiered.config import load_config
from memory_tiered.editing import edits
from memory_tiered.editing.author import Author
from memory_tiered.hub import syncing
from memory_tiered.report import Report

def seconds(store):
    start = time.process_time()
    syncing.sync(store, report := Report("hub"))
    assert report.counts["sent"] + report.counts["received"] == 1
    return time.process_time() - start

sender, receiver = (opening.for_writing(load_config(home)) for home in sys.argv[1:])
costs = []
for number in range(15):
    edits.change(sender, Author(), "L2-7", f"The queue holds {number} jobs.")
    costs.append(seconds(sender) + seconds(receiver))
print(statistics.median(costs))
"""
# An import compares each text with the others, and the vault would get a note for each. Neither is measured here.
_FILL = """
import sys
from memory_tiered import opening
from memory_tiered.config import load_config
from memory_tiered.records import versions
from memory_tiered.records.entries import Content

with opening.for_writing(load_config(), create=True) as store, store.write():
    for number in range(int(sys.argv[1])):
        text = f"Queue {number} is slow."
        versions.create(store, "L2", Content(text=text, kind="fact", origin="said", date="2026-03-02"), "person")
"""
_NO_VAULT = "vault: ~/not/mounted\n"


def run(_: Path) -> None:
    if not programs():
        print("Skipped: PostgreSQL's server programs are not installed.")
        return
    with closing(Postgres(durable=True)) as postgres:
        print_table(["Measure", "Result", "Target"], _rows(postgres))


def _rows(postgres: Postgres) -> Iterator[list[object]]:
    connecting, asking = _round_trips(postgres)
    yield ["Round trips of a sync with nothing new", f"{asking}, after {connecting} to connect", "At most 3"]
    yield [f"Entries lost when {MACHINES} machines push at once", _lost_in_a_race(postgres), "None"]
    harvesting, joining, peak = _joining(postgres)
    yield [
        f"Joining {SESSIONS:,} sessions, over harvesting them",
        f"{joining / harvesting:.2f} ({joining:.1f} s)",
        "At most 1",
    ]
    yield ["Peak memory of that join", f"{peak:.0f} MB", "150 MB"]
    small, large = _one_change(postgres, 1000), _one_change(postgres, 100_000)
    yield ["One change among 100,000 entries, over 1,000", f"{large / small:.2f} ({large * 1000:.0f} ms)", "At most 2"]


@contextmanager
def _machine(settings: str = "") -> Iterator[Home]:
    with scratch_home() as home:
        (home.memory / "config.yaml").write_text(f"hub_auto_sync: false\n{settings}", encoding="utf-8")
        yield home


def _create(home: Home, address: str) -> str:
    return str(json.loads(home.run("memory-tiered", "hub", "create", address, "--json"))["code"])


def _round_trips(postgres: Postgres) -> tuple[int, int]:
    """Counted on the wire, by a relay: each time that the client speaks after the server has."""
    turns: list[bytes] = []
    with socket.create_server(("127.0.0.1", 0)) as listener, _machine() as home:
        threading.Thread(target=_relay, args=(listener, postgres.port, turns), daemon=True).start()
        _create(home, postgres.new_address().replace(f":{postgres.port}/", f":{listener.getsockname()[1]}/"))
        turns.clear()
        home.run("memory-tiered", "hub", "sync")
    asking = sum(b"memory_tiered" in each for each in turns)
    return len(turns) - asking, asking


def _relay(listener: socket.socket, port: int, turns: list[bytes]) -> None:
    """`turns` gets what the client said before each answer."""
    with suppress(OSError):
        while True:
            client, _ = listener.accept()
            with client, socket.create_connection(("127.0.0.1", port)) as server:
                said = b""
                while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                    if source is client:
                        said += data
                    elif said:
                        turns.append(said)
                        said = b""
                    (server if source is client else client).sendall(data)


def _lost_in_a_race(postgres: Postgres) -> str:
    said = made_up_sentences(2)
    with ExitStack() as stack, ThreadPoolExecutor(MACHINES) as pool:
        homes = [stack.enter_context(_machine()) for _ in range(MACHINES)]
        code = _create(homes[0], postgres.new_address())
        list(pool.map(lambda home: home.run("memory-tiered", "hub", "join", code), homes[1:]))
        written = set()
        for home in homes:
            before = home.entries()
            home.import_entries(next(said) for _ in range(ENTRIES_EACH))
            written |= {(each["id"], each["text"]) for each in home.entries() if each not in before}
        for _ in range(2):
            list(pool.map(lambda home: home.run("memory-tiered", "hub", "sync"), homes))
        held = [{(each["id"], each["text"]) for each in home.entries()} for home in homes]
    return f"{len(written - set.intersection(*held))} of {len(written)}"


def _joining(postgres: Postgres) -> tuple[float, float, float]:
    """Both commands index the turns. Only the join would write the vault, so neither machine has one."""
    said = made_up_sentences(3)
    with _machine(_NO_VAULT) as first, _machine(_NO_VAULT) as second:
        for session in range(SESSIONS):
            write_jsonl(first.path / ".claude" / "projects" / "p" / f"{session}.jsonl", _transcript(session, said))
        harvesting = first.cpu_time("memory-tiered", "harvest")
        command = (BIN / "memory-tiered", "hub", "join", _create(first, postgres.new_address()))
        joining = second.cpu_time(*command)
        assert len(second.entries()) == SESSIONS
    with _machine() as third:
        return harvesting, joining, third.cost(*command).megabytes


def _transcript(session: int, said: Iterator[str]) -> Iterator[dict[str, object]]:
    """With no tool output, which a harvest has to read and a join does not. So this is the join's worst case."""
    for turn in range(TURNS):
        role = "assistant" if turn % 2 else "user"
        text = " ".join(next(said) for _ in range(3 if turn % 2 else 1))
        record = {"type": role, "uuid": f"{session}-{turn}", "sessionId": str(session)}
        yield {**record, "timestamp": f"2026-03-02T10:00:{turn:02}Z", "message": {"role": role, "content": text}}


def _one_change(postgres: Postgres, entries: int) -> float:
    with _machine(_NO_VAULT) as sender, _machine(_NO_VAULT) as receiver:
        sender.run(sys.executable, "-c", _FILL, str(entries))
        receiver.run("memory-tiered", "hub", "join", _create(sender, postgres.new_address()))
        sender.run("memory-tiered", "hub", "sync")
        return float(sender.run(sys.executable, "-c", _ONE_CHANGE, sender.memory, receiver.memory))
