"""The secrets that looser rules let into the store: finding them, and telling what holds one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memory_tiered.records import stored_texts
from memory_tiered.records.stored_texts import Owner
from memory_tiered.storage.store import Store
from memory_tiered.text.redact import Secret, secrets_in
from memory_tiered.text.secrets.copies import copies_in, spellings

# Its value is the number of the last session that the store had when it was looked through.
_LOOKED = "secrets.looked"


class Sighting(NamedTuple):
    owner: Owner
    secret: Secret
    spelling: str
    text: str


def is_looked_through(store: Store) -> bool:
    return store.state(_LOOKED) is not None


def look_through(store: Store) -> None:
    """Once, for what an earlier version stored. The reading is done before the write lock is taken."""
    found = sightings(store, known(store))
    with store.write() as conn:
        record(store, found)
        (last,) = conn.execute("SELECT coalesce(max(last), 0) FROM counters WHERE tier = 'L1'").fetchone()
        store.set_state(_LOOKED, str(last))


def is_from_before(store: Store, session_id: str) -> bool:
    """Whether the session was first stored under the looser rules."""
    return int(session_id.removeprefix("L1-")) <= int(store.state(_LOOKED) or 0)


def renew(store: Store, more: Iterable[Secret] = ()) -> None:
    """After texts have gone, whose secrets must not outlive them here, or when `more` have become known."""
    if (secrets := [*known(store), *more]) or kinds(store):
        record(store, sightings(store, secrets))


def known(store: Store) -> list[Secret]:
    return [Secret(*row) for row in store.conn.execute("SELECT DISTINCT value, kind FROM exposed WHERE distinctive")]


def sightings(store: Store, secrets: Iterable[Secret]) -> list[Sighting]:
    """Each secret that a stored text names, and each copy of those and of `secrets`. This only reads."""
    named = [
        Sighting(owner, secret, secret.value, text)
        for owner, text in stored_texts.every(store)
        for secret in secrets_in(text)
    ]
    whole = _whole([*secrets, *(each.secret for each in named if each.secret.is_distinctive)])
    found = [each._replace(secret=whole.get(each.spelling, each.secret)) for each in named]
    return found + list(_copies(store, whole) if whole else ())


def _whole(secrets: list[Secret]) -> dict[str, Secret]:
    """By its value, the secret that each is. A title may hold only the start of one."""
    longest_first = sorted(dict.fromkeys(secrets), key=lambda each: -len(each.value))
    lowered = [(each.value.lower(), each) for each in longest_first]
    return {each.value: next(other for whole, other in lowered if whole.startswith(start)) for start, each in lowered}


def _copies(store: Store, whole: dict[str, Secret]) -> Iterator[Sighting]:
    sought = {spelling: secret for value, secret in whole.items() for spelling in spellings(value)}
    for owner, text in stored_texts.every(store):
        for value, spelling in copies_in(sought, text):
            yield Sighting(owner, sought[value], spelling, text)


def record(store: Store, found: Iterable[Sighting]) -> None:
    """In place of what was recorded. The index follows."""
    numbers: dict[str, int] = {}
    rows = {
        (*owner, numbers.setdefault(secret.value, len(numbers)), secret.kind, spelling, secret.is_distinctive)
        for owner, secret, spelling, _ in found
    }
    with store.write() as conn:
        before = {Owner(*row) for row in conn.execute("SELECT entry, turn FROM exposed")}
        conn.execute("DELETE FROM exposed")
        # Another process may have forgotten its place since it was read.
        conn.executemany(
            "INSERT INTO exposed SELECT ?1, ?2, ?3, ?4, ?5, ?6 WHERE (?1 ISNULL OR ?1 IN (SELECT id FROM entries))"
            " AND (?2 ISNULL OR ?2 IN (SELECT id FROM turns))",
            rows,
        )
        for owner in before ^ {Owner(*row[:2]) for row in rows}:
            stored_texts.touch(store, owner)


def kinds(store: Store) -> dict[str, int]:
    """How many secrets there are of each kind, the commonest first."""
    rows = store.conn.execute("SELECT min(kind) FROM exposed GROUP BY number ORDER BY 1")
    return dict(Counter(row[0] for row in rows).most_common())


def holds_one(store: Store, entry_id: str) -> bool:
    """For a session, in its summary or in any turn."""
    return store.conn.execute("SELECT 1 FROM exposed WHERE entry = ?", (entry_id,)).fetchone() is not None


def holders(store: Store) -> set[str]:
    return {row[0] for row in store.conn.execute("SELECT DISTINCT entry FROM exposed WHERE entry NOTNULL")}
