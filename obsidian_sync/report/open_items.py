"""What is still open at the end of a period. An item is carried from day to day until later work covers it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from memory_tiered.prose import cues
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.loose_ends import is_covered, subject_of
from memory_tiered.records.entries import Entry
from memory_tiered.text import outline
from memory_tiered.text.index_text import terms
from memory_tiered.text.overlap import share_in
from memory_tiered.text.splitting import split
from obsidian_sync.catalog import CARRIED_DAYS, Catalog, days_from
from obsidian_sync.report.work import Work, edited, in_own_voice

_SAME_FILES = 0.5
_SAME_TOPIC = 0.3
_REMEMBERED = 2000  # summaries; each is read for every brief of the month that follows it


@dataclass(frozen=True)
class OpenItem:
    entry: Entry  # the session that left it
    text: str
    day: str
    is_next_step: bool  # its session's own work is still to be applied or checked
    is_overtaken: bool = False  # later work went over the same ground, so it may no longer hold


@dataclass(frozen=True)
class _Left:
    text: str
    subject: frozenset[str]
    topic: frozenset[str]  # of its session
    leans: bool  # on that topic, as "Implement the plan" does
    is_firm: bool  # a mere suggestion is not carried over
    is_put_off: bool  # a task that waits, whatever else is done around it


@dataclass(frozen=True)
class _Reading:
    """A session's summary, as terms."""

    dealt_with: frozenset[str]  # what it leaves open again too, since the newer wording takes the older one's place
    left: Sequence[_Left]
    carries_on: bool  # it was asked to carry out what an earlier session worked out

    def closes(self, item: _Left) -> bool:
        is_sequel = item.leans and (self.carries_on or is_covered(item.topic, self.dealt_with))
        return is_sequel or is_covered(item.subject, self.dealt_with)


def after(catalog: Catalog, days: Sequence[str], works: Sequence[Work]) -> list[OpenItem]:
    """Oldest first. A day that has not come has none."""
    if not works and days[0] > catalog.store.today():
        return []
    window = [*days_from(days[0], range(-CARRIED_DAYS, 0)), *days]
    last_days = {session: day for day in window for session in catalog.sessions_on(day)}
    going_on = {work.entry.id for work in works if work.until}
    left: dict[str | None, list[tuple[OpenItem, _Left]]] = defaultdict(list)
    for entry in catalog.entries(sorted(last_days, key=last_days.__getitem__)):
        if entry.id in going_on:
            continue
        reading, day = _read(entry.title, entry.text), last_days[entry.id]
        left[entry.project] = [
            (replace(item, is_overtaken=True) if _overtakes(catalog, entry, item, each) else item, each)
            for item, each in left[entry.project]
            if not reading.closes(each)
        ]
        left[entry.project] += [
            (OpenItem(entry, each.text, day, each.leans), each)
            for each in reading.left
            if entry.status == "current" and (each.is_firm or day >= days[0])
        ]
    return sorted((item for items in left.values() for item, _ in items), key=lambda item: item.day)


def _overtakes(catalog: Catalog, later: Entry, item: OpenItem, left: _Left) -> bool:
    """It edited the files of the item's session again, or its title and commits are on that session's topic."""
    if item.is_overtaken or left.is_put_off:
        return False
    earlier, stored = catalog.session(item.entry.id), catalog.session(later.id)
    shared = left.topic & set(terms(" ".join([later.title, *stored.commits])))
    is_same_topic = len(shared) > 1 and share_in(left.topic, shared) >= _SAME_TOPIC
    return is_same_topic or share_in(set(edited(earlier)), set(edited(stored))) >= _SAME_FILES


@lru_cache(_REMEMBERED)
def _read(title: str, summary: str) -> _Reading:
    parts = outline.read(summary)
    texts = [each.strip() for each in split(parts.get("open", "")) if not each.rstrip().endswith("…")]
    # The state of the working tree has changed by the time that anyone reads the report.
    texts = [each for each in texts if each and not cues.marks(each, Cue.UNCOMMITTED)]
    topic = frozenset(terms(title))
    left = [
        _Left(
            in_own_voice(each),
            subject_of(each),
            topic,
            cues.marks(each, Cue.NEXT_STEP),
            not cues.marks(each, Cue.HEDGE),
            cues.marks(each, Cue.UNFINISHED, Cue.DEFERRED),
        )
        for each in texts
    ]
    told = " ".join(parts.get(part, "") for part in ("asked", "done", "ended", "open"))
    return _Reading(topic | set(terms(told)), left, cues.marks(parts.get("asked", ""), Cue.PLAN))
