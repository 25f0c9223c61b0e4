"""Which new fixes belong in a report: those for a problem that the person brought, and that is over."""

from collections.abc import Sequence

from memory_tiered.prose import cues
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.loose_ends import is_covered, subject_of
from memory_tiered.records import evidence
from memory_tiered.records.entries import Entry
from memory_tiered.text.index_text import terms
from obsidian_sync.catalog import Catalog
from obsidian_sync.report.open_items import OpenItem
from obsidian_sync.report.work import Work

_LONGEST = 300
_SHARED = 3  # terms


def solved_in(catalog: Catalog, fix: Entry, works: Sequence[Work], left: Sequence[OpenItem]) -> Work | None:
    """The session under which the fix is told, if any."""
    if not _is_fit(fix):
        return None
    quotes = evidence.quotes(catalog.store, fix.id)
    for work in reversed(works):
        roles = {each.role for each in quotes if each.session == work.entry.id}
        if roles and _was_brought(fix, work, roles):
            return None if _is_open(fix, work, left) else work
    return None


def _is_fit(fix: Entry) -> bool:
    """It names its trouble. Advice that addresses an agent is no news to a reader, and a short form is a cipher."""
    names_trouble = cues.marks(fix.text, Cue.TROUBLE, Cue.CONTRAST, Cue.CAUSE)
    is_readable = len(fix.text) <= _LONGEST and not cues.marks(fix.text, Cue.NARRATION)
    return fix.status == "current" and names_trouble and is_readable


def _was_brought(fix: Entry, work: Work, roles: set[str]) -> bool:
    """It rests on the person's words, or explains what they asked about. A failed command is the agent's own slip."""
    if "user" in roles:
        return True
    asked = f"{work.entry.title} {work.parts.get('asked', '')}"
    is_about_it = len(set(terms(f"{asked} {work.parts.get('done', '')}")) & set(terms(fix.text))) >= _SHARED
    return "tool" not in roles and is_about_it and cues.marks(asked, Cue.TROUBLE)


def _is_open(fix: Entry, work: Work, left: Sequence[OpenItem]) -> bool:
    words = set(terms(fix.text))
    return any(
        (each.is_next_step and each.entry.id == work.entry.id) or is_covered(subject_of(each.text), words)
        for each in left
        if each.entry.project == work.entry.project
    )
