"""Lessons in the agent's words: a claim, joined to the symptom before it and the fix after it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from memory_tiered.prose.assertions import Assertion, Ground, assertions
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Exchange
from memory_tiered.prose.sentences import MAX_LESSON, joined, names, terms
from memory_tiered.text.cleaning import language_of
from memory_tiered.text.overlap import overlap
from pipelines.promote.extract.outcomes import Sequel, reports_success
from pipelines.promote.extract.remedies import Remedy, deed_after, remedy_for
from pipelines.promote.extract.symptoms import Symptom, symptom_of
from pipelines.promote.proposals import Proposal

_ENOUGH = 4  # points, of those that Finding.merit gives
_HEAD_START = {
    Ground.ANNOUNCED: 1.5,
    Ground.EXPLAINED: 1.5,
    Ground.TESTED: 1.5,
    Ground.CONCEDED: 2,
    Ground.REPAIRED: 3,
    Ground.DECIDED: 2,
    Ground.DESCRIBED: 0,
}
_COMPLETE = (Ground.TESTED, Ground.REPAIRED, Ground.DECIDED)  # others need a fix, or a named subject
_SAME_MATTER = 0.4  # the share of terms that two claims have in common
_EARLY = 4  # steps; a call that fails later has mostly tripped over the agent's own edit
_AHEAD = 40  # steps in which a fix is looked for
_LABELS = {"en": ("Cause: ", "Fix: "), "zh": ("原因：", "解决："), "ru": ("Причина: ", "Решение: ")}


@dataclass(frozen=True)
class Discovery:
    assertion: Assertion
    symptom: Symptom | None
    fix: Remedy | None
    answers_trouble: bool  # it explains a failure that was there before the agent set to work
    exchange: int
    step: int

    @cached_property
    def merit(self) -> float:
        """Points for each property that makes a finding worth keeping."""
        assertion, fix = self.assertion, self.fix
        behaviour = assertion.has(Cue.BEHAVIOUR)
        if not fix and assertion.ground not in _COMPLETE:
            is_fact = behaviour or not assertion.is_cause
            if not (is_fact and assertion.opens_with_name):
                return 0
        is_paired = assertion.is_cause and fix is not None and fix.is_labelled and fix.distance < 2
        return (
            _HEAD_START[assertion.ground]
            + 2 * behaviour
            + (behaviour and assertion.opens_with_name)
            + assertion.has(Cue.BECAUSE)
            + assertion.has(Cue.CONTRAST)
            + 1.5 * bool(fix)
            + (self.answers_trouble or is_paired)
            + 0.5 * min(len(names(assertion.text)), 2)
            - 3 * (assertion.has(Cue.SLIP) or (assertion.has(Cue.OWN_WORK) and not self.answers_trouble))
            - assertion.sentences[0].has(Cue.LEANS)
            - assertion.has(Cue.LOOKS)
        )

    @property
    def kind(self) -> str:
        if self.assertion.ground is Ground.DECIDED:
            return "decision"
        return "fix" if self.fix or self.assertion.ground is Ground.REPAIRED else "fact"

    @cached_property
    def body(self) -> str:
        fix_label = _LABELS[language_of(self.assertion.text)][1]
        return joined([self.assertion.text, fix_label + self.fix.text]) if self.fix else self.assertion.text

    @cached_property
    def text(self) -> str:
        """With the symptom first, if it is news and there is room."""
        if self.symptom is None or self.symptom.citation.quote in self.body:
            return self.body
        label = _LABELS[language_of(self.assertion.text)][0] if self.assertion.ground is Ground.ANNOUNCED else ""
        whole = joined([self.symptom.text, label + self.body])
        return whole if len(whole) <= MAX_LESSON else self.body

    @property
    def shows_symptom(self) -> bool:
        return self.text != self.body

    @property
    def is_spent(self) -> bool:
        """A bug in the project's own code, with no symptom to know it by: once mended, nobody meets it again."""
        assertion = self.assertion
        return (
            bool(self.fix)
            and assertion.is_about_own_code
            and not assertion.has(Cue.BEHAVIOUR)
            and not self.shows_symptom
        )

    def proposal(self, lasting: bool) -> Proposal:
        parts = [*self.assertion.sentences, self.fix, self.symptom if self.shows_symptom else None]
        citations = dict.fromkeys(part.citation for part in parts if part)
        return Proposal(self.text, self.kind, "observed", tuple(citations), lasting)

    def repeats(self, other: "Discovery") -> bool:
        if self.fix and other.fix and self.fix.citation == other.fix.citation:
            return True
        if self.exchange == other.exchange and self.answers_trouble and other.answers_trouble:
            return self.symptom == other.symptom or overlap(self.about, other.about) >= _SAME_MATTER
        enough = _SAME_MATTER / 2 if self.exchange == other.exchange else _SAME_MATTER
        return overlap(self.about, other.about) >= enough

    @cached_property
    def about(self) -> set[str]:
        return terms(self.assertion.text)


def found_lessons(session: Sequence[Exchange]) -> Iterator[Proposal]:
    worthy = [each for n in range(len(session)) for each in _findings(session, n) if each.merit >= _ENOUGH]
    kept: list[Discovery] = []
    # An agent tells one thing several times, and most surely at the end.
    for finding in sorted(worthy, key=lambda each: (-each.merit, -each.exchange, -each.step)):
        if any(map(finding.repeats, kept)):
            continue
        sequel = Sequel(finding.assertion, session, finding.exchange, finding.step)
        if sequel.refutes():
            continue
        kept.append(finding)
        if not finding.is_spent:
            yield finding.proposal(sequel.bears_out())


def _findings(session: Sequence[Exchange], number: int) -> Iterator[Discovery]:
    exchange = session[number]
    steps = exchange.steps
    next_exchange = session[number + 1].work[:_AHEAD] if number + 1 < len(session) else []
    for at, step in enumerate(steps):
        if step.is_essay and not exchange.reports_trouble:
            continue
        if step.turn.role == "assistant":
            failure = next((each for each in steps[max(at - 2, 0) : at][::-1] if each.turn.role == "tool"), None)
            met_early = failure is not None and at <= _EARLY
            for assertion in assertions(step, after_failure=met_early):
                symptom = symptom_of(assertion, failure or exchange.prompt)
                fix = remedy_for(assertion, steps[at + 1 : at + _AHEAD], next_exchange)
                if fix is None and failure is not None and failure.turn.resolved:
                    fix = deed_after(assertion)
                answers = (assertion.is_cause or symptom is not None) and (met_early or exchange.reports_trouble)
                yield Discovery(assertion, symptom, fix, answers, number, at)
        elif step.opens_with(Cue.TROUBLE) and any(map(reports_success, step.sentences)):
            # The person tells of a failure that they mended themselves.
            causes = (assertion for assertion in assertions(step, after_failure=False) if assertion.is_cause)
            yield from (
                Discovery(assertion, None, remedy_for(assertion, [], []), True, number, at) for assertion in causes
            )
