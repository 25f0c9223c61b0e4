"""Telling where a forgotten text lives on: by the words and phrases that nothing else in the store has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from memory_query.tokens import is_unspaced
from memory_tiered.text import index_text
from memory_tiered.text.splitting import split

Phrase = tuple[str, ...]


def terms(text: str) -> list[str]:
    """As the index holds them, so that every form of a word counts as that word."""
    return index_text.body_and_aliases(text)[0].split()


def telling(words: Iterable[str]) -> set[str]:
    """Those that are long enough to give something away."""
    return {word for word in words if len(word) >= (2 if is_unspaced(word) else 3)}


def only_in(words: Iterable[str], kept_bodies: Iterable[str]) -> frozenset[str]:
    """Those of `words` that none of the index's `kept_bodies` has."""
    left = telling(words)
    for body in kept_bodies:
        if not left:
            break
        left.difference_update(body.split())
    return frozenset(left)


def phrases_only_in(texts: Iterable[str], kept_bodies: Iterable[str]) -> frozenset[Phrase]:
    left = {phrase for words in map(terms, texts) for phrase in _runs(words, 3) or _runs(words, 2)}
    for body in kept_bodies if left else ():
        left.difference_update(_phrases(body.split()))
    return frozenset(left)


def _runs(words: Sequence[str], size: int) -> set[Phrase]:
    return {tuple(words[start : start + size]) for start in range(len(words) - size + 1)}


def _phrases(words: Sequence[str]) -> Iterable[Phrase]:
    return chain(pairwise(words), zip(words, words[1:], words[2:], strict=False))


@dataclass(frozen=True)
class Marks:
    words: frozenset[str]
    phrases: frozenset[Phrase] = frozenset()

    def found_in(self, text: str) -> bool:
        words = terms(text)
        return not (self.words.isdisjoint(words) and self.phrases.isdisjoint(_phrases(words)))

    def cut(self, text: str) -> str:
        """The text without each sentence that holds a mark."""
        return "".join(self.unmarked(split(text))).strip()

    def unmarked(self, texts: Iterable[str]) -> list[str]:
        return [text for text in texts if not self.found_in(text)]
