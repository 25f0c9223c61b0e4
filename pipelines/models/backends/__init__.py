"""The user's own model, behind one small interface. Each backend is the module of that name."""

import importlib
from collections.abc import Mapping

from memory_tiered.config import BACKENDS, Config
from pipelines.agents import LAYOUTS, Layout
from pipelines.models.base import Backend
from pipelines.models.programs import find_program


def open_backend(config: Config) -> Backend | None:
    """The backend that the person chose, and never another. Nothing is run until it is called."""
    if config.model.backend == "none":
        return None
    opened: Backend = importlib.import_module(f"{__name__}.{config.model.backend}").backend(config)
    return opened


def available(env: Mapping[str, str]) -> list[Layout]:
    """The installed agents that can serve as the model. None is run, so one may be signed out."""
    return [agent for name, agent in LAYOUTS.items() if name in BACKENDS and find_program(name, env)]
