"""The Python API: one class over the same functions that the command line calls."""

import builtins
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Literal, Self

from memory_query.records import record
from memory_query.search import search
from memory_query.store import QueryError
from memory_tiered import timeline
from memory_tiered.api_types import Added, Entity, Entry, Excerpt, Forgetting, Question, Version
from memory_tiered.clock import read_day
from memory_tiered.config import load_config
from memory_tiered.editing import adding, edits
from memory_tiered.errors import RefusedError
from memory_tiered.forget import forgetting
from memory_tiered.lookup import entities
from memory_tiered.records import entries
from memory_tiered.review import answers, pairs, questions
from memory_tiered.storage import database
from memory_tiered.storage.store import Store

Day = str | date


class Memory:
    """An open store, for one thread. It is made if it is missing.

    Each edit takes `expect`, the version that the caller last saw, and raises StaleVersionError if the
    entry has moved on. Edits reach the vault and the rule files at the next sync.
    """

    def __init__(self, home: str | Path | None = None, *, db: str | Path | None = None) -> None:
        self._store = Store.open(load_config(home, db), create=True)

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
            self._store,
            text,
            tier=tier,
            kind=kind,
            project=project,
            tags=[tags] if isinstance(tags, str) else tags,
            since=_day(since),
            expires=_day(expires),
        )
        return Added(entry=self._entry(added.entry), is_new=added.is_new, conflicts=self._entries(added.conflicts))

    def get(self, id: str) -> Entry:
        """An entry of any status. A merged id leads to the entry that was kept."""
        with self._reading() as store:
            return self._entry(entries.look_up(store, id))

    def list(self, *, tier: str | None = None) -> builtins.list[Entry]:
        """Every current entry."""
        with self._reading() as store:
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
        with self._reading() as store:
            try:
                hits = search(store.conn, text, here=store.here(), limit=limit, **filters)
            except QueryError as error:
                raise RefusedError(str(error)) from None
            return [self._found(hit.id, hit.row["version"], entries.get(store, hit.row["entry"])) for hit in hits]

    def change(self, id: str, text: str, *, since: Day | None = None, expect: int | None = None) -> Entry:
        """It was true and now differs: the old text stays as the past."""
        return self._entry(edits.change(self._store, id, text, since=_day(since), expect=expect))

    def correct(self, id: str, text: str, *, expect: int | None = None) -> Entry:
        """It was wrong: the old text is never given as the past."""
        return self._entry(edits.correct(self._store, id, text, expect=expect))

    def end(self, id: str, *, expect: int | None = None) -> Entry:
        """It no longer holds."""
        return self._entry(edits.end(self._store, id, expect=expect))

    def merge(self, id: str, other: str, *, expect: int | None = None) -> Entry:
        """The first entry is kept, and takes the evidence of the other."""
        return self._entry(edits.merge(self._store, id, other, expect=expect))

    def revert(self, id: str, version: int, *, expect: int | None = None) -> Entry:
        """An earlier version holds again from today."""
        return self._entry(edits.revert(self._store, id, version, expect=expect))

    def pin(self, id: str, *, expect: int | None = None) -> Entry:
        """Rank it higher, and keep the night from changing it."""
        return self._entry(edits.set_pinned(self._store, id, True, expect=expect))

    def unpin(self, id: str, *, expect: int | None = None) -> Entry:
        return self._entry(edits.set_pinned(self._store, id, False, expect=expect))

    def feedback(self, id: str, verdict: Literal["helped", "outdated"], *, expect: int | None = None) -> Entry:
        """Raise or lower its trust."""
        return self._entry(edits.give_feedback(self._store, id, verdict, expect=expect))

    def history(self, id: str) -> builtins.list[Version]:
        """Every version, oldest first."""
        with self._reading() as store:
            found = entries.history(store, entries.look_up(store, id, follow=False).id)
        return [Version(**timeline.record(each)) for each in found]

    def forget(
        self, id: str | None = None, *, project: str | None = None, yes: bool, expect: int | None = None
    ) -> Forgetting:
        """Erase an entry, a session, a turn or a project for good. With `yes=False`, only tell what would go."""
        if bool(id) == bool(project):
            raise RefusedError("Give either an id or a project to forget.")
        with self._reading() as store:
            plan = (
                forgetting.preview(store, id, expect=expect) if id else forgetting.preview_project(store, str(project))
            )
        return forgetting.apply(self._store, plan) if yes else plan

    def entity(self, name: str) -> Entity:
        """Everything about a person, project, tool or service, under any of its aliases."""
        with self._reading() as store:
            subject = entities.about(store, name)
            return Entity(
                name=subject.name,
                kind=subject.kind,
                aliases=subject.aliases,
                entries=self._entries(subject.entries),
                related=subject.related,
            )

    def related(self, id: str) -> builtins.list[Entry]:
        """The entries that are linked to this one or name the same things, the closest first."""
        with self._reading() as store:
            return [self._entry(entry) for entry, _ in entities.related(store, id)]

    def conflicts(self) -> builtins.list[tuple[Entry, Entry]]:
        """The pairs that seem to contradict each other: the newer entry, then the older."""
        with self._reading() as store:
            found = pairs.conflicts(store, inside=store.here())
            return [(self._entry(pair.newer), self._entry(pair.older)) for pair in found]

    def review(self) -> builtins.list[Question]:
        """The questions that the last night left, most useful first."""
        with self._reading() as store:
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
        return answers.apply(self._store, question, answer, text)

    @contextmanager
    def _reading(self) -> Iterator[Store]:
        """One view of the store, whatever a writer does meanwhile."""
        with database.explained(self._store.config.db):
            self._store.conn.execute("BEGIN")
            try:
                yield self._store
            finally:
                self._store.conn.rollback()

    def _found(self, id: str, version: int, entry: entries.Entry) -> Entry:
        fields = record(self._store.conn, id, version)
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
