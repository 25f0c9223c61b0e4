"""Changing settings in config.yaml, while the rest of the file stays as the person wrote it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import yaml

from memory_app.install.formats import yaml_text
from memory_tiered.config import Config, read_settings
from memory_tiered.errors import ConfigError
from memory_tiered.files import read_text, write_if_changed

_TEMPLATE = Path(__file__).with_name("config_template.yaml")


def update(config: Config, settings: Mapping[str, object], *, dry_run: bool = False) -> Config:
    """Set top-level keys, and return the config that results. A missing file starts from the commented template."""
    before = read_text(config.file if config.file.exists() else _TEMPLATE)
    after = before
    try:
        for key, value in settings.items():
            after = yaml_text.put_line(after, key, value)
        read = read_settings(after, config.home)
    except (ValueError, yaml.YAMLError):
        lines = "; ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items())
        raise ConfigError(
            f"{config.file} is laid out in a way that cannot be edited. Add this yourself: {lines}"
        ) from None
    if not dry_run and (after != before or not config.file.exists()):
        write_if_changed(config.file, after.encode())
    return replace(config, **read)


def differences(section: Any) -> dict[str, object]:
    """The fields of a section of the config, such as `model`, that are not at their defaults."""
    defaults = asdict(type(section)())
    return {name: value for name, value in asdict(section).items() if value != defaults[name]}
