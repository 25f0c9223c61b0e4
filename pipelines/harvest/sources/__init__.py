"""Finding every agent's transcripts. A source is a module, a line of `_SOURCES` and a row in `pipelines.agents`."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from memory_tiered.config import Config
from pipelines.agents import LAYOUTS
from pipelines.harvest.sources import inbox
from pipelines.harvest.sources.agents import (
    antigravity,
    claude,
    codex,
    copilot,
    cursor,
    gemini,
    hermes,
    openclaw,
    opencode,
    pi,
)
from pipelines.harvest.sources.base import Problem, Transcript

# Raise this when the readers learn to find more, so that unchanged transcripts are read again.
READER_VERSION = 2


# Each gives those in a file or below a folder: originals before forks, and parents before subagents.
_SOURCES = {
    "claude": claude.transcripts,
    "codex": codex.transcripts,
    "hermes": hermes.transcripts,
    "gemini": gemini.transcripts,
    "opencode": opencode.transcripts,
    "copilot": copilot.transcripts,
    "cursor": cursor.transcripts,
    "antigravity": antigravity.transcripts,
    "openclaw": openclaw.transcripts,
    "pi": pi.transcripts,
    "inbox": inbox.transcripts,
}


def find_transcripts(config: Config, env: Mapping[str, str]) -> Iterator[Transcript | Problem]:
    """Each transcript once: from the agents' own places, the inbox, and `sources:`."""
    seen: set[str | Problem] = set()
    for item in _everything(config, env):
        identity = item if isinstance(item, Problem) else item.name
        if identity not in seen:
            seen.add(identity)
            yield item


def _everything(config: Config, env: Mapping[str, str]) -> Iterator[Transcript | Problem]:
    usual = {name: layout.transcript_places(env) for name, layout in LAYOUTS.items()}
    usual |= {"opencode": opencode.places(env), "inbox": [config.inbox]}
    for agent, places in usual.items():
        for place in filter(os.path.exists, dict.fromkeys(map(_real, places))):
            yield from _SOURCES[agent](place, config)
    for named in config.sources:
        yield from transcript_at(named.agent, named.path, config)


def transcript_at(agent: str, path: Path, config: Config | None = None) -> Iterator[Transcript | Problem]:
    """The transcripts in a file or folder that somebody named, who should hear if there are none."""
    if agent not in _SOURCES:
        yield Problem(f"{path} was not read: there is no reader for '{agent}'.")
    elif not os.path.isfile(path) and not os.path.isdir(path):
        yield Problem(f"{path}, named as a source for {agent}, was not found. Check the path.")
    elif found := list(_SOURCES[agent](_real(path), config)):
        yield from found
    elif os.path.isdir(path) and agent != "inbox":
        yield Problem(f"{path} holds no {agent} transcripts. Check the agent and the path under 'sources:'.")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
