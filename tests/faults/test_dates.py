"""Dates at the ends of the calendar, and a clock that is wrong for a night."""

import json
from datetime import date, timedelta

import pytest

from memory_app.health import doctor
from memory_app.hook import nights
from memory_tiered.storage import backups
from memory_tiered.transfer import restoring
from obsidian_sync.night_status import last_night
from tests.support.vault import Vault

ZONES = ["Asia/Shanghai", "America/Los_Angeles"]
FREEZE = "Deploys are frozen for the sale"


def in_days(days):
    return str(date.today() + timedelta(days=days))


@pytest.mark.parametrize("day", ["9999-12-31", "0001-01-01", "9999-12-31T23:59:59-12:00", "0001-01-01T00:00+14:00"])
def test_nothing_dates_from_the_ends_of_the_calendar(cli, day):
    cli("add", "Invoices are numbered by year")
    assert "1900 to 2999" in cli("add", FREEZE, "--since", day, code=1).stderr
    assert "1900 to 2999" in cli("change", "L2-1", FREEZE, "--since", day, code=1).stderr
    cli("run")
    assert [entry["text"] for entry in cli.json("list")] == ["Invoices are numbered by year"]


@pytest.mark.parametrize("zone", ZONES)
def test_a_far_date_in_an_import_touches_only_its_own_line(world, cli, write, timezone, zone):
    timezone(zone)
    lines = [
        {"text": FREEZE, "expires": "9999-12-31T23:59:59Z"},
        {"text": "Redis runs on the app host", "date": "9999-12-31T23:59:59Z"},
        {"text": "Kafka retains events for a week", "date": "0001-01-01T00:00:00Z"},
        {"text": "Invoices are numbered by year"},
    ]
    printed = cli("import", "jsonl", write("notes.jsonl", "\n".join(map(json.dumps, lines))))
    assert (printed.stdout + printed.stderr).count("1900 to 2999") == 2
    assert [(each.text, each.expires) for each in world.lessons()] == [(FREEZE, None), (lines[3]["text"], None)]
    world.whole_night()


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("day", ["9999-12-31", "0001-01-01"])
def test_a_far_date_that_is_already_stored_fails_no_night(world, timezone, zone, day):
    timezone(zone)
    world.learn(FREEZE, date=day)
    world.add("Invoices are numbered by year", tier="L1")
    world.store.conn.execute("UPDATE entries SET date = ?", (day,))
    world.whole_night()
    assert FREEZE in Vault(world).read("L2-1")


@pytest.mark.parametrize("wrong", [3650, 200])
def test_an_entry_and_the_backups_recover_with_the_clock(world, query, wrong):
    world.move_to(in_days(-2))
    entry = world.pin(world.add(FREEZE, expires=in_days(30)).id)
    world.add("The office is shut for repairs", expires=in_days(-1))
    world.whole_night()
    world.move_to(in_days(wrong))
    world.whole_night()
    assert world.lessons() == []
    assert nights.is_overdue(world.store.conn)

    world.move_to(in_days(0))
    world.add("Invoices are numbered by year")
    world.whole_night()
    back = world.get(entry.id)
    assert (back.status, back.pinned, back.date, back.expires) == ("current", True, entry.date, entry.expires)
    assert world.get("L2-2").status == "ended"
    assert FREEZE in query("search", "frozen").stdout
    assert FREEZE in query("search", "frozen", "--as-of", in_days(-1)).stdout
    assert f"memory-{in_days(0)}.db" in doctor.about_store(world.store.config, "").remedy
    assert last_night(world.store).day == in_days(0)
    if wrong > 365:
        assert Vault(world).mentions(in_days(wrong)[:4] + "-W") == []
    assert +world.night("age")["age"].counts == {}

    world.move_to(in_days(30))
    world.night("age")
    assert world.get(entry.id).status == "ended"


def test_a_clock_that_is_behind_brings_nothing_back_and_costs_one_backup(world):
    world.move_to("2026-03-01")
    world.add(FREEZE, expires="2026-03-03")
    for day in range(2, 10):
        world.move_to(f"2026-03-{day:02}")
        world.talk(f"day-{day}", "Rename the helper.")  # a store that stays as it is gets no daily backup
        world.night("harvest", "age", "backup")
    world.move_to("2016-01-01")
    world.night("age", "backup")
    assert world.lessons() == []
    assert len(backups.existing(world.store.config)) >= 8
    assert backups.existing(world.store.config)[-1].name == "memory-2026-03-09.db"


def test_a_clock_that_is_behind_does_not_date_the_sessions(world):
    world.move_to("2026-03-01")
    world.night("harvest")
    for wrong, day in (("2016-01-01", "2026-03-02"), ("2016-01-02", "2026-03-03")):
        world.talk(day, f"Tidy the report of {day}.", "Done.", day=day)
        world.move_to(wrong)
        world.night("harvest")
    assert [session.date for session in world.entries("L1")] == ["2026-03-02", "2026-03-03"]


def test_a_backup_made_by_hand_after_the_night_is_the_newest(world):
    world.add(FREEZE)
    world.night("backup")
    by_hand = restoring.save_copy(world.store, restoring.label_now("manual"))
    assert backups.existing(world.store.config)[-1] == by_hand
