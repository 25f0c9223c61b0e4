"""A way round in words. They are ours and the commands', so nothing that an error says can become an order."""

from collections.abc import Sequence

from memory_tiered.words import words_for
from pipelines.promote.walls.ways import Way, is_plain_word

_EXAMPLE = 6  # words


def worded(sightings: Sequence[Way], language: str) -> str:
    """One way round, from each time that it was taken."""
    way = sightings[0]
    text: str = words_for("entries", language)["walls"][way.change]
    return text.format(command=way.command, word=way.word, cure=" ".join([way.cure, *_shared_words(sightings)]))


def _shared_words(sightings: Sequence[Way]) -> list[str]:
    """What the command had every time. The rest belonged to one task."""
    shown: list[str] = []
    for word in sightings[0].example:
        is_shared = is_plain_word(word) and all(word in each.example for each in sightings)
        if is_shared or shown[-1:] != ["…"]:
            shown.append(word if is_shared else "…")
    return shown[:_EXAMPLE]
