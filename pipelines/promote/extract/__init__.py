"""Lessons that can be cut from a session without a model."""
