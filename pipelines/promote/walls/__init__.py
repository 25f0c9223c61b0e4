"""Walls: failures that a lasting fact about the machine, a tool or the project would have avoided."""

from memory_tiered.text.risk import is_risky
from pipelines.promote.walls.finding import Wall, WallHit, recurring
from pipelines.promote.walls.signatures import signature

__all__ = ["Wall", "WallHit", "is_risky", "recurring", "signature"]
