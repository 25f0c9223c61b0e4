"""Finding a repository again after its folder was renamed, before any session has been in the new one."""

import glob
import json
import os
from collections.abc import Iterator

from memory_tiered import places
from memory_tiered.identity import joining
from memory_tiered.places import Place
from memory_tiered.records import moved, projects, sealing
from memory_tiered.storage.store import Store


def follow(store: Store) -> None:
    """Take in the checkouts that git shows to be a lost project's, and note how far each of the others has come."""
    with store.write():
        lost = [
            name for name in projects.names(store) if projects.last_steps(store, name) and moved.is_lost(store, name)
        ]
        for place in _beside(store, lost):
            if projects.known_at(store, place) in lost and projects.is_wanted(store, place.roots[0], place):
                sealing.project_for(store, place.roots[0], place)
        for name in projects.names(store):
            projects.note_last_steps(store, projects.roots(store, name))


def suspected(store: Store) -> Iterator[tuple[str, str]]:
    """Each lost project that has lessons, with the one repository beside its old folder that it may have become."""
    rows = store.conn.execute(
        "SELECT DISTINCT project FROM entries WHERE tier = 'L2' AND status = 'current' AND kind != 'note'"
    )
    for name in sorted(row[0] for row in rows if row[0] and moved.is_lost(store, row[0])):
        folders = [place.roots[0] for place in _beside(store, [name]) if _may_have_become(store, name, place)]
        if len(folders) == 1:
            yield name, folders[0]


def _beside(store: Store, lost: list[str]) -> list[Place]:
    """The repositories beside the folders that these projects had."""
    parents = {os.path.dirname(root) for name in lost for root in projects.roots(store, name)}
    found = (git for parent in sorted(parents) for git in sorted(glob.glob(f"{glob.escape(parent)}/*/.git")))
    return [*dict.fromkeys(filter(None, (places.locate(places.normal(os.path.dirname(git))) for git in found)))]


def _may_have_become(store: Store, project: str, place: Place) -> bool:
    known, steps = projects.known_at(store, place), projects.last_steps(store, project).values()
    if known == project:
        return True
    if projects.remote(store, project) or any(step != projects.NO_STEP for step in steps):
        return False  # it would have been known by that
    files = _edited(store, project)
    found = [file for file in files if os.path.exists(f"{place.roots[0]}/{file}")]
    # With no telling file to go by, it must have been seen on this disk, and the other must be new to the store.
    return 2 * len(found) >= len(files) and (any(map(joining.is_telling, found)) or bool(steps and not known))


def _edited(store: Store, project: str) -> set[str]:
    rows = store.conn.execute("SELECT files FROM sessions JOIN entries ON id = entry WHERE project = ?", (project,))
    return {file for row in rows for file in json.loads(row[0]) if not projects.is_path(file)}
