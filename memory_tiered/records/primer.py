"""The primer as the store's writers see it."""

from collections.abc import Iterable, Sequence

from memory_query import primer
from memory_tiered.records import entries
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store


def lines(store: Store, project: str) -> dict[str, str]:
    """By entry, the words that a session in the project starts with. No agent's rule files are reckoned with."""
    rows = primer.lines(store.conn, project, agent="none")
    return {row["entry"]: row["line"].partition(" ")[2] for row in rows if row["entry"]}


def admitted(store: Store) -> set[str]:
    """The entries that have the witness which a primer asks for."""
    return {row[0] for row in store.conn.execute("SELECT entry FROM index_primer")}


def admits(store: Store, entry_id: str) -> bool:
    return bool(store.conn.execute("SELECT 1 FROM index_primer WHERE entry = ?", (entry_id,)).fetchone())


def candidates(store: Store, among: Sequence[str] | None) -> list[Entry]:
    """The lessons and principles that a primer may hold: of these entries, or of all."""
    ids = admitted(store) if among is None else [each for each in among if admits(store, each)]
    return entries.with_ids(store, sorted(each for each in ids if not each.startswith("L1")))


def set_stated(store: Store, among: Sequence[str] | None, rows: Iterable[tuple[str, str, str]]) -> None:
    """Replace the record for these entries, or for all. A row is an entry, an agent and a project."""
    with store.write() as conn:
        if among is None:
            conn.execute("DELETE FROM index_stated")
        conn.executemany("DELETE FROM index_stated WHERE entry = ?", zip(among or ()))
        conn.executemany("INSERT OR IGNORE INTO index_stated SELECT id, ?2, ?3 FROM entries WHERE id = ?1", rows)
