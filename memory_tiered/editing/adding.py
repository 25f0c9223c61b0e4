"""Saving an entry that did not come from a transcript."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from memory_tiered.clock import as_expiry, check_start, read_day
from memory_tiered.editing import edits
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.lookup import similar
from memory_tiered.prose.cues import Cue, marks
from memory_tiered.records import entries, primer, projects, versions
from memory_tiered.records.entries import LESSON_KINDS, ORIGINS, Content, Entry
from memory_tiered.storage.store import Store
from memory_tiered.text import guard, likeness
from memory_tiered.text.names import alias_statement, folded

KINDS = {"L1": ("session",), "L2": LESSON_KINDS, "L3": ("principle", "draft")}
DEFAULT_KIND = {"L1": "session", "L2": "fact", "L3": "principle"}


class Saved(NamedTuple):
    entry: Entry
    is_new: bool  # False when an entry already said this, and `entry` is that one
    conflicts: tuple[Entry, ...] = ()  # entries that it seems to contradict


def add_text(
    store: Store,
    author: Author,
    text: str,
    *,
    tier: str = "L2",
    kind: str | None = None,
    project: str | None = None,
    local: bool = False,
    title: str = "",
    tags: Iterable[str] = (),
    since: str | date | None = None,
    expires: str | date | None = None,
    origin: str = "said",
) -> Saved:
    """Save what a person or an agent typed. An agent's own idea has the origin `inferred`."""
    content = Content(
        title=title,
        text=text,
        kind=kind or DEFAULT_KIND.get(tier, ""),
        origin=origin,
        project=project,
        date=read_day(since) if since else store.today(),
        expires=read_day(expires) if expires else None,
        tags=tuple(tags),
    )
    return add(store, author, tier, content, local=local)


def speaks_of_this_project(text: str) -> bool:
    """Whether the words would be wrong anywhere but in the project that they were written in."""
    return marks(text, Cue.THIS_PROJECT) and not marks(text, Cue.EVERY_PROJECT)


def add_alias(store: Store, author: Author, name: str, alias: str) -> Saved:
    """An alias is an entry, so it can be ended, forgotten and exported like any other."""
    if not (name.strip() and alias.strip()) or folded(name) == folded(alias):
        raise RefusedError("An alias needs two different names.")
    return add_text(store, author, alias_statement(name.strip(), alias.strip()))


def add(
    store: Store, author: Author, tier: str, content: Content, *, local: bool = False, key: str | None = None
) -> Saved:
    """Save an entry, unless its project already has one that says the same.

    The content names its project as the author typed it, and `Author.project_for` has the last word.
    An import brings back nothing that was ended, and is not searched for contradictions, which
    would cost more than the saving itself: `conflicts` and the review find them afterwards.
    """
    if content.origin != "said":
        author.check_may_volunteer(store)
    _check(tier, content)
    content = replace(content, expires=as_expiry(content.expires))
    by_hand = author.actor in ("person", "agent")
    if by_hand:
        similar.hash_wordings(store, tier)  # after an upgrade there are many, too many for one transaction
    with store.write():
        content = replace(content, project=author.project_for(store, content.project, local=local))
        # A seal is opened by where the author is, not by the project that they name.
        here = store.here(author.folder) if by_hand else content.project
        repeats = similar.repeats(store, tier, content.text)
        repeats = [each for each in repeats if each.project == content.project and each.visible_from(here)]
        if holding := [each for each in repeats if _holds(store, each)]:
            return Saved(holding[0] if key else _vouched(store, author, holding[0]), is_new=False)
        if repeats and not by_hand:
            return Saved(entries.survivor(store, repeats[0]), is_new=False)
        conflicts = _contradicted(store, tier, content, here) if by_hand and tier != "L1" else ()
        return Saved(versions.create(store, tier, content, author.actor, agent=author.agent, key=key), True, conflicts)


def _vouched(store: Store, author: Author, entry: Entry) -> Entry:
    """What an agent or an import brought becomes the person's own when they type it."""
    lacks_witness = entry.actor in ("agent", "import") and not primer.admits(store, entry.id)
    return edits.adopt(store, author, entry) if author.actor == "person" and lacks_witness else entry


def _holds(store: Store, entry: Entry) -> bool:
    return entry.status == "current" and (entry.expires is None or entry.expires > store.today())


def _contradicted(store: Store, tier: str, content: Content, here: str | None) -> tuple[Entry, ...]:
    return tuple(
        other
        for other in similar.nearest(store, content.text, tier=tier, project=here)
        if (other.project == content.project or None in (other.project, content.project))
        and likeness.compare(content.text, other.text).relation == "conflict"
    )


def _check(tier: str, content: Content) -> None:
    guard.check(content.text)
    check_start(content.date)
    labels = {
        "title": content.title,
        "category": content.category,
        "note on when it applies": content.applies,
        "list of tags": " ".join(content.tags),
        "list of keywords": " ".join(content.keywords),
        "project's name": "" if projects.is_path(content.project or "") else content.project or "",
    }
    for field, text in labels.items():
        if text.strip():
            guard.check(text, field)
    for name, value, choices in (
        ("tier", tier, tuple(KINDS)),
        ("kind", content.kind, KINDS.get(tier, ())),
        ("origin", content.origin, ORIGINS),
    ):
        if value not in choices:
            raise RefusedError(f"Not saved: the {name} cannot be {value!r}. Use one of: {', '.join(choices)}.")
