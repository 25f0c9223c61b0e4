"""How two texts stand to each other."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from memory_tiered.text import statements
from memory_tiered.text.statements import Statement, Word

Relation = Literal["same", "conflict", "similar", "unrelated"]

_RELATED = 0.15  # below this overlap, two texts are not looked at further
_SIMILAR = 0.6
_LOOSELY_SIMILAR = 0.48  # enough where the shared words are many
_MANY_SHARED = 2.5
_ONE_WORD = 1.3  # with a weak one beside it
_SAME_SUBJECT = 0.6
_LONG = 40  # words; longer texts make many statements, and must be nearly equal to be compared at all
_NEARLY_EQUAL = 0.85


class Likeness(NamedTuple):
    """Texts that are "same" are safe to merge unasked. "similar" ones may be the same lesson in other words."""

    relation: Relation
    score: float  # from 0 to 1: how much of their words the texts share


def compare(a: str, b: str) -> Likeness:
    first, second = statements.read(a), statements.read(b)
    if first.wording == second.wording and (first.wording or a.strip() == b.strip()):
        return Likeness("same", 1.0)
    score = round(_score(first.weights, second.weights), 3)
    if _differ_by_negator(first, second):
        return Likeness("conflict", score)
    is_long = min(len(first.words), len(second.words)) > _LONG
    if score < (_NEARLY_EQUAL if is_long else _RELATED) or differ_in_subject(first, second):
        return Likeness("unrelated", score)
    if _contradict(first, second):
        return Likeness("conflict", score)
    shared = _shared(first, second)
    enough = _LOOSELY_SIMILAR if shared >= _MANY_SHARED else _SIMILAR if shared > _ONE_WORD else _NEARLY_EQUAL
    if score >= enough and not _opposed(first, second) and not _differ_in_name(first, second):
        return Likeness("similar", score)
    return Likeness("unrelated", score)


def opposed(a: str, b: str) -> bool:
    """Whether one denies what the other affirms, or they give other values. For texts known to share a subject."""
    first, second = statements.read(a), statements.read(b)
    return _opposed(first, second) or _is_ban(first) != _is_ban(second) or _chose_otherwise(first, second)


def _opposed(a: Statement, b: Statement) -> bool:
    is_denied = _differ_by_negator(a, b) or _hinges_clash(a, b) or _denies(a, b) or _denies(b, a)
    return is_denied or bool(_rival_values(a, b)) or _reversed(a, b)


def _differ_by_negator(a: Statement, b: Statement) -> bool:
    return bool(a.skeleton) and a.skeleton == b.skeleton and a.negators != b.negators


def _hinges_clash(a: Statement, b: Statement) -> bool:
    """Whether one says "X before Y" and the other "never X before Y"."""
    if not a.hinge or not b.hinge or a.hinge.word != b.hinge.word or a.hinge.denied == b.hinge.denied:
        return False
    sides = (
        (a.words[: a.hinge.place], b.words[: b.hinge.place]),
        (a.words[a.hinge.place :], b.words[b.hinge.place :]),
    )
    return all(
        max(_covered(ours, {word.term for word in theirs}), _covered(theirs, {word.term for word in ours})) >= 0.7
        for ours, theirs in sides
    )


def _is_ban(statement: Statement) -> bool:
    """Whether the text only says what not to do."""
    opening = [word for word in statement.words if word.clause == statement.words[0].clause]
    return any(word.denied for word in opening) and not any(
        word.lead == "chooser" and not word.denied for word in statement.words
    )


def _score(a: dict[str, float], b: dict[str, float]) -> float:
    total = sum(a.values()) + sum(b.values())
    return sum(a[term] + b[term] for term in a.keys() & b.keys()) / total if total else 0.0


def _shared(a: Statement, b: Statement) -> float:
    return sum(min(a.weights[term], b.weights[term]) for term in sorted(a.weights.keys() & b.weights.keys()))


def _meet_by_chance(a: Statement, b: Statement) -> bool:
    """Whether all that they share is one ordinary word, and one of them goes on to say much else."""
    is_telling = any(
        word.role in ("name", "value") and word.term in a.weights and word.term in b.weights
        for word in (*a.words, *b.words)
    )
    return _shared(a, b) <= _ONE_WORD and not is_telling and _score(a.weights, b.weights) < _LOOSELY_SIMILAR


def _covered(words: Iterable[Word], terms: Iterable[str]) -> float:
    """The share of `words`, by weight, that is among `terms`."""
    weights = {word.term: word.weight for word in words}
    return sum(weights.get(term, 0) for term in terms) / sum(weights.values()) if weights else 0.0


def _own(a: Statement, b: Statement) -> list[Word]:
    """What `a` has and `b` lacks."""
    return [word for word in a.words if word.term not in b.weights and not word.aside and word.role != "weak"]


def differ_in_subject(a: Statement, b: Statement) -> bool:
    """Staging and production, or service 12 and service 13."""
    ours, theirs = (
        {word.family for word in _own(one, other) if word.role in ("scope", "label")} for one, other in ((a, b), (b, a))
    )
    return bool(ours & theirs) or _numbered_apart(a, b)


def _numbered_apart(a: Statement, b: Statement) -> bool:
    """In "lane 3 holds 40", the first number names the thing and the second is its value."""
    ours, theirs = ([word for word in statement.words if word.role == "number"] for statement in (a, b))
    if len(ours) < 2 or len(theirs) < 2 or ours[0].term == theirs[0].term or ours[0].clause != ours[1].clause:
        return False
    return all(
        first.family == "count" and first.term.isdigit() and not first.lead and 0 < statement.words.index(first) <= 2
        for statement, first in ((a, ours[0]), (b, theirs[0]))
    )


def _swaps(a: Statement, b: Statement) -> list[tuple[Word, Word]]:
    """Pairs of different words that stand in the same place, values aside."""
    ours, theirs = _gaps(a, b), _gaps(b, a)
    return [(ours[place], theirs[place]) for place in ours if place in theirs]


def _gaps(a: Statement, b: Statement) -> dict[tuple[str, str], Word]:
    """The first word of each stretch that only `a` has, under the shared words on either side of it."""
    gaps: dict[tuple[str, str], Word] = {}
    before, stretch = "", None
    for word in a.words:
        if word.aside or word.role == "weak" or (word.is_value and word.term not in b.weights):
            continue
        if word.term in b.weights:
            if stretch:
                gaps[before, word.term] = stretch
            before, stretch = word.term, None
        else:
            stretch = stretch or word
    return gaps | ({(before, ""): stretch} if stretch else {})


def _differ_in_name(a: Statement, b: Statement) -> bool:
    """Whether two texts that agree are still about different things."""
    ours, theirs = _own(a, b), _own(b, a)
    if any(word.role == "name" for word in ours) and any(word.role == "name" for word in theirs):
        return True
    # Someone who says a thing again in other words changes more than one of them.
    is_one_swap = all(0 < sum(word.weight for word in own) <= 1 for own in (ours, theirs))
    return (is_one_swap and bool(_swaps(a, b))) or (bool(ours and theirs) and _share_a_frame(a, b))


def _share_a_frame(a: Statement, b: Statement) -> bool:
    """Whether the texts are one sentence with its blanks filled in differently. A rewording moves words as well."""
    if len(a.wording) != len(b.wording):
        return False
    blanks = [(one, other) for one, other in zip(a.wording, b.wording, strict=True) if one != other]
    return not any(one in b.wording or other in a.wording for one, other in blanks)


def _contradict(a: Statement, b: Statement) -> bool:
    if _reversed(a, b) or _hinges_clash(a, b):
        return True
    if _chose_otherwise(a, b) or _named_otherwise(a, b) or _other_version(a, b):
        return True
    if _denies(a, b) or _denies(b, a):
        # A different word at the start narrows the subject: "paid orders are final", "draft orders are not".
        swapped = any(one.denied != other.denied or _come_first(a, one, b, other) for one, other in _swaps(a, b))
        return not swapped and not _meet_by_chance(a, b) and _subject_overlap(a, b, set()) >= _SAME_SUBJECT
    disputed = _rival_values(a, b)
    if _versioned(a) - b.weights.keys() or _versioned(b) - a.weights.keys():
        disputed -= {"count"}  # one of the numbers belongs to a thing that the other text does not name
    return bool(disputed) and not _swaps(a, b) and _subject_overlap(a, b, disputed) >= _SAME_SUBJECT


def _come_first(a: Statement, one: Word, b: Statement, other: Word) -> bool:
    return one is a.words[0] and other is b.words[0] and not (one.denied or other.denied)


def _subject_overlap(a: Statement, b: Statement, disputed: set[str]) -> float:
    """How much of the shorter text's subject the other has. A little is taken off if that one says much more."""
    ours, theirs = (
        [word for word in statement.words if word.family not in disputed and not word.aside] for statement in (a, b)
    )
    if not ours and not theirs:
        return 1.0
    shares = sorted((_covered(ours, b.weights), _covered(theirs, a.weights)))
    if not ours or not theirs:
        return float(len(ours) + len(theirs) <= 2)
    return 0.7 * shares[1] + 0.3 * shares[0]


