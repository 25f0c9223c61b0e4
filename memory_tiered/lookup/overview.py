"""The projects as `memory-tiered projects` shows them."""

from dataclasses import dataclass, field

from memory_tiered.records import projects
from memory_tiered.records.entries import NO_NOTE
from memory_tiered.storage.store import Store


@dataclass(frozen=True)
class Overview:
    name: str
    sealed: bool
    sessions: int | None = None
    lessons: int | None = None
    remote: str | None = None
    folders: list[str] = field(default_factory=list)
    former_names: list[str] = field(default_factory=list)


def of_project(store: Store, name: str) -> Overview:
    """From outside, a sealed project shows only its name."""
    sealed = projects.is_sealed(store, name)
    if sealed and store.here() != name:
        return Overview(name, sealed)
    sql = f"SELECT tier, count(*) FROM entries WHERE project = ? AND status = 'current' AND {NO_NOTE} GROUP BY 1"
    counts = dict(store.conn.execute(sql, (name,)).fetchall())
    return Overview(
        name,
        sealed,
        sessions=counts.get("L1", 0),
        lessons=counts.get("L2", 0),
        remote=projects.remote(store, name),
        folders=projects.roots(store, name),
        former_names=projects.former_names(store, name),
    )
