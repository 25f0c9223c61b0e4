"""Doubts that arise from the agents' instruction files and their own notes, which are only ever read."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from memory_tiered import places
from memory_tiered.errors import RefusedError
from memory_tiered.files import read_text
from memory_tiered.prose.sentences import MAX_LESSON, sentences, size
from memory_tiered.records import projects
from memory_tiered.records.entries import Entry
from memory_tiered.report import Report
from memory_tiered.review import pairs
from memory_tiered.review.questions import Doubt
from memory_tiered.storage.store import Store
from memory_tiered.text import likeness
from memory_tiered.text.cleaning import clean, one_line
from memory_tiered.text.front_matter import split_front_matter
from memory_tiered.text.related import Related
from memory_tiered.text.statements import subjects
from memory_tiered.transcript import Turn
from pipelines.agents import CLAUDE, LAYOUTS, claude_slug, expand, home_of
from pipelines.review.spoken import is_exception

_NOT_RULES = re.compile(r"<!-- memory-tiered:begin.*?(?:<!-- memory-tiered:end -->|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_LARGEST = 2**18  # bytes; an agent would not load a larger file either
_SECTION = re.compile(r"\n(?=#{1,6} )")
_WRAPPED = re.compile(r"(?<=[\w,`])\n(?=(?:\*\*|`)?[a-zа-я])")


@dataclass(frozen=True)
class Rule:
    text: str
    file: str
    project: str | None
    sealed: bool


def read_rules(store: Store, env: Mapping[str, str], report: Report) -> list[Rule]:
    rules: list[Rule] = []
    seen = set()
    for path, project in _files(store, env):
        # CLAUDE.md is often a link to AGENTS.md.
        real = os.path.realpath(path)
        if real in seen or not os.path.isfile(real) or os.path.getsize(real) > _LARGEST:
            continue
        seen.add(real)
        sealed = projects.is_sealed(store, project)
        try:
            rules += [Rule(text, _shown(path, env), project, sealed) for text in _statements(read_text(path))]
        except RefusedError as error:
            report.problem("A rule file of a sealed project could not be read." if sealed else str(error))
    return rules


def _files(store: Store, env: Mapping[str, str]) -> Iterator[tuple[Path, str | None]]:
    yield from ((path, None) for path in _global_files(env))
    for project in projects.names(store):
        roots = projects.roots(store, project)
        if places.covers(store.config.exclude, roots, project):
            continue
        # Worktrees hold older and newer copies of the same files, so only the main checkout is read.
        for root in sorted(filter(os.path.isdir, roots), key=len)[:1]:
            yield from ((path, project) for path in _project_files(Path(root)))
        for root in roots:
            notes = CLAUDE.folder(env) / "projects" / claude_slug(root) / "memory"
            yield from ((path, project) for path in sorted(notes.glob("*.md")))


def _global_files(env: Mapping[str, str]) -> Iterator[Path]:
    for agent in LAYOUTS.values():
        # An agent that is not here loads nothing, not even a file that it would borrow from another.
        if any(map(os.path.exists, agent.folders(env) + agent.transcript_places(env))):
            folder = agent.folder(env)
            yield from filter(None, [agent.global_rule_file(env, folder), *expand(env, agent.notes, folder)])


def _project_files(root: Path) -> Iterator[Path]:
    for agent in LAYOUTS.values():
        yield agent.project_rule_file(root)
        yield from (root / name for name in agent.project_extras)


def _shown(path: Path, env: Mapping[str, str]) -> str:
    home = home_of(env)
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)


def _statements(text: str) -> Iterator[str]:
    plain = "\n".join(map(one_line, unicodedata.normalize("NFC", clean(text)).split("\n")))
    _, body = split_front_matter(plain)
    for section in _SECTION.split(_NOT_RULES.sub("", body)):
        as_turn = Turn("", "", 0, "", "user", _WRAPPED.sub(" ", section), "")
        for sentence in sentences(as_turn):
            if size(sentence.text) > 1 and len(sentence.text) <= MAX_LESSON and not sentence.introduces:
                yield sentence.text


def disagreements(known: Sequence[Entry], rules: Sequence[Rule]) -> Iterator[Doubt]:
    if not rules:
        return
    lessons = Related({entry: entry.text for entry in known}, subjects)
    earlier = Related[Rule]({}, subjects)
    for rule in rules:
        shown = {"file": rule.file, "text": rule.text}
        for entry in lessons.close_to(rule.text):
            if pairs.meet(entry, rule.project, rule.sealed) and _clash(rule, entry):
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
