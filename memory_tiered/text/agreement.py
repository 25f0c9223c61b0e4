"""Whether the words of two texts allow them to be one lesson.

A model puts "use X" close to "never use X", and port 80 close to port 8080. So closeness only suggests a repeat.
"""

from memory_tiered.text import likeness, rewording, statements
from memory_tiered.text.cleaning import language_of
from memory_tiered.text.statements import Statement

_EXACT = ("name", "number", "label", "scope", "value")  # what no rewording or translation changes
_ONE_WORD = 1.0
_ENOUGH_KNOWN = 3


def may_agree(a: str, b: str) -> bool:
    first, second = statements.read(a), statements.read(b)
    if bool(first.denied) != bool(second.denied) or first.denied & second.affirmed or second.denied & first.affirmed:
        return False
    if _names_more(first, second) or _names_more(second, first):
        return False
    if language_of(a) == language_of(b) and (
        _swaps_one_word(first, second) or rewording.is_altered(a, b) or rewording.is_extended(a, b)
    ):
        return False
    ours, theirs = _known(first), _known(second)
    if len(ours - theirs) == len(theirs - ours) == 1:  # one subject for another, in any two languages
        return False
    if len({_orders(first), _orders(second)} - {frozenset()}) > 1:
        return False
    return not likeness.opposed(a, b) and likeness.compare(a, b).relation != "conflict"


def is_translation(a: str, b: str) -> bool:
    """Whether texts in two languages have the same few of the words that the lexicon knows in both."""
    ours, theirs = (_known(statements.read(text)) for text in (a, b))
    return language_of(a) != language_of(b) and ours == theirs and len(ours) >= _ENOUGH_KNOWN


def _known(statement: Statement) -> set[str]:
    return {word.term for word in statement.words if word.role in ("same", "value", "order")}


def _names_more(a: Statement, b: Statement) -> bool:
    return any(word.role in _EXACT and word.term not in b.weights for word in a.words)


def _swaps_one_word(a: Statement, b: Statement) -> bool:
    """Someone who says a thing again in other words changes more than one of them."""
    own = (
        sum(word.weight for word in one.words if word.term not in other.weights and word.role != "weak")
        for one, other in ((a, b), (b, a))
    )
    return all(0 < weight <= _ONE_WORD for weight in own)


def _orders(statement: Statement) -> frozenset[str]:
    """Its "before" and "after", which the lexicon knows in each language."""
    return frozenset(word.term for word in statement.words if word.role == "order")
