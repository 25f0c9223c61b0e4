"""Cursor. It keeps its global rules in the account, where no file reaches them."""

from memory_app.install.agents.base import Agent


class Cursor(Agent):
    name = "cursor"
    server_file = "mcp.json"

    def steps(self) -> list[str]:
        return ["Cursor has no global rule file. Run `memory-tiered install cursor --project .` in each project."]
