"""What the installer needs to know about an agent."""

import os
from pathlib import Path
from typing import ClassVar

from memory_app.findings import Finding
from memory_app.install import block, commands, disk
from memory_app.install.parts import Part, Server, skills
from memory_tiered.config import Config
from memory_tiered.errors import RefusedError
from pipelines.agents import LAYOUTS


class Agent:
    name: ClassVar[str]
    server_file: ClassVar[str]  # where it lists its MCP servers
    server_section: ClassVar[str] = "mcpServers"

    def __init__(self, config: Config, folder: Path | None = None) -> None:
        """`folder` is where it was installed: a later run may not have the variable that moved it there."""
        self.config = config
        self.layout = LAYOUTS[self.name].as_used(os.environ)
        self.folder = folder or self.usual_folder()

    def server(self) -> Server:
        return Server(self.folder / self.server_file, self.server_section, commands.mcp_server(self.config))

    def parts(self) -> list[Part]:
        """All but the rule."""
        return [self.server(), *skills(self.folder)]

    def usual_folder(self) -> Path:
        return self.layout.folder(os.environ)

    def has_been_used(self) -> bool:
        return self.folder.is_dir()

    def rule_file(self, project: Path | None) -> Path | None:
        if project:
            return self.layout.project_rule_file(project)
        return self.layout.global_rule_file(os.environ, self.folder)

    def opening(self, project: Path | None) -> str:
        """The first words of a new rule file. An AGENTS.md hides a project's other files from some agents."""
        if not project or self.layout.new_project_rules != "AGENTS.md":
            return ""
        hidden = [name for name in ("CLAUDE.md", ".cursorrules") if has_own_words(project / name)]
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


def has_own_words(path: Path) -> bool:
    """Whether a file holds anything besides our block."""
    try:
        return bool(block.take(disk.read(path) or "").strip())
    except (RefusedError, ValueError):
        return path.is_file()
