"""The agents' instruction files and their own notes: which they load, and what they state. They are only ever read."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from memory_tiered.prose.sentences import MAX_LESSON, sentences, size
from memory_tiered.records import projects
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import clean, one_line
from memory_tiered.text.front_matter import split_front_matter
from memory_tiered.transcript import Turn
from pipelines.agents import CLAUDE, LAYOUTS, Layout, claude_slug, expand

_NOT_RULES = re.compile(r"<!-- memory-tiered:begin.*?(?:<!-- memory-tiered:end -->|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_LARGEST = 2**18  # bytes; an agent would not load a larger file either
_SECTION = re.compile(r"\n(?=#{1,6} )")
_WRAPPED = re.compile(r"(?<=[\w,`])\n(?=(?:\*\*|`)?[a-zа-я])")


class RuleFile(NamedTuple):
    path: Path
    project: str | None
    agent: str | None  # the one that loads it at the start; None for a note that is read on demand


def rule_files(store: Store, env: Mapping[str, str]) -> list[RuleFile]:
    """A file that several agents load is listed for each."""
    agents = [layout.as_used(env) for layout in LAYOUTS.values()]
    found = list(_global_files(env, agents))
    found += (each for name in projects.names(store) for each in _of_project(store, env, agents, name))
    return [each for each in found if os.path.isfile(each.path) and os.path.getsize(each.path) <= _LARGEST]


def _global_files(env: Mapping[str, str], agents: list[Layout]) -> Iterator[RuleFile]:
    for agent in agents:
        # An agent that is not here loads nothing, not even a file that it would borrow from another.
        if any(map(os.path.exists, agent.folders(env) + agent.transcript_places(env))):
            folder = agent.folder(env)
            paths = [agent.global_rule_file(env, folder), *expand(env, agent.notes, folder)]
            yield from (RuleFile(path, None, agent.name) for path in paths if path)


def _of_project(store: Store, env: Mapping[str, str], agents: list[Layout], project: str) -> Iterator[RuleFile]:
    roots = projects.roots(store, project)
    if projects.covers(store, store.config.exclude, roots, project):
        return
    # Worktrees hold older and newer copies of the same files, so only the main checkout is read.
    for root in map(Path, sorted(filter(os.path.isdir, roots), key=len)[:1]):
        for agent in agents:
            paths = [agent.project_rule_file(root), *(root / name for name in agent.project_extras)]
            yield from (RuleFile(path, project, agent.name) for path in paths)
    for folder in roots:
        notes = CLAUDE.folder(env) / "projects" / claude_slug(folder) / "memory"
        yield from (RuleFile(path, project, None) for path in sorted(notes.glob("*.md")))


def statements(text: str) -> Iterator[str]:
    """The sentences of a file, less those of our own block."""
    plain = "\n".join(map(one_line, unicodedata.normalize("NFC", clean(text)).split("\n")))
    _, body = split_front_matter(plain)
    for section in _SECTION.split(_NOT_RULES.sub("", body)):
        as_turn = Turn("", "", 0, "", "user", _WRAPPED.sub(" ", section), "")
        for sentence in sentences(as_turn):
            if size(sentence.text) > 1 and len(sentence.text) <= MAX_LESSON and not sentence.introduces:
                yield sentence.text
