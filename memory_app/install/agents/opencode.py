"""OpenCode, where a plugin does the work of the hooks."""

import json
import os
from pathlib import Path

from memory_app.install import commands
from memory_app.install.agents.base import Agent, has_own_words
from memory_app.install.parts import Absent, OwnFile, Part, Server, skills, template


class OpenCode(Agent):
    name = "opencode"

    def has_been_used(self) -> bool:
        return self.folder.is_dir() or self.layout.transcript_places(os.environ)[0].is_dir()

    def rule_file(self, project: Path | None) -> Path | None:
        """Without a file of its own, version 1 loads Claude Code's, and a new one would hide the rules there."""
        loaded = super().rule_file(project)
        return loaded if project or (loaded and has_own_words(loaded)) else self.folder / self.layout.rules

    def server(self) -> Server:
        return self._servers()[0]

    def parts(self) -> list[Part]:
        hook = json.dumps(commands.argv(self.config, commands.HOOK, self.name), ensure_ascii=False)
        plugin = template("opencode_plugin.js").replace("HOOK = []", f"HOOK = {hook}")
        used, unused = self._servers()
        file = self.folder / "plugins" / f"{commands.NAME}.js"
        return [OwnFile(file, plugin, "plugin"), used, Absent(unused), *skills(self.folder)]

    def _servers(self) -> list[Server]:
        """Our entry in each of its two settings files, first in the one to use."""
        files = [self.folder / "opencode.json", self.folder / "opencode.jsonc"]
        settings = {"type": "local", "command": commands.argv(self.config, commands.NAME, "mcp")}
        return [Server(file, "mcp", settings) for file in sorted(files, key=lambda file: not file.exists())]
