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
from memory_tiered.lookup import similar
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
from memory_tiered.transcript import Turn
from pipelines.harvest.sources.base import home_of, moved
from pipelines.review.spoken import is_exception

# For each agent: the variable that moves its folder, that folder, and the files in it that hold everywhere.
_GLOBAL_FILES = (
    ("CLAUDE_CONFIG_DIR", ".claude", ("CLAUDE.md",)),
    ("CODEX_HOME", ".codex", ("AGENTS.md", "memories/memory_summary.md")),
    ("HERMES_HOME", ".hermes", ("SOUL.md", "memories/MEMORY.md", "memories/USER.md")),
    ("", ".gemini", ("GEMINI.md",)),
    ("", ".config/opencode", ("AGENTS.md",)),
)
_PROJECT_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "HERMES.md")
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
    homes = {usual: (moved(env, variable) or [home_of(env) / usual])[0] for variable, usual, _ in _GLOBAL_FILES}
    for _, usual, names in _GLOBAL_FILES:
        yield from ((homes[usual] / name, None) for name in names)
    for project in projects.names(store):
        roots = projects.roots(store, project)
        if places.covers(store.config.exclude, roots, project):
            continue
        # Worktrees hold older and newer copies of the same files, so only the main checkout is read.
        for root in sorted(filter(os.path.isdir, roots), key=len)[:1]:
            yield from ((Path(root, name), project) for name in _PROJECT_FILES)
        for root in roots:
            notes = homes[".claude"] / "projects" / re.sub("[^A-Za-z0-9]", "-", root) / "memory"
            yield from ((path, project) for path in sorted(notes.glob("*.md")))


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
    lessons = similar.Shelf((entry.text, entry) for entry in known)
    earlier: similar.Shelf[Rule] = similar.Shelf()
    for rule in rules:
        shown = {"file": rule.file, "text": rule.text}
        for entry in lessons.close_to(rule.text):
            if pairs.meet(entry, rule.project, rule.sealed) and _clash(rule, entry):
                yield Doubt("file_conflict", entry, project=rule.project, detail=shown, priority=0.8)
        for other in earlier.close_to(rule.text):
            if other.file != rule.file and other.project in (None, rule.project) and _clash(rule, other):
                both = shown | {"other_file": other.file, "other_text": other.text}
                yield Doubt("files_disagree", project=rule.project, detail=both, priority=0.65)
        earlier.add(rule.text, rule)


def _clash(rule: Rule, other: Rule | Entry) -> bool:
    if rule.project != other.project and any(is_exception(each.text, each.project) for each in (rule, other)):
        return False
    return likeness.compare(rule.text, other.text).relation == "conflict"
