"""Finding every agent's transcripts. A source is one module, and one line of `_SOURCES`."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

from memory_tiered.config import Config
from pipelines.harvest.sources import antigravity, claude, codex, cursor, gemini, hermes, inbox, opencode
from pipelines.harvest.sources.base import Problem, Transcript

# Raise this when the readers learn to find more, so that unchanged transcripts are read again.
READER_VERSION = 1


class Source(Protocol):
    @property
    def VARIABLES(self) -> tuple[str, ...]:
        """The environment variables that move the agent's transcripts."""

    def places(self, env: Mapping[str, str]) -> list[Path]:
        """Where the agent may keep transcripts. These need not exist."""

    def transcripts(self, path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
        """Those in a file or below a folder: originals before forks, and parents before subagents."""


_SOURCES: dict[str, Source] = {
    "claude": claude,
    "codex": codex,
    "hermes": hermes,
    "gemini": gemini,
    "opencode": opencode,
    "cursor": cursor,
    "antigravity": antigravity,
    "inbox": inbox,
}

PLACE_VARIABLES = tuple(dict.fromkeys(name for source in _SOURCES.values() for name in source.VARIABLES))


def find_transcripts(config: Config, env: Mapping[str, str]) -> Iterator[Transcript | Problem]:
    """Each transcript once: from the agents' own places, the inbox, and `sources:`."""
    seen: set[str | Problem] = set()
    for item in _everything(config, env):
        identity = item if isinstance(item, Problem) else item.name
        if identity not in seen:
            seen.add(identity)
            yield item


def _everything(config: Config, env: Mapping[str, str]) -> Iterator[Transcript | Problem]:
    usual = [(source, place) for source in _SOURCES.values() for place in source.places(env)]
    for source, place in dict.fromkeys((source, _real(place)) for source, place in [*usual, (inbox, config.inbox)]):
        if os.path.exists(place):
            yield from source.transcripts(place, config)
    for named in config.sources:
        yield from transcript_at(named.agent, named.path, config)


def transcript_at(agent: str, path: Path, config: Config | None = None) -> Iterator[Transcript | Problem]:
    """The transcripts in a file or folder that somebody named, who should hear if there are none."""
    if agent not in _SOURCES:
        yield Problem(f"{path} was not read: there is no reader for '{agent}'.")
    elif not os.path.isfile(path) and not os.path.isdir(path):
        yield Problem(f"{path}, named as a source for {agent}, was not found. Check the path.")
    elif found := list(_SOURCES[agent].transcripts(_real(path), config)):
        yield from found
    elif os.path.isdir(path) and agent != "inbox":
        yield Problem(f"{path} holds no {agent} transcripts. Check the agent and the path under 'sources:'.")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
