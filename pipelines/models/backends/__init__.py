"""The user's own model, behind one small interface. Each backend is the module of that name."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from memory_tiered.config import Config
from pipelines.models.base import Backend
from pipelines.models.programs import find_program

_AGENT_CLIS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "hermes": "Hermes",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
}


@dataclass(frozen=True)
class InstalledCli:
    """An agent CLI that could serve as the model."""

    backend: str
    title: str
    program: Path


def open_backend(config: Config) -> Backend | None:
    """The backend that the person chose, and never another. Nothing is run until it is called."""
    if config.model.backend == "none":
        return None
    opened: Backend = importlib.import_module(f"{__name__}.{config.model.backend}").backend(config)
    return opened


def available(env: Mapping[str, str]) -> list[InstalledCli]:
    """The agent CLIs that are installed. None is run, so one may be signed out."""
    return [
        InstalledCli(name, title, program)
        for name, title in _AGENT_CLIS.items()
        if (program := find_program(name, env))
    ]
