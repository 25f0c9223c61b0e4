"""A whole store at once: the archive, backups and restoring."""
