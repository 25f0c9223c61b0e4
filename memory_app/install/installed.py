"""The record of what was installed where.

It describes this machine and not the knowledge, so it is a file beside the store: restoring an old backup does
not change it, and `uninstall` works when the store is damaged or gone.
"""

import json
import shlex
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from memory_app.install import disk
from memory_app.install.agents import AGENTS
from memory_app.install.agents.base import Agent
from memory_app.install.parts import Part
from memory_tiered.config import Config
from memory_tiered.errors import RefusedError
from memory_tiered.files import write_if_changed
from memory_tiered.storage.store import hashed


@dataclass(frozen=True)
class Install:
    agent: str
    folder: str  # the agent's own
    project: str | None  # a project's folder, for an install that is only that project's rule
    db: str
    rule_file: str | None

    @classmethod
    def of(cls, agent: Agent, project: Path | None = None) -> Self:
        rule_file = agent.rule_file(project)
        root, rule = (str(path) if path else None for path in (project, rule_file))
        return cls(agent.name, str(agent.folder), root, str(agent.config.db), rule)

    def open(self, config: Config) -> Agent:
        return AGENTS[self.agent](replace(config, db=Path(self.db)), Path(self.folder))

    def parts(self, config: Config) -> list[Part]:
        """All but the rule, which is all that a project gets."""
        return [] if self.project else self.open(config).parts()

    def is_same_place(self, other: "Install") -> bool:
        return (self.agent, self.project or self.folder) == (other.agent, other.project or other.folder)

    @property
    def command(self) -> str:
        """The command that sets it up again."""
        option = f" --project {shlex.quote(self.project)}" if self.project else ""
        return f"`memory-tiered install {self.agent}{option}`"


@dataclass
class Installed:
    installs: list[Install] = field(default_factory=list)
    # For each file that we changed: a hash of its original, and of what is left when our parts are taken out.
    remainders: dict[str, str] = field(default_factory=dict)
    made_folders: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, config: Config) -> Self:
        try:
            saved = json.loads(disk.read(file_of(config)) or "{}")
            installs = [Install(**each) for each in saved.pop("installs", [])]
            return cls([install for install in installs if install.agent in AGENTS], **saved)
        except (ValueError, TypeError, AttributeError):
            raise RefusedError(f"{file_of(config)} is damaged. Delete it, and run `memory-tiered install`.") from None

    def save(self, config: Config) -> None:
        if self.installs:
            write_if_changed(file_of(config), json.dumps(asdict(self), indent=2).encode())
        else:
            file_of(config).unlink(missing_ok=True)

    def note_original(self, path: Path, original: str | None, rest: str) -> None:
        self.remainders[str(path)] = hashed(repr(original), rest)

    def leads_back(self, path: Path, original: str | None, rest: str) -> bool:
        """Whether nobody but us has changed the file since it was `original`."""
        return self.remainders.get(str(path)) == hashed(repr(original), rest)

    def of_store(self, config: Config) -> list[Install]:
        return [install for install in self.installs if disk.real(Path(install.db)) == disk.real(config.db)]


def file_of(config: Config) -> Path:
    return config.home / "installed.json"
