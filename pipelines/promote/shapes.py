"""What a model answers about sessions, about what recurs in them, about their days, and about the night's proposals."""

from typing import Annotated, Literal

from memory_tiered.records.entries import LessonKind
from pipelines.models.replies import ANY_CASE, Shape, Text


class Outline(Shape):
    session: int = 1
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
    evidence: list[Cited] = []
    text: Text = ""
    short: Text = ""
    title: Text = ""
    kind: Annotated[LessonKind, ANY_CASE]
    origin: Annotated[Literal["said", "observed", "inferred"], ANY_CASE]
    lasting: bool = False
    scope: Annotated[Literal["project", "person"], ANY_CASE]
    paths: list[Text] = []
    commands: list[Text] = []
    errors: list[Text] = []
    keywords: list[Text] = []


class SessionsReply(Shape):
    lessons: list[ProposedLesson]
    summaries: list[Outline]


class Repeat(Shape):
    lesson: Text
    evidence: list[Cited] = []


class HabitsReply(Shape):
    lessons: list[ProposedLesson]
    repeats: list[Repeat] = []


class WrittenLine(Shape):
    session: int
    part: Annotated[Literal["done", "solved", "open"], ANY_CASE]
    text: Text = ""
    waits: bool = False
    closed_in: int = 0


class DayReport(Shape):
    report: int = 1
    lines: list[WrittenLine] = []


class Closing(Shape):
    item: int
    closed_in: int = 0


class ReportsReply(Shape):
    reports: list[DayReport]
    closed: list[Closing] = []


class Comparison(Shape):
    proposal: Text = ""
    relation: Annotated[Literal["new", "same", "refines", "conflicts"], ANY_CASE]
    other: Text = ""
    text: Text = ""
    short: Text = ""


class MergeReply(Shape):
    verdicts: list[Comparison]
