"""The edits that a person, or an agent for them, can make. Each is a dated version."""

from dataclasses import replace
from datetime import date
from typing import Literal

from memory_tiered.clock import check_start, read_day
from memory_tiered.editing.author import Author
from memory_tiered.errors import NotFoundError, RefusedError
from memory_tiered.identity import merging
from memory_tiered.records import entries, evidence, versions
from memory_tiered.records.entries import Action, Entry, content_of
from memory_tiered.storage.store import Store
from memory_tiered.text import guard

Verdict = Literal["helped", "outdated"]


def change(
    store: Store,
    author: Author,
    entry_id: str,
    text: str,
    *,
    since: str | date | None = None,
    expect: int | None = None,
) -> Entry:
    """It was true and now differs: the old text stays as the past."""
    return _rewrite(store, author, entry_id, "change", text, read_day(since) if since else store.today(), expect)


def correct(store: Store, author: Author, entry_id: str, text: str, *, expect: int | None = None) -> Entry:
    """It was wrong: the old text is never given as the past."""
    return _rewrite(store, author, entry_id, "correct", text, None, expect)


def _rewrite(
    store: Store, author: Author, entry_id: str, action: Action, text: str, since: str | None, expect: int | None
) -> Entry:
    guard.check(text)
    if since:
        check_start(since)
    with store.write() as conn:
        entry = _editable(store, author, entry_id, expect)
        author.check_may_reword(store, entry)
        if text.strip() == entry.text:
            return entry
        if action == "correct":  # the wrong text may have held before, too, and come back by a revert
            conn.execute("UPDATE versions SET until = date WHERE entry = ? AND text = ?", (entry.id, entry.text))
        return versions.revise(
            store,
            entry.id,
            action,
            author.actor,
            text=text,
            title=entry.title if entry.tier == "L1" else "",  # a lesson's title repeats its old text
            date=since or entry.date,
            expires=_still_ahead(entry.expires, since) if since else entry.expires,
            origin="said" if author.actor == "person" else "inferred",
            kind="principle" if entry.kind == "draft" else entry.kind,
            keywords=(),
            triggers=(),
        )


def write_principle(
    store: Store, author: Author, theme_id: str, text: str, applies: str, *, expect: int | None = None
) -> Entry:
    """Word a draft theme as a principle. It keeps its id and the lessons that it rests on."""
    guard.check(text)
    guard.check(applies, "note on when it applies")
    with store.write():
        theme = entries.look_up(store, theme_id, folder=author.folder)
        if theme.kind != "draft" or theme.status != "current":
            raise RefusedError(f"{theme.id} is not a current draft theme. `principles` lists those.")
        author.check_may_reword(store, theme)
        wording = {"kind": "principle", "origin": "inferred", "title": "", "text": text, "applies": applies}
        return versions.revise(store, theme.id, "refine", author.actor, expect=expect, **wording)


def _still_ahead(expires: str | None, day: str) -> str | None:
    """An expiry that has passed belongs to the old text, and would end the new one before it began."""
    return expires if expires and expires > day else None


def end(store: Store, author: Author, entry_id: str, *, since: str | None = None, expect: int | None = None) -> Entry:
    """It no longer holds. It stays in the history and in the past."""
    with store.write():
        entry = _editable(store, author, entry_id, expect)
        day = since or store.today()
        return versions.revise(store, entry.id, "end", author.actor, status="ended", pinned=False, date=day)


def merge(store: Store, author: Author, keep_id: str, other_id: str, *, expect: int | None = None) -> Entry:
    """The first entry takes the evidence of the second, whose id then leads to the first."""
    with store.write():
        keep, other = _editable(store, author, keep_id, expect), _editable(store, author, other_id, None)
        _check_mergeable(keep, other)
        merging.absorb(store, keep, other, author.actor)
        return versions.revise(
            store,
            keep.id,
            "merge",
            author.actor,
            pinned=keep.pinned or other.pinned,
            project=keep.project if keep.project == other.project else None,
            tags=keep.tags + other.tags,
        )


def _check_mergeable(keep: Entry, other: Entry) -> None:
    if keep.id == other.id:
        raise RefusedError(f"Both ids lead to {keep.id}. Name two different entries.")
    for entry in (keep, other):
        versions.check_is_no_note(entry)
    if keep.tier != other.tier or keep.tier == "L1":
        raise RefusedError("Only two lessons or two principles can be merged.")
    if (keep.sealed or other.sealed) and keep.project != other.project:
        raise RefusedError("An entry of a sealed project can be merged only with another of that project.")


def revert(store: Store, author: Author, entry_id: str, version: int, *, expect: int | None = None) -> Entry:
    """An earlier version holds again from today. This also brings back an ended or merged entry."""
    with store.write():
        entry = entries.look_up(store, entry_id, follow=False, folder=author.folder)
        versions.check_version(entry, expect)
        wanted = next((each for each in entries.history(store, entry.id) if each.version == version), None)
        if wanted is None:
            raise NotFoundError(f"{entry.id} has no version {version}. See `memory-tiered history {entry.id}`.")
        if wanted.status != "current":
            raise RefusedError(f"In version {version}, {entry.id} was {wanted.status}. Pick another version.")
        today = store.today()
        expires = _still_ahead(wanted.expires, today)
        if (version, expires) == (entry.version, entry.expires):
            return entry
        content = replace(wanted, date=today, expires=expires, pinned=entry.pinned, project=entry.project)
        return versions.revise(store, entry.id, "revert", author.actor, **content_of(content))


def set_pinned(store: Store, author: Author, entry_id: str, pinned: bool, *, expect: int | None = None) -> Entry:
    with store.write():
        entry = _editable(store, author, entry_id, expect)
        return versions.revise(store, entry.id, "pin" if pinned else "unpin", author.actor, pinned=pinned)


def give_feedback(store: Store, author: Author, entry_id: str, verdict: Verdict, *, expect: int | None = None) -> Entry:
    """Raise or lower an entry's trust. Its text and version stay as they are."""
    if verdict not in ("helped", "outdated"):
        raise RefusedError(f"Feedback is 'helped' or 'outdated', not {verdict!r}.")
    with store.write() as conn:
        entry = _editable(store, author, entry_id, expect)
        row = (entry.id, entry.version, verdict, store.now(), author.actor)
        conn.execute("INSERT INTO feedback VALUES (?, ?, ?, ?, ?)", row)
        evidence.weigh(store, entry.id)
        return entries.get(store, entry.id)


def adopt(store: Store, author: Author, entry: Entry) -> Entry:
    """Take what an agent or an import brought as the person's own words. An agent can only say that it helped."""
    if author.actor == "person" and entry.origin != "said":
        return versions.revise(store, entry.id, "confirm", author.actor, origin="said")
    return give_feedback(store, author, entry.id, "helped")


def _editable(store: Store, author: Author, entry_id: str, expect: int | None) -> Entry:
    entry = entries.look_up(store, entry_id, folder=author.folder)
    versions.check_version(entry, expect)
    if entry.status != "current":
        raise RefusedError(f"{entry.id} has ended. `memory-tiered revert {entry.id} VERSION` brings it back.")
    return entry
