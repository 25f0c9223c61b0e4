"""Finding a sealed project again after its folder, or the whole home folder, has moved."""

import os
from collections.abc import Iterator
from pathlib import Path

from memory_tiered import places
from memory_tiered.places import Place
from memory_tiered.records import projects
from memory_tiered.storage.store import Store


def is_lost(store: Store, project: str) -> bool:
    """Whether it had folders, and none is where it was."""
    roots = projects.roots(store, project)
    return bool(roots) and not any(os.path.isdir(root) and places.normal(root) == root for root in roots)


def with_home(store: Store) -> dict[str, str]:
    """The lost sealed projects that lie under this home as they did under another, with their new folders."""
    sealed = [name for name in projects.names(store) if projects.is_sealed(store, name) and is_lost(store, name)]
    found = {name: next((to for to in _guesses(store, name) if may_be(store, name, to)), "") for name in sealed}
    return {name: folder for name, folder in found.items() if folder}


def _guesses(store: Store, project: str) -> Iterator[str]:
    home = places.normal(Path.home())
    for root in projects.roots(store, project):
        if os.path.isdir(root):  # a link was left behind
            yield places.normal(root)
        parts = [] if root.startswith(f"{home}/") else root.split("/")
        for start in range(2, len(parts)):
            folder = places.normal("/".join([home, *parts[start:]]))
            # A last name alone, such as "api", is too common to go by.
            if start < len(parts) - 1 or places.covers(store.config.sealed, [folder], parts[-1]):
                yield folder


def may_be(store: Store, project: str, folder: str) -> bool:
    """Whether a folder is there, and nothing says that it is another project."""
    if not os.path.isdir(folder) or projects.known_at(store, Place((folder,), on_disk=True)) not in (None, project):
        return False
    place = places.locate(folder)
    remote = place.remote if place and folder in place.roots else None
    known = projects.remote(store, project)
    return not (remote and known) or remote == known


def settle(store: Store, project: str, folder: str) -> None:
    """From now on, the project is found from inside this folder."""
    with store.write() as conn:
        conn.execute("INSERT OR IGNORE INTO project_roots VALUES (?, ?, 1)", (folder, project))
