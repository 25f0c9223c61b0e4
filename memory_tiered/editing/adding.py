"""Saving an entry that did not come from a transcript."""

from collections.abc import Iterable
from dataclasses import dataclass

from memory_tiered.clock import read_day
from memory_tiered.errors import RefusedError
from memory_tiered.lookup import similar
from memory_tiered.records import entries, sealing, versions
from memory_tiered.records.entries import LESSON_KINDS, ORIGINS, Actor, Content, Entry
from memory_tiered.storage.store import Store
from memory_tiered.text import guard, likeness

_KINDS = {"L1": ("session",), "L2": LESSON_KINDS, "L3": ("principle", "draft")}
DEFAULT_KIND = {"L1": "session", "L2": "fact", "L3": "principle"}


@dataclass(frozen=True)
class Saved:
    entry: Entry
    is_new: bool  # False when an entry already said this, and `entry` is that one
    conflicts: tuple[Entry, ...] = ()  # entries that it seems to contradict


def add_text(
    store: Store,
    text: str,
    *,
    tier: str = "L2",
    kind: str | None = None,
    project: str | None = None,
    tags: Iterable[str] = (),
    since: str | None = None,
    expires: str | None = None,
    origin: str = "said",
    actor: Actor = "person",
    agent: str | None = None,
) -> Saved:
    """Save what a person or an agent typed. Inside a sealed project, it stays in that project."""
    with store.write():
        content = Content(
            text=text,
            kind=kind or DEFAULT_KIND.get(tier, ""),
            origin=origin,
            project=sealing.project_named(store, project) if project else sealing.sealed_here(store),
            date=read_day(since) if since else store.today(),
            expires=read_day(expires) if expires else None,
            tags=tuple(tags),
        )
        return add(store, tier, content, actor, agent=agent)


def add(
    store: Store, tier: str, content: Content, actor: Actor, *, agent: str | None = None, key: str | None = None
) -> Saved:
    """Save an entry, unless its project already has one that says the same.

    An import brings back nothing that was ended, and is not searched for contradictions, which
    would cost more than the saving itself: `conflicts` and the review find them afterwards.
    """
    _check(tier, content)
    by_hand = actor in ("person", "agent")
    with store.write():
        repeats = [each for each in similar.repeats(store, tier, content.text) if each.project == content.project]
        if by_hand:  # naming a sealed project from outside must not read it
            repeats = [each for each in repeats if not each.sealed or each.project == store.here()]
        if holding := [each for each in repeats if _holds(store, each)]:
            return Saved(holding[0], is_new=False)
        if repeats and not by_hand:
            return Saved(entries.survivor(store, repeats[0]), is_new=False)
        conflicts = _contradicted(store, tier, content) if by_hand and tier != "L1" else ()
        return Saved(versions.create(store, tier, content, actor, agent=agent, key=key), True, conflicts)


def _holds(store: Store, entry: Entry) -> bool:
    return entry.status == "current" and (entry.expires is None or entry.expires > store.today())


def _contradicted(store: Store, tier: str, content: Content) -> tuple[Entry, ...]:
    # A seal is opened by where the caller is, not by the project that it names.
    return tuple(
        other
        for other in similar.nearest(store, content.text, tier=tier, project=store.here())
        if (other.project == content.project or None in (other.project, content.project))
        and likeness.compare(content.text, other.text).relation == "conflict"
    )


def _check(tier: str, content: Content) -> None:
    guard.check(content.text)
    labels = {
        "title": content.title,
        "category": content.category,
        "note on when it applies": content.applies,
        "list of tags": " ".join(content.tags),
        "list of keywords": " ".join(content.keywords),
        "project's name": content.project or "",
    }
    for field, text in labels.items():
        if text.strip():
            guard.check(text, field)
    for name, value, choices in (
        ("tier", tier, tuple(_KINDS)),
        ("kind", content.kind, _KINDS.get(tier, ())),
        ("origin", content.origin, ORIGINS),
    ):
        if value not in choices:
            raise RefusedError(f"Not saved: the {name} cannot be {value!r}. Use one of: {', '.join(choices)}.")
