"""The lessons that a session suggests, without a model."""

from collections.abc import Sequence

from memory_tiered.prose.exchanges import exchanges
from memory_tiered.transcript import Turn
from pipelines.promote.extract.findings import found_lessons
from pipelines.promote.extract.stated import stated_lessons
from pipelines.promote.proposals import Proposal


def propose(turns: Sequence[Turn]) -> list[Proposal]:
    session = exchanges(turns)
    return [*stated_lessons(session), *found_lessons(session)]
