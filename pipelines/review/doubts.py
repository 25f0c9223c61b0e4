"""Doubts that arise from the store itself: doubles, conflicts, guesses, and what has gone quiet."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from memory_tiered.clock import days_between
from memory_tiered.records import entries, holds, primer, runs, sessions, usage
from memory_tiered.records.entries import Entry
from memory_tiered.review import questions
from memory_tiered.review.pairs import Pair
from memory_tiered.review.questions import Doubt
from memory_tiered.storage.store import Store
from memory_tiered.transcript import Turn
from pipelines.review.spoken import MONTH, is_exception, month_ago

_FADED = 0.5  # strength


def about_pairs(related: Iterable[Pair]) -> Iterator[Doubt]:
    for pair in related:
        older, newer, score = pair.older, pair.newer, pair.likeness.score
        if pair.likeness.relation != "conflict":
            yield Doubt("same", older, newer, priority=0.5 + score / 10)
        elif older.project == newer.project:
            yield Doubt("conflict", newer, older, priority=0.85 + score / 10)
        elif not any(is_exception(each.text, each.project) for each in (older, newer)):
            yield Doubt("conflict", newer, older, priority=0.6 + score / 10)


def about_entries(store: Store, known: Sequence[Entry], idle: Collection[str]) -> Iterator[Doubt]:
    verdicts = usage.last_verdicts(store)
    is_covered = _is_fully_covered(store)
    for entry in known:
        verdict, time = verdicts.get(entry.id, ("", ""))
        if entry.flagged and entry.tier == "L3":
            lessons = " ".join(f"{each.id}@{each.version}" for each in entries.with_ids(store, entry.sources))
            yield Doubt("principle", entry, detail={"lessons": lessons}, priority=0.7)
        elif verdict == "outdated":
            yield Doubt("reported", entry, detail={"time": time}, priority=0.8)
        elif entry.pinned or verdict == "helped" or entry.project in idle or entry.tier != "L2":
            continue
        # What a night without a model calls inferred is still the person's own sentence, not an agent's guess.
        elif entry.origin == "inferred" and entry.actor != "extract":
            yield Doubt("inferred", entry, priority=0.4)
        # Nobody can say from memory whether a note on an old bug still holds.
        elif entry.strength < _FADED and entry.kind != "fix" and entry.actor != "extract" and is_covered:
            yield Doubt("faded", entry, priority=0.1 * (1 - entry.strength))


def about_claims(store: Store, known: Sequence[Entry]) -> Iterator[Doubt]:
    """Wishes that only an agent vouches for. Today's may yet be borne out by their session's transcript."""
    for entry in known:
        is_claim = entry.actor == "agent" and entry.origin == "said" and entry.kind in ("rule", "preference")
        if is_claim and entry.date < store.today() and not primer.admits(store, entry.id):
            yield Doubt("claimed", entry, priority=0.42)


def about_risks(store: Store, known: Sequence[Entry]) -> Iterator[Doubt]:
    held = holds.held(store)
    return (Doubt("risky", each, priority=0.6 + each.trust / 10) for each in known if each.id in held)


def _is_fully_covered(store: Store) -> bool:
    """Silence means nothing while some transcripts could not be read."""
    harvest = runs.latest_runs(store).get("harvest")
    return harvest is None or (harvest.outcome == "done" and not harvest.problems)


def idle_projects(store: Store, known: Sequence[Entry]) -> dict[str, str]:
    """Projects that nobody has worked in or named for a month, each with its last day."""
    newest = {entry.project: entry.date for entry in sorted(known, key=lambda entry: entry.date)}
    unsure = (project for project, day in newest.items() if project and days_between(day, store.today()) > MONTH)
    last_days = {project: usage.last_active(store, project) for project in unsure}
    quiet = {project: last for project, last in sorted(last_days.items()) if days_between(last, store.today()) > MONTH}
    said = sessions.said_since(store, month_ago(store)) if quiet else []
    return {project: last for project, last in quiet.items() if not _is_mentioned(project, said)}


def about_projects(store: Store, known: Sequence[Entry], idle: Mapping[str, str]) -> Iterator[Doubt]:
    if not _is_fully_covered(store):
        return
    # Notes on old bugs mislead nobody, so a project that has only those is left in peace.
    at_stake = Counter(each.project for each in known if each.tier == "L2" and each.kind != "fix" and not each.pinned)
    for project, last in idle.items():
        if at_stake[project]:
            stamp = questions.project_stamp(store, project)
            priority = 0.3 + min(at_stake[project], 50) / 1000
            yield Doubt("idle_project", project=project, detail={"since": last, "stamp": stamp}, priority=priority)


def _is_mentioned(project: str, said: Sequence[Turn]) -> bool:
    name = re.compile(rf"(?<![a-z0-9а-я]){re.escape(project)}(?![a-z0-9])", re.IGNORECASE)
    return any(name.search(turn.text) for turn in said)
