"""The one door for writing: what a person, an agent or an import may add and change."""
