"""A session as plain values: as every source hands it to the store, and its turns as the store gives them back."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Role = Literal["user", "assistant", "tool"]


@dataclass(slots=True)
class Message:
    """One thing said, or one failure.

    `key` is unique within the agent and outlives moves and rewrites of the transcript. A fork's
    copy of a message has the key of the original, which is how it is left out.

    The role `user` is only for the person's own words. The role `tool` is a failed call: the
    command on the first line, then what it printed.
    """

    key: str
    role: Role
    text: str
    time: str
    independent: bool = True  # False for what can never be evidence, such as a subagent's work
    resolved: bool = False  # a failed command that later succeeded
    sequel: tuple[str, ...] = ()  # commands that worked soon after a failure, the likeliest next try first


@dataclass(slots=True)
class Recall:
    """The agent read memory: by a search for `query`, or else by `show` or the prompt hook."""

    key: str
    time: str
    query: str | None
    entries: list[str]


@dataclass(slots=True)
class Session:
    """A session, or a piece of one: the store joins pieces with the same agent and id."""

    agent: str
    id: str
    messages: list[Message] = field(default_factory=list)
    folder: str | None = None
    visited: tuple[str, ...] = ()  # other working folders that it moved to, or each project that it names
    remote: str | None = None  # the git remote, where the transcript records it
    seen_remote: str | None = None  # the one that its commands showed, as "github.com/acme/api"
    checkouts: tuple[str, ...] = ()  # other folders that its commands showed to be of the same repository
    in_repository: bool | None = None  # None where the transcript does not say
    project: str | None = None  # a project named outright, as an inbox file may
    name: str = ""  # the agent's own title for the session
    headless: bool = False
    files: list[str] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)
    recalls: list[Recall] = field(default_factory=list)
    rewound: list[str] = field(default_factory=list)  # keys of messages, of any piece, that the person took back
    secrets: tuple[str, ...] = field(default=(), repr=False)  # that the transcript has named so far; never stored


class Turn(NamedTuple):  # a frozen dataclass takes five times as long to make, and a night makes each turn often
    id: str
    entry: str
    n: int
    key: str
    role: Role
    text: str
    time: str
    independent: bool = True
    resolved: bool = False
    sequel: tuple[str, ...] = ()


@dataclass(frozen=True)
class Citation:
    turn: str  # "L1-12.7"
    quote: str  # words that stand in that turn


class Summary(NamedTuple):
    title: str
    text: str
