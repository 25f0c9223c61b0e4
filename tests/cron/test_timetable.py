from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from cron.runner import Stage, due_stages, run_stages
from memory_tiered.errors import MemoryTieredError

SLOTS = ["harvest", "promote", "sync", "distill"]


class Nights:
    """A fake clock, and a scheduler that looks every ten minutes while the machine is awake."""

    def __init__(self, store):
        self.store = store
        self.ran = []
        self.failing = set()
        self.stages = [Stage(slot, self.work, slot) for slot in SLOTS]
        store.conn.execute("PRAGMA synchronous = OFF")
        store.clock = lambda: self.now

    def work(self, store, report):
        self.ran.append((report.stage, self.now.astimezone().strftime("%d %H:%M")))
        if report.stage in self.failing:
            raise MemoryTieredError("It broke.")

    def wake(self, time, hours=0):
        self.now, self.ran = datetime.fromisoformat(time).astimezone(), []
        end = self.now + timedelta(hours=hours)
        while self.now <= end:
            run_stages(self.store, due_stages(self.store, self.stages))
            self.now += timedelta(minutes=10)
        return self.ran

    def names(self, time, hours=0):
        return [name for name, _ in self.wake(time, hours)]


@pytest.fixture
def nights(store):
    return Nights(store)


def test_each_slot_runs_at_its_time(nights):
    nights.wake("2026-05-01 12:00")
    assert nights.wake("2026-05-01 12:10", 24) == list(
        zip(SLOTS, ["02 02:00", "02 03:00", "02 03:10", "02 04:00"], strict=True)
    )


@pytest.mark.parametrize("morning", ["2026-05-02 09:00", "2026-05-09 09:00"], ids=["asleep", "a week off"])
def test_missed_nights_are_made_up_once_and_in_order(nights, morning):
    nights.wake("2026-05-01 12:00")
    assert nights.names(morning, 12) == SLOTS


@pytest.mark.parametrize("evening", ["2026-03-28 20:00", "2026-10-24 20:00"], ids=["spring", "autumn"])
def test_daylight_saving_neither_skips_nor_repeats(nights, timezone, evening):
    timezone("Europe/Berlin")
    nights.wake(evening)
    assert nights.names(evening, 16) == SLOTS


@pytest.mark.parametrize(
    ("start", "end"), [("Asia/Tokyo", "America/Los_Angeles"), ("America/Los_Angeles", "Asia/Tokyo")]
)
def test_a_change_of_time_zone_gives_one_night_a_day(nights, timezone, start, end):
    timezone(start)
    nights.wake("2026-05-02 09:00")
    timezone(end)
    nights.wake("2026-05-02 20:00")
    assert nights.names("2026-05-02 20:10", 24) == SLOTS


def test_a_clock_that_was_years_ahead_does_not_stop_the_nights(nights):
    nights.wake("2031-01-01 12:00")
    assert nights.names("2026-05-01 12:00", 1) == SLOTS


def test_a_timetable_may_cross_midnight(nights, store):
    store.config = replace(store.config, schedule=dict(zip(SLOTS, ["23:30", "00:30", "00:40", "01:00"], strict=True)))
    nights.wake("2026-05-01 12:00")
    assert nights.names("2026-05-01 12:10", 24) == SLOTS


def test_a_failed_stage_holds_nothing_back_and_is_tried_again_ever_less_often(nights):
    nights.failing = {"promote"}
    assert nights.names("2026-05-01 09:00") == SLOTS
    assert 4 < nights.names("2026-05-01 09:10", 6).count("promote") < 9
    nights.failing = set()
    assert nights.names("2026-05-01 20:00", 1) == ["promote", "sync", "distill"]
