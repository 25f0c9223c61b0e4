"""GitHub Copilot CLI."""

from memory_app.findings import Finding
from memory_app.install import commands
from memory_app.install.agents.base import Agent
from memory_app.install.formats import Document
from memory_app.install.parts import FlatHooks, Part, Server

# Spelt with a capital, an event is reported in Claude Code's words.
# Not PreToolUse: if a hook fails there, the call is denied.
_HOOK_SECONDS = dict.fromkeys(("UserPromptSubmit", "PostToolUse", "PreCompact", "SessionEnd"), 5)
_HOOK_TOOLS = {"PostToolUse": "bash|powershell|create|edit|apply_patch"}


class Copilot(Agent):
    name = "copilot"
    server_file = "mcp-config.json"

    def server(self) -> Server:
        plain = super().server()
        return plain._replace(settings={"type": "local", **plain.settings})

    def parts(self) -> list[Part]:
        file, command = self.folder / "hooks" / f"{commands.NAME}.json", commands.hook_line(self.config, self.name)
        return [FlatHooks(file, command, _HOOK_SECONDS, _HOOK_TOOLS), *super().parts()]

    def findings(self) -> list[Finding]:
        files = (self.folder / name for name in ("settings.json", "config.json"))  # older versions use the second
        return [
            Finding(self.name, f"disableAllHooks is set in {file}.", "Remove that setting.")
            for file in files
            if Document.read(file).get("disableAllHooks")
        ]
