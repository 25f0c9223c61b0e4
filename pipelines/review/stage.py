"""The nightly review. It only writes questions: nothing in memory changes until the person answers."""

import os
from collections import Counter
from collections.abc import Iterable

from memory_tiered.report import Report
from memory_tiered.review import pairs, questions
from memory_tiered.review.kinds import KINDS
from memory_tiered.review.questions import Doubt
from memory_tiered.storage.store import Store
from pipelines.review import doubts, rule_files, spoken, unsure
from pipelines.review.comparing import Comparisons

# Other stages file these kinds too, so one that the review does not find is not withdrawn.
_SHARED_KINDS = ("conflict", "edit_clash")
_REVIEWED = 5000  # entries; `conflicts` looks at all of them
# Questions that nothing has contradicted can wait, and must not fill the list.
_MOST_OF_KIND = {
    "inferred": 3,
    "claimed": 3,
    "risky": 3,
    "idle_project": 2,
    "faded": 1,
    "pin": 3,
    "keep": 2,
    "about_you": 1,
}


def review(store: Store, report: Report) -> None:
    known = pairs.foremost(store, _REVIEWED)
    compared = Comparisons(store, known)
    turns = spoken.recent_turns(store)
    said = spoken.sayings(store, turns)
    idle = doubts.idle_projects(store, known)
    found = [
        *doubts.about_pairs(compared.pairs()),
        *doubts.about_entries(store, known, idle),
        *doubts.about_claims(store, known),
        *doubts.about_risks(store, known),
        *doubts.about_projects(store, known, idle),
        *spoken.about_lessons(store, compared, said),
        *spoken.about_person(store, said),
        *unsure.possible_rules(store, compared, turns),
        *rule_files.disagreements(compared, rule_files.read_rules(store, os.environ, report)),
    ]
    with store.write():
        compared.keep()
        questions.renew(store)
        chosen = _choose(store, found)
        own_kinds = KINDS.keys() - set(_SHARED_KINDS)
        report.counts["questions withdrawn"] += questions.withdraw(store, own_kinds, [each.key for each in chosen])
        report.counts["new questions"] += sum(questions.file(store, each) for each in chosen)


def _choose(store: Store, found: Iterable[Doubt]) -> list[Doubt]:
    """The most useful doubts, one about any entry: its answer may well settle the others."""
    taken = questions.in_question(store, _SHARED_KINDS)
    counts: Counter[tuple[str, str | None]] = Counter()
    chosen = []
    for doubt in sorted(found, key=lambda each: -each.priority):
        ids = {entry.id for entry in doubt.entries} or {doubt.matter}
        group = doubt.kind, next((entry.project for entry in doubt.entries if entry.sealed), None)
        has_room = counts[group] != _MOST_OF_KIND.get(doubt.kind)
        if has_room and taken.isdisjoint(ids) and not questions.is_settled(store, doubt):
            chosen.append(doubt)
            taken |= ids
            counts[group] += 1
    return chosen
