"""`memory-tiered promote`."""

from memory_app.cli.running import slot_command

command = slot_command("promote", "Turn what sessions teach into L2 lessons.")
