"""The settings that the person chooses before anything is stored."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from memory_app import config_writing
from memory_app.first_run import model_choice, model_facts, survey
from memory_app.first_run.dialogue import Dialogue
from memory_tiered import places
from memory_tiered.config import Config, ModelConfig
from pipelines.harvest.sources.base import Transcript

_FOLDER_IN_VAULT = "Memory"


def choose_settings(talk: Dialogue, config: Config) -> dict[str, object]:
    """The keys of config.yaml that should change, but for the model. Enter takes each default."""
    found = survey.transcripts(config)
    if found:
        counts = Counter(transcript.agent for transcript in found)
        talk.say("history", agents=", ".join(f"{agent} ({count})" for agent, count in counts.items()))
    else:
        talk.say("no_history")
    settings = _projects(talk, config, found) | _vault(talk, config)
    # With no session to show the person's language, the vault would start in English and be renamed a night later.
    if not (found or config.language or config.db.exists()) and talk.language != "en":
        settings["language"] = talk.language
    return settings | _notes(talk, config_writing.update(config, settings, dry_run=True))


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


def _notes(talk: Dialogue, config: Config) -> dict[str, object]:
    folders = [] if talk.take_defaults else survey.note_folders(config)
    if not folders:
        return {}
    talk.say("own_notes")
    talk.show_list([f"{_short(folder)} ({count})" for folder, count in folders])
    picked = [folders[place][0] for place in talk.pick_any("follow", len(folders))]
    outermost = [each for each in picked if each.parent not in picked]
    followed = [*map(_short, config.notes), *map(_short, outermost)]
    return {"notes": list(dict.fromkeys(followed))} if picked else {}


def choose_model(talk: Dialogue, config: Config, backend: str | None) -> model_choice.ModelChoice | None:
    """None leaves the model as it is. `config` has the new seals, which bear on the cost."""
    if backend:
        choice = model_choice.complete(talk, config, model_choice.switched(config.model, backend))
        if backend != "none":
            model_facts.tell_gain_and_cost(talk, replace(config, model=choice.model))
    elif config.model.backend != "none":
        talk.say("model_kept", backend=config.model.backend)
        return None
    elif talk.take_defaults:
        talk.say("model_off")
        return None
    else:
        choice = model_choice.offer(talk, config)
    model_facts.tell_accounts(talk, choice.model)
    return None if choice.model == config.model == ModelConfig() else choice


def _short(path: str | Path) -> str:
    home = places.normal(Path.home())
    folder = places.normal(path)
    return f"~{folder.removeprefix(home)}" if folder.startswith(f"{home}/") else folder
