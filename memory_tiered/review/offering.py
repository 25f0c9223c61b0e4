"""Offering back an entry that a restore took away, and that a note or a rule file still showed."""

from collections.abc import Mapping
from contextlib import suppress

from memory_tiered.clock import as_expiry, is_far, read_day
from memory_tiered.editing.adding import DEFAULT_KIND
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.forget import lost, owed, twins
from memory_tiered.lookup import similar
from memory_tiered.records import entries, projects, versions
from memory_tiered.records.entries import LESSON_KINDS, Content
from memory_tiered.review import questions
from memory_tiered.review.questions import Doubt
from memory_tiered.storage.store import Store
from memory_tiered.text import guard

_PRIORITY = 1
_ABOUT = "kind = 'lost' AND json_extract(detail, '$.entry') = ?"


def offer(store: Store, entry_id: str, text: str, shown: Mapping[str, str]) -> bool:
    """`shown` may have the entry's project, kind, date, expires and pinned. Returns whether the question is new."""
    project = shown.get("project", "")
    if entry_id.startswith("L1") or not lost.is_lost(store, entry_id) or answer_to(store, entry_id):
        return False
    if not text or twins.is_traced(text, project, owed.read(store).traces):
        return False
    detail = {name: shown.get(name, "") for name in ("kind", "date", "expires", "pinned")}
    detail |= {"entry": entry_id, "text": text, "in": project}
    known = projects.find(store, project) if project else None
    return questions.file(store, Doubt("lost", project=known, detail=detail, priority=_PRIORITY))


def withdraw_if_known(store: Store, entry_id: str, text: str) -> bool:
    """The night learns again what the transcripts still have. Returns whether the store has the text again."""
    is_known = any(each.visible_from(None) for each in similar.repeats(store, entry_id[:2], text))
    if is_known and answer_to(store, entry_id) == "open":
        with store.write() as conn:
            conn.execute(f"DELETE FROM questions WHERE {_ABOUT}", (entry_id,))
    return is_known


def answer_to(store: Store, entry_id: str) -> str | None:
    """The status of the question about this entry, if it was asked."""
    query = f"SELECT status FROM questions WHERE {_ABOUT}"
    return next((row[0] for row in store.conn.execute(query, (entry_id,))), None)


def waiting(store: Store) -> int:
    return int(store.conn.execute("SELECT count(*) FROM open_questions WHERE kind = 'lost'").fetchone()[0])


def bring_back(store: Store, author: Author, detail: Mapping[str, str]) -> None:
    """It gets its own id again, so its note and the links to it go on working."""
    guard.check(detail["text"])
    tier, _, number = detail["entry"].partition("-")
    content = Content(
        text=detail["text"],
        kind=detail["kind"] if tier == "L2" and detail["kind"] in LESSON_KINDS else DEFAULT_KIND[tier],
        origin="said" if author.actor == "person" else "imported",
        project=author.project_for(store, detail["in"]),
        date=day if (day := _day(detail["date"])) and not is_far(day) else store.today(),
        expires=as_expiry(_day(detail["expires"])),
        pinned=detail["pinned"] == "true" and author.actor == "person",
    )
    if entries.find(store, detail["entry"]) is None:
        versions.create(store, tier, content, author.actor, number=int(number))


def _day(shown: str) -> str | None:
    with suppress(RefusedError):
        return read_day(shown)
    return None
