"""Making a stage's calls side by side, within the night's limits, and giving up in good time."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from memory_tiered.records import runs
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.models import replies
from pipelines.models.backends import open_backends, reader_of
from pipelines.models.base import Backend, ModelError, NotReadyError, Reply, Request
from pipelines.models.process import stop_calls
from pipelines.models.replies import S

T = TypeVar("T")

_TRIES = 2
_FAILURES_IN_A_ROW = 3
_LONGEST_PAUSE_SECONDS = 300  # a server that asks for more is left alone until the next run
_RESERVED_SHARE = 0.1  # of the calls, once for merging and once for principles
_DISTILL_SHARE_OF_TIME = 0.2


@dataclass
class Answer(Generic[S]):
    """`waiting`: the backend is not ready. `refused`: trying again would not help. `unusable`: it sent nonsense."""

    state: Literal["answered", "waiting", "failed", "refused", "unusable"] = "waiting"
    reply: S | None = None
    error: str = ""
    tries: int = 0
    received: list[Reply] = field(default_factory=list)


@dataclass
class _Line:
    """One backend, and how it has fared. It stops alone, and its requests go to no other."""

    name: str
    call: Backend
    was_asked: bool = False
    has_answered: bool = False
    failures: int = 0
    stopped: threading.Event = field(default_factory=threading.Event)


class Caller:
    def __init__(self, store: Store, report: Report, *, for_principles: bool) -> None:
        self.report = report
        self.dry_run = store.dry_run
        self.settings = store.config.model
        self._lines = {name: _Line(name, call) for name, call in open_backends(store.config).items()}
        cap = self.settings.max_calls_per_night
        self.reserve = math.ceil(cap * _RESERVED_SHARE) if cap >= 3 else 0
        self._store, self._stage = store, "distill" if for_principles else "promote"
        # Trying an unfinished stage again is still the same night.
        last = runs.latest_runs(store).get(self._stage)
        self._spent = _spent_tonight(store, self._stage) if last and last.outcome != "done" else 0
        self._spend(0)
        self.calls_left = cap - self._spent - (_spent_tonight(store, "promote") if for_principles else self.reserve)
        share = _DISTILL_SHARE_OF_TIME if for_principles else 1 - _DISTILL_SHARE_OF_TIME
        self.deadline = time.monotonic() + 60 * self.settings.max_minutes_per_night * share
        self.is_waiting = False
        self._previewed = 0
        self._lock = threading.Lock()

    @property
    def has_answered(self) -> bool:
        """Whether calls get through to every backend that was asked, so that a failure lies with its request."""
        asked = [line for line in self._lines.values() if line.was_asked]
        return bool(asked) and all(line.has_answered for line in asked)

    def takes(self, agent: str | None) -> bool:
        """Whether any backend may see this agent's sessions. None stands for merging and principles."""
        return reader_of(self.settings, agent) in self._lines

    def ask(self, shape: type[S], jobs: Iterable[tuple[T, Request]], *, keep: int = 0) -> Iterator[tuple[T, Answer[S]]]:
        """Answers in the order of `jobs`, until a limit is reached. `keep` calls are left for later.

        A job that no backend takes, or whose backend has stopped, is passed over.
        """
        running: deque[tuple[T, _Line, Request, Future[Answer[S]]]] = deque()
        with ThreadPoolExecutor(self.settings.parallel_calls) as pool:
            try:
                for job, request in jobs:
                    if all(line.stopped.is_set() for line in self._lines.values()):
                        break
                    line = self._lines.get(reader_of(self.settings, request.agent))
                    if not line or line.stopped.is_set():
                        continue
                    if not self._take_call(keep):
                        break
                    running.append((job, line, request, pool.submit(self._answer, line, request, shape, keep)))
                    if len(running) >= self.settings.parallel_calls:
                        yield self._collect(*running.popleft())
                while running:
                    yield self._collect(*running.popleft())
            finally:
                if running:  # interrupted: the calls' processes must not outlive the night
                    for line in self._lines.values():
                        line.stopped.set()
                    stop_calls()

    def _spend(self, calls: int) -> None:
        self._spent += calls
        self._store.set_state(f"calls.{self._stage}", f"{self._store.today()} {self._spent}")

    def _take_call(self, keep: int) -> bool:
        with self._lock:
            allowed = self.calls_left > keep and time.monotonic() < self.deadline
            self.calls_left -= allowed
            return allowed

    def _answer(self, line: _Line, request: Request, shape: type[S], keep: int) -> Answer[S]:
        answer = Answer[S]()
        if self.dry_run:
            return answer
        while (pause := self._try(line, request, shape, answer)) is not None and answer.tries < _TRIES:
            if pause > min(_LONGEST_PAUSE_SECONDS, self.deadline - time.monotonic()):
                line.stopped.set()
            if line.stopped.wait(pause) or not self._take_call(keep):
                break
        return answer

    def _try(self, line: _Line, request: Request, shape: type[S], answer: Answer[S]) -> float | None:
        """One call. Returns how long to pause before another, or None if no other is called for."""
        answer.tries += 1
        try:
            reply = line.call(request, max(1, min(self.settings.timeout_seconds, self.deadline - time.monotonic())))
        except NotReadyError:
            answer.state = "waiting"
            return None
        except ModelError as error:
            answer.state, answer.error = "failed" if error.retry else "refused", str(error)
            if not error.retry:
                line.stopped.set()
            return error.wait or 1.0
        answer.received.append(reply)
        parsed = replies.parse(reply.text, shape)
        if parsed is None:
            answer.state, answer.error = "unusable", "Its reply was cut off, or was not the JSON asked for."
            return 0.0
        answer.state, answer.reply = "answered", parsed
        return None

    def _collect(self, job: T, line: _Line, request: Request, future: Future[Answer[S]]) -> tuple[T, Answer[S]]:
        answer = future.result()
        if self.dry_run:
            self._preview(line, request)
            return job, answer
        self._count(request, answer)
        line.was_asked = True
        if answer.state == "answered":
            line.has_answered, line.failures = True, 0
        else:
            self.report.outcome = "unfinished"
        if answer.state not in ("answered", "waiting"):
            self._note_failure(line, answer.error)
        return job, answer

    def _note_failure(self, line: _Line, error: str) -> None:
        line.failures += 1
        if line.failures >= _FAILURES_IN_A_ROW:
            line.stopped.set()
        problem = f"The model failed, so this was done without it and will be tried again at the next run. {error}"
        if problem not in self.report.problems:
            self.report.problem(problem)

    def _count(self, request: Request, answer: Answer[S]) -> None:
        counts = self.report.counts
        if answer.state == "waiting":
            counts["requests pending"] += 1
            self.is_waiting = True
            return
        counts["model calls"] += answer.tries
        counts["calls not answered"] += answer.tries - len(answer.received)
        self._spend(len(answer.received))  # a call that got no answer costs nothing
        for reply in answer.received:
            if reply.input_tokens is None or reply.output_tokens is None:
                counts["tokens (estimated)"] += _tokens_in(request.system + request.prompt + reply.text)
            else:
                counts["tokens"] += reply.input_tokens + reply.output_tokens

    def _preview(self, line: _Line, request: Request) -> None:
        text = f"{request.system}\n\n{request.prompt}"
        self.report.counts["calls that would be made"] += 1
        self.report.counts["tokens (estimated)"] += _tokens_in(text)
        self._previewed += 1
        self.report.previews.append(f"=== Call {self._previewed} to {line.name}: {len(text):,} characters\n{text}")


def _tokens_in(text: str) -> int:
    return len(text.encode(errors="replace")) // 4


def _spent_tonight(store: Store, stage: str) -> int:
    day, _, calls = (store.state(f"calls.{stage}") or "").partition(" ")
    return int(calls) if day == store.today() else 0
