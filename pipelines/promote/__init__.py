"""Sessions become L2 lessons. Start at `stage`."""
