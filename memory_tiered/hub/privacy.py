"""What may not go to the hub, and how a seal that one machine sets comes to hold on all."""

import json
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from memory_tiered.forget import copies, erasing
from memory_tiered.forget.scope import AMONG, column
from memory_tiered.hub import ledger, outbox
from memory_tiered.hub.tables import Row, Travelling
from memory_tiered.records import entries, evidence, projects, sealing
from memory_tiered.records.entries import NIGHT_ACTORS, Version
from memory_tiered.storage import machines
from memory_tiered.storage.store import Store, hashed

_ABOUT_ENTRY = f"""
SELECT project, (SELECT folder FROM sessions WHERE entry = id) AS folder,
       id IN (SELECT entry FROM hub_withdrawn) OR EXISTS (SELECT 1 FROM exposed WHERE entry = id) AS is_kept_back,
       kind = '{entries.NOTE}' AND machine NOT {machines.ELSEWHERE} AS is_own_note
FROM entries WHERE id = ?"""
_UNDER_SHARED_SEAL = """
SELECT id FROM entries WHERE project IN (SELECT name FROM projects WHERE sealed)
UNION SELECT entry FROM hub_withdrawn"""


class Clearance(NamedTuple):
    """What is sealed is taken off the hub. What is only kept back stays there as it last was."""

    may_go: bool = True
    seal: str | None = None  # the key of the sealed project


class Customs:
    """It remembers its answers, so make a new one for each transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.of_project = cache(self._of_project)
        self.of_entry = cache(self._of_entry)
        self._has_stray_secret = store.conn.execute("SELECT 1 FROM exposed WHERE entry IS NULL").fetchone()

    def of_row(self, kind: Travelling, row: Row) -> Clearance:
        found = [self.of_entry(row[column].partition(".")[0]) for column in kind.about if row[column]]
        found.append(self.of_project(row["name"] if kind.table == "projects" else row.get("project"), None))
        if kind.table in ("own_notes", "questions") and self._has_stray_secret:
            found.append(Clearance(False))
        return max(found, key=lambda each: (bool(each.seal), not each.may_go))

    def _of_entry(self, entry_id: str) -> Clearance:
        store = self._store
        if not (row := store.conn.execute(_ABOUT_ENTRY, (entry_id,)).fetchone()):
            return Clearance()
        found = self.of_project(row["project"], row["folder"])
        is_private_note = row["is_own_note"] and not projects.may_send(store, entries.get(store, entry_id), "hub")
        return Clearance(False, found.seal) if row["is_kept_back"] or is_private_note else found

    def _of_project(self, project: str | None, folder: str | None) -> Clearance:
        if projects.may_leave(self._store, project, folder):
            return Clearance()
        sealed = self._store.conn.execute(
            "SELECT coalesce(key, '?') FROM projects WHERE name = ? AND sealed", (project,)
        ).fetchone()
        return Clearance(False, sealed and sealed[0])

    def without_private_past(self, document: Row) -> Row:
        """A shared entry may once have been a private project's, and its versions name that."""
        hidden = [not self.of_project(version["project"], None).may_go for version in document["versions"]]
        versions = zip(hidden, document["versions"], strict=True)
        return document | {
            "versions": [each | {"project": None} if is_hidden else each for is_hidden, each in versions]
        }


def _marks(project: Row) -> set[str]:
    """By its remote, a clone that a machine meets only later is known too."""
    return {*filter(None, [project["key"], project["remote"] and hashed(project["remote"].casefold())])}


def follow_seals(store: Store, machine: str) -> None:
    """Put the other machines' seals in force here, and lift those that they have lifted."""
    marks = {row[0] for row in store.conn.execute("SELECT mark FROM shared_seals WHERE machine != ?", (machine,))}
    for project in map(dict, store.conn.execute("SELECT * FROM projects").fetchall()):
        sealing.follow_hub(store, project["name"], is_sealed=not marks.isdisjoint(_marks(project)))


