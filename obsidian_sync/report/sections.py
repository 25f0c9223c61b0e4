"""Putting a report's lines under their headings: a project, or the subject of work outside any."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from memory_tiered import lazy
from memory_tiered.clock import days_between
from memory_tiered.prose.sentences import names
from memory_tiered.records import projects
from memory_tiered.records.entries import Entry
from memory_tiered.text.index_text import terms
from memory_tiered.text.overlap import overlap, text_overlap
from obsidian_sync.catalog import Catalog
from obsidian_sync.report.open_items import OpenItem
from obsidian_sync.report.solved import solved_in
from obsidian_sync.report.work import Work, in_own_voice

_PARTS = ("done", "solved", "worked_on", "open")
_SOLVED = 2  # for each heading
_CARRIED = 2
_FRESH_DAYS = 7  # after which an item that nobody has touched was more likely done unseen, or dropped
_FILES = 3
_SAME_SUBJECT = 0.3
_SAME_LINE = 0.8
_CODE = lazy.regex("`([^`]+)`")
_FILE = lazy.regex(r"\.\w{1,5}$|/")


@dataclass(frozen=True)
class ReportLine:
    entry: Entry  # the session or the lesson behind it
    text: str
    subject: str = ""
    since: str | None = None  # the day that left it open, if that was before the period
    begun: str | None = None  # the first day of the work that it sums up, likewise
    is_written: bool = False  # by a model, which has already chosen what is worth a line

    def repeats(self, other: "ReportLine") -> bool:
        return text_overlap(f"{self.subject} {self.text}", f"{other.subject} {other.text}") >= _SAME_LINE

    def replaces(self, earlier: "ReportLine") -> bool:
        """A second change to one thing may have taken the first back, and code cannot tell."""
        is_picked = self.entry.actor == earlier.entry.actor == "extract" and not self.is_written
        shared = set(_CODE.findall(self.text)) & set(_CODE.findall(earlier.text)) if is_picked else ()
        return self.repeats(earlier) or any(not _FILE.search(each) for each in shared)


@dataclass
class ReportSection:
    heading: str
    project: str | None
    parts: dict[str, list[ReportLine]] = field(default_factory=lambda: {part: [] for part in _PARTS})
    older: list[ReportLine] = field(default_factory=list)  # open items that are in doubt, or have no room

    def add(self, part: str, line: ReportLine) -> None:
        """Work that was told twice is listed once, in its later words."""
        self.parts[part] = [*(each for each in self.parts[part] if not line.replaces(each)), line]


class _Headings:
    def __init__(self, namesakes: Mapping[str, str]) -> None:
        self._namesakes = namesakes
        self.sections: list[ReportSection] = []
        self._projects: dict[str, ReportSection] = {}
        self._subjects: list[tuple[set[str], ReportSection]] = []

    def of(self, entry: Entry) -> ReportSection:
        if entry.project:
            project = self._namesakes.get(entry.project, entry.project)
            if project not in self._projects:
                self._projects[project] = self._new(project, project)
            return self._projects[project]
        words = set(terms(entry.title))
        for known, section in self._subjects:
            if known == words or (len(known & words) > 1 and overlap(known, words) >= _SAME_SUBJECT):
                return section
        self._subjects.append((words, self._new(entry.title, None)))
        return self._subjects[-1][1]

    def _new(self, heading: str, project: str | None) -> ReportSection:
        self.sections.append(ReportSection(heading, project))
        return self.sections[-1]


def build(
    catalog: Catalog, days: Sequence[str], works: Sequence[Work], fixes: Sequence[Entry], left: Sequence[OpenItem]
) -> list[ReportSection]:
    """Projects come first, the busiest at the top."""
    headings, mended = _Headings(_namesakes(catalog, [*works, *left])), set()
    for fix in fixes:
        if (taught := solved_in(catalog, fix, works, left)) and not taught.is_written:
            mended.add(taught.entry.id)
            headings.of(taught.entry).add("solved", ReportLine(fix, fix.text))
    for work in (each for each in works if not each.is_chatter):
        section = headings.of(work.entry)
        for line in _done(work, section, is_week=len(days) > 1):
            section.add("done", line)
        if not (work.done or work.solved or work.is_written) and (topic := _topic(work, left)):
            section.add("worked_on", topic)
        for text in work.solved if work.entry.id not in mended else ():
            section.add("solved", ReportLine(work.entry, text, is_written=work.is_written))
    for item in left:
        _add_open(headings.of(item.entry), item, days[0])
    for section in headings.sections:
        _trim(section)
        if not any(section.parts[part] for part in ("done", "solved", "worked_on")):
            untold = [each for each in works if each.files and headings.of(each.entry) is section]
            section.parts["worked_on"] = [_files(catalog, untold)] if untold else []
    filled = [each for each in headings.sections if each.older or any(each.parts.values())]
    return sorted(filled, key=lambda each: (not each.parts["done"], not each.project, -len(each.parts["done"])))


def _add_open(section: ReportSection, item: OpenItem, first_day: str) -> None:
    has_subject = item.entry.actor == "model" and item.entry.title != section.heading and not item.is_written
    subject = item.entry.title if has_subject else ""
    is_old = days_between(item.day, first_day) > _FRESH_DAYS and not item.is_put_off
    if item.is_overtaken or is_old:
        section.older.append(ReportLine(item.entry, item.text, subject, item.day))
    else:
        section.add("open", ReportLine(item.entry, item.text, subject, item.day if item.day < first_day else None))


def _namesakes(catalog: Catalog, told: Sequence[Work | OpenItem]) -> dict[str, str]:
    """A second checkout of "shop" is stored as "src/shop" while no remote says what it is. It shares the heading."""
    known = {each.entry.project for each in told if each.entry.project}
    bare = {name: name.rpartition("/")[2] for name in known}
    return {name: bare[name] for name in known if bare[name] in known and not projects.remote(catalog.store, name)}


def _files(catalog: Catalog, works: Sequence[Work]) -> ReportLine:
    """The last resort, for work of which no sentence can be read alone."""
    files = list(dict.fromkeys(f"`{name}`" for work in works for name in work.files))
    key = "edited_more" if len(files) > _FILES else "edited"
    return ReportLine(works[0].entry, catalog.words["brief"][key].format(", ".join(files[:_FILES])))


def _done(work: Work, section: ReportSection, *, is_week: bool) -> Iterable[ReportLine]:
    """A week has room for a session's subject only, or for its first line."""
    if not work.subject or work.subject == section.heading:
        told = work.done[: 1 if is_week else None]
        return [ReportLine(work.entry, text, is_written=work.is_written) for text in told]
    return [ReportLine(work.entry, "" if is_week else text, work.subject, begun=work.since) for text in work.done]


