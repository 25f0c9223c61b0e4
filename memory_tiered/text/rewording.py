"""Whether a text surely repeats another, or may be the same sentence with its sense changed.

No list of opposites is complete, so any word that only one of them has may be the one that turns it round.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher

from memory_tiered.text import likeness, statements
from memory_tiered.text.statements import Statement, Word

_MOST_CHANGED = 2.0  # by weight


@dataclass(frozen=True)
class _Core:
    """The words that carry a text, and before each of them and at the end, the minor ones."""

    words: tuple[Word, ...]
    minor: tuple[frozenset[str], ...]

    @property
    def terms(self) -> list[str]:
        return [word.term for word in self.words]

    @property
    def joints(self) -> dict[tuple[str, str], frozenset[str]]:
        return dict(zip(zip(["", *self.terms], [*self.terms, ""], strict=True), self.minor, strict=True))

    @property
    def frame(self) -> list[tuple[bool, str, int]]:
        """Its build, whatever words fill it."""
        return [(word.role == "order", word.lead, word.clause - self.words[0].clause) for word in self.words]


def is_repeat(a: str, b: str) -> bool:
    """Whether they differ only in synonyms, minor words, a phrase that moved, a reason or a rejected alternative."""
    relation = likeness.compare(a, b).relation
    if relation in ("same", "conflict"):
        return relation == "same"
    ours, theirs = _cores(a, b)
    said = [sorted((word.term, word.denied) for word in core.words) for core in (ours, theirs)]
    if len(ours.words) < 2 or said[0] != said[1] or likeness.opposed(a, b):
        return False
    terms = ours.terms
    return any(terms[cut:] + terms[:cut] == theirs.terms for cut in range(len(terms))) and not _is_turned(ours, theirs)


def is_altered(a: str, b: str) -> bool:
    """Whether one is the other with something else in one place, as "long" for "short", or with roles exchanged."""
    first, second = statements.read(a), statements.read(b)
    # "Use X for A" and "never use X for B" differ in two ways, and go well together.
    if likeness.differ_in_subject(first, second) or bool(first.denied) != bool(second.denied):
        return False
    ours, theirs = _cores(a, b)
    if sorted(ours.terms) == sorted(theirs.terms):
        return _is_turned(ours, theirs)
    changes = _changes(ours, theirs)
    if len(changes) != 1:
        return False
    gone, come, is_swap = changes[0]
    kept = sum(word.weight for word in ours.words) - gone
    is_small = max(gone, come) <= min(kept, _MOST_CHANGED) and gone + come < _MOST_CHANGED * 2
    # What is put in front governs the rest, as in "skip tagging". What is added further on is more often a detail.
    return is_small and (is_swap or ours.terms[:1] != theirs.terms[:1])


def is_extended(a: str, b: str) -> bool:
    """Whether one has every word of the other and more, which may be a detail or "it is a mistake to"."""
    ours, theirs = (set(core.terms) for core in _cores(a, b))
    return ours < theirs or theirs < ours


def _cores(a: str, b: str) -> tuple[_Core, _Core]:
    first, second = statements.read(a), statements.read(b)
    return _core(first, second), _core(second, first)


def _core(statement: Statement, other: Statement) -> _Core:
    words: list[Word] = []
    minor: list[set[str]] = [set()]
    for word in statement.words:
        if word.aside or _is_rejected(word, statement, other):
            continue
        minor[-1].update(word.little)
        if word.role == "weak":
            minor[-1].add(word.term)
        else:
            words.append(word)
            minor.append(set())
    minor[-1].update(statement.ending)
    return _Core(tuple(words), tuple(map(frozenset, minor)))


def _is_rejected(word: Word, statement: Statement, other: Statement) -> bool:
    """Whether it is the "npm" of "use pnpm, not npm", where the other text rejects nothing and does not name it."""
    clause = [each for each in statement.words if each.clause == word.clause]
    return (
        word.clause != statement.words[0].clause
        and not (other.denied or statement.words[0].denied)
        and all(each.denied and each.term not in other.weights for each in clause)
    )


def _is_turned(a: _Core, b: _Core) -> bool:
    """Whether the same words say something else: "opt in" and "opt out", or "A calls B" and "B calls A"."""
    theirs = b.joints
    if any(minor - theirs[at] and theirs[at] - minor for at, minor in a.joints.items() if at in theirs):
        return True
    return a.terms != b.terms and a.frame == b.frame


def _changes(a: _Core, b: _Core) -> list[tuple[float, float, bool]]:
    """For each place where they differ, the weight that each has there, and whether both have something."""
    changes = []
    for tag, start, end, other_start, other_end in SequenceMatcher(None, a.terms, b.terms, False).get_opcodes():
        if tag != "equal":
            gone, come = a.words[start:end], b.words[other_start:other_end]
            ours, theirs = (
                frozenset[str]().union(*minor)
                for minor in (a.minor[start : end + 1], b.minor[other_start : other_end + 1])
            )
            is_swap = bool(gone or ours - theirs) and bool(come or theirs - ours)
            changes.append((sum(word.weight for word in gone), sum(word.weight for word in come), is_swap))
    return changes
