"""`memory-tiered sync`."""

from memory_app.cli.running import slot_command

command = slot_command("sync", "Bring the Obsidian folder and the rule files up to date.")
