"""Lessons become L3 principles. Start at `stage`."""
