"""`export --format skill`: a workflow lesson or a principle as a draft SKILL.md."""

import json
import re
from dataclasses import dataclass

from memory_tiered.errors import RefusedError
from memory_tiered.records import entries
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import one_line, shorten

# The limits of the Agent Skills format.
_NAME_LENGTH, _DESCRIPTION_LENGTH = 64, 1024
_NAME_WORDS = 6


@dataclass(frozen=True)
class Skill:
    name: str  # also that of the folder which must hold the file
    text: str


def draft(store: Store, entry_id: str) -> Skill:
    entry = entries.look_up(store, entry_id)
    if entry.tier != "L3" and entry.kind != "workflow":
        raise RefusedError(f"{entry.id} is a {entry.kind}. Only a workflow lesson or a principle makes a skill.")
    if entry.status != "current":
        raise RefusedError(f"{entry.id} has ended, so it makes no skill.")
    name = _name(entry)
    description = shorten(f"{entry.title}. {entry.applies}" if entry.applies else entry.text, _DESCRIPTION_LENGTH)
    # A JSON string is valid YAML, whatever it holds. The format allows no tags in a description.
    quoted = json.dumps(re.sub("[<>]", "", description), ensure_ascii=False)
    blocks = [
        f"---\nname: {name}\ndescription: {quoted}\n---",
        f"<!-- A draft from {entry.id}, version {entry.version}. Read and edit it before you install it. -->",
        f"# {entry.title}",
        _inert(entry.text),
    ]
    if entry.applies:
        blocks += ["## When to use it", _inert(entry.applies)]
    if lessons := _lessons_under(store, entry):
        blocks += ["## Lessons behind it", "\n".join(f"- {_inert(one_line(each.text))}" for each in lessons)]
    return Skill(name, "\n\n".join(blocks) + "\n")


def _name(entry: Entry) -> str:
    words = re.findall("[a-z0-9]+", entry.title.lower())[:_NAME_WORDS]
    # A title in another script leaves too few letters to tell one skill from the next.
    words += [] if len(words) > 1 else ["memory", entry.id.lower()]
    return "-".join(words)[:_NAME_LENGTH].strip("-")


def _inert(text: str) -> str:
    """Claude Code runs !`command` when it loads a skill."""
    return text.replace("!`", "! `").replace("```!", "```")


def _lessons_under(store: Store, principle: Entry) -> list[Entry]:
    lessons = [entries.get(store, each) for each in principle.sources] if principle.tier == "L3" else []
    return [each for each in lessons if each.status == "current" and each.visible_from(None)]
