"""A brief, and the report at its top: for each project or subject, what was done, solved and left open."""
