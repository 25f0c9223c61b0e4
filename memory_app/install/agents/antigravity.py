"""Antigravity, the editor and the CLI. It shares its global rule file with Gemini CLI."""

import os
from pathlib import Path

from memory_app.install.agents.base import Agent


class Antigravity(Agent):
    name = "antigravity"
    server_file = "mcp_config.json"

    def usual_folder(self) -> Path:
        """Earlier builds kept their settings in their own folder, before there was one for all."""
        shared, *earlier = self.layout.folders(os.environ)
        in_use = [folder for folder in earlier if (folder / "mcp_config.json").exists()]
        return in_use[0] if in_use and not shared.is_dir() else shared

    def has_been_used(self) -> bool:
        _, *own = self.layout.folders(os.environ)
        return any(folder.is_dir() for folder in own)
