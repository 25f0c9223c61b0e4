"""What becomes of a claim: a new lesson, more evidence, a new version, or a question for the person."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import Any

from memory_tiered.editing import old_extracts
from memory_tiered.lookup import similar
from memory_tiered.records import entries, evidence, usage, versions
from memory_tiered.records.entries import NIGHT_ACTORS, ORIGINS, Actor, Content, Entry
from memory_tiered.report import Report
from memory_tiered.review import questions
from memory_tiered.storage.store import Store
from memory_tiered.text import guard, likeness, rewording
from memory_tiered.text.overlap import text_overlap
from memory_tiered.text.relative_days import anchored
from pipelines.meaning.promoting import Meanings
from pipelines.promote.claims import Candidates, Claim, recurs

_SAME_QUOTE = 0.7  # overlap at which two quotes from one turn are the same words
_SAME_POINT = 0.6  # overlap at which two texts that are already linked make the same point
_SURE_CONFLICT = 0.45  # with fewer words in common, a seeming conflict is only asked about
_CANDIDATE_COSINE = 0.25


class Filer:
    """Call its methods inside a transaction."""

    def __init__(self, store: Store, report: Report) -> None:
        self.store = store
        self.report = report
        self.meanings = Meanings(store, report)
        self.candidates = Candidates(store, self.meanings)

    def file(self, claim: Claim) -> Entry | None:
        """Decide without a language model."""
        if self.is_settled(claim):
            return None
        compared = [(likeness.compare(claim.text, lesson.text), lesson) for lesson in self.neighbours(claim)]
        compared.sort(key=lambda pair: (pair[1].status != "current", pair[1].project != claim.project, -pair[0].score))
        same = next((lesson for _, lesson in compared if self._is_repeat(claim.text, lesson.text)), None)
        clashes = [pair for pair in compared if pair[0].relation == "conflict" and _may_clash(pair[1], claim)]
        # The person may hold one rule everywhere and its opposite here; then the nearer one is meant.
        if clashes and not (same and same.status == "current" and same.project == claim.project):
            found, opposite = clashes[0]
            return self.oppose(opposite, claim) if found.score >= _SURE_CONFLICT else self._ask(opposite, claim)
        if same:
            return self.confirm(same, claim)
        if doubted := next((lesson for found, lesson in compared if _may_replace(claim, lesson, found)), None):
            return self._ask(doubted, _standing(claim))
        return self.add(claim, self._earlier_sayings(claim))

    def is_settled(self, claim: Claim, compared: Collection[str] = ()) -> bool:
        """Whether there is nothing to decide: it is unfit, an echo of memory, or was filed before.

        One sentence may hold two lessons. Whether it repeats those that a model `compared` it with is the model's word.
        """
        if guard.objection(claim.text) or self.store.is_forgotten(claim.key) or entries.with_key(self.store, claim.key):
            return True
        if not claim.by_person:
            recalled = usage.recalled_texts(self.store, claim.session.entry, claim.time)
            wordings = (claim.text, claim.proposal.citations[0].quote)
            if any(text_overlap(wording, text) >= _SAME_POINT for text in recalled for wording in wordings):
                return True
        twins = (pair for pair in self._twins(claim) if pair[0].id not in compared)
        return any(self._speaks_for(twin, outdated, claim) for twin, outdated in twins)

    def _twins(self, claim: Claim) -> list[tuple[Entry, bool]]:
        """Lessons that were drawn from the same words, and whether those words have since been reversed."""
        first = claim.proposal.citations[0]
        return [
            (entries.survivor(self.store, entries.get(self.store, entry_id)), outdated)
            for entry_id, quote, outdated in evidence.citing(self.store, first.turn)
            if text_overlap(quote, first.quote) >= _SAME_QUOTE
        ]

    def _speaks_for(self, twin: Entry, outdated: bool, claim: Claim) -> bool:
        if old_extracts.is_retired(self.store, twin):
            return outdated
        if outdated or not versions.is_open_to_night(self.store, twin):
            return True
        if twin.actor == claim.actor:
            return text_overlap(twin.text, claim.text) >= _SAME_POINT
        return claim.actor == "extract"

    def extract_behind(self, claim: Claim) -> Entry | None:
        """The lesson that a night without a model cut from the words that a model now proposes."""
        if claim.actor != "model":
            return None
        cited = {
            entry_id
            for citation in claim.proposal.citations
            for entry_id, quote, outdated in evidence.citing(self.store, citation.turn)
            if not outdated and text_overlap(quote, citation.quote) >= _SAME_QUOTE
        }
        lessons = (entries.get(self.store, entry_id) for entry_id in sorted(cited))
        return max(
            filter(self._is_extract, lessons), key=lambda each: text_overlap(each.text, claim.text), default=None
        )

    def _is_extract(self, lesson: Entry) -> bool:
        return lesson.actor == "extract" and versions.is_open_to_night(self.store, lesson)

    def neighbours(self, claim: Claim) -> list[Entry]:
        """Lessons that may be about the same thing, with those that the person ended."""
        self.store.flush()
        near = similar.nearest(self.store, claim.text, project=claim.session.project, ended=True)
        behind = self.extract_behind(claim)
        return [
            lesson
            for lesson in dict.fromkeys([*near, *entries.lessons_saying(self.store, self.meanings.near(claim.text))])
            if (lesson.project if lesson.sealed else None) == claim.seal
            and (lesson.status == "current" or (lesson.status == "ended" and lesson.actor not in NIGHT_ACTORS))
            and lesson != behind
        ]

    def _earlier_sayings(self, claim: Claim) -> list[Claim]:
        close = self.candidates.like(claim, _CANDIDATE_COSINE)
        return [each for each in close if self._is_repeat(claim.text, each.text)]

    def _is_repeat(self, a: str, b: str) -> bool:
        return rewording.is_repeat(a, b) or self.meanings.is_repeat(a, b)

    def add(self, claim: Claim, earlier: list[Claim]) -> Entry | None:
        """A new lesson, or a candidate if it neither stands by itself nor repeats an `earlier` one."""
        if behind := self.extract_behind(claim):
            lesson = self._upgrade(behind, claim)
        elif claim.proposal.lasting or recurs(claim, earlier):
            lesson = self._create(claim)
        else:
            self.candidates.add(claim)
            return None
        for other in earlier:
            self.candidates.remove(other)
            lesson = self._take_evidence(lesson, other)
        return lesson

    def _create(self, claim: Claim) -> Entry:
        content = Content(**_wording(claim), project=claim.project, date=claim.day)
        lesson = versions.create(self.store, "L2", content, claim.actor, agent=claim.session.agent, key=claim.key)
        self.report.counts["new lessons"] += 1
        return self._cite(lesson, claim)

    def _upgrade(self, extract: Entry, claim: Claim) -> Entry:
        project = claim.project and extract.project
        versions.revise(self.store, extract.id, "refine", "model", **_wording(claim), project=project)
        self.report.counts["lessons rewritten"] += 1
        return self._cite(extract, claim)

    def confirm(self, lesson: Entry, claim: Claim) -> Entry | None:
        """The same lesson again is more evidence. One that the person ended stays ended."""
        if lesson.status != "current":
            return None
        if self._goes_back(lesson, claim):
            return self.oppose(lesson, claim)
        self._retire_extract(claim, lesson)
        if claim.actor == "model" and self._is_extract(lesson):
            lesson = self._upgrade(lesson, claim)
        else:
            self.report.counts["lessons confirmed"] += 1
        return self._take_evidence(lesson, claim)

    def _goes_back(self, lesson: Entry, claim: Claim) -> bool:
        """Whether it says what the lesson said before a change. A model may have compared it with that older text."""
        if rewording.is_repeat(claim.text, lesson.text):
            return False
        history = entries.history(self.store, lesson.id)
        replaced = [old.text for old, new in pairwise(history) if new.action == "change"]
        now = likeness.compare(claim.text, lesson.text)
        differs = now.relation == "conflict" or rewording.is_altered(claim.text, lesson.text)
        return any(
            rewording.is_repeat(claim.text, text) or (differs and likeness.compare(claim.text, text).score > now.score)
            for text in replaced
        )

    def refine(self, lesson: Entry, claim: Claim, text: str, short: str = "") -> Entry | None:
        """`text` says what the lesson and the claim say together, and `short` says it in one line."""
        if self._goes_back(lesson, claim):
            return self.oppose(lesson, claim)
        confirmed = self.confirm(lesson, claim)
        if confirmed is None or not versions.is_open_to_night(self.store, confirmed):
            return confirmed
        text, short = anchored(text, claim.day), anchored(short, claim.day)
        return versions.revise(
            self.store,
            lesson.id,
            "refine",
            claim.actor,
            text=text,
            short=short or (confirmed.short if text == confirmed.text else ""),
            keywords=confirmed.keywords + claim.proposal.keywords,
            triggers=lesson.triggers + claim.proposal.triggers,
        )

    def oppose(self, lesson: Entry, claim: Claim) -> Entry | None:
        """The person's newer words win. Any other conflict is theirs to settle."""
        if not _may_clash(lesson, claim):
            return self.add(claim, [])
        if rewording.is_repeat(claim.text, lesson.text):
            return self.confirm(lesson, claim)  # the lesson has changed since a model compared the two
        claim = _standing(claim)
        said = [quote for quote in evidence.quotes(self.store, lesson.id) if quote.role == "user"]
        is_misdated = (lesson.confirmed or "") > self.store.now()
        is_newer = is_misdated or (claim.time >= (lesson.confirmed or "") and claim.day >= lesson.date)
        same_scope = lesson.project == claim.project or _learned_only_in(self.store, lesson, claim)
        by_person = claim.by_person or claim.proposal.overturns
        if same_scope and is_newer and by_person and versions.is_open_to_night(self.store, lesson):
            # An order for one task does not overturn what the person laid down as a rule.
            if claim.proposal.lasting:
                return self._reverse(lesson, claim)
        elif same_scope and not is_newer and (said or entries.is_protected(self.store, lesson)):
            self._file_as_past(claim, lesson)
            return None
        return self._ask(lesson, claim)

    def _ask(self, lesson: Entry, claim: Claim) -> Entry | None:
        rival = self.add(claim, self._earlier_sayings(claim))
        if rival and questions.ask(self.store, "conflict", lesson, rival, priority=0.9):
            self.report.counts["conflicts for review"] += 1
        return rival

    def _reverse(self, lesson: Entry, claim: Claim) -> Entry:
        evidence.outdate(self.store, lesson.id)
        versions.revise(self.store, lesson.id, "change", claim.actor, **_wording(claim), date=claim.day)
        self._retire_extract(claim, lesson)
        self.report.counts["lessons changed"] += 1
        return self._cite(lesson, claim)

    def _file_as_past(self, claim: Claim, successor: Entry) -> None:
        """An older session is read after the one that overturned it. It belongs to the history."""
        past = self.extract_behind(claim) or (self._create(claim) if claim.proposal.lasting else None)
        if past:
            versions.revise(self.store, past.id, "end", claim.actor, status="ended", date=successor.date)

    def _retire_extract(self, claim: Claim, successor: Entry) -> None:
        extract = self.extract_behind(claim)
        if extract and extract.id != successor.id:
            for quote in evidence.quotes(self.store, extract.id):
                evidence.cite(self.store, successor.id, quote.turn, quote.quote)
            versions.revise(self.store, extract.id, "merge", claim.actor, status="merged", merged_into=successor.id)

    def _cite(self, lesson: Entry, claim: Claim) -> Entry:
        for citation in claim.proposal.citations:
            evidence.cite(self.store, lesson.id, citation.turn, citation.quote)
        return entries.get(self.store, lesson.id)

    def _take_evidence(self, lesson: Entry, claim: Claim) -> Entry:
        """More evidence may make a lesson older, better founded, or true of more than one project."""
        lesson = self._cite(lesson, claim)
        if not versions.is_open_to_night(self.store, lesson):
            return lesson
        elsewhere = claim.session.project not in (None, lesson.project)
        was_reversed = any(version.action == "change" for version in entries.history(self.store, lesson.id))
        actor: Actor = lesson.actor if lesson.actor in NIGHT_ACTORS else "model"
        return versions.revise(
            self.store,
            lesson.id,
            "confirm",
            actor,
            project=None if elsewhere or (claim.proposal.personal and not claim.seal) else lesson.project,
            origin=min(lesson.origin, claim.proposal.origin, key=ORIGINS.index),
            date=lesson.date if was_reversed else min(lesson.date, claim.day),
        )


def _wording(claim: Claim) -> dict[str, Any]:
    return {
        name: getattr(claim.proposal, name)
        for name in ("title", "text", "kind", "origin", "keywords", "short", "triggers")
    }


def _may_clash(lesson: Entry, claim: Claim) -> bool:
    """Two projects may well have opposite rules."""
    return lesson.status == "current" and (claim.project is None or lesson.project in (None, claim.project))


def _may_replace(claim: Claim, lesson: Entry, found: likeness.Likeness) -> bool:
    """Whether the claim may be a change of mind that the words do not prove."""
    is_close = found.score >= _SURE_CONFLICT
    return _may_clash(lesson, claim) and (
        rewording.is_altered(claim.text, lesson.text) or (claim.proposal.overturns and is_close)
    )


def _standing(claim: Claim) -> Claim:
    """Words that withdraw a lesson last as long as the lesson would have."""
    return replace(claim, proposal=replace(claim.proposal, lasting=True)) if claim.proposal.overturns else claim


def _learned_only_in(store: Store, lesson: Entry, claim: Claim) -> bool:
    return {quote.project for quote in evidence.quotes(store, lesson.id)} == {claim.session.project}