def publish_seals(store: Store, machine: str) -> None:
    conn = store.conn
    sealed = map(dict, conn.execute("SELECT * FROM projects WHERE sealed").fetchall())
    own = json.dumps([mark for each in sealed if sealing.is_sealed_here(store, each["name"]) for mark in _marks(each)])
    # A seal that a departed machine left passes to one that lists the project too, which can then lift it.
    conn.execute(
        f"DELETE FROM shared_seals WHERE iif(machine = ?2, mark NOT {AMONG},"
        f" mark {AMONG} AND machine NOT {machines.ELSEWHERE})",
        (own, machine),
    )
    conn.execute("INSERT OR IGNORE INTO shared_seals SELECT value, ?2 FROM json_each(?1)", (own, machine))
    follow_seals(store, machine)
    conn.execute("DELETE FROM hub_withdrawn WHERE mark NOT IN (SELECT mark FROM shared_seals)")


def look_again_if_changed(store: Store) -> None:
    """What was passed over may now be free to go, and what has gone may have to come back."""
    config = store.config
    closed = [name for name in projects.names(store) if not projects.may_leave(store, name)]
    seals = sorted(column(store, "SELECT mark FROM shared_seals"))
    exposed = sorted(column(store, "SELECT coalesce(entry, '') FROM exposed"))
    now = hashed(repr((config.sealed, config.exclude, config.share_notes, closed, seals, exposed)))
    if store.state(ledger.KEPT_BACK) != now:
        outbox.add_everything(store)
        store.set_state(ledger.KEPT_BACK, now)


def note_withdrawn(store: Store, entry_id: str, mark: str) -> None:
    store.conn.execute("REPLACE INTO hub_withdrawn VALUES (?, ?)", (entry_id, mark))


def drop_what_others_wrote(store: Store) -> tuple[int, list[str]]:
    """Of what is sealed, keep only what is this machine's. Returns how many entries went, and what was out of reach.

    Call this outside a transaction, and after the push that takes them off the hub.
    """
    foreign = _foreign(store)
    empty = "SELECT name FROM projects WHERE sealed AND key IN (SELECT mark FROM shared_seals WHERE machine {})"
    names = column(store, f"{empty.format(machines.ELSEWHERE)} AND name NOT IN (SELECT project FROM project_roots)")
    names -= column(
        store,
        f"SELECT project FROM entries WHERE project {AMONG} AND id NOT IN (SELECT value FROM json_each(?2))",
        names,
        foreign,
    )
    names = {name for name in names if not sealing.is_sealed_here(store, name)}
    if not (foreign or names):
        return 0, []
    keys = column(store, f"SELECT key FROM entries WHERE id {AMONG}", foreign)
    return len(keys), copies.erase_everywhere(store, partial(erasing.withdraw, keys=keys, project_names=names))


def _foreign(store: Store) -> set[str]:
    """What a departed machine wrote counts as everybody's, or nobody would keep it."""
    made_elsewhere = f"SELECT 1 FROM entries WHERE id IN ({_UNDER_SHARED_SEAL}) AND machine {machines.ELSEWHERE}"
    if not store.conn.execute(made_elsewhere).fetchone():
        return set()
    others = set(machines.others(store))
    foreign: dict[str, str | None] = {}  # the project of each
    # Sessions come first, then lessons, then principles.
    for entry in entries.with_ids(store, column(store, _UNDER_SHARED_SEAL)):
        history = entries.history(store, entry.id)
        if not set(_written_by_hand(history)) <= others:
            continue
        is_foreign = {version.machine for version in history if version.action == "add"} <= others
        if history[0].actor in NIGHT_ACTORS and (quotes := evidence.quotes(store, entry.id, outdated=True)):
            is_foreign = quotes[0].session in foreign  # the night's words come from where it first learned them
        elif history[0].actor in NIGHT_ACTORS and entry.tier == "L3":
            is_foreign |= entry.project in foreign.values()  # it repeats lessons, and is made again from those left
        if is_foreign:
            foreign[entry.id] = entry.project
    return set(foreign)


def _written_by_hand(history: list[Version]) -> Iterator[str]:
    """The machines on which a person, an agent or an import gave the entry a text. '' is this one."""
    said = set()
    for version in history:
        if version.actor not in NIGHT_ACTORS and (version.action == "add" or version.text not in said):
            yield version.machine
        said.add(version.text)
