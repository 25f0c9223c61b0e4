"""Finding a sealed project again after its folder, or the whole home folder, has moved."""

import os
from collections.abc import Iterator
from pathlib import Path

from memory_tiered import places
from memory_tiered.places import Place
from memory_tiered.records import projects
from memory_tiered.storage.store import Store, hashed


def is_lost(store: Store, project: str) -> bool:
    """Whether it had folders, and none is where it was."""
    roots = projects.roots(store, project)
    return bool(roots) and not any(os.path.isdir(root) and places.normal(root) == root for root in roots)


def note_present(store: Store, project: str) -> None:
    if projects.roots(store, project) and not is_lost(store, project):
        store.set_state(_present_key(project), "1")


def take_losses(store: Store) -> Iterator[str]:
    """A line, once, for each sealed project whose folder has gone. It may lie where no pattern covers it."""
    for name in projects.names(store):
        if not projects.is_sealed(store, name):
            continue
        note_present(store, name)
        if is_lost(store, name) and store.state(_present_key(name)):
            store.set_state(_present_key(name), "")
            yield (
                f"The folder of the sealed project {name} is gone, and what is stored stays sealed."
                " If it has moved, see that `sealed` in config.yaml covers its new place."
            )


def _present_key(project: str) -> str:
    return f"seal.present.{hashed(project)}"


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
