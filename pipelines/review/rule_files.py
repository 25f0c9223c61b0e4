"""Doubts that arise from the agents' instruction files and their own notes."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from memory_tiered.errors import RefusedError
from memory_tiered.files import read_text
from memory_tiered.records import projects
from memory_tiered.records.entries import Entry
from memory_tiered.report import Report
from memory_tiered.review.questions import Doubt
from memory_tiered.storage.store import Store
from memory_tiered.text import likeness
from memory_tiered.text.related import Related
from memory_tiered.text.statements import subjects
from pipelines.agents import home_of
from pipelines.review.comparing import Comparisons
from pipelines.review.spoken import is_exception
from pipelines.rule_files import rule_files, statements


@dataclass(frozen=True)
class Rule:
    text: str
    file: str
    project: str | None
    sealed: bool


def read_rules(store: Store, env: Mapping[str, str], report: Report) -> list[Rule]:
    rules: list[Rule] = []
    seen = set()
    for path, project, _ in rule_files(store, env):
        # CLAUDE.md is often a link to AGENTS.md.
        real = os.path.realpath(path)
        if real in seen:
            continue
        seen.add(real)
        sealed = projects.is_sealed(store, project)
        try:
            rules += [Rule(text, _shown(path, env), project, sealed) for text in statements(read_text(path))]
        except RefusedError as error:
            report.problem("A rule file of a sealed project could not be read." if sealed else str(error))
    return rules


def _shown(path: Path, env: Mapping[str, str]) -> str:
    home = home_of(env)
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)


def disagreements(compared: Comparisons, rules: Sequence[Rule]) -> Iterator[Doubt]:
    earlier = Related[Rule]({}, subjects)
    for rule in rules:
        shown = {"file": rule.file, "text": rule.text}
        for entry in map(compared.known.__getitem__, compared.like(rule.text, rule.project, rule.sealed)):
            if _clash(rule, entry):
                yield Doubt("file_conflict", entry, project=rule.project, detail=shown, priority=0.8)
        for other in earlier.close_to(rule.text):
            if other.file != rule.file and other.project in (None, rule.project) and _clash(rule, other):
                both = shown | {"other_file": other.file, "other_text": other.text}
                yield Doubt("files_disagree", project=rule.project, detail=both, priority=0.65)
        earlier.add(rule, rule.text)


def _clash(rule: Rule, other: Rule | Entry) -> bool:
    if rule.project != other.project and any(is_exception(each.text, each.project) for each in (rule, other)):
        return False
    return likeness.compare(rule.text, other.text).relation == "conflict"
