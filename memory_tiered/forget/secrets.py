"""Erasing the secrets that are already stored. Each becomes a marker, and the text around it stays."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from memory_query.store import FORMAT_VERSION
from memory_tiered.errors import StoreError
from memory_tiered.forget import copies, owed
from memory_tiered.forget.scope import AMONG, column
from memory_tiered.records import entries, exposure, sessions, stored_texts
from memory_tiered.records.exposure import Sighting
from memory_tiered.records.stored_texts import Owner
from memory_tiered.storage import backups, index, migrations
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import one_line
from memory_tiered.text.redact import MARKER, Secret, redact, without
from memory_tiered.text.secrets.copies import copies_in, shared_start

TRACE = "secrets"  # while this is owed, a backup that was out of reach still holds them
_BEFORE, _AFTER = 50, 15  # characters that are shown around a secret


@dataclass(frozen=True)
class StoredSecret:
    """Enough to tell which key to change, and nothing of the key."""

    kind: str
    context: str
    places: tuple[str, ...]  # ids of entries and turns


def preview(store: Store) -> list[StoredSecret]:
    by_secret: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in exposure.sightings(store, exposure.known(store)):
        by_secret[sighting.secret.value].append(sighting)
    values = _values(each for seen in by_secret.values() for each in seen)
    return [
        StoredSecret(seen[0].secret.kind, _context(store, seen, values), _places(seen)) for seen in by_secret.values()
    ]


def _values(found: Iterable[Sighting]) -> set[str]:
    return {each.spelling for each in found if each.secret.is_distinctive}


def _context(store: Store, seen: list[Sighting], values: Collection[str]) -> str:
    here = store.here()
    for (entry_id, _), _, spelling, text in seen:
        if entry_id is None or entries.get(store, entry_id).visible_from(here):
            # Blanked whole and then cut, so that no part of a neighbour is shown.
            blanked = _blanked(values, text)
            place = shared_start(blanked, _blanked(values, text.partition(spelling)[0]))
            start, end = max(place - _BEFORE, 0), place + len(MARKER) + _AFTER
            return one_line("…" * bool(start) + blanked[start:end] + "…" * (end < len(blanked)))
    return "(sealed)"


def _places(seen: list[Sighting]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(turn or entry for (entry, turn), *_ in seen if entry))


def out_of_reach(store: Store) -> list[str]:
    return [
        f"The agents' own transcripts and notes, and any in {store.config.inbox}.",
        "Whatever a model's provider has kept of earlier requests.",
        "Exports, and copies of the store or the vault that you, git or a sync tool made.",
    ]


def apply(store: Store) -> list[str]:
    """Returns the places that were out of reach. Call this outside a transaction."""
    secrets = [each.secret for each in exposure.sightings(store, exposure.known(store))]
    return copies.erase_everywhere(store, partial(erase, secrets=[s for s in secrets if s.is_distinctive]), [TRACE])


def erase(store: Store, secrets: Iterable[Secret] = ()) -> bool:
    """From one store, live or a backup: these, and all that it names itself. Returns whether it held any."""
    found = exposure.sightings(store, [*secrets, *exposure.known(store)])
    values = _values(found)
    was_recorded = bool(exposure.kinds(store))
    exposure.record(store, ())
    return _blank(store, values, {each.owner for each in found}) or was_recorded


def _blank(store: Store, values: Collection[str], owners: Collection[Owner]) -> bool:
    changed = stored_texts.rewrite(store, lambda owner, text: _blanked(values, text) if owner in owners else text)
    if changed:
        store.flush()
        index.scrub(store.conn)
    return changed


def _blanked(values: Collection[str], text: str) -> str:
    return redact(without({spelling for _, spelling in copies_in(values, text)}, text))


def take_back(store: Store, session_id: str, values: Iterable[str]) -> bool:
    """For values that a transcript names only after the turns that hold them were stored.

    Returns whether any was erased. In a session from an earlier version they wait with the rest, to be confirmed.
    """
    late = [value for value in values if sessions.mentions(store, session_id, value)]
    if exposure.is_from_before(store, session_id):
        if new := set(late).difference(secret.value for secret in exposure.known(store)):
            exposure.renew(store, [Secret(value, "key or token") for value in sorted(new)])
        return False
    if not late:
        return False
    erase_late = partial(_erase_from_session, entries.get(store, session_id).key, late)
    # A backup of an earlier format cannot hold the session, and must stay readable by the version that made it.
    for file in () if store.dry_run else filter(_is_of_this_format, backups.existing(store.config)):
        with suppress(StoreError, OSError):
            copies.erase_in(store.config, file, erase_late)
    with store.write():
        erase_late(store)
        owed.add(store, [owed.STORE])
    return True


def _erase_from_session(key: str, values: Collection[str], store: Store) -> bool:
    """And from the lessons and principles that were made of it."""
    ids = column(store, f"SELECT id FROM entries WHERE key {AMONG}", [key])
    ids |= column(store, f"SELECT v.entry FROM evidence v JOIN turns t ON t.id = v.turn WHERE t.entry {AMONG}", ids)
    ids |= column(store, f"SELECT entry FROM supports WHERE lesson {AMONG}", ids)
    texts = ((owner, text) for owner, text in stored_texts.every(store) if owner.entry in ids)
    return _blank(store, values, {owner for owner, text in texts if any(copies_in(values, text))})


def _is_of_this_format(file: Path) -> bool:
    with suppress(sqlite3.Error, StoreError), closing(backups.read_only(file)) as conn:
        return migrations.format_of(conn, file) == FORMAT_VERSION
    return False
