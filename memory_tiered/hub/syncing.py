"""One sync: fetch, take in, and push. If another machine's push comes between, it goes round again."""

import random
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from filelock import FileLock, Timeout

from memory_tiered.config import Config
from memory_tiered.errors import HubError
from memory_tiered.hub import doubles, ledger, link, members, outbox, privacy, sending
from memory_tiered.hub.cipher import Cipher, HubRecord
from memory_tiered.hub.documents import project_documents
from memory_tiered.hub.link import Link
from memory_tiered.hub.receiving import Receiver
from memory_tiered.hub.server import PAGE, Head, HubServer
from memory_tiered.hub.tables import KINDS, MEMBERSHIP
from memory_tiered.records import exposure
from memory_tiered.report import Report
from memory_tiered.review import questions
from memory_tiered.storage.store import Store

_CONTENT = tuple(kind for kind in KINDS if kind not in MEMBERSHIP)
_HEAD = b"head"
_LOCK_WAIT_SECONDS = 600
_MOST_ROUNDS = 200
_LONGEST_PAUSE_SECONDS = 2


def sync(store: Store, report: Report, *, afresh: bool = False) -> None:
    """`afresh` compares every document, and not only those that are known to have changed."""
    config = store.config
    with one_at_a_time(config), link.noting_trouble(config), meeting(store, link.read(config), report) as hub:
        hub.sync(afresh=afresh)


def lease(store: Store, minutes: int) -> bool:
    """Take the right to do model work for that long, unless another machine has it. Zero gives it back."""
    own = link.read(store.config)
    with meeting(store, own, Report("hub")) as hub:
        return hub.server.lease(hub.machine_key(own.machine), minutes)


@contextmanager
def one_at_a_time(config: Config) -> Iterator[None]:
    try:
        with FileLock(f"{config.hub_link}.lock", timeout=_LOCK_WAIT_SECONDS, mode=0o600):
            yield
    except Timeout:
        raise HubError("Another sync is still running on this store. Try again when it has ended.") from None


@contextmanager
def meeting(store: Store, own: Link, report: Report) -> Iterator["Meeting"]:
    cipher = Cipher(own.invitation.key)
    with closing(HubServer(own.invitation.address, cipher.space)) as server:
        yield Meeting(store, own, cipher, server, report)


def rounds() -> Iterator[int]:
    """One machine wins each race, so all get their turn. The pauses keep them from starting together again."""
    for number in range(_MOST_ROUNDS):
        yield number
        time.sleep(random.uniform(0, min(0.02 * 2 ** min(number, 10), _LONGEST_PAUSE_SECONDS)))
    raise HubError("The other machines kept the hub busy. Run `memory-tiered hub sync` again.")


