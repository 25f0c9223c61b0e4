"""Walls: failures that a lasting fact about the machine, a tool or the project would have avoided."""

from pipelines.promote.walls.finding import Wall, WallHit, recurring
from pipelines.promote.walls.signatures import signature
from pipelines.shell.risk import is_risky

__all__ = ["Wall", "WallHit", "is_risky", "recurring", "signature"]
