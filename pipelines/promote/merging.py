"""Having a model compare proposals with each other and with the lessons that exist, many to a request."""

from collections import deque
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from memory_tiered.records import entries, pending
from memory_tiered.records.entries import Entry
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from memory_tiered.text import guard, likeness, statements
from memory_tiered.text.cleaning import one_line
from memory_tiered.text.related import Related, Vector, cosine
from pipelines.models import prompting
from pipelines.models.tasks import About, Errand, Scope, Task, size_of
from pipelines.promote import claims
from pipelines.promote.claims import Claim
from pipelines.promote.filing import Filer
from pipelines.promote.grounding import LONGEST_LESSON, invents_code, short_form
from pipelines.promote.shapes import Comparison, MergeReply

PROPOSALS_PER_REQUEST = 70
_ROOM_FOR_A_PROPOSAL = 800  # with the notes that it brings
_NEIGHBOURS = 4  # of each sort: lessons, earlier proposals, candidates
_STANDING_SHOWN = 60
_LEAST_COSINE = 0.15
_NEARLY_THE_SAME_WORDS = 0.8
_BRIEF = 140  # characters


@dataclass(frozen=True)
class Labelled:
    """A proposal, a candidate or a lesson, under the label by which the model refers to it."""

    label: str
    day: str
    project: str | None
    text: str
    source: Claim | Entry