class Meeting:
    """A store and its hub, for as long as one connection lasts."""

    def __init__(self, store: Store, own: Link, cipher: Cipher, server: HubServer, report: Report) -> None:
        self.store, self.link, self.cipher, self.server, self.report = store, own, cipher, server, report
        self.head = Head(0, b"", 0)
        self._is_summed_up = True  # whether the head's summary agrees with the hub's records

    def machine_key(self, name: str) -> bytes:
        return self.cipher.key_of("machines", [name])

    def sync(self, *, afresh: bool = False) -> None:
        store = self.store
        if not ledger.is_for(store, self.cipher.space):  # as after the restore of a backup from before the hub
            ledger.clear(store, self.cipher.space)
        outbox.watch(store)
        if afresh:
            ledger.start_over(store)
        if not exposure.is_looked_through(store):
            exposure.look_through(store)
        project_documents.note_first_commits(store)
        for _ in rounds():
            self.fetch()
            if self.enrol() and self._exchange() and (not self._drop_withdrawn() or self.push(KINDS)):
                break
        self._visit()

    def fetch(self) -> None:
        """Bring all that is new into the inbox. Each page is kept, so a transfer that is cut off goes on from there."""
        is_whole = not ledger.place(self.store)[0]
        if not self._fetch_pages():
            self.report.problem(
                "The hub is not as it was left: it was restored or emptied, or a record was changed."
                " Nothing is deleted for that, and each machine now gives it what it lacks."
            )
            if not is_whole:
                ledger.start_over(self.store)
                self._fetch_pages()

    def _fetch_pages(self) -> bool:
        """Returns whether the hub's own summary agrees with the records that are now known."""
        store, start = self.store, ledger.place(self.store)[0]
        while True:
            head, records = self.server.fetch(ledger.place(store)[0], self.machine_key(self.link.machine))
            if head is None:
                self.server.create()
                head, records = Head(0, b"", 0), []
            if records:
                ledger.stage(store, [(each, self._kind_of(each)) for each in records])
                self.report.advance(records[-1].revision - start, head.revision - start)
            if len(records) < PAGE:
                break
        revision, checksum = ledger.place(store)
        stated = self.cipher.decrypt(HubRecord(_HEAD, head.revision, head.summary)) if head.summary else 0
        self.head, self._is_summed_up = head, stated == checksum and head.revision == revision
        return self._is_summed_up

    def _kind_of(self, record: HubRecord) -> str | None:
        found = self.cipher.decrypt(record)
        is_sound = (
            isinstance(found, list) and len(found) == len(ledger.HubDocument._fields) and found[0] in tuple(KINDS)
        )
        return found[0] if is_sound else None

    def enrol(self, wanted: str | None = None, room: int = 0, *, returns: bool = False) -> bool:
        """See that this machine has a name and ids of its own. Returns False if another push came first."""
        store, own = self.store, self.link
        Receiver(store, self.cipher, own.machine, Report("hub")).take_in(MEMBERSHIP)
        if returns:
            members.set_gone(store, own.machine, False)
        if members.is_gone(store, own.machine):
            raise HubError(f"{own.machine} was struck off the hub. Run `memory-tiered hub leave`, and join it again.")
        is_copy = self.head.visits > own.visits
        with store.write():
            is_new = is_copy or not own.machine
            name = (
                members.free_name(store, wanted or own.machine or members.checked_name(None)) if is_new else own.machine
            )
            members.describe_self(store, name)
            block = members.claim_block(store, name, room)
        if not self.push(MEMBERSHIP):
            members.take_back(store, name if is_new else None, block)
            return False
        if is_copy:
            self.report.problem(
                f"This store and another were both {own.machine}, as after a copy. This one is now {name}."
            )
            own.former.append(own.machine)
        own.machine, self.head = name, self.head._replace(visits=0)
        with store.write():
            members.open_blocks(store, name)
            members.mark_own(store, own)
        if is_copy:
            link.save(store.config, own)
        return True

    def _exchange(self) -> bool:
        store, machine = self.store, self.link.machine
        receiver = Receiver(store, self.cipher, machine, self.report)
        with store.write():
            privacy.look_again_if_changed(store)  # now too, or a join would go on to look at all that it took in
        receiver.take_in(_CONTENT)
        if receiver.has_tombstones:
            self.link.forgot_at = self.head.revision
        with store.write():
            project_documents.give_keys(store)
            privacy.publish_seals(store, machine)
            privacy.look_again_if_changed(store)
        if receiver.has_lessons:
            self.report.counts["lessons joined"] += doubles.join_lessons(store, self._is_sent)
            questions.renew(store)
        return self.push(KINDS)

    def _is_sent(self, entry_key: str) -> bool:
        return ledger.known(self.store, self.cipher.key_of("entries", [entry_key])).agreed is not None

    def push(self, kinds: Iterable[str]) -> bool:
        """Returns False if another push came first."""
        total = outbox.size(self.store)
        while True:
            if self._is_summed_up and ledger.place(self.store)[0] != self.head.revision:
                return False  # the store was restored meanwhile
            parcel = sending.pack(self.store, self.cipher, self.link.machine, kinds)
            if parcel.records or not self._is_summed_up:
                head = self.head._replace(
                    revision=parcel.revision, summary=self.cipher.encrypt(_HEAD, parcel.revision, parcel.checksum).data
                )
                if not self.server.push(self.head, head, parcel.records):
                    sending.note_refused(self.store, parcel)
                    return False
                sending.note_delivered(self.store, parcel)
                self.head, self._is_summed_up = head, True
                self.report.counts["sent"] += len(parcel.records)
                if any(each.kind == "forgotten" for each in parcel.documents):
                    self.link.forgot_at = head.revision
            if parcel.is_last:
                return True
            self.report.advance(max(total - outbox.size(self.store), 0), total)

    def _drop_withdrawn(self) -> int:
        dropped, missed = privacy.drop_what_others_wrote(self.store)
        self.report.counts["sealed entries left to the machines that wrote them"] += dropped
        for place in missed:
            self.report.problem(f"What was sealed on another machine may still be in: {place}")
        return dropped

    def _visit(self) -> None:
        store, own = self.store, self.link
        own.visits += 1
        link.save(store.config, own)  # first, or a lost answer would make this machine look like a copy
        seen = self.server.visit(self.machine_key(own.machine), own.visits, self.head.revision)
        names = (row[0] for row in store.conn.execute("SELECT name FROM machines").fetchall())
        own.seen = {name: seen[key] for name in names if (key := self.machine_key(name)) in seen}
        own.synced, own.trouble, own.forgot_at = store.now(), "", min(own.forgot_at, self.head.revision)
        link.save(store.config, own)