def _topic(work: Work, left: Sequence[OpenItem]) -> ReportLine | None:
    """What a session with no outcome to tell was about. A request that got no answer is among the open items."""
    entry = work.entry
    if work.subject:
        return ReportLine(entry, in_own_voice(work.parts["asked"]) if "asked" in work.parts else "", work.subject)
    if any(each.entry.id == entry.id and entry.title in each.text for each in left):
        return None
    return ReportLine(entry, work.topic) if work.topic else None


def _adds_to(done: Sequence[ReportLine], request: ReportLine) -> bool:
    """Beside real outcomes, a request is worth a line only if it names what it was about."""
    return not done or bool(names(request.text) and not any(map(request.repeats, done)))


def _trim(section: ReportSection) -> None:
    done, solved, worked_on, left = (section.parts[part] for part in _PARTS)
    carried = [each for each in left if each.since]
    section.older = sorted(section.older + carried[:-_CARRIED], key=lambda line: line.since or "")
    found = sorted((line for line in solved if not line.is_written), key=lambda line: -line.entry.evidence_count)
    section.parts |= {
        "solved": [line for line in solved if line.is_written] + found[:_SOLVED],
        "worked_on": [line for line in worked_on if line.subject or _adds_to(done, line)],
        "open": [each for each in left if not each.since] + carried[-_CARRIED:],
    }
