"""Finding by meaning, with vectors. Start at `stage`."""
