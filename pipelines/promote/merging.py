"""Comparing the night's proposals with each other and with their nearest lessons, many to a call."""

from collections.abc import Iterator
from dataclasses import dataclass

from memory_tiered.records import entries, pending, projects
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store
from memory_tiered.text import guard, likeness
from memory_tiered.text.cleaning import one_line
from memory_tiered.text.related import Related, Vector, cosine
from pipelines.models import prompting
from pipelines.models.base import Request
from pipelines.models.caller import Caller
from pipelines.promote import claims
from pipelines.promote.claims import Claim
from pipelines.promote.filing import Filer
from pipelines.promote.grounding import LONGEST_LESSON, invents_code
from pipelines.promote.shapes import Comparison, MergeReply

_PROPOSALS_PER_CALL = 50
_NEIGHBOURS = 4  # of each sort: lessons, earlier proposals, candidates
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


def merge_proposals(store: Store, caller: Caller, filer: Filer) -> None:
    waiting = claims.awaiting_merge(store)
    labelled = [_note(f"P{number}", claim) for number, claim in enumerate(waiting, 1)]
    notes = [
        note
        for note, claim in zip(labelled, waiting, strict=True)
        if _may_send(store, claim) and not filer.is_settled(claim)
    ]
    near = _neighbours(filer, notes)
    verdicts: dict[str, Comparison] = {}
    answers = list(caller.ask(MergeReply, _requests(notes, near)))
    if any(answer.state == "waiting" for _, answer in answers):
        return  # they are applied in date order, so all or none
    for labels, answer in answers:
        verdicts |= {
            each.proposal: each for each in (answer.reply.verdicts if answer.reply else ()) if each.proposal in labels
        }
    known = {note.label: note.source for group in (notes, *near.values()) for note in group}
    applier = _Applier(store, filer, known)
    for number, claim in enumerate(waiting, 1):
        with store.write():
            pending.drop_proposal(store, claim.key)
            applier.apply(f"P{number}", claim, verdicts.get(f"P{number}"))


def _may_send(store: Store, source: Claim | Entry) -> bool:
    if isinstance(source, Claim):
        return projects.may_leave(store, source.session.project, source.session.folder)
    return projects.may_leave(store, source.project)


def _note(label: str, claim: Claim) -> Labelled:
    return Labelled(label, claim.day, claim.project, claim.text, claim)


def _neighbours(filer: Filer, notes: list[Labelled]) -> dict[str, list[Labelled]]:
    proposals = {note.label: note.source for note in notes if isinstance(note.source, Claim)}
    index = Related({label: claims.searchable(claim.proposal) for label, claim in proposals.items()})
    # An extract that one of these proposals is about to replace is shown as that proposal.
    replaced = {extract.id for claim in proposals.values() if (extract := filer.extract_behind(claim))}
    earlier: dict[str, Labelled] = {}
    near = {}
    for note in notes:
        claim, vector = proposals[note.label], index.vectors[note.label]
        meant = filer.meanings.near(claim.text)
        lessons = [
            Labelled(lesson.id, lesson.date, lesson.project, lesson.text, lesson)
            for lesson in filer.neighbours(claim)
            if lesson.id not in replaced and (lesson.text in meant or _shares_words(index, vector, lesson))
        ]
        before = [earlier[label] for label, _ in index.near(vector, _LEAST_COSINE, 20) if label in earlier]
        before = [*(each for each in earlier.values() if each.text in meant and each not in before), *before]
        candidates = [_note(f"C{other.key[:6]}", other) for other in filer.candidates.like(claim, _LEAST_COSINE)]
        closest = lessons[:_NEIGHBOURS] + before[:_NEIGHBOURS] + candidates[:_NEIGHBOURS]
        near[note.label] = [other for other in closest if _may_send(filer.store, other.source)]
        earlier[note.label] = note
    return near


def _shares_words(index: Related[str], vector: Vector, lesson: Entry) -> bool:
    return cosine(vector, index.vector(" ".join([lesson.text, *lesson.keywords]))) >= _LEAST_COSINE / 2


def _requests(notes: list[Labelled], near: dict[str, list[Labelled]]) -> Iterator[tuple[set[str], Request]]:
    """A proposal that is like nothing else needs no call. A project's proposals go together."""
    doubtful = sorted((note for note in notes if near[note.label]), key=lambda note: note.project or "")
    for start in range(0, len(doubtful), _PROPOSALS_PER_CALL):
        batch = sorted(doubtful[start : start + _PROPOSALS_PER_CALL], key=lambda note: int(note.label[1:]))
        labels = {note.label for note in batch}
        context = {other.label: other for note in batch for other in near[note.label] if other.label not in labels}
        yield labels, prompting.request("merge", MergeReply, proposals=batch, context=context.values(), near=near)


class _Applier:
    def __init__(self, store: Store, filer: Filer, known: dict[str, Claim | Entry]) -> None:
        self.store = store
        self.filer = filer
        # What each label stands for by now. A proposal's label joins once the proposal has been filed.
        self.known = {label: source for label, source in known.items() if not label.startswith("P")}

    def apply(self, label: str, claim: Claim, verdict: Comparison | None) -> None:
        if claims.claim_of(self.store, claim.proposal, claim.actor) is None:
            return  # forgotten while the model was thinking
        if verdict is None or self.filer.is_settled(claim):
            lesson = self.filer.file(claim)
        else:
            lesson = self._follow(claim, verdict)
        self.known[label] = lesson or claim

    def _follow(self, claim: Claim, verdict: Comparison) -> Entry | None:
        other = self._standing(verdict.other)
        if verdict.relation == "new" or other is None:
            return self.filer.add(claim, [])
        conflicts = verdict.relation == "conflicts" or (
            verdict.relation == "same" and _plainly_conflict(claim.text, other.text)
        )
        if isinstance(other, Claim):
            return self._meet_candidate(claim, other, verdict.other, recurs=not conflicts)
        if conflicts:
            return self.filer.oppose(other, claim)
        text = one_line(verdict.text)
        if verdict.relation == "refines" and _is_faithful(text, other, claim):
            return self.filer.refine(other, claim, text)
        return self.filer.confirm(other, claim)

    def _standing(self, label: str) -> Claim | Entry | None:
        other = self.known.get(label)
        if isinstance(other, Claim):
            return claims.claim_of(self.store, other.proposal, other.actor)
        lesson = entries.find(self.store, other.id) if other else None
        return entries.survivor(self.store, lesson) if lesson else None

    def _meet_candidate(self, claim: Claim, other: Claim, label: str, *, recurs: bool) -> Entry | None:
        independent = recurs and other.session.voice != claim.session.voice and self.filer.candidates.holds(other)
        lesson = self.filer.add(claim, [other] if independent else [])
        if lesson and independent:
            self.known[label] = lesson
        return lesson


def _plainly_conflict(a: str, b: str) -> bool:
    """Whatever the model says, "use X" is no repeat of "never use X". Of long texts it is the better judge."""
    found = likeness.compare(a, b)
    return found.relation == "conflict" and (found.score >= _NEARLY_THE_SAME_WORDS or max(len(a), len(b)) <= _BRIEF)


def _is_faithful(text: str, lesson: Entry, claim: Claim) -> bool:
    """A joined text adds nothing of its own, and an older session takes nothing away from a newer one."""
    if guard.objection(text) or len(text) > LONGEST_LESSON or invents_code(text, f"{lesson.text} {claim.text}"):
        return False
    is_older = claim.time < (lesson.confirmed or lesson.date)
    return not (is_older and (invents_code(lesson.text, text) or likeness.opposed(lesson.text, text)))
