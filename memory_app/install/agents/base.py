"""What the installer needs to know about an agent."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from memory_app.findings import Finding
from memory_app.install import block, disk
from memory_app.install.parts import Part, Server
from memory_tiered.config import Config
from memory_tiered.errors import RefusedError


class Agent(ABC):
    name: ClassVar[str]
    programs: ClassVar[tuple[str, ...]]
    # In a project it loads the first of these that exists. If none does, `new_project_file` is made.
    project_files: ClassVar[tuple[str, ...]] = ("AGENTS.md",)
    new_project_file: ClassVar[str] = "AGENTS.md"

    def __init__(self, config: Config, folder: Path | None = None) -> None:
        """`folder` is where it was installed: a later run may not have the variable that moved it there."""
        self.config = config
        self.folder = folder or self.usual_folder()

    @abstractmethod
    def usual_folder(self) -> Path: ...

    @abstractmethod
    def global_rule_file(self) -> Path | None: ...

    @abstractmethod
    def server(self) -> Server: ...

    @abstractmethod
    def parts(self) -> list[Part]:
        """All but the rule."""

    def has_been_used(self) -> bool:
        return self.folder.is_dir()

    def rule_file(self, project: Path | None) -> Path | None:
        if not project:
            return self.global_rule_file()
        files = (project / name for name in self.project_files)
        return next((file for file in files if file.is_file()), project / self.new_project_file)

    def opening(self, project: Path | None) -> str:
        """The first words of a new rule file. Some agents stop loading a project's other files once it exists."""
        hidden = [name for name in ("CLAUDE.md", ".cursorrules") if project and has_own_words(project / name)]
        return f"Read and follow {' and '.join(hidden)} in this folder too.\n" if hidden else ""

    def may_see_pins(self) -> bool:
        return True

    def can_load(self, text: str) -> bool:
        """Whether the agent still loads a rule file that holds this text."""
        return True

    def notes(self) -> list[str]:
        """What the person should know about this install."""
        return []

    def steps(self) -> list[str]:
        """What only the person can do."""
        return []

    def parting_steps(self) -> list[str]:
        """What the person has to do once we are uninstalled. Asked before anything is removed."""
        return []

    def findings(self) -> list[Finding]:
        """Faults that comparing the files with `parts` does not show."""
        return []


def moved_or(variable: str, usual: Path) -> Path:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else usual


def has_own_words(path: Path) -> bool:
    """Whether a file holds anything besides our block."""
    try:
        return bool(block.take(disk.read(path) or "").strip())
    except (RefusedError, ValueError):
        return path.is_file()
