"""`memory-tiered harvest`."""

from memory_app.cli.running import slot_command

command = slot_command("harvest", "Read new transcripts into L1 session summaries.")