def _tasks(store: Store, report: Report, scope: Scope, busy: Set[str]) -> Iterator[Task]:
    """One at a time and oldest first, so that the later word wins. What is like nothing else is filed unasked."""
    most = min(PROPOSALS_PER_REQUEST, scope.size // _ROOM_FOR_A_PROPOSAL)
    while batch := [claim for claim in claims.awaiting_merge(store) if scope.has(store, claim.session)][:most]:
        if not (scope.takes(None) and busy.isdisjoint(claim.key for claim in batch)):
            return
        filer = _filer_for(store, report, batch)
        notes = [_note(f"P{number}", claim) for number, claim in enumerate(batch, 1) if not filer.is_settled(claim)]
        # An extract that one of these proposals is about to replace is shown as that proposal.
        replaced = {extract.id for claim in batch if (extract := filer.extract_behind(claim))}
        near = _neighbours(filer, scope, notes, replaced)
        standing = [each for each in _standing_lessons(store, scope, batch) if each.label not in replaced]
        # A change of mind may share no word with what it replaces, so all that the person says is compared.
        said = sum(claim.by_person for claim in batch)
        about = {claim.key: f"P{number}" for number, claim in enumerate(batch, 1)}
        if not (notes and (any(near.values()) or said > 1 or (said and standing))):
            _accept(store, report, about, MergeReply(verdicts=[]))
            continue
        context = {each.label: each for group in (*near.values(), standing) for each in group if each not in notes}
        about |= {each.source.key: label for label, each in context.items()}
        yield Task(about, prompting.request("merge", MergeReply, proposals=notes, context=context.values(), near=near))
        return


def _filer_for(store: Store, report: Report, batch: Sequence[Claim]) -> Filer:
    filer = Filer(store, report)
    for claim in batch:
        filer.meanings.learn([claim.text], claim.session)
    return filer


def _note(label: str, claim: Claim) -> Labelled:
    return Labelled(label, claim.day, claim.project, claim.text, claim)


def _lesson_note(lesson: Entry) -> Labelled:
    return Labelled(lesson.id, lesson.date, lesson.project, lesson.text, lesson)


def _standing_lessons(store: Store, scope: Scope, batch: Sequence[Claim]) -> list[Labelled]:
    """The newest of the person's own lessons that hold where they have now said something."""
    places = {place for claim in batch if claim.by_person for place in (None, claim.session.project)}
    own = (each for each in entries.each_current(store, "L2") if each.project in places and each.origin != "observed")
    room, shown = scope.size // 4, []
    for lesson in reversed(deque(own, _STANDING_SHOWN)):
        room -= size_of(lesson.text)
        if room > 0 and scope.shows(store, lesson):
            shown.append(_lesson_note(lesson))
    return shown


def _neighbours(filer: Filer, scope: Scope, notes: list[Labelled], replaced: Set[str]) -> dict[str, list[Labelled]]:
    proposals = {note.label: note.source for note in notes if isinstance(note.source, Claim)}
    index = Related({label: claims.searchable(claim.proposal) for label, claim in proposals.items()})
    earlier: dict[str, Labelled] = {}
    near = {}
    for note in notes:
        claim, vector = proposals[note.label], index.vectors[note.label]
        meant = filer.meanings.near(claim.text)
        lessons = [
            _lesson_note(lesson)
            for lesson in filer.neighbours(claim)
            if lesson.id not in replaced
            and scope.shows(filer.store, lesson)
            and (lesson.text in meant or _shares_words(index, vector, lesson))
        ]
        before = [earlier[label] for label, _ in index.near(vector, _LEAST_COSINE, 20) if label in earlier]
        before = [*(each for each in earlier.values() if each.text in meant and each not in before), *before]
        alike = (
            other for other in filer.candidates.like(claim, _LEAST_COSINE) if scope.has(filer.store, other.session)
        )
        candidates = [_note(f"C{other.key[:6]}", other) for other in alike]
        near[note.label] = lessons[:_NEIGHBOURS] + before[:_NEIGHBOURS] + candidates[:_NEIGHBOURS]
        earlier[note.label] = note
    return near


def _shares_words(index: Related[str], vector: Vector, lesson: Entry) -> bool:
    return cosine(vector, index.vector(" ".join([lesson.text, *lesson.keywords]))) >= _LEAST_COSINE / 2


def _accept(store: Store, report: Report, about: About, reply: MergeReply) -> None:
    """`about` gives the label of each proposal, candidate and lesson, under its key."""
    verdicts = {each.proposal: each for each in reply.verdicts}
    batch = [claim for claim in claims.awaiting_merge(store) if claim.key in about]
    applier = _Applier(_filer_for(store, report, batch), about)
    for claim in batch:
        with store.write():
            # Another reader may have filed it meanwhile, or the person may have forgotten its turn.
            if pending.drop_proposal(store, claim.key):
                applier.apply(about[claim.key], claim, verdicts.get(about[claim.key]))


def file_by_words(store: Store, report: Report) -> None:
    """For proposals that no model will compare: it failed, was turned off, or may no longer see them."""
    _accept(
        store, report, dict.fromkeys((claim.key for claim in claims.awaiting_merge(store)), ""), MergeReply(verdicts=[])
    )


class _Applier:
    def __init__(self, filer: Filer, about: About) -> None:
        self.store = filer.store
        self.filer = filer
        self.keys = {label: key for key, label in about.items()}
        self.filed: dict[str, Claim | Entry] = {}  # what has become of each proposal and candidate so far

    def apply(self, label: str, stale: Claim, verdict: Comparison | None) -> None:
        if claim := claims.claim_of(self.store, stale.proposal, stale.actor):
            compared = {each.id for each in self.filed.values() if isinstance(each, Entry)}
            is_open = verdict and not self.filer.is_settled(claim, compared) and not claim.seal
            self.filed[label] = (
                self._follow(claim, verdict) if verdict and is_open else self.filer.file(claim)
            ) or claim

    def _follow(self, claim: Claim, verdict: Comparison) -> Entry | None:
        other = self._standing(verdict.other)
        if verdict.relation == "new" or other is None:
            return self.filer.add(claim, [])
        text = one_line(verdict.text)
        refines = verdict.relation == "refines" and isinstance(other, Entry) and _is_faithful(text, other, claim)
        conflicts = verdict.relation == "conflicts" or (not refines and _plainly_conflict(claim.text, other.text))
        if isinstance(other, Claim):
            return self._meet_candidate(claim, other, verdict.other, recurs=not conflicts)
        if conflicts:
            return self.filer.oppose(other, claim)
        if refines:
            return self.filer.refine(other, claim, text, short_form(verdict.short, text))
        return self.filer.confirm(other, claim)

    def _standing(self, label: str) -> Claim | Entry | None:
        """What a label stands for by now. Nothing, if it was not shown or has since been sealed."""
        key = self.keys.get(label, "")
        other = self.filed.get(label) or entries.with_key(self.store, key) or self.filer.candidates.get(key)
        if isinstance(other, Claim):
            claim = claims.claim_of(self.store, other.proposal, other.actor)
            return None if claim and claim.seal else claim
        lesson = entries.find(self.store, other.id) if other else None
        return entries.survivor(self.store, lesson) if lesson and lesson.visible_from(None) else None

    def _meet_candidate(self, claim: Claim, other: Claim, label: str, *, recurs: bool) -> Entry | None:
        independent = recurs and other.session.voice != claim.session.voice and self.filer.candidates.holds(other)
        lesson = self.filer.add(claim, [other] if independent else [])
        if lesson and independent:
            self.filed[label] = lesson
        return lesson


def _plainly_conflict(a: str, b: str) -> bool:
    """Whatever the model says, "use X" is no repeat of "never use X". Of long texts it is the better judge."""
    found = likeness.compare(a, b)
    return found.relation == "conflict" and (found.score >= _NEARLY_THE_SAME_WORDS or max(len(a), len(b)) <= _BRIEF)


def _is_faithful(text: str, lesson: Entry, claim: Claim) -> bool:
    """A joined text adds nothing of its own, and loses no number, name or flag of the lesson's."""
    if guard.objection(text) or len(text) > LONGEST_LESSON or invents_code(text, f"{lesson.text} {claim.text}"):
        return False
    exact = {word.term for word in statements.read(lesson.text).words if word.role in ("name", "number", "label")}
    if invents_code(lesson.text, text) or not exact <= statements.read(text).weights.keys():
        return False
    is_older = claim.time < (lesson.confirmed or lesson.date)
    return not (is_older and likeness.opposed(lesson.text, text))


MERGING = Errand("merge", MergeReply, _tasks, _accept)
