"""What a session says is still to be done, and whether later work did it."""

from collections.abc import Sequence, Set

from memory_tiered import lazy
from memory_tiered.prose import cues
from memory_tiered.prose.cues import Cue
from memory_tiered.prose.exchanges import Exchange
from memory_tiered.prose.sentences import Sentence, sentences, size
from memory_tiered.text.index_text import terms
from memory_tiered.text.overlap import share_in

_MARKS = (Cue.UNFINISHED, Cue.DEFERRED)
_CLAUSE_END = lazy.regex(r"[，；]|[,;] (?:but |and |но |а )?| (?<=[一-鿿] )(?=[一-鿿])")
_EXCHANGES = 20  # the last ones
_READ = 1500  # characters of a reply
_LONGEST = 160
_MOST = 2
_COVERED = 0.5


def loose_ends(session: Sequence[Exchange]) -> list[str]:
    """What the person put off, and what either of them called unfinished at the end."""
    found: list[str] = []
    for exchange in session[-_EXCHANGES:]:
        is_last = exchange is session[-1]
        told = sentences(exchange.closings[0], _READ) if exchange.closings and (found or is_last) else []
        changes = " ".join(each.text for each in told if each.has(Cue.APPLIED, Cue.FINISHED) and not each.has(*_MARKS))
        done = set(terms(changes))
        found = [each for each in found if not is_covered(subject_of(each), done)]
        for said in (sentence for step in exchange.steps for sentence in step.sentences):
            # "The docs still need to be written" is an order, if the agent then writes them.
            if said.has(Cue.DEFERRED) or (is_last and not is_covered(subject_of(_left(said)), done)):
                found.append(_left(said))
        if is_last:
            theirs = set(terms(" ".join(found)))
            left = (_left(each) for each in told if not each.has(Cue.NARRATION))
            found += [each for each in left if not is_covered(subject_of(each), theirs)]
        found = list(dict.fromkeys(filter(None, found)))
    return found[-_MOST:]


def _left(whole: Sentence) -> str:
    """The clause that names what is left, if there is one."""
    if not whole.has(*_MARKS) or whole.asks or whole.introduces or whole.has(Cue.HEDGE):
        return ""
    for clause in _CLAUSE_END.split(whole.after(Cue.FILLER).text):
        names_it = cues.marks(clause, *_MARKS) and subject_of(clause) and size(clause) > 1
        if names_it and len(clause) <= _LONGEST and not cues.marks(clause, Cue.DANGLING, Cue.LEANS):
            return clause
    return ""


def subject_of(item: str) -> frozenset[str]:
    """The terms of an open item, less those that only say that it is open."""
    return frozenset(terms(cues.without(item, *_MARKS))) - _WHEN


def is_covered(subject: Set[str], work: Set[str]) -> bool:
    """One shared word is chance, unless the item has no other."""
    return share_in(subject, work) >= _COVERED and len(subject & work) >= min(len(subject), 2)


_WHEN = frozenset(terms("tomorrow later next week monday завтра потом позже"))
