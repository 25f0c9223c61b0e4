"""Cursor. It keeps its global rules in the account, where no file reaches them."""

from memory_app.install import commands
from memory_app.install.agents.base import Agent
from memory_app.install.parts import FlatHooks, Part, Server

# None of these decides whether an action may go ahead, so no answer of ours can block one.
_HOOK_TOOLS = {"postToolUse": "Shell|Write", "postToolUseFailure": "Shell"}
_HOOK_SECONDS = dict.fromkeys(("sessionStart", *_HOOK_TOOLS, "preCompact", "sessionEnd"), 5)


class Cursor(Agent):
    name = "cursor"
    server_file = "mcp.json"

    def server(self) -> Server:
        """It may start the server in the home folder, and fills in this placeholder with the one that is open."""
        plain = super().server()
        return plain._replace(settings={**plain.settings, "env": {"MEMORY_TIERED_FOLDER": "${workspaceFolder}"}})

    def parts(self) -> list[Part]:
        # Cursor appends the input to the line as a here-document, which an `|| true` at its end would receive.
        command = commands.bare_hook_line(self.config, self.name)
        return [FlatHooks(self.folder / "hooks.json", command, _HOOK_SECONDS, _HOOK_TOOLS), *super().parts()]

    def steps(self) -> list[str]:
        return ["Cursor has no global rule file. Run `memory-tiered install cursor --project .` in each project."]
