"""Making one project of two, and giving one a new name."""

from memory_tiered.records import projects, sealing
from memory_tiered.storage.store import Store


def merge(store: Store, old: str, new: str) -> None:
    """All that belongs to `old` goes to `new`, which is sealed if either was. The old name stays usable."""
    with store.write() as conn:
        remote = conn.execute("SELECT remote FROM projects WHERE name = ?", (old,)).fetchone()[0]
        with sealing.passing_seal(store, old, new):
            projects.hand_over(store, old, new)
        conn.execute("UPDATE projects SET remote = ? WHERE name = ? AND remote IS NULL", (remote, new))
        if remote and projects.by_remote(store, remote) != new:
            projects.add_former_name(store, remote, new)


def rename(store: Store, old: str, new: str) -> None:
    with store.write() as conn:
        conn.execute("DELETE FROM former_names WHERE name = ?", (new,))
        conn.execute("INSERT INTO projects (name) VALUES (?)", (new,))
        merge(store, old, new)
