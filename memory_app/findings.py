"""Something that a health check found wrong."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    subject: str  # what was checked, such as "store" or "codex"
    problem: str
    remedy: str
    fix: Callable[[], object] | None = None  # only where putting it right unasked is safe
