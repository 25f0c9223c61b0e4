"""`memory-tiered distill`."""

from memory_app.cli.running import slot_command

command = slot_command("distill", "Group lessons into L3 principles, then review and back up.")
