"""When the last night ran and how it went, in terms that a second night on the same day does not change."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import dropwhile, takewhile
from typing import NamedTuple

from memory_tiered.records import runs, sessions
from memory_tiered.storage.store import Store


class Night(NamedTuple):
    day: str
    time: str
    failed: list[str]  # stages
    troubled: list[str]  # stages that left something undone; their words may name a sealed project, so stay out


@dataclass(frozen=True)
class Unread:
    """The sessions that no model has read."""

    count: int
    has_backend: bool


def unread(store: Store) -> Unread:
    return Unread(sessions.count_awaiting_model(store), store.config.model.backend != "none")


def out_of_step(store: Store) -> Sequence[tuple[str, str, str | None]]:
    """Each machine that has not been in step with the hub for a day: its name, since when, and why if that is known."""
    if not store.config.hub_link.exists():
        return ()
    from memory_tiered.hub.standing import lags

    return [(lag.machine, lag.since, lag.reason) for lag in lags(store)]


def last_night(store: Store) -> Night | None:
    """A night begins with its harvest. The sync is left out, since a page that it wrote shows that it worked."""
    stages = [run for run in runs.stage_runs(store) if run.stage != "sync"]
    day = next((run.night for run in stages if run.stage == "harvest"), None)
    if day is None:
        return None
    # By their order too, since an older night may have run with the clock ahead.
    first = len(list(takewhile(lambda run: run.stage != "harvest" or run.night == day, stages)))
    since = list(dropwhile(lambda run: run.night != day, reversed(stages[:first])))
    started = next(run.started for run in since if run.stage == "harvest")
    failed = [stage for stage, run in {run.stage: run for run in since}.items() if run.outcome == "failed"]
    troubled = {run.stage: None for run in since if run.problems and run.outcome != "failed"}
    return Night(day, f"{datetime.fromisoformat(started).astimezone():%H:%M}", failed, list(troubled))
