"""The settings that the person chooses before anything is stored."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from memory_app.config_writing import differences
from memory_app.first_run import survey
from memory_app.first_run.dialogue import Dialogue
from memory_tiered import places
from memory_tiered.config import Config
from pipelines.harvest.sources.base import Transcript
from pipelines.models import backends

_OLLAMA = "http://localhost:11434/v1"
_FOLDER_IN_VAULT = "Memory"


def choose_settings(talk: Dialogue, config: Config) -> dict[str, object]:
    """The keys of config.yaml that should change. Pressing Enter throughout changes none."""
    found = survey.transcripts(config)
    if found:
        counts = Counter(transcript.agent for transcript in found)
        talk.say("history", agents=", ".join(f"{agent} ({count})" for agent, count in counts.items()))
    else:
        talk.say("no_history")
    return _projects(talk, config, found) | _vault(talk, config) | _model(talk, config)


def _projects(talk: Dialogue, config: Config, found: list[Transcript]) -> dict[str, object]:
    folders = [
        (_short(folder), count)
        for folder, count in survey.project_folders(found)
        if not places.covers((*config.sealed, *config.exclude), [folder], folder.rpartition("/")[2])
    ]
    if not folders:
        return {}
    talk.say("projects")
    talk.show_list([f"{folder} ({count})" for folder, count in folders])
    chosen = {key: [folders[place][0] for place in talk.pick_any(key, len(folders))] for key in ("sealed", "exclude")}
    return {key: [*getattr(config, key), *picked] for key, picked in chosen.items() if picked}


def _vault(talk: Dialogue, config: Config) -> dict[str, object]:
    # The default stays outside the person's vaults, because those are often synced to a cloud.
    options = list(dict.fromkeys([config.vault, *(vault / _FOLDER_IN_VAULT for vault in survey.obsidian_vaults())]))
    if len(options) == 1:
        return {}
    talk.say("vaults")
    place = talk.pick_one("vault", [_short(option) for option in options])
    return {"vault": _short(options[place])} if place else {}


def _model(talk: Dialogue, config: Config) -> dict[str, object]:
    if config.model.backend != "none":
        talk.say("model_kept", backend=config.model.backend)
        return {}
    agents = backends.available(os.environ)
    talk.say("models", calls=config.model.max_calls_per_night)
    offered = [talk.text("model_agent", title=agent.title, company=talk.text(f"to_{agent.name}")) for agent in agents]
    place = talk.pick_one("model", [talk.text("model_none"), *offered, talk.text("model_server")])
    if place == 0:
        return {}
    if place <= len(agents):
        return {"model": differences(replace(config.model, backend=agents[place - 1].name))}
    server = {"base_url": talk.ask("base_url", _OLLAMA), "name": talk.ask("name"), "api_key_env": _variable(talk)}
    return {"model": differences(config.model) | {"backend": "openai"} | server}


def _variable(talk: Dialogue) -> str:
    """People paste the key itself here, and that must not end up in the file."""
    while (name := talk.ask("api_key_env")) and name not in os.environ:
        talk.say("no_variable")
    return name


def _short(path: str | Path) -> str:
    home = places.normal(Path.home())
    folder = places.normal(path)
    return f"~{folder.removeprefix(home)}" if folder.startswith(f"{home}/") else folder
