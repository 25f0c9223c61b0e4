"""Finding which short texts are about the same thing, without comparing every pair."""

import heapq
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import Generic, TypeVar

from memory_tiered.text.index_text import terms

K = TypeVar("K", bound=Hashable)
Vector = dict[str, float]

# A term in more texts than this tells little, and following it would make the work quadratic.
_MOST_TEXTS_PER_TERM = 60
_WORTH_COMPARING = 0.1
_MOST_COMPARED = 12
# Any lesson may say these, whatever it is about.
_EMPTY = frozenset(
    terms(
        "always never instead must need use fix fixed cause added removed changed error failed"
        " 原因 解决 需要 使用 导致 一定 不要 всегда никогда вместо нужно причина решение ошибка"
    )
)
_LINK_MARK = "@ "  # no term holds a space
_LINK_WEIGHT = 0.35  # what the same links add to the cosine of two texts


def cosine(a: Vector, b: Vector) -> float:
    return sum(a[term] * b[term] for term in sorted(a.keys() & b.keys()))


def centre(vectors: Iterable[Vector]) -> Vector:
    total: Vector = defaultdict(float)
    for vector in vectors:
        for term, weight in vector.items():
            total[term] += weight
    return _unit(total)


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector.values()) or 1
    return {term: weight / length for term, weight in vector.items()}


def _terms(text: str) -> list[str]:
    # Interned, or each vector would hold its own copy of every term.
    return [sys.intern(term) for term in dict.fromkeys(terms(text)) if not term.isdigit() and term not in _EMPTY]


class Related(Generic[K]):
    """Texts by name, as vectors in which a rare term weighs more than a common one."""

    def __init__(self, texts: Mapping[K, str], terms_of: Callable[[str], Collection[str]] = _terms) -> None:
        self._terms_of = terms_of
        split = {name: terms_of(text) for name, text in texts.items()}
        self._frequency = Counter(term for found in split.values() for term in found)
        self._size = len(texts)
        self._holders: dict[str, list[K]] = defaultdict(list)
        self.vectors: dict[K, Vector] = {}
        for name, found in split.items():
            self._file(name, self._weigh(found))

    def add(self, name: K, text: str) -> None:
        self.remove(name)
        self._file(name, self.vector(text))

    def link(self, name: K, close: Collection[str]) -> None:
        """Add the texts that are close to this one in meaning to its terms. Its words weigh no less for that."""
        words = self.vectors[name]
        linked = {_LINK_MARK + other: math.sqrt(_LINK_WEIGHT / len(close)) for other in close}
        self.remove(name)
        self._file(name, words | linked)

    def remove(self, name: K) -> None:
        for term in self.vectors.pop(name, ()):
            self._holders[term].remove(name)

    def vector(self, text: str) -> Vector:
        return self._weigh(self._terms_of(text))

    def near(self, vector: Vector, least: float, limit: int) -> list[tuple[K, float]]:
        """The closest texts with a cosine of at least `least`, closest first."""
        scores: dict[K, float] = defaultdict(float)
        for term, weight in vector.items():
            for name in self._holders.get(term, [])[-_MOST_TEXTS_PER_TERM:]:
                scores[name] += weight * self.vectors[name][term]
        return heapq.nlargest(limit, (pair for pair in scores.items() if pair[1] >= least), key=lambda pair: pair[1])

    def close_to(self, text: str) -> list[K]:
        """The few that are worth comparing with a text."""
        return [name for name, _ in self.near(self.vector(text), _WORTH_COMPARING, _MOST_COMPARED)]

    def _weigh(self, found: Collection[str]) -> Vector:
        # The constant keeps a small store from treating every shared term as a common one.
        return _unit({term: math.log((self._size + 20) / max(1, self._frequency[term])) for term in found})

    def _file(self, name: K, vector: Vector) -> None:
        self.vectors[name] = vector
        for term in vector:
            self._holders[term].append(name)


def is_link(term: str) -> bool:
    return term.startswith(_LINK_MARK)
