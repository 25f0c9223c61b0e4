"""Cursor. It keeps its global rules in the account, where no file reaches them."""

from dataclasses import replace

from memory_app.install.agents.base import Agent
from memory_app.install.parts import Server


class Cursor(Agent):
    name = "cursor"
    server_file = "mcp.json"

    def server(self) -> Server:
        """It may start the server in the home folder, and fills in this placeholder with the one that is open."""
        plain = super().server()
        return replace(plain, settings={**plain.settings, "env": {"MEMORY_TIERED_FOLDER": "${workspaceFolder}"}})

    def steps(self) -> list[str]:
        return ["Cursor has no global rule file. Run `memory-tiered install cursor --project .` in each project."]
