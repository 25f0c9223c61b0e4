"""Doubts become questions for the person. Start at `stage`."""
