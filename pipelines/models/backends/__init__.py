"""The user's own model, behind one small interface. Each backend is the module of that name."""

import importlib
import os
from collections.abc import Mapping
from dataclasses import replace

from memory_tiered.config import AGENT_BACKENDS, Config, ModelConfig
from pipelines.agents import LAYOUTS, Layout
from pipelines.models.accounts import account_of
from pipelines.models.base import Backend
from pipelines.models.programs import find_program


def in_use(model: ModelConfig, env: Mapping[str, str]) -> list[ModelConfig]:
    """The settings of each backend that may be called, the main one first."""
    if model.backend != "auto":
        return [] if model.backend == "none" else [model]
    apart = (model.main_agent, *model.main_also_reads)
    others = [replace(model, backend=agent.name, name="") for agent in available(env) if agent.name not in apart]
    return [replace(model, backend=model.main_agent), *(each for each in others if account_of(each, env).can_serve)]


def reader_of(model: ModelConfig, agent: str | None) -> str:
    """The only backend that may see this agent's sessions. It need not be in use. None stands for no session."""
    if model.backend != "auto" or agent is None or agent in model.main_also_reads:
        return model.main_backend
    return agent


def open_backends(config: Config) -> dict[str, Backend]:
    """The backends that the person chose, and never another. Nothing is run until one is called."""
    return {
        model.backend: importlib.import_module(f"{__name__}.{model.backend}").backend(replace(config, model=model))
        for model in in_use(config.model, os.environ)
    }


def available(env: Mapping[str, str]) -> list[Layout]:
    """The installed agents that can serve as the model. None is run, so one may be signed out."""
    return [agent for name, agent in LAYOUTS.items() if name in AGENT_BACKENDS and find_program(name, env)]
