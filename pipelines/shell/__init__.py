"""Reading shell commands and their errors, for the harvest and for the walls."""