def _rival_values(a: Statement, b: Statement) -> set[str]:
    """The families in which each text has a value that the other does not allow."""
    ours, theirs = (
        [word for word in statement.words if word.is_value and not word.denied and not word.aside]
        or [word for word in statement.words if word.role == "number" and not word.aside]
        for statement in (a, b)
    )
    return _unmatched(ours, theirs) & _unmatched(theirs, ours)


def _unmatched(values: list[Word], others: list[Word]) -> set[str]:
    # Python 3.12 and Python 3.12.4 agree.
    given = {other.term for other in others}
    series = {start for term in given for start in _starts(term)}
    return {value.family for value in values if value.term not in series and given.isdisjoint(_starts(value.term))}


def _starts(term: str) -> list[str]:
    return [*accumulate(term.split(".")[:4], "{}.{}".format), term]


def _denies(a: Statement, b: Statement) -> bool:
    """Whether a clause of `a` denies something that `b` affirms."""
    for clause in {word.clause for word in a.words if word.denied and not word.aside}:
        phrase = [word for word in a.words if word.clause == clause and word.term in a.denied]
        # In "never do that in tests", the tests are only the place.
        if any(word.term in b.denied for word in phrase) or (_own(b, a) and _is_only_place(phrase, b)):
            continue
        stated = [word for word in b.words if not word.aside]
        if _covered(phrase, {word.term for word in stated}) >= 0.7:
            return True
        if phrase and phrase[0].term in b.affirmed and _covered(stated, a.weights) >= 0.9:
            return True
    return False


