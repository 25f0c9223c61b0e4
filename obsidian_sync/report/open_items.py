"""What is still open at the end of a period. An item is carried from day to day until later work covers it."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memory_tiered import lately
from memory_tiered.clock import days_from
from memory_tiered.editing.reported import CARRIED_DAYS, ReportedDay
from memory_tiered.prose import cues
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.loose_ends import is_covered, subject_of
from memory_tiered.records.entries import Entry
from memory_tiered.text import outline
from memory_tiered.text.index_text import terms
from memory_tiered.text.overlap import share_in
from memory_tiered.text.splitting import split
from obsidian_sync.catalog import Catalog
from obsidian_sync.report.work import Work, edited, in_own_voice

_SAME_FILES = 0.5
_SAME_TOPIC = 0.3
_REMEMBERED = 1100  # summaries; each is read for every brief of the month that follows it


@dataclass(frozen=True)
class OpenItem:
    entry: Entry  # the session that left it
    text: str
    day: str
    is_next_step: bool  # its session's own work is still to be applied or checked
    is_overtaken: bool = False  # later work went over the same ground, so it may no longer hold
    is_written: bool = False  # by a model for the report, so it can be read alone

    @property
    def is_put_off(self) -> bool:
        """A task that waits, whatever else is done around it."""
        return cues.marks(self.text, Cue.UNFINISHED, Cue.DEFERRED)


@dataclass(frozen=True)
class _Left:
    text: str
    subject: frozenset[str]
    topic: frozenset[str]  # of its session
    leans: bool  # on that topic, as "Implement the plan" does
    is_firm: bool  # a mere suggestion is not carried over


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
        day, written = last_days[entry.id], catalog.reported(entry)
        new = [pair for each in window if each in written for pair in _written(entry, each, written[each], days[-1])]
        if entry.id not in going_on:
            reading = _read(entry.title, entry.text)
            left[entry.project] = list(_after_session(catalog, entry, day, reading, left[entry.project]))
            if day not in written:
                new += [(OpenItem(entry, each.text, day, each.leans), each) for each in reading.left]
        left[entry.project] += [
            (item, each) for item, each in new if entry.status == "current" and (each.is_firm or item.day >= days[0])
        ]
    return sorted((item for items in left.values() for item, _ in items), key=lambda item: item.day)


def _written(entry: Entry, day: str, written: ReportedDay, last_day: str) -> Iterator[tuple[OpenItem, _Left]]:
    topic = frozenset(terms(entry.title))
    for each in written.open:
        if not (each.closed and each.closed <= last_day):
            left = _Left(each.text, subject_of(each.text), topic, False, each.waits)
            yield OpenItem(entry, each.text, day, False, is_written=True), left


def _after_session(
    catalog: Catalog, later: Entry, day: str, reading: _Reading, left: Sequence[tuple[OpenItem, _Left]]
) -> Iterator[tuple[OpenItem, _Left]]:
    for item, each in left:
        if item.is_written and item.day == day and day in catalog.reported(later):
            yield item, each  # the model saw the whole day
        elif not reading.closes(each):
            yield replace(item, is_overtaken=item.is_overtaken or _overtakes(catalog, later, item, each)), each


def _overtakes(catalog: Catalog, later: Entry, item: OpenItem, left: _Left) -> bool:
    """It edited the files of the item's session again, or its title and commits are on that session's topic."""
    earlier, stored = catalog.session(item.entry.id), catalog.session(later.id)
    shared = left.topic & set(terms(" ".join([later.title, *stored.commits])))
    is_same_topic = len(shared) > 1 and share_in(left.topic, shared) >= _SAME_TOPIC
    is_same_ground = is_same_topic or share_in(set(edited(earlier)), set(edited(stored))) >= _SAME_FILES
    return is_same_ground and not item.is_put_off


@lately.remembered(_REMEMBERED)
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
        )
        for each in texts
    ]
    told = " ".join(parts.get(part, "") for part in ("asked", "done", "ended", "open"))
    return _Reading(topic | set(map(sys.intern, terms(told))), left, cues.marks(parts.get("asked", ""), Cue.PLAN))
