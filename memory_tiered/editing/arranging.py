"""What a person does to projects: merging two, renaming one, and giving one another folder."""

import os
from difflib import get_close_matches

from memory_tiered import places
from memory_tiered.errors import NotFoundError, RefusedError
from memory_tiered.identity import merging
from memory_tiered.places import Place
from memory_tiered.records import projects, sealing
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import clean, one_line

_LONGEST_NAME = 100


def merge(store: Store, source: str, target: str) -> tuple[str, str]:
    """Returns the names of the project that is gone and of the one that stays."""
    with store.write():
        old, new = _meant(store, source), _meant(store, target)
        if old == new:
            raise RefusedError(f"Both are {new} already. Name two different projects.")
        _check_same_seal({name: projects.is_sealed(store, name) for name in (old, new)})
        merging.merge(store, old, new)
    return old, new


def rename(store: Store, typed: str, name: str) -> tuple[str, str]:
    new = one_line(clean(name))
    if not new or len(new) > _LONGEST_NAME or projects.is_path(new) or new.startswith("."):
        raise RefusedError(f"A project's name has 1 to {_LONGEST_NAME} characters, and does not start like a path.")
    with store.write():
        old, holder = _meant(store, typed), projects.find(store, new)
        if new == old:
            raise RefusedError(f"It is called {new} already.")
        if holder not in (None, old):
            raise RefusedError(f"{new} stands for another project. `memory-tiered projects merge` makes one of two.")
        merging.rename(store, old, new)
    return old, new


def link(store: Store, typed_folder: str, typed: str) -> tuple[str, str, str | None]:
    """Returns the folder, its project, and the project that it had until now, which is merged into that one."""
    folder = projects.absolute(typed_folder if projects.is_path(typed_folder) else f"./{typed_folder}")
    place = _linkable(folder) if typed_folder.strip() else None
    if not place:
        raise RefusedError(f"{folder} cannot be a project's folder. Give the top folder of a repository.")
    with store.write():
        project, former = _meant(store, typed), projects.known_at(store, place)
        is_listed = projects.is_covered(store, store.config.sealed, folder, place)
        is_sealed = is_listed or projects.is_sealed(store, former)
        _check_same_seal({folder: is_sealed, project: projects.is_sealed(store, project)})
        if former and former != project:
            if not set(projects.roots(store, former)) <= set(place.roots):
                raise RefusedError(
                    f"{folder} belongs to {former}, which has other folders. `memory-tiered projects merge` joins all."
                )
            merging.merge(store, former, project)
        projects.add_place(store, place, project)
        if place.remote:
            projects.add_remote(store, place.remote, project)
        sealing.project_named(store, project)  # a pattern that covers the new folder now holds the seal too
    return folder, project, former if former != project else None


def _meant(store: Store, typed: str) -> str:
    if project := projects.find(store, typed):
        return project
    close = get_close_matches(typed, projects.names(store), n=1)
    hint = f"Did you mean {close[0]}?" if close else "`memory-tiered projects` lists them."
    raise NotFoundError(f"There is no project {typed!r}. {hint}")


def _linkable(folder: str) -> Place | None:
    """A folder need not be a repository, nor on this machine. It must not be a part of one, nor a home."""
    if not os.path.exists(folder):
        return None if places.is_too_wide(folder) else Place((folder,))
    place = places.locate(folder, in_repository=True) if os.path.isdir(folder) else None
    return place if place and folder in place.roots else None


def _check_same_seal(is_sealed: dict[str, bool]) -> None:
    """Otherwise what is sealed could be read from a folder that the person has never sealed."""
    if len(set(is_sealed.values())) > 1:
        other, sealed = sorted(is_sealed, key=is_sealed.__getitem__)
        raise RefusedError(f"{sealed} is sealed and {other} is not. List {other} under `sealed` in config.yaml first.")
