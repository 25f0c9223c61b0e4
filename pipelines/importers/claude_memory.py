"""`import claude-memory`: the notes that Claude Code and its subagents keep for themselves."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from memory_tiered import places
from memory_tiered.config import Config
from memory_tiered.editing.importing import Item
from memory_tiered.text.cleaning import shorten
from pipelines.agents import CLAUDE, claude_slug
from pipelines.harvest.sources.base import descend
from pipelines.harvest.sources.folders import folder_of_slug
from pipelines.importers import markdown, notes
from pipelines.importers.reading import Found, each_note, roots

_KIND_OF_TYPE = {"feedback": "rule", "user": "preference"}
_OF_SUBAGENTS = ("agent-memory", "agent-memory-local")


def read(path: Path | None, config: Config) -> Found:
    homes = CLAUDE.folders(os.environ)
    for root in roots(path, homes, "Claude Code folder"):
        for memory, folder in dict(_memories(descend(root.absolute(), ".claude"), homes, config)).items():
            yield from each_note(memory, partial(_read_file, folder=folder))


def _memories(root: Path, homes: list[Path], config: Config) -> Iterator[tuple[Path, str | None]]:
    """Each place that holds notes, with the working folder that they are about."""
    own = [*root.glob("projects/*/memory"), *root.glob("*/memory"), *root.glob("memory")]
    subagents = [root / name for name in _OF_SUBAGENTS if (root / name).is_dir()]
    is_home = root in homes or (root / "projects").is_dir()
    for memory in sorted(own + subagents) or ([] if is_home else [root]):
        yield memory, _folder_of(memory, homes, config)
    # A subagent may keep its notes in the project itself.
    for project in sorted(root.glob("projects/*/")):
        folder = _unslugged(project, config)
        for memory in (Path(folder, ".claude", name) for name in _OF_SUBAGENTS):
            if os.path.isdir(memory):
                yield memory, _folder_of(memory, homes, config)


def _folder_of(memory: Path, homes: list[Path], config: Config) -> str | None:
    for place in (memory, *memory.parents):
        if place.name == "memory" and place.parent.parent.name == "projects":
            return _unslugged(place.parent, config)
        if place.name in _OF_SUBAGENTS:
            is_global = place.parent in homes or (place.parent / "projects").is_dir()
            return None if is_global else places.normal(place.parent.parent)
    return None


def _unslugged(project: Path, config: Config) -> str:
    found = folder_of_slug(project, claude_slug, sorted(project.glob("*.jsonl"))[:3], config)
    return places.normal(found or _guessed(project.name, config))


def _guessed(slug: str, config: Config) -> str:
    """The folder is gone, and so are its transcripts. It must still fall under `sealed` or `exclude`."""
    patterns = (*config.sealed, *config.exclude, *config.include, "~")
    bases = (places.normal(pattern.partition("*")[0]) for pattern in patterns if pattern[:1] in "/~")
    base = max((each for each in bases if f"{slug}-".startswith(f"{claude_slug(each)}-")), key=len, default=None)
    return f"{base}/{slug[len(base) + 1 :]}" if base else slug.replace("-", "/")


def _read_file(path: Path, folder: str | None) -> Found:
    note = notes.read(path)
    has_one_subject = note.first("type", "description") or "**Why:**" in note.body
    for item in _whole(note) if has_one_subject and path.name != "MEMORY.md" else markdown.items(note):
        yield replace(item, agent="claude", folder=folder) if isinstance(item, Item) else item


def _whole(note: notes.SourceNote) -> Iterator[Item]:
    """A rule must stay together with its reason."""
    shared = markdown.shared_fields(note)
    name, description, category = (str(note.first(each) or "") for each in ("name", "description", "type"))
    for piece in filter(None, notes.pieces(note.body.strip() or description)):
        yield Item(
            place=str(note.path),
            text=piece,
            title=shorten(name if " " in name else description, 80),
            kind=_KIND_OF_TYPE.get(category, "fact"),
            category=category,
            date=shared.date,
            tags=shared.tags,
            names=shared.names,
            links=notes.links_in(piece),
        )
