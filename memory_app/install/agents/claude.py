"""Claude Code."""

import os
from contextlib import suppress
from pathlib import Path

from memory_app.findings import Finding
from memory_app.install import commands
from memory_app.install.agents.base import Agent
from memory_app.install.formats import Document
from memory_app.install.parts import Absent, Hooks, Listed, Part, Server
from memory_tiered.errors import RefusedError

HOOK_TOOLS = {
    "PreToolUse": "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
    "PostToolUseFailure": "Bash|PowerShell",
}
HOOK_SECONDS = dict.fromkeys(("UserPromptSubmit", "SessionStart", "SessionEnd", "PreCompact", *HOOK_TOOLS), 5)
_PLUGIN = f"{commands.NAME}@{commands.NAME}"
_UNASKED_TOOLS = ("search", "show", "recent", "principles", "add")


class Claude(Agent):
    name = "claude"

    def server(self) -> Server:
        # The variable also takes this file into the folder, even when it names the usual one.
        is_named = bool(os.environ.get(self.layout.variable)) and self.folder == self.usual_folder()
        moved = is_named or self.folder != self.layout.folder({})
        file = (self.folder if moved else Path.home()) / ".claude.json"
        return Server(file, "mcpServers", {"type": "stdio", **commands.mcp_server(self.config)})

    def parts(self) -> list[Part]:
        hooks = Hooks(self._settings_file(), commands.hook_line(self.config, self.name), HOOK_SECONDS, HOOK_TOOLS)
        own: list[Part] = [hooks, *super().parts(), self._allow_tools(commands.NAME)]
        # Claude Code gives a plugin's server a longer name.
        with_plugin: list[Part] = [self._allow_tools(f"plugin_{commands.NAME}_{commands.NAME}")]
        wanted, unwanted = (with_plugin, own) if self._has_plugin() else (own, with_plugin)
        return [*map(Absent, unwanted), *wanted, self._allow(f"Bash({commands.search_line(self.config)}:*)")]

    def notes(self) -> list[str]:
        if self._has_plugin():
            return ["The memory-tiered plugin is enabled, and it brings the hooks, the MCP server and the skill."]
        return ["It may now search the memory and add to it without asking. Other edits still need your approval."]

    def findings(self) -> list[Finding]:
        if not Document.read(self._settings_file()).get("disableAllHooks"):
            return []
        return [Finding(self.name, f"disableAllHooks is set in {self._settings_file()}.", "Remove that setting.")]

    def _settings_file(self) -> Path:
        return self.folder / "settings.json"

    def _allow(self, *rules: str) -> Listed:
        return Listed(self._settings_file(), ("permissions", "allow"), rules, "permissions")

    def _allow_tools(self, server: str) -> Listed:
        return self._allow(*(f"mcp__{server}__{tool}" for tool in _UNASKED_TOOLS))

    def _has_plugin(self) -> bool:
        with suppress(RefusedError):  # reported where the file is edited
            return Document.read(self._settings_file()).get("enabledPlugins", _PLUGIN) is True
        return False
