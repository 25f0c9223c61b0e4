"""How much of their words two texts share. `likeness` says how they stand to each other."""

from collections.abc import Set

from memory_tiered.text.index_text import terms


def share_in(wanted: Set[str], words: Set[str]) -> float:
    return len(wanted & words) / max(len(wanted), 1)


def overlap(a: Set[str], b: Set[str]) -> float:
    """The share of the smaller set that the other has too."""
    return share_in(*sorted((a, b), key=len))


def text_overlap(a: str, b: str) -> float:
    return overlap(set(terms(a)), set(terms(b)))
