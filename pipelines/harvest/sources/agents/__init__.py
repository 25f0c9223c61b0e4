"""One reader for each agent's own format. What they share is in the package above."""
