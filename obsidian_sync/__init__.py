"""The Obsidian folder: notes out, hand edits in."""

import sys
from urllib.parse import quote

from memory_tiered.config import Config
from obsidian_sync.folder import obsidian_root
from obsidian_sync.mirror import clear_earlier, ids_shown, is_mounted, read_edits, sync

__all__ = ["clear_earlier", "how_to_open", "ids_shown", "is_mounted", "read_edits", "sync"]


def how_to_open(config: Config) -> str:
    """A line or two for the person, since a folder picker hides names that start with a dot."""
    home = config.vault / "Home.md"
    if obsidian_root(config.vault):
        return f"Open it in Obsidian: obsidian://open?path={quote(str(home), safe='')}"
    advice = f'In Obsidian, choose "Open folder as vault", pick {config.vault} and start at Home.'
    if not any(part.startswith(".") for part in config.vault.parts):
        return advice
    shortcut = {"darwin": "press Cmd+Shift+G and paste the path", "win32": "paste the path into the address bar"}
    how = shortcut.get(sys.platform, "press Ctrl+L and paste the path")
    return f"{advice}\nThe folder picker hides it, so {how}. Or set `vault:` in {config.file} to a folder you like."
