"""The variables of a night that the person does not start: those of their own terminal, and never a project's.

An agent hands its hooks the project's variables, which may name another provider or hold another key.
"""

import json
import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from cron import job as jobs
from cron.job import Job
from memory_tiered.config import Config
from memory_tiered.errors import RefusedError
from memory_tiered.files import read_text, write_if_changed
from pipelines.agents import CLAUDE, GEMINI, PLACE_VARIABLES
from pipelines.models.accounts import account_of
from pipelines.models.backends import in_use
from pipelines.models.base import json_object

# What any program needs of its system, and says nothing about where text is sent.
_SYSTEM = (
    *("TZ", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERNAME"),
    *("HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES"),
    *("MEMORY_TIERED_HOME", "MEMORY_TIERED_DB"),
)
_WITH_PROJECT_VARIABLES = (CLAUDE, GEMINI)  # the agents that put a project's variables into their shell


def account_variables(config: Config) -> list[str]:
    """The names of those that decide, here, which account the model runs on."""
    return [name for model in in_use(config.model, os.environ) for name in account_of(model, os.environ).variables]


def is_inside_an_agent() -> bool:
    return any(os.environ.get(agent.shell_sign) for agent in _WITH_PROJECT_VARIABLES)


def doubtful(config: Config) -> list[str]:
    """Those of them that may be a project's."""
    return account_variables(config) if is_inside_an_agent() else []


def needed(config: Config) -> dict[str, str]:
    """What a night needs from this environment."""
    if names := doubtful(config):
        raise RefusedError(
            f"Inside an agent, {', '.join(names)} may belong to one project, and every night would use that. "
            "Run this command in a terminal of your own."
        )
    return Job(config).variables([*PLACE_VARIABLES, *config.key_variables, *account_variables(config)], os.environ)


def saved(config: Config) -> dict[str, str] | None:
    """The scheduled job's variables, or else those from when the model was chosen."""
    job = Job(config)
    if job.file.exists():
        return jobs.load(job.file).variables
    return (json_object(read_text(_file(config))) or None) if _file(config).exists() else None


def remember(config: Config) -> None:
    """After a change of model. The keys of the one before are dropped."""
    job, before, now = Job(config), saved(config) or {}, needed(config)
    if before and is_inside_an_agent():  # a proxy or a folder may be the project's too
        variables = _only(now, config.key_variables) | job.variables([*PLACE_VARIABLES, *config.key_variables], before)
    else:
        variables = _only(before, config.key_variables) | now
    if job.file.exists():
        replace(jobs.load(job.file), variables=variables).write(job.file)
    if not job.file.exists() and (config.model.backend != "none" or config.key_variables):
        write_if_changed(_file(config), json.dumps(variables, indent=2).encode())
    else:
        _file(config).unlink(missing_ok=True)


def leave_project(config: Config, *, keep: Collection[str] = ()) -> Config:
    """For a process that an agent started: take the saved variables, and with none of those, call no model."""
    variables = saved(config)
    if variables is None:
        variables = Job(config).variables(PLACE_VARIABLES, os.environ)
        config = replace(config, model=replace(config.model, max_calls_per_night=0))
    variables |= _only(os.environ, (*_SYSTEM, *keep))
    os.environ.clear()
    os.environ.update(variables)
    return config


def _only(variables: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    return {name: variables[name] for name in names if name in variables}


def _file(config: Config) -> Path:
    return config.home / "variables.json"
