"""Choosing a model, in `init` and in `model use`."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace

import click

from cron import environment
from memory_app import config_writing
from memory_app.first_run import model_facts, survey
from memory_app.first_run.dialogue import Dialogue
from memory_app.night import scheduling
from memory_tiered.config import AGENT_BACKENDS, Config, ModelConfig
from memory_tiered.errors import RefusedError
from pipelines.agents import LAYOUTS
from pipelines.models import backends, keys, programs
from pipelines.models.accounts import SUBSCRIPTION_TOKEN, Account, account_of
from pipelines.models.base import ModelError
from pipelines.models.http import server_of

_OLLAMA = "http://localhost:11434/v1"
_VARIABLE = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_KEY = re.compile(r"[!-~]+")


@dataclass(frozen=True)
class ModelChoice:
    model: ModelConfig
    key: str = field(default="", repr=False)  # as pasted, and so never part of the settings

    @property
    def settings(self) -> dict[str, object]:
        return {"model": {"backend": self.model.backend} | config_writing.differences(self.model)}


def offer(talk: Dialogue, config: Config) -> ModelChoice:
    """List what this machine has, and wait until the person picks one."""
    model_facts.tell_gain_and_cost(talk, config)
    agents = _agents(config)
    options = {agent.backend: model_facts.describe(talk, agent) for agent in agents}
    if usable := [agent.backend for agent in agents if agent.can_serve]:
        options[usable[0]] = talk.text("recommended", option=options[usable[0]])
    if len(usable) > 1:
        options["auto"] = talk.text("model_auto")
    options |= {"openai": talk.text("model_server"), "none": talk.text("model_none")}
    backend = list(options)[talk.pick_one("model", list(options.values()), default="")]
    return complete(talk, config, switched(config.model, backend))


def switched(model: ModelConfig, backend: str) -> ModelConfig:
    """The limits stay. A name, an address or a key belongs to the backend that it was given for."""
    if backend == model.backend:
        return model
    return replace(model, backend=backend, name="", base_url="", api_key_env="", main_agent="", main_also_reads=())


def complete(talk: Dialogue, config: Config, model: ModelConfig, key: str = "") -> ModelChoice:
    """Ask for what the backend still lacks, and refuse one that cannot work. Nothing is written."""
    if model.backend == "openai":
        return _server(talk, replace(config, model=model), key)
    if model.backend == "command" and not model.command:
        raise RefusedError(f"Name the program first, as model.command in {config.file}.")
    if model.backend == "auto":
        model = _auto(talk, config, model)
    if model.main_backend in AGENT_BACKENDS:
        programs.prepare(model.main_backend, os.environ)
    uses_claude = any(each.backend == "claude" for each in backends.in_use(model, os.environ))
    if uses_claude and os.environ.get(SUBSCRIPTION_TOKEN) and not model.api_key_env:
        if talk.agrees("keep_token", default="n", variable=SUBSCRIPTION_TOKEN):
            model = replace(model, api_key_env=SUBSCRIPTION_TOKEN)
        else:
            talk.say("token_not_kept", variable=SUBSCRIPTION_TOKEN)
    environment.needed(replace(config, model=model))  # it refuses a project's provider
    return ModelChoice(model)


def put_in_force(talk: Dialogue, config: Config, choice: ModelChoice) -> None:
    """What config.yaml cannot hold: the key, and the variables of the nights that run by themselves."""
    keys.follow(config, choice.key)
    scheduling.follow_model(config)
    if choice.key:
        talk.say("key_kept", file=keys.file_of(config))
    wanted = (*environment.account_variables(config), config.model.api_key_env)
    if kept := [name for name in environment.saved(config) or () if name in wanted]:
        talk.say("variables_kept", names=", ".join(kept), folder=config.home)


def checked_key(pasted: str) -> str:
    if not _KEY.fullmatch(pasted):
        raise RefusedError("That is no key: it is empty, or holds a space or a letter outside ASCII. Paste it again.")
    return pasted


def _agents(config: Config) -> list[Account]:
    """Those that are installed, the one with the most transcripts first."""
    history = _history(config)
    found = sorted(backends.available(os.environ), key=lambda agent: -history[agent.name])
    return [account_of(ModelConfig(agent.name), os.environ) for agent in found]


def _history(config: Config) -> Counter[str]:
    return Counter(transcript.agent for transcript in survey.transcripts(config))


def _auto(talk: Dialogue, config: Config, model: ModelConfig) -> ModelConfig:
    usable = [agent.backend for agent in _agents(config) if agent.can_serve]
    if not model.main_agent:
        if not usable:
            raise RefusedError(f"No agent that can be the model was found. Install one of {', '.join(AGENT_BACKENDS)}.")
        if len(usable) > 1 and talk.take_defaults:
            raise click.UsageError(f"Name the main agent: memory-tiered model use auto --main {'|'.join(usable)}")
        titles = [LAYOUTS[name].title for name in usable]
        model = replace(model, main_agent=usable[talk.pick_one("main", titles, default="") if titles[1:] else 0])
    others = [name for name in _history(config) if name not in (*usable, model.main_agent, *model.main_also_reads)]
    if not others:
        return model
    values = {"agents": ", ".join(others), "main": model.main_agent}
    if talk.agrees("also_read", default="n", **values):
        return replace(model, main_also_reads=(*model.main_also_reads, *others))
    talk.say("not_read", **values)
    return model


def _address(talk: Dialogue) -> str:
    while True:
        try:
            server_of(address := talk.ask("base_url", _OLLAMA))
        except ModelError:
            talk.say("no_address", example=_OLLAMA)
        else:
            return address


def _server(talk: Dialogue, config: Config, key: str) -> ModelChoice:
    model = config.model
    if not model.base_url:
        if talk.take_defaults:
            raise click.UsageError(f"Give the address: memory-tiered model use openai --base-url {_OLLAMA} --name NAME")
        model = replace(model, base_url=_address(talk))
    server_of(model.base_url)
    model = replace(model, name=model.name or talk.ask("name"))
    talk.say("context", characters=f"{model.max_characters_per_call:,}")
    if key or model.api_key_env or keys.saved(replace(config, model=model)):
        return ModelChoice(model, key)
    while (answer := talk.ask("key", hidden=True)) not in os.environ:
        if not answer or (_KEY.fullmatch(answer) and not _VARIABLE.fullmatch(answer)):
            return ModelChoice(model, answer)
        talk.say("no_key")
    return ModelChoice(replace(model, api_key_env=answer))
