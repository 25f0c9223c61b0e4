"""A lesson that a session suggests, before code has decided what becomes of it."""

from dataclasses import dataclass

from memory_tiered.transcript import Citation


@dataclass(frozen=True)
class Proposal:
    text: str
    kind: str
    origin: str
    citations: tuple[Citation, ...]
    lasting: bool  # a lesson at once; otherwise only when it recurs in an independent session
    personal: bool = False  # about the person and not the project, so it holds everywhere
    title: str = ""
    keywords: tuple[str, ...] = ()
    reworded: bool = False  # by a model, whose proposal is another than code's even in the same words
    short: str = ""
    triggers: tuple[str, ...] = ()
    overturns: bool = False  # the person's words plainly withdraw or correct something, so even a passing one reverses
