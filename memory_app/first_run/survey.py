"""Looking round the machine before anything is stored."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memory_tiered import places
from memory_tiered.config import Config
from memory_tiered.editing.importing import Item
from memory_tiered.errors import NotFoundError, RefusedError
from memory_tiered.transcript import Session
from pipelines.harvest.sources import find_transcripts
from pipelines.harvest.sources.base import Transcript
from pipelines.importers import claude_memory, codex_memories, hermes_memory
from pipelines.importers.note_folders import list_notes

_MOST_FOLDERS = 15  # of one vault
_OBSIDIAN_SETTINGS = (
    "Library/Application Support/obsidian",
    ".config/obsidian",
    ".var/app/md.obsidian.Obsidian/config/obsidian",
    "snap/obsidian/current/.config/obsidian",
    "AppData/Roaming/obsidian",
)


def transcripts(config: Config) -> list[Transcript]:
    return [item for item in find_transcripts(config, os.environ) if isinstance(item, Transcript)]


def project_folders(found: Iterable[Transcript]) -> list[tuple[str, int]]:
    """Where the work was done, each with its number of sessions, busiest first."""
    sessions: Counter[str] = Counter()
    for transcript in found:
        session = next((piece for piece in transcript.read() if isinstance(piece, Session)), None)
        if session and session.folder and any(message.role == "user" for message in session.messages):
            folder = places.normal(session.folder)
            place = places.locate(folder, session.remote, session.in_repository)
            sessions[place.roots[0] if place else folder] += 1
    # Sealing or excluding the home folder would take in every project under it.
    sessions.pop(places.normal(Path.home()), None)
    return sessions.most_common()


def obsidian_vaults() -> list[Path]:
    folders = [Path.home() / folder for folder in _OBSIDIAN_SETTINGS]
    folders += [Path(os.environ[name], "obsidian") for name in ("XDG_CONFIG_HOME", "APPDATA") if os.environ.get(name)]
    vaults: list[Path] = []
    for folder in folders:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            listed = json.loads((folder / "obsidian.json").read_bytes())["vaults"]
            vaults += [Path(vault["path"]) for vault in listed.values()]
    return [vault for vault in dict.fromkeys(vaults) if vault.is_dir()]


def note_folders(config: Config) -> list[tuple[Path, int]]:
    """Each vault and its fullest folders, with their numbers of notes, less what is followed already."""
    offered = []
    for vault in obsidian_vaults():
        notes = list_notes(replace(config, notes=(vault,))).notes.values()
        below = Counter(parts[0] for each in notes if (parts := Path(each.file).relative_to(vault).parts)[1:])
        offered += [(vault, len(notes)), *((vault / name, count) for name, count in below.most_common(_MOST_FOLDERS))]
    taken = [places.normal(each) for each in (*config.notes, config.vault)]
    return [each for each in offered if each[1] and set(taken).isdisjoint(places.upwards(places.normal(each[0])))]


def agents_notes(config: Config) -> dict[str, list[Item | RefusedError]]:
    """What the agents' own memories hold, by the name of the format that imports it."""
    readers: dict[str, Callable[[], Iterable[Item | RefusedError]]] = {
        "claude-memory": lambda: claude_memory.read(None, config),
        "codex-memories": lambda: codex_memories.read(None),
        "hermes-memory": lambda: hermes_memory.read(None),
    }
    found = {}
    for name, read in readers.items():
        with suppress(NotFoundError):  # that agent keeps no notes here
            found[name] = list(read())
    return {name: notes for name, notes in found.items() if notes}
