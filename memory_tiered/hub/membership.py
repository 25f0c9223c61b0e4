"""Making a hub, joining one and leaving it."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from itertools import count

from memory_tiered.errors import HubError, RefusedError, StoreError
from memory_tiered.forget import copies
from memory_tiered.hub import ledger, link, members, outbox, syncing
from memory_tiered.hub.cipher import Cipher, HubRecord
from memory_tiered.hub.ledger import HubDocument
from memory_tiered.hub.link import Invitation, Link
from memory_tiered.hub.renumbering import renumber
from memory_tiered.hub.server import HubServer
from memory_tiered.hub.syncing import Meeting
from memory_tiered.hub.tables import Row
from memory_tiered.records import sealing
from memory_tiered.records.entries import TIERS
from memory_tiered.report import Report
from memory_tiered.storage import backups, machines
from memory_tiered.storage.store import Store
from memory_tiered.transfer import restoring

Moves = Mapping[str, str]  # the new id of each entry, by its old one
_LAST_NAME = "machine"  # in `state`: what this store was called on the hub that it left


def prepare(address: str) -> Invitation:
    """Make room for a new memory in that database."""
    invitation = Invitation(address, os.urandom(link.KEY_BYTES))
    with closing(HubServer(address, Cipher(invitation.key).space)) as server:
        server.create()
    return invitation


def check(invitation: Invitation) -> None:
    """Raises unless the hub can be joined."""
    with closing(HubServer(invitation.address, Cipher(invitation.key).space)) as server:
        if server.fetch(0, b"", limit=0)[0] is None:
            raise HubError(
                "That database holds no memory for this code. Run `memory-tiered hub invite` for the present one."
            )


def create(store: Store, invitation: Invitation, name: str | None, report: Report) -> None:
    """The store keeps its ids. If it was on another hub before, so do the machines that follow it from there."""
    with syncing.one_at_a_time(store.config), syncing.meeting(store, Link(invitation.code), report) as hub:
        ledger.clear(store, hub.cipher.space)
        outbox.watch(store)
        hub.link.machine = _name_to_keep(store, name)
        store.conn.execute("UPDATE machines SET gone = 1")  # until each has followed
        _enrol(hub, name)
        link.save(store.config, hub.link)


def preview(store: Store, invitation: Invitation, show: Callable[[Moves, int], None]) -> None:
    """`show` gets how the ids would change, and how many entries the hub has. The store is a dry run's copy."""
    with syncing.meeting(store, Link(invitation.code), Report("hub")) as hub:
        show(*_plan(hub))


def _plan(hub: Meeting) -> tuple[Moves, int]:
    store = hub.store
    if not ledger.is_for(store, hub.cipher.space) or ledger.has_taken_entries(store):
        ledger.clear(store, hub.cipher.space)
    hub.fetch()
    theirs, blocks = _fetched_ids(hub), list(_fetched(hub, "id_blocks"))
    numbers = {tier: count(max((block["last"] for block in blocks), default=0) + 1) for tier in TIERS}
    strangers = _strangers(store, theirs, _has_blocks(store, blocks))
    return _moves(store, theirs, strangers, lambda tier: next(numbers[tier])), len(theirs)


def join(
    store: Store, invitation: Invitation, name: str | None, report: Report, confirm: Callable[[Moves, int], None]
) -> Moves:
    """Returns how the ids changed. `confirm` first gets what `preview` gives, and raises to call it all off.

    The hub's documents are only fetched here. The next sync takes them in.
    """
    with syncing.one_at_a_time(store.config), syncing.meeting(store, Link(invitation.code), report) as hub:
        planned, held = _plan(hub)
        try:
            confirm(planned, held)
        except RefusedError:
            ledger.clear(store)
            raise
        is_return = _has_blocks(store, list(_fetched(hub, "id_blocks")))
        earlier = backups.existing(store.config)
        if store.conn.execute("SELECT 1 FROM entries").fetchone():
            restoring.save_copy(store, restoring.label_now("before-joining"))
        if is_return:
            _follow_hubs_machines(hub)
        else:
            _forget_other_hub(store)
        outbox.watch(store)
        hub.link.machine = _name_to_keep(store, name) if is_return else ""
        _enrol(hub, name, room=len(planned))
        with store.write():
            theirs = _fetched_ids(hub)
            moves = _moves(store, theirs, _strangers(store, theirs, is_return), partial(machines.next_number, store))
            _renumber_for_good(store, moves)
            store.set_state(_LAST_NAME, hub.link.machine)
        link.save(store.config, hub.link)
        ids = dict(store.conn.execute("SELECT key, id FROM entries"))
        for file in earlier if moves else ():
            with suppress(StoreError, OSError):  # the first sync after its restore would put the ids right
                copies.erase_in(store.config, file, partial(_follow_ids, ids))
        return moves


def _enrol(hub: Meeting, name: str | None, room: int = 0) -> None:
    for _ in syncing.rounds():
        hub.fetch()
        hub.link.visits = hub.head.visits
        if hub.enrol(members.checked_name(name), room, returns=True):
            return


