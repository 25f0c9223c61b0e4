"""Work for a model, in a form that a backend and the agent in front of the person can both be given."""

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from typing import Any, Generic

from memory_tiered.records import projects, sessions
from memory_tiered.records.entries import Entry
from memory_tiered.records.sessions import StoredSession
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.models.base import Request
from pipelines.models.replies import S

# What a request shows, by id: enough to check its reply in another process. It holds no text.
About = dict[str, Any]


@dataclass(frozen=True)
class Task:
    about: About
    request: Request


@dataclass(frozen=True)
class Scope:
    """What one reader may be shown, and how much of it at a time."""

    size: int  # of the stored text in one request
    only: Set[str | None] | None = None  # the projects whose work it is given, if not all
    takes: Callable[[str | None], bool] = lambda _: True  # an agent's sessions, or with None the rest of the work
    by_agent: bool = False  # no request mixes two agents' sessions

    def has(self, store: Store, session: StoredSession) -> bool:
        is_wanted = self.only is None or session.project in self.only
        return is_wanted and sessions.may_leave(store, session)

    def shows(self, store: Store, entry: Entry) -> bool:
        return (self.only is None or entry.project in (None, *self.only)) and projects.may_send(store, entry, "model")

    def covers(self, store: Store, project: str | None) -> bool:
        return (self.only is None or project in (None, *self.only)) and projects.may_leave(store, project)

    def reader_of(self, session: StoredSession) -> str | None:
        return session.agent if self.by_agent else None


@dataclass(frozen=True)
class Errand(Generic[S]):
    """One kind of request. `tasks` gives those that can be asked now, side by side, and leaves out the `busy` ids.

    `accept` checks a reply and stores what holds. A task may be answered twice or late, so it stores only what is
    still awaited.
    """

    name: str
    shape: type[S]
    tasks: Callable[[Store, Report, Scope, Set[str]], Iterator[Task]]
    accept: Callable[[Store, Report, About, S], None]


def size_of(text: str) -> int:
    """In bytes, which follow tokens across languages better than characters do."""
    return len(text.encode(errors="replace"))
