"""Which stages are due. Schedulers only ask this often; it alone knows the times.

Everything is reckoned on the wall clock, by the day of a slot's last occurrence. So an hour that
daylight saving skips or repeats, a week asleep and a change of time zone all come to one run.
"""

from datetime import datetime, time, timedelta
from itertools import takewhile

from memory_tiered.clock import days_between
from memory_tiered.records import runs
from memory_tiered.storage.store import Store

_PROMPT_RETRIES = 3
_FIRST_PAUSE = timedelta(minutes=15)
_LONGEST_PAUSE = timedelta(hours=4)
_DAYS_A_ZONE_CAN_GO_BACK = 2


def last_occurrence(store: Store, slot: str) -> datetime:
    now = store.clock().astimezone().replace(tzinfo=None)
    today = datetime.combine(now.date(), time.fromisoformat(store.config.schedule[slot]))
    return today if today <= now else today - timedelta(days=1)


def next_night(store: Store) -> datetime:
    """When the next night starts, on the wall clock."""
    return last_occurrence(store, next(iter(store.config.schedule))) + timedelta(days=1)


def due_slots(store: Store, stage_names: dict[str, list[str]]) -> list[str]:
    """Of the slots in `stage_names`, those that are owed, and each later one that has to see their work."""
    due: list[str] = []
    for slot, names in stage_names.items():
        follows = any(last_occurrence(store, earlier) <= last_occurrence(store, slot) for earlier in due)
        if follows or (_is_owed(store, slot) and not any(_is_pausing(store, name) for name in names)):
            due.append(slot)
    return due


def mark(store: Store, slot: str, occurrence: datetime, *, done: bool) -> None:
    store.set_state(f"night.{slot}", occurrence.date().isoformat() if done else "")


def _is_owed(store: Store, slot: str) -> bool:
    done = store.state(f"night.{slot}")
    if not done:
        return True
    behind = days_between(done, last_occurrence(store, slot).isoformat())
    # Far ahead means that the clock was wrong when it last ran.
    return behind > 0 or behind < -_DAYS_A_ZONE_CAN_GO_BACK


def _is_pausing(store: Store, stage: str) -> bool:
    """A stage that keeps failing is tried ever less often, and afresh on each new day."""
    failures = list(
        takewhile(lambda run: run.outcome != "done" and run.night == store.today(), runs.stage_runs(store, stage))
    )
    if len(failures) < _PROMPT_RETRIES:
        return False
    pause = min(_FIRST_PAUSE * 2 ** min(len(failures) - _PROMPT_RETRIES, 10), _LONGEST_PAUSE)
    return timedelta() <= store.clock() - datetime.fromisoformat(failures[0].finished) < pause
