"""How the memory stands, and what is wrong with it."""
