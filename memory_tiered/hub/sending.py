"""Turning what changed here into records for the hub, a batch at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from memory_tiered.hub import documents, ledger, outbox, privacy
from memory_tiered.hub.cipher import Cipher, HubRecord
from memory_tiered.hub.documents import entry_documents
from memory_tiered.hub.ledger import HubDocument, Known
from memory_tiered.hub.tables import KINDS, Name
from memory_tiered.storage.store import Store

_MOST_NAMES = 1000
_MOST_BYTES = 4_000_000


@dataclass
class Parcel:
    revision: int  # the hub's, once it has taken this
    checksum: int
    position: int = 0  # of the outbox, when it was packed
    is_last: bool = True
    documents: list[HubDocument] = field(default_factory=list)
    records: list[HubRecord] = field(default_factory=list)


def pack(store: Store, cipher: Cipher, machine: str, kinds: Iterable[str]) -> Parcel:
    """What turns out to be unchanged, or may not go, leaves the outbox here."""
    with store.write():
        parcel, customs, size = Parcel(*ledger.place(store)), privacy.Customs(store), 0
        for looked_at, (kind, name) in enumerate(_waiting(store, kinds), 1):
            key = cipher.key_of(kind, name)
            known = ledger.known(store, key)
            document = None if ledger.is_staged(store, key) else _outgoing(store, kind, name, known, customs, machine)
            if document is None:
                outbox.discard(store, kind, name)
            else:
                record = cipher.encrypt(key, parcel.revision + 1, document)
                parcel.revision, parcel.checksum = record.revision, parcel.checksum ^ (known.stamp or 0) ^ record.stamp
                parcel.documents.append(document)
                parcel.records.append(record)
                ledger.record(store, key, known._replace(sent=ledger.digest(document.row) or b""))
                size += len(record.data)
            if looked_at == _MOST_NAMES or size > _MOST_BYTES:
                parcel.is_last = False
                break
        parcel.position = outbox.position(store)
    return parcel


def _waiting(store: Store, kinds: Iterable[str]) -> Iterator[tuple[str, Name]]:
    return ((kind, name) for kind in kinds for name in outbox.names(store, kind, _MOST_NAMES))


def _outgoing(
    store: Store, kind: str, name: Name, known: Known, customs: privacy.Customs, machine: str
) -> HubDocument | None:
    row = documents.read(store, kind, name)
    clearance = customs.of_row(KINDS[kind], row) if row else privacy.Clearance()
    if clearance.seal:
        row = None
    elif not clearance.may_go:
        return None
    elif row and kind == "entries":
        entry_documents.sign(store, row["key"], machine)
        row = customs.without_private_past(entry_documents.read(store, row["key"]) or row)
    on_hub = known.agreed if known.stamp is not None else None
    return HubDocument(kind, name, known.edition + 1, row, clearance.seal) if ledger.digest(row) != on_hub else None


def note_delivered(store: Store, parcel: Parcel) -> None:
    with store.write():
        for document, record in zip(parcel.documents, parcel.records, strict=True):
            ledger.record(store, record.key, Known(record.stamp, document.edition, ledger.digest(document.row)))
            ledger.unstage(store, record.key)
            outbox.discard(store, document.kind, document.name, up_to=parcel.position)
        ledger.move_to(store, parcel.revision, parcel.checksum)


def note_refused(store: Store, parcel: Parcel) -> None:
    """The push that came first may hold the very same rows, such as a name and a block. They are not ours."""
    with store.write():
        for record in parcel.records:
            ledger.record(store, record.key, ledger.known(store, record.key)._replace(sent=None))
