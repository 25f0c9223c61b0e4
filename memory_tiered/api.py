"""The Python API: one class over the same functions that the command line calls."""

import builtins
import pkgutil
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Literal, Self

from memory_tiered import opening
from memory_tiered.api_types import Added, Entity, Entry, Excerpt, Forgetting, Question, Version
from memory_tiered.clock import read_day
from memory_tiered.config import load_config
from memory_tiered.editing import adding, edits
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.forget import forgetting
from memory_tiered.lookup import entities, showing
from memory_tiered.records import entries
from memory_tiered.review import answers, pairs, questions
from memory_tiered.storage.store import Store

Day = str | date


class Memory:
    """An open store, for one thread. It is made if it is missing.

    Each edit takes `expect`, the version that the caller last saw, and raises StaleVersionError if the
    entry has moved on. Edits reach the vault and the rule files at the next sync, and `forget` at once.
    """

    def __init__(self, home: str | Path | None = None, *, db: str | Path | None = None) -> None:
        self._store = opening.for_reading(load_config(home, db), create=True)

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(
        self,
        text: str,
        *,
        tier: Literal["L2", "L3"] = "L2",
        kind: str | None = None,
        project: str | None = None,
        tags: Iterable[str] = (),
        since: Day | None = None,
        expires: Day | None = None,
    ) -> Added:
        """Save a lesson or a principle. A near-repeat returns the entry that is already there."""
        added = adding.add_text(
            *self._writing(),
            text,
            tier=tier,
            kind=kind,
            project=project,
            tags=[tags] if isinstance(tags, str) else tags,
            since=since,
            expires=expires,
        )
        return Added(entry=self._entry(added.entry), is_new=added.is_new, conflicts=self._entries(added.conflicts))

    def get(self, id: str) -> Entry:
        """An entry of any status. A merged id leads to the entry that was kept."""
        with self._store.snapshot() as store:
            return self._entry(entries.look_up(store, id))

    def list(self, *, tier: str | None = None) -> builtins.list[Entry]:
        """Every current entry."""
        with self._store.snapshot() as store:
            return [*self._entries(entries.current(store, _tier(tier), inside=store.here()))]

    def search(
        self,
        text: str,
        *,
        tier: str | None = None,
        project: str | None = None,
        agent: str | None = None,
        since: Day | None = None,
        as_of: Day | None = None,
        limit: int = 10,
    ) -> builtins.list[Entry]:
        """The best hits first. With `as_of`, each entry as it stood on that day."""
        filters = {"tier": _tier(tier), "project": project, "agent": agent, "since": _day(since), "as_of": _day(as_of)}
        with self._store.snapshot() as store:
            hits = showing.search(store, text, limit=limit, **filters)
            return [self._found(hit.id, hit.row["version"], entries.get(store, hit.row["entry"])) for hit in hits]

    def change(self, id: str, text: str, *, since: Day | None = None, expect: int | None = None) -> Entry:
        """It was true and now differs: the old text stays as the past."""
        return self._entry(edits.change(*self._writing(), id, text, since=since, expect=expect))

    def correct(self, id: str, text: str, *, expect: int | None = None) -> Entry:
        """It was wrong: the old text is never given as the past."""
        return self._entry(edits.correct(*self._writing(), id, text, expect=expect))

    def end(self, id: str, *, expect: int | None = None) -> Entry:
        """It no longer holds."""
        return self._entry(edits.end(*self._writing(), id, expect=expect))

    def merge(self, id: str, other: str, *, expect: int | None = None) -> Entry:
        """The first entry is kept, and takes the evidence of the other."""
        return self._entry(edits.merge(*self._writing(), id, other, expect=expect))

    def revert(self, id: str, version: int, *, expect: int | None = None) -> Entry:
        """An earlier version holds again from today."""
        return self._entry(edits.revert(*self._writing(), id, version, expect=expect))

    def pin(self, id: str, *, expect: int | None = None) -> Entry:
        """Rank it higher, and keep the night from changing it."""
        return self._entry(edits.set_pinned(*self._writing(), id, True, expect=expect))

    def unpin(self, id: str, *, expect: int | None = None) -> Entry:
        return self._entry(edits.set_pinned(*self._writing(), id, False, expect=expect))

    def feedback(self, id: str, verdict: Literal["helped", "outdated"], *, expect: int | None = None) -> Entry:
        """Raise or lower its trust."""
        return self._entry(edits.give_feedback(*self._writing(), id, verdict, expect=expect))

    def history(self, id: str) -> builtins.list[Version]:
        """Every version, oldest first."""
        with self._store.snapshot() as store:
            return [Version(**each) for each in showing.history(store, id)]

    def forget(
        self, id: str | None = None, *, project: str | None = None, yes: bool, expect: int | None = None
    ) -> Forgetting:
        """Erase an entry, a session, a turn or a project for good. With `yes=False`, only tell what would go."""
        with self._store.snapshot() as store:
            plan = forgetting.preview(store, Author(), id, project=project, expect=expect)
        if not yes:
            return plan
        plan = forgetting.apply(opening.allow_writing(store), plan)
        # The writers of the vault and the rule files build on this package, so they are found by name.
        finished: Forgetting = pkgutil.resolve_name("memory_app.refresh:finish_forgetting")(store, plan)
        return finished

    def entity(self, name: str) -> Entity:
        """Everything about a person, project, tool or service, under any of its aliases."""
        with self._store.snapshot() as store:
            subject = entities.about(store, name)
            return replace(Entity(**vars(subject)), entries=self._entries(subject.entries))

    def related(self, id: str) -> builtins.list[Entry]:
        """The entries that are linked to this one or name the same things, the closest first."""
        with self._store.snapshot() as store:
            return [self._entry(entry) for entry, _ in entities.related(store, id)]

    def conflicts(self) -> builtins.list[tuple[Entry, Entry]]:
        """The pairs that seem to contradict each other: the newer entry, then the older."""
        with self._store.snapshot() as store:
            found = pairs.conflicts(store, inside=store.here())
            return [(self._entry(pair.newer), self._entry(pair.older)) for pair in found]

    def review(self) -> builtins.list[Question]:
        """The questions that the last night left, most useful first."""
        with self._store.snapshot() as store:
            return [
                Question(
                    id=each.id,
                    kind=each.kind,
                    question=each.wording,
                    entries=self._entries(each.entries),
                    quotes=tuple(Excerpt(quote.source, quote.text) for quote in each.quotes),
                    answers={choice.answer: choice.effect for choice in each.choices},
                )
                for each in questions.waiting(store, inside=store.here())
            ]

    def answer(self, question: int, answer: str, text: str | None = None) -> str:
        """Give one of a question's `answers`; "changed" needs the new `text`. Returns what was done."""
        done = answers.apply(*self._writing(), question, answer, text)
        missed = self._clear_files() if answers.parse(answer)[0] == "forget" else ()
        return "; but ".join([done, *missed])

    def _clear_files(self) -> tuple[str, ...]:
        """What is forgotten cannot wait for the next sync. Returns what went wrong."""
        # The writers of those files build on this package, so they are found by name.
        return tuple(pkgutil.resolve_name("memory_app.refresh:refresh")(self._store).problems)

    def _writing(self) -> tuple[Store, Author]:
        return opening.allow_writing(self._store), Author()

    def _found(self, id: str, version: int, entry: entries.Entry) -> Entry:
        fields = showing.record(self._store, id, version)
        fields["sources"] = tuple(fields["sources"])
        return Entry(**fields, trust=entry.trust, flagged=entry.flagged)

    def _entry(self, entry: entries.Entry) -> Entry:
        return self._found(entry.id, entry.version, entry)

    def _entries(self, found: Iterable[entries.Entry]) -> tuple[Entry, ...]:
        return tuple(map(self._entry, found))


def _day(day: Day | None) -> str | None:
    return read_day(day) if day else None


def _tier(tier: str | None) -> str | None:
    if tier and tier.upper() not in entries.TIERS:
        raise RefusedError(f"The tier cannot be {tier!r}. Use L1, L2 or L3.")
    return tier.upper() if tier else None
