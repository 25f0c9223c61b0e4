"""Who writes, and from where. Every entry point passes one of these, and the seal rules for writing are here."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from memory_tiered import places
from memory_tiered.errors import RefusedError
from memory_tiered.records import projects, sealing
from memory_tiered.records.entries import Actor, Entry
from memory_tiered.storage.store import Store


@dataclass(frozen=True)
class Author:
    actor: Actor = "person"
    agent: str | None = None
    folder: str | None = "."  # where they work

    def seal(self, store: Store) -> str | None:
        """The sealed project that they work in, which their words must not leave."""
        return sealing.seal_over(store, self.folder) if self.folder else None

    def reading(self, store: Store, path: Path) -> Self:
        """Text from a file in a sealed project is under that seal, wherever it is read from."""
        source = path.expanduser().absolute()
        there = replace(self, folder=str(source if source.is_dir() else source.parent))
        return there if there.seal(store) else self

    def project_for(self, store: Store, named: str | None, *, local: bool = False) -> str | None:
        """Where a new entry goes: under their seal, or else in the project `named`, or if `local` in their own."""
        if seal := self.seal(store):
            return seal
        if named:
            return sealing.project_named(store, named)
        return sealing.project_in(store, self.folder) if local and self.folder else None

    def is_kept_from(self, store: Store, named: str | None) -> bool:
        """Whether their seal keeps a new entry out of the project that they named."""
        return bool(named and (seal := self.seal(store)) and projects.find(store, named) != seal)

    def check_may_reword(self, store: Store, entry: Entry) -> None:
        if self.seal(store) not in (None, entry.project):
            raise RefusedError(f"{entry.id} is shared, and this project is sealed. Reword it from outside the project.")

    def check_may_volunteer(self, store: Store) -> None:
        """In a project that is left out of the memory, an agent saves only what it is asked to."""
        folder = projects.absolute(self.folder) if self.actor == "agent" and self.folder else None
        if folder and not projects.is_wanted(store, folder, places.locate(folder), store.here(folder)):
            raise RefusedError(
                "Not saved: this project is left out of the memory. Save only what the user asks you to."
            )


# A note was written in no project, wherever the sync that reads it happens to run.
IN_THE_VAULT = Author(folder=None)
