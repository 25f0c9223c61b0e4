"""L3 without a model: lessons on one subject under a draft theme, which keeps its id as they come and go."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from memory_tiered.lookup import vectors
from memory_tiered.records import entries, evidence, pending, versions
from memory_tiered.records.entries import NIGHT_ACTORS, Actor, Content, Entry
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.cleaning import language_of, one_line
from memory_tiered.text.related import Related, is_link
from memory_tiered.words import words_for
from pipelines.distill import categorising, clusters, subjects
from pipelines.distill.subjects import SharedSubject

_RULES = 2  # raised when the same lessons would give other themes
_LONGEST_TITLE = 60


class _Theme(NamedTuple):
    title: str
    lessons: list[Entry]


def draft_themes(store: Store, report: Report) -> None:
    stamp = f"{_RULES} {pending.lessons_stamp(store)} {vectors.lessons_stamp(store)}"
    if store.state("themes") == stamp:
        return
    standing = [
        each for each in entries.in_tier(store, "L3") if each.status == "current" or each.actor not in NIGHT_ACTORS
    ]
    # A lesson in which a model found no principle is not offered as a theme either.
    taken = {name for each in standing for name in each.sources} | set(pending.distilled(store))
    drafts = [each for each in standing if each.kind == "draft" and versions.is_open_to_night(store, each)]
    drafts, shaken, lessons = _to_look_at(store, drafts)
    continued, new = _find(store, drafts, lessons, taken)
    # One transaction: after half of it, the new drafts would take lessons from the themes that were still to come.
    with store.write():
        for draft, theme in zip(drafts, continued, strict=True):
            _update(store, report, draft, theme, is_shaken=draft.id in shaken)
        for theme, wording in new:
            report.counts["new draft themes"] += bool(create(store, theme.lessons, "extract", wording))
        store.set_state("themes", stamp)


def _find(
    store: Store, drafts: Sequence[Entry], lessons: Sequence[str], taken: Set[str]
) -> tuple[list[_Theme | None], list[tuple[_Theme, dict[str, Any]]]]:
    """What each draft is now, and the new themes with their wording. No writer should wait for this."""
    finder = _Finder(store, list(entries.each_of(store, lessons)))
    free, continued = finder.lessons.keys() - taken, []
    for draft in drafts:
        continued.append(theme := finder.continuing(draft, free))
        free -= {lesson.id for lesson in theme.lessons} if theme else set()
    return continued, [
        (each, {"kind": "draft", "category": categorising.category_of(each.lessons), **_wording(each)})
        for each in finder.among(free)
    ]


def _to_look_at(store: Store, drafts: Sequence[Entry]) -> tuple[list[Entry], set[str], list[str]]:
    """The drafts that may change, those of them that are shaken, and their lessons together with the newest."""
    in_order = entries.current_ids(store, "L2")
    holding, newest = set(in_order), set(in_order[-clusters.MOST_LESSONS :])
    shaken = {each.id for each in drafts if each.flagged or not holding.issuperset(each.sources)}
    chosen = [each for each in drafts if each.id in shaken or not newest.isdisjoint(each.sources)]
    wanted = newest.union(*(each.sources for each in chosen))
    return chosen, shaken, [name for name in in_order if name in wanted]


def would_show(store: Store, draft: Entry) -> bool:
    """Whether most of its lessons share a subject. If so, distillation gives it that title and lets the rest go."""
    lessons = entries.with_ids(store, filter(draft.sources.__contains__, entries.current_ids(store, "L2")))
    return _Finder(store, lessons).continuing(draft, set()) is not None


class _Finder:
    def __init__(self, store: Store, lessons: Sequence[Entry]) -> None:
        self._store = store
        self.lessons = {lesson.id: lesson for lesson in lessons}
        self._subjects = subjects.shared_by(lessons, clusters.FEWEST_LESSONS)
        self._index = clusters.index_of(store, lessons)
        self._subjects += _shared_meanings(self.lessons, self._index)
        self._places: dict[str, list[int]] = defaultdict(list)  # of each lesson's subjects
        for place, subject in enumerate(self._subjects):
            for name in subject.lessons:
                self._places[name].append(place)

    def continuing(self, draft: Entry, free: Set[str]) -> _Theme | None:
        """What a draft is now: a subject of most of its lessons, with the free lessons that have it too."""
        own = self.lessons.keys() & draft.sources
        holders = Counter(place for name in own for place in self._places[name])
        shared = [self._subjects[place] for place in sorted(holders) if holders[place] * 2 > len(own)]
        # A title that still fits stays, since the note is named after it.
        for subject in sorted(shared, key=lambda subject: subject.title != draft.title):
            if theme := self._on(subject, own.union(filter(free.__contains__, subject.lessons))):
                return theme
        return None

    def among(self, free: Set[str]) -> Iterator[_Theme]:
        left = set(free)
        for subject in self._subjects:
            # What very many lessons say is their writer's turn of phrase, or the name of the whole project.
            if len(subject.lessons) <= clusters.LARGEST_CLUSTER and (theme := self._on(subject, left)):
                left -= {lesson.id for lesson in theme.lessons}
                yield theme

    def _on(self, subject: SharedSubject, allowed: Set[str]) -> _Theme | None:
        members = [name for name in subject.lessons if name in allowed]
        if not subject.is_phrase:  # lessons on quite different things name one tool
            members = clusters.without_strays(self._index, members)
        lessons = [self.lessons[name] for name in members]
        return _Theme(subject.title, lessons) if is_enough(self._store, lessons) else None


def _shared_meanings(lessons: Mapping[str, Entry], index: Related[str]) -> Iterator[SharedSubject]:
    """With vectors, a lesson that is short enough to be a title stands for those that are close to it in meaning."""
    links = {
        name: set(filter(is_link, index.vectors[name])) for name in lessons if subjects.has_own_words(lessons[name])
    }
    for members in clusters.find_clusters(index, [name for name in links if links[name]]):
        title = min((lessons[name].text for name in members), key=len)
        if len(title) <= _LONGEST_TITLE and set.intersection(*(links[name] for name in members)):
            yield SharedSubject(one_line(title), tuple(members), is_phrase=False)


def is_enough(store: Store, lessons: Sequence[Entry]) -> bool:
    """Three lessons from two sessions. A lesson that was saved by hand is an occasion of its own."""
    occasions = (voice for lesson in lessons for voice in evidence.voices(store, lesson.id) or [lesson.id])
    return len(lessons) >= clusters.FEWEST_LESSONS and len(set(occasions)) >= 2


def scope_of(lessons: Sequence[Entry]) -> str | None:
    """The one project of all these lessons, if they have one."""
    first, *others = {lesson.project for lesson in lessons}
    return None if others else first


def create(store: Store, lessons: Sequence[Entry], actor: Actor, wording: dict[str, Any]) -> Entry | None:
    """A new L3 entry on these lessons, unless the same one was made before and then ended or forgotten."""
    oldest = sorted(lessons, key=lambda lesson: lesson.number)[: clusters.FEWEST_LESSONS]
    key = hashed(wording["kind"], *(lesson.key for lesson in oldest))
    forgotten = sum(store.is_forgotten(entries.principle_key(lesson.key)) for lesson in lessons)
    if forgotten * 2 > len(lessons) or entries.with_key(store, key):
        return None
    day = max(lesson.date for lesson in lessons)
    content = Content(**wording, origin="inferred", project=scope_of(lessons), date=day)
    entry = versions.create(store, "L3", content, actor, key=key)
    evidence.rest_on(store, entry.id, [lesson.id for lesson in lessons])
    return entry


def _update(store: Store, report: Report, draft: Entry, theme: _Theme | None, *, is_shaken: bool) -> None:
    if theme is None:
        # One that older rules made is left to promotion, which knows which of them to spare.
        if is_shaken:
            versions.revise(store, draft.id, "end", "extract", status="ended", date=store.today())
            report.counts["draft themes ended"] += 1
        return
    members = [lesson.id for lesson in theme.lessons]
    if is_shaken or theme.title != draft.title or set(members) != set(draft.sources):
        evidence.rest_on(store, draft.id, members)
        versions.revise(store, draft.id, "refine", "extract", project=scope_of(theme.lessons), **_wording(theme))
        evidence.set_flag(store, draft.id, False)
        report.counts["draft themes updated"] += 1


def _wording(theme: _Theme) -> dict[str, Any]:
    language = language_of(" ".join(lesson.text for lesson in theme.lessons))
    text = words_for("entries", language)["text"]["draft_theme"]
    return {"title": theme.title, "text": text.format(count=len(theme.lessons), title=theme.title)}
