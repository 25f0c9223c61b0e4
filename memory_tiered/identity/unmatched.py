"""Patterns of `sealed` and `exclude` that match nothing, and so protect nothing."""

import glob
import os

from memory_tiered import patterns, places
from memory_tiered.places import Place
from memory_tiered.records import projects
from memory_tiered.storage.store import Store, hashed

REMEDY = "Give a project's name, or a folder such as ~/clients/acme, each as an item of its own."


def note_excluded(store: Store, folder: str | None, place: Place | None, name: str | None) -> None:
    """Excluded work leaves nothing else in the store to show that its pattern is right."""
    for pattern in store.config.exclude:
        if not store.state(_key(pattern)) and projects.is_covered(store, [pattern], folder, place, name):
            store.set_state(_key(pattern), "1")


def problems(store: Store) -> list[str]:
    listed = {"sealed": store.config.sealed, "exclude": store.config.exclude}
    return [
        f"'{pattern}' under `{key}` in config.yaml matches no folder, project or session so far."
        for key, items in listed.items()
        for pattern in items
        # One that may be several is listed along with its parts, which speak for it.
        if not _matches(store, pattern) and not patterns.may_be_several(pattern)
    ]


def _matches(store: Store, pattern: str) -> bool:
    if store.state(_key(pattern)) or places.on_disk(pattern[:-1] if pattern.endswith("/*") else pattern):
        return True
    if any(projects.covers(store, [pattern], projects.roots(store, name), name) for name in projects.names(store)):
        return True
    rows = store.conn.execute("SELECT DISTINCT folder FROM sessions WHERE folder IS NOT NULL")
    return places.covers([pattern], [row[0] for row in rows], None) or _matches_notes(store, pattern)


def _matches_notes(store: Store, pattern: str) -> bool:
    """Among the person's own notes it may also name a file, or a folder by its name alone."""
    if store.config.notes and glob.glob(os.path.expanduser(pattern)) and projects.is_path(pattern):
        return True
    folders = (folder for root in store.config.notes for folder, _, _ in os.walk(root))
    return any(places.names_match([pattern], os.path.basename(folder)) for folder in folders)


def _key(pattern: str) -> str:
    return f"excluded.{hashed(pattern)}"
