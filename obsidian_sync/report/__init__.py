"""The report at the top of a brief: for each project or subject, what was done, solved and left open."""
