"""The loop that turns one transcript's records into sessions and problems."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from memory_tiered.clock import read_time
from memory_tiered.transcript import Session
from pipelines.harvest.sources.base import Problem, unreadable
from pipelines.harvest.sources.draft import PIECE_SIZE, Draft
from pipelines.harvest.sources.records import Records
from pipelines.harvest.sources.values import Record

MAX_PROBLEMS = 20


class BadRecordError(Exception):
    """A record cannot be used. The message completes "line 7 ...", and quotes nothing."""


class Reader(ABC):
    """One pass over one transcript. Each format supplies `feed`."""

    def __init__(self, agent: str, path: Path, name: str = "") -> None:
        self.path = path
        self.name = name or str(path)
        self.draft = Draft(agent)
        self.understood = False  # a record held a message in a form that is known
        self.puzzled = False  # a record was of no known kind

    @abstractmethod
    def feed(self, record: Record, /) -> None: ...

    def pieces(self, last: bool) -> list[Session]:
        return self.draft.take(last) if last or self.draft.size >= PIECE_SIZE else []

    def read(self, records: Records) -> Iterator[Session | Problem]:
        problems = 0
        try:
            self.draft.fallback_time = read_time(self.path.stat().st_mtime) or "1971-01-01T00:00:00Z"
            for item in records:
                problem = item if isinstance(item, Problem) else self._try(*item)
                del item  # it may be large, and the next is about to be parsed
                if problem:
                    problems += 1
                    if problems <= MAX_PROBLEMS:
                        yield problem
                elif self.draft.skipped:
                    return
                elif pieces := self.pieces(last=False):
                    yield from pieces
        except OSError as error:
            yield unreadable(self.name, error)
        yield from self.pieces(last=True)
        if problems > MAX_PROBLEMS:
            yield Problem(f"{self.name} has {problems - MAX_PROBLEMS} more records that were skipped.")
        if self.puzzled and not self.understood:
            yield Problem(
                f"{self.name} is in an unknown format: no {self.draft.header.agent} message was recognised. "
                "Check the agent named under 'sources:', or upgrade memory-tiered."
            )

    def _try(self, place: str, record: Record) -> Problem | None:
        try:
            self.feed(record)
        except BadRecordError as error:
            return Problem(f"{self.name}, {place}, {error} and was skipped.")
        except RecursionError:
            return Problem(f"{self.name}, {place}, is nested too deeply and was skipped.")
        return None
