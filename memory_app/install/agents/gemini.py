"""Gemini CLI."""

from memory_app.findings import Finding
from memory_app.install import commands
from memory_app.install.agents.base import Agent
from memory_app.install.formats import Document
from memory_app.install.parts import Hooks, Part

# Not SessionStart: on resume, Gemini drops the prompt that such a hook's text was attached to.
_HOOK_MILLISECONDS = dict.fromkeys(("BeforeAgent", "SessionEnd", "AfterTool", "PreCompress"), 5000)
# It announces an automatic compression before every request, whether or not one follows.
_HOOK_MATCHERS = {"AfterTool": "^(run_shell_command|replace|write_file)$", "PreCompress": "manual"}


class Gemini(Agent):
    name = "gemini"
    server_file = "settings.json"

    def has_been_used(self) -> bool:
        """The folder alone proves nothing, because Antigravity uses it too."""
        return any((self.folder / name).exists() for name in ("settings.json", "tmp"))

    def parts(self) -> list[Part]:
        command = commands.hook_line(self.config, self.name)
        return [Hooks(self.server().path, command, _HOOK_MILLISECONDS, _HOOK_MATCHERS), *super().parts()]

    def notes(self) -> list[str]:
        return ["Gemini runs hooks and MCP servers only in folders that you have told it to trust."]

    def findings(self) -> list[Finding]:
        settings = Document.read(self.server().path)
        if settings.get("hooksConfig", "enabled") is not False:
            return []
        return [Finding(self.name, f"Hooks are switched off in {settings.path}.", "Remove hooksConfig.enabled.")]
