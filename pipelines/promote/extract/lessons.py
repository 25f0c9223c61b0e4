"""The lessons that a session suggests without a model: the person's own sentences, where they are clear alone."""

from collections.abc import Sequence

from memory_tiered.prose.sentences import terms
from memory_tiered.prose.standing import Remark, remarks
from memory_tiered.text.overlap import overlap
from memory_tiered.transcript import Turn
from pipelines.promote.proposals import Proposal

_SAME_RULE = 0.65  # the share of terms that two wordings have in common
_OFFER = 600  # characters at the end of a reply, where an agent lays out a choice


def propose(turns: Sequence[Turn]) -> list[Proposal]:
    kept: list[Proposal] = []
    previous: list[Proposal] = []
    reply = ""
    for turn in turns:
        if turn.independent and turn.role == "assistant":
            reply = turn.text[-_OFFER:]
        elif turn.independent and turn.role == "user":
            current = [_proposal(each, reply) for each in remarks(turn) if each.is_clear]
            kept += [each for each in previous if not _is_taken_back(each, current)]
            previous, reply = current, ""
    return kept + previous


def _proposal(remark: Remark, reply: str) -> Proposal:
    lasting = remark.is_stated and not _is_choice(remark, reply)
    origin = "said" if lasting or remark.overturns else "inferred"
    return Proposal(
        remark.text, remark.kind, origin, remark.citations, lasting, remark.is_personal, overturns=remark.overturns
    )


def _is_choice(remark: Remark, reply: str) -> bool:
    """As "I prefer green" is, after "Blue or green?"."""
    asks = "?" in reply or "？" in reply
    return (
        remark.kind == "preference" and asks and 2 * len(terms(remark.text) & terms(reply)) >= len(terms(remark.text))
    )


def _is_taken_back(lesson: Proposal, later: Sequence[Proposal]) -> bool:
    """As "Always use port 8080" is by "No wait, always use port 9090"."""
    corrections = (each for each in later if each.lasting and each.overturns)
    return any(overlap(terms(lesson.text), terms(each.text)) >= _SAME_RULE for each in corrections)
