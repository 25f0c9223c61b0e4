"""Finding entries: by words, by likeness, by name and by vector."""