def _name_to_keep(store: Store, name: str | None) -> str:
    """A machine that comes back is the same one, with its blocks of ids, unless it is given another name."""
    last = store.state(_LAST_NAME) or ""
    return last if name is None or members.checked_name(name) == last else ""


def _fetched(hub: Meeting, kind: str) -> Iterator[Row]:
    """What the hub has of one kind, be it in the inbox still or taken in by a join that was cut short."""
    if kind == "id_blocks":
        for row in map(dict, hub.store.conn.execute("SELECT * FROM id_blocks").fetchall()):
            if ledger.known(hub.store, hub.cipher.key_of(kind, [row["first"]])).agreed == ledger.digest(row):
                yield row
    for batch in ledger.staged(hub.store, kind):
        yield from filter(None, (HubDocument(*hub.cipher.decrypt(HubRecord(*each))).row for each in batch))


def _fetched_ids(hub: Meeting) -> dict[str, str]:
    return {row["key"]: row["id"] for row in _fetched(hub, "entries")}


def _has_blocks(store: Store, blocks: list[Row]) -> bool:
    """Whether the store was part of this memory before, on this hub or on the one that it replaced."""
    own = store.conn.execute("SELECT * FROM id_blocks WHERE machine = ?", (store.state(_LAST_NAME),)).fetchall()
    first = store.conn.execute("SELECT * FROM id_blocks WHERE first = 1").fetchall()
    return bool(own) and all(dict(row) in blocks for row in (*own[:1], *first))


def _strangers(store: Store, theirs: Mapping[str, str], is_return: bool) -> list[tuple[str, str]]:
    """The entries that need an id from the hub, each with its tier."""
    rows = store.conn.execute(
        "SELECT id, tier, key FROM entries"
        " WHERE NOT (? AND EXISTS (SELECT 1 FROM id_blocks WHERE number BETWEEN first AND last)) ORDER BY tier, number",
        (is_return,),
    )
    return [(entry_id, tier) for entry_id, tier, key in rows if key not in theirs]


def _moves(
    store: Store, theirs: Mapping[str, str], strangers: list[tuple[str, str]], number: Callable[[str], int]
) -> Moves:
    known = {entry_id: theirs.get(key, entry_id) for key, entry_id in store.conn.execute("SELECT key, id FROM entries")}
    every = known | {entry_id: f"{tier}-{number(tier)}" for entry_id, tier in strangers}
    return {old: new for old, new in every.items() if old != new}


def _follow_hubs_machines(hub: Meeting) -> None:
    """Leaving marked them all as gone, which must not be taken for a change to send."""
    with hub.store.write():
        for row in _fetched(hub, "machines"):
            members.set_gone(hub.store, row["name"], row["gone"])


def _forget_other_hub(store: Store) -> None:
    """Its machines and blocks mean nothing on this one. What a join that was cut short took in is fetched again."""
    with store.write() as conn:
        if conn.execute("SELECT 1 FROM machines").fetchone():
            for table in ("machines", "id_blocks", "id_ranges", "hub_documents"):
                conn.execute(f"DELETE FROM {table}")
            ledger.start_over(store)


def _renumber_for_good(store: Store, moves: Moves) -> None:
    renumber(store, moves)
    store.conn.executemany(
        "INSERT OR IGNORE INTO former_ids VALUES (?, ?, ?)", [(*each, store.now()) for each in moves.items()]
    )


def _follow_ids(ids: Mapping[str, str], copy: Store) -> bool:
    """A backup may hold entries that the store no longer has. One that is in the way keeps the whole as it was."""
    own = dict(copy.conn.execute("SELECT key, id FROM entries"))
    moves = {entry_id: ids[key] for key, entry_id in own.items() if ids.get(key, entry_id) != entry_id}
    if {*own.values()}.difference(moves).isdisjoint(moves.values()):
        _renumber_for_good(copy, moves)
    return False


def strike_off(store: Store, name: str) -> None:
    """The next sync tells the others."""
    if name not in machines.others(store):
        raise HubError(f"No other machine is called {name}. `memory-tiered hub status` lists them.")
    members.set_gone(store, name, True)


def leave(store: Store, report: Report) -> None:
    """The store keeps all that it has, and its blocks of ids. The hub is told if it can be reached."""
    with syncing.one_at_a_time(store.config):
        own = link.read(store.config)
        try:
            if not members.is_gone(store, own.machine):
                with syncing.meeting(store, own, report) as hub:
                    _say_farewell(hub)
        except HubError as error:
            report.problem(f"{error} So the others were not told: run `memory-tiered hub leave {own.machine}` on one.")
        with store.write() as conn:
            ledger.clear(store)
            store.set_state(_LAST_NAME, own.machine)
            conn.execute("UPDATE machines SET gone = 1")
            sealing.take_over_from_hub(store)
        store.config.hub_link.unlink()


def _say_farewell(hub: Meeting) -> None:
    for _ in syncing.rounds():
        hub.sync()
        members.set_gone(hub.store, hub.link.machine, True)
        try:
            if hub.push(["machines"]):
                return
        finally:
            members.set_gone(hub.store, hub.link.machine, False)
