"""What a model answers about a session, and about the night's proposals."""

from typing import Annotated, Literal

from pydantic import OnErrorOmit

from memory_tiered.records.entries import LessonKind
from pipelines.models.replies import ANY_CASE, Shape, Text


class Outline(Shape):
    title: Text = ""
    asked: Text = ""
    done: Text = ""
    corrected: Text = ""
    failed: Text = ""
    ended: Text = ""
    open: Text = ""


class Cited(Shape):
    turn: int
    quote: Text = ""


class ProposedLesson(Shape):
    evidence: list[OnErrorOmit[Cited]] = []
    text: Text = ""
    title: Text = ""
    kind: Annotated[LessonKind, ANY_CASE]
    origin: Annotated[Literal["said", "observed", "inferred"], ANY_CASE]
    lasting: bool = False
    scope: Annotated[Literal["project", "person"], ANY_CASE]
    keywords: list[OnErrorOmit[Text]] = []


class SessionReply(Shape):
    summary: Outline
    lessons: list[OnErrorOmit[ProposedLesson]]


class Comparison(Shape):
    proposal: Text = ""
    relation: Annotated[Literal["new", "same", "refines", "conflicts"], ANY_CASE]
    other: Text = ""
    text: Text = ""


class MergeReply(Shape):
    verdicts: list[OnErrorOmit[Comparison]]
