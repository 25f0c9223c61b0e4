"""The key that the person pasted for an endpoint, in a file that only they can read."""

import json
from pathlib import Path

from memory_tiered.config import Config
from memory_tiered.files import read_text, write_if_changed
from pipelines.models.base import ModelError, json_object


def file_of(config: Config) -> Path:
    return config.home / "model-key.json"


def saved(config: Config) -> str:
    """The key goes to no address but the one for which it was given."""
    if not file_of(config).exists():
        return ""
    kept = json_object(read_text(file_of(config)))
    if not isinstance(kept.get("key"), str):
        raise ModelError(f"{file_of(config)} is damaged. Run `memory-tiered model use openai --paste-key`.")
    return str(kept["key"]) if kept.get("base_url") == config.model.base_url else ""


def follow(config: Config, pasted: str) -> None:
    """Keep a new key, or drop one for which these settings have no use."""
    model = config.model
    if pasted:
        file_of(config).unlink(missing_ok=True)  # an old file would pass on its mode
        write_if_changed(file_of(config), json.dumps({"base_url": model.base_url, "key": pasted}).encode())
    elif model.backend != "openai" or model.api_key_env or not saved(config):
        file_of(config).unlink(missing_ok=True)