def _is_only_place(phrase: list[Word], other: Statement) -> bool:
    places = {word.term for word in other.words if word.lead in ("placer", "scoper")}
    return bool(phrase) and phrase[0].lead in ("placer", "scoper") and phrase[0].term in places


def _reversed(a: Statement, b: Statement) -> bool:
    """Another order: "lint before tests" against "tests before lint", or against "lint after tests"."""
    ours, theirs = _sequence(a), _sequence(b)
    if not ours or not theirs:
        return False
    return _score(ours[0], theirs[1]) >= 0.8 and _score(ours[1], theirs[0]) >= 0.8


def _sequence(statement: Statement) -> tuple[dict[str, float], dict[str, float]] | None:
    """What comes earlier and what later, if the text is "X before Y" or "X after Y"."""
    place = next((place for place, word in enumerate(statement.words) if word.role == "order"), 0)
    if not place or statement.words[place].clause != statement.words[place - 1].clause:
        return None
    left, right = ({w.term: w.weight for w in side} for side in (statement.words[:place], statement.words[place + 1 :]))
    # Chinese puts the word after its event: 提交前 is "before committing".
    left_first = (statement.words[place].term == "before") != statement.is_chinese
    is_denied = statement.hinge is not None and statement.hinge.denied
    return (left, right) if left_first != is_denied else (right, left)


def _chose_otherwise(a: Statement, b: Statement) -> bool:
    """Whether the texts differ in just one thing, and that is what they choose: "use X for Y", "use Z for Y"."""
    swaps = _swaps(a, b)
    if len(swaps) != 1 or _rival_values(a, b) - {"count"}:
        return False
    one, other = swaps[0]
    sizes = [sum(word.weight for word in _own(x, y) if not word.denied) for x, y in ((a, b), (b, a))]
    if one.denied or other.denied or max(sizes) > 2 or _covered(a.words, b.weights) < 0.3:
        return False
    if _has_one_answer(a, b, one):
        return True
    leads = {one.lead, other.lead}
    are_names = one.role == other.role == "name"
    return (leads == {"chooser"} and (are_names or max(sizes) <= 1)) or (
        are_names and leads <= {"chooser", "placer", "target"}
    )


def _named_otherwise(a: Statement, b: Statement) -> bool:
    """Whether the texts say one thing in any order of words, but choose differently named tools, places or people."""
    ours, theirs = ([word for word in _own(x, y) if not word.denied] for x, y in ((a, b), (b, a)))
    if not (ours and theirs) or any(word.role != "name" for word in (*ours, *theirs)) or a.denied & b.denied:
        return False
    leads = {ours[0].lead, theirs[0].lead}
    is_passive = leads == {"chooser", ""} and a.words[0].term != b.words[0].term
    return (is_passive or leads <= {"chooser", "placer", "target"}) and _score(a.weights, b.weights) >= 0.4


def _other_version(a: Statement, b: Statement) -> bool:
    """Whether short texts give other versions of one named thing, and nothing sets them apart."""
    extra = min(sum(word.weight for word in _own(x, y) if not word.is_value) for x, y in ((a, b), (b, a)))
    return bool(_versioned(a) & _versioned(b)) and "count" in _rival_values(a, b) and not extra


def _versioned(statement: Statement) -> set[str]:
    """The names that a number directly follows, as in "Python 3.12"."""
    return {
        name.term
        for name, number in pairwise(statement.words)
        if name.role in ("name", "scope", "value") and number.family == "count" and not (number.lead or number.denied)
    }


def _has_one_answer(a: Statement, b: Statement, word: Word) -> bool:
    """Whether `word`, which only `a` has, says who is in charge of a thing or where someone lives."""
    return any(
        each is word and (after == "owner" or before == "reside") for (before, after), each in _gaps(a, b).items()
    )
