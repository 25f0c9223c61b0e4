"""Taking fetched documents into the store, and merging those that changed here too."""

import logging
import sqlite3
from collections.abc import Iterable
from typing import TypeGuard

from memory_tiered.errors import MemoryTieredError
from memory_tiered.forget import lost
from memory_tiered.hub import documents, erasures, ledger, making_room, outbox, privacy
from memory_tiered.hub.cipher import Cipher, HubRecord
from memory_tiered.hub.documents import entry_documents, histories, project_documents, rows
from memory_tiered.hub.ledger import HubDocument
from memory_tiered.hub.tables import KINDS, Row, Travelling
from memory_tiered.records import entries, evidence, projects, sealing, sessions, vault, versions
from memory_tiered.report import Report
from memory_tiered.review import questions
from memory_tiered.storage.store import Store

log = logging.getLogger("memory_tiered")
# What a document of the wrong shape, or one that refers to a row that has not come, can raise.
_UNFIT = (sqlite3.IntegrityError, sqlite3.ProgrammingError, MemoryTieredError, LookupError, TypeError, ValueError)
_WEIGHED = ("evidence", "supports", "holds")


class Receiver:
    def __init__(self, store: Store, cipher: Cipher, machine: str, report: Report) -> None:
        self.store, self.cipher, self.machine, self.report = store, cipher, machine, report
        self.has_lessons = self.has_tombstones = False  # whether any came
        self._rewritten: dict[str, Row] = {}
        self._unweighed: set[str] = set()

    def take_in(self, kinds: Iterable[str]) -> None:
        """A document that does not fit stays in the inbox, and is tried again at the next sync."""
        total, done = ledger.waiting(self.store)[0], 0
        for kind in kinds if total else ():
            if kind == "forgotten":
                self._forget()
            for batch in ledger.staged(self.store, kind):
                with self.store.write():
                    self._take_batch(KINDS[kind], {each[0]: self._opened(each) for each in batch})
                done += len(batch)
                self.report.advance(done, total)
            if kind == "projects":
                with self.store.write():
                    sealing.add_seals(self.store)
                    privacy.follow_seals(self.store, self.machine)
        if self.has_lessons:
            sealing.cover_arrivals(self.store)
        if self._rewritten:
            self._tell(erasures.carry_through(self.store, self._rewritten))
            self._rewritten = {}

    def _opened(self, staged: tuple[bytes, int, bytes]) -> HubDocument:
        return HubDocument(*self.cipher.decrypt(HubRecord(*staged)))

    def _forget(self) -> None:
        keys = (self._opened(each).name[0] for batch in ledger.staged(self.store, "forgotten") for each in batch)
        if new := [key for key in keys if not self.store.is_forgotten(key)]:
            self.has_tombstones = True
            self._tell(erasures.forget(self.store, new, self._is_unsent))

    def _is_unsent(self, kind: str, key: str) -> bool:
        return ledger.known(self.store, self.cipher.key_of(kind, [key])).agreed is None

    def _tell(self, missed: list[str]) -> None:
        for place in missed:
            self.report.problem(f"`forget` has not reached this yet: {place}")

    def _take_batch(self, kind: Travelling, batch: dict[bytes, HubDocument]) -> None:
        store = self.store
        if kind.table in ("entries", "turns"):
            live = [each.row for each in batch.values() if _has_ids(each.row) and not store.is_forgotten(each.name[0])]
            if kind.table == "entries":
                making_room.for_entries(store, live, self.report)
            else:
                making_room.for_turns(store, live)
        customs = privacy.Customs(store)
        for key, document in batch.items():
            store.conn.execute("SAVEPOINT document")
            try:
                self._take(kind, key, document, customs)
            except _UNFIT as error:
                store.conn.execute("ROLLBACK TO document")
                log.info("a document of %s waits: %s", kind.table, type(error).__name__)
            store.conn.execute("RELEASE document")
        for entry in entries.with_ids(store, self._unweighed):
            evidence.weigh(store, entry.id)
        self._unweighed.clear()

    def _take(self, kind: Travelling, key: bytes, document: HubDocument, customs: privacy.Customs) -> None:
        store, theirs = self.store, document.row
        if kind.table == "entries":
            entry_documents.sign(store, document.name[0], self.machine)
        known, digest = ledger.known(store, key), ledger.digest(theirs)
        ours = documents.read(store, kind.table, document.name)
        is_stale = document.edition <= known.edition
        # What we sent last is no news, even if the answer was lost and the row has changed again since.
        is_echo = known.sent == (digest or b"") and not is_stale
        if ours != theirs and not is_echo and (digest != known.agreed or not known.edition or document.seal):
            is_changed_here = is_stale or ledger.digest(ours) != known.agreed
            if theirs is None:
                self._take_deletion(kind, document, ours or {}, customs, is_changed_here, is_stale)
            elif not self._is_forgotten(kind, theirs):
                self._take_row(kind, document, ours, theirs, is_changed_here, is_stale)
            self.report.counts["received"] += 1
            ours = documents.read(store, kind.table, document.name)
        (outbox.discard if ours == theirs and not is_stale else outbox.add)(store, kind.table, document.name)
        ledger.record(store, key, ledger.Known(known.stamp, max(known.edition, document.edition), digest))
        ledger.unstage(store, key)

    def _is_forgotten(self, kind: Travelling, row: Row) -> bool:
        """Its sender had not heard yet. Nothing of it is taken, so the next push takes it off the hub."""
        store = self.store
        if kind.table == "entries" and (store.is_forgotten(row["key"]) or store.is_forgotten(row["project_key"] or "")):
            store.conn.executemany(
                "INSERT OR IGNORE INTO forgotten VALUES (?)", zip([row["key"], lost.id_key(store, row["id"])])
            )
            return True
        if kind.table in ("projects", "turns", "imports", "proposals") and store.is_forgotten(row["key"]):
            return True
        about = [row[column].partition(".")[0] for column in kind.about if row[column] and kind.table != "entries"]
        return any(store.is_forgotten(lost.id_key(store, each)) and not entries.find(store, each) for each in about)

    def _take_deletion(
        self,
        kind: Travelling,
        document: HubDocument,
        ours: Row,
        customs: privacy.Customs,
        is_changed_here: bool,
        is_stale: bool,
    ) -> None:
        if kind.table == "entries" and document.seal and not is_stale:
            privacy.note_withdrawn(self.store, ours["id"], document.seal)
        elif kind.table == "projects":
            if not document.seal:
                project_documents.delete(self.store, ours["key"])
        elif kind.lasts or (document.seal and not customs.of_row(kind, ours).may_go and _is_whole(kind, ours, customs)):
            return
        elif not (is_changed_here and rows.merged(kind, ours, None, is_stale=is_stale)):
            rows.delete(self.store, kind, document.name)
            self._follow(kind, ours)

    def _take_row(
        self,
        kind: Travelling,
        document: HubDocument,
        ours: Row | None,
        theirs: Row,
        is_changed_here: bool,
        is_stale: bool,
    ) -> None:
        store = self.store
        if kind.table == "entries":
            if ours or not is_stale:
                self._take_entry(ours, theirs, is_changed_here)
        elif kind.table == "projects":
            if ours or not is_stale:
                both = (
                    ours
                    and is_changed_here
                    and project_documents.merged(*((theirs, ours) if is_stale else (ours, theirs)))
                )
                project_documents.write(store, both or theirs, self.machine)
        elif row := rows.merged(kind, ours, theirs, is_stale=is_stale) if is_changed_here else theirs:
            if kind.table == "turns":
                row = row | {column: theirs[column] for column in ("id", "entry", "n")}
            if kind.table == "recalls" and store.is_forgotten(row["key"]):
                row = row | {"query": None}
            if row.get("project"):
                row = row | {"project": projects.by_name(store, row["project"]) or row["project"]}
            rows.upsert(store, kind.table, kind.key, row)
            self._follow(kind, row)

    def _take_entry(self, ours: Row | None, theirs: Row, is_changed_here: bool) -> None:
        store, rival = self.store, None
        if ours and (is_changed_here or not _marks(ours) <= _marks(theirs)):
            keep_labels = store.is_forgotten(sessions.labels_key(ours["key"]))
            theirs, rival = histories.merge(ours, theirs, keep_labels=keep_labels)
        entry_documents.write(store, theirs | {"versions": self._filed(ours, theirs)})
        store.conn.execute("DELETE FROM hub_withdrawn WHERE entry = ?", (theirs["id"],))
        self.has_lessons |= theirs["tier"] == "L2"
        self._rewritten |= erasures.rewritten(ours, theirs) if ours else {}
        if theirs["versions"][-1]["merged_into"]:
            _break_circle(store, theirs["id"])
        if rival:
            questions.ask(store, "two_wordings", entries.get(store, theirs["id"]), detail={"text": rival}, priority=1)
            self.report.counts["edits that clash"] += 1

    def _filed(self, ours: Row | None, theirs: Row) -> list[Row]:
        """Each version under the name that its project has here. An entry that is sealed here stays so."""
        history = theirs["versions"]
        held = ours and ours["versions"][-1]["project"]
        if held and projects.is_sealed(self.store, held):
            return [version | {"project": held} for version in history]
        if (project := history[-1]["project"]) and not projects.by_name(self.store, project):
            self.store.conn.execute("INSERT INTO projects (name, key) VALUES (?, ?)", (project, theirs["project_key"]))
        return [
            each | {"project": each["project"] and projects.by_name(self.store, each["project"])} for each in history
        ]

    def _follow(self, kind: Travelling, row: Row) -> None:
        """Bring what is made from a row up to date."""
        if kind.table == "turns":
            self.store.touch_turn(row["id"])
        elif kind.table == "own_notes":
            vault.note_changed_elsewhere(self.store, row["page"])
        elif kind.table in (*_WEIGHED, "links"):
            self._unweighed.update(row[column] for column in kind.about if column != "turn")


def _has_ids(row: Row | None) -> TypeGuard[Row]:
    return isinstance(row, dict) and all(isinstance(row.get(column), str) for column in ("id", "key"))


def _marks(document: Row) -> set[str]:
    return {version["mark"] for version in document["versions"]}


def _is_whole(kind: Travelling, row: Row, customs: privacy.Customs) -> bool:
    """Whether the row is sealed with the entry that it belongs to, and is not a shared entry's tie to a sealed one."""
    return not kind.about or not row[kind.about[0]] or not customs.of_entry(row[kind.about[0]].partition(".")[0]).may_go


def _break_circle(store: Store, entry_id: str) -> None:
    """Two machines may have merged two entries each into the other. Our merge is then taken back."""
    circle = [entries.get(store, entry_id)]
    while circle[-1].merged_into and (target := entries.find(store, circle[-1].merged_into)):
        if target in circle:
            ours = next((each for each in circle[1:] if outbox.has(store, "entries", [each.key])), None)
            if ours:
                versions.revise(store, ours.id, "revert", "import", status="current", merged_into=None)
            return
        circle.append(target)
