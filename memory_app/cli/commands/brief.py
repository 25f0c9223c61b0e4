"""`memory-tiered brief`."""

from datetime import date, timedelta

import click

from memory_app.cli import common
from memory_tiered.clock import read_day
from memory_tiered.errors import RefusedError
from memory_tiered.records import runs
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from obsidian_sync.report import printed
from pipelines.harvest.stage import harvest

_DAYS_AGO = {"today": 0, "yesterday": 1}


@click.command("brief")
@click.argument("when", metavar="[DATE]", default="today")
@click.option("--week", is_flag=True, help="The whole week, Monday to Sunday, that holds the day.")
@click.option("--full", is_flag=True, help="Add the sessions, the new lessons and the searches that found nothing.")
@common.json_option
def command(when: str, week: bool, full: bool, as_json: bool) -> None:
    """Print today's report so far, or that of DATE."""
    store = common.read_store()
    days = printed.period(_day(store, when), week=week)
    harvests = runs.stage_runs(store, "harvest")
    if days[0] <= store.today() and not (harvests and days[-1] < harvests[0].night):
        store = _with_new_sessions()
    if as_json:
        common.print_json(printed.as_data(store, days))
    else:
        common.say(printed.as_text(store, days, full=full))


def _day(store: Store, when: str) -> str:
    if when.lower() in _DAYS_AGO:
        return str(date.fromisoformat(store.today()) - timedelta(days=_DAYS_AGO[when.lower()]))
    day = read_day(when)
    if not "1971" < day < "9000":
        raise RefusedError(f"{day} is out of range. Check the year.")
    return day


def _with_new_sessions() -> Store:
    """A throwaway copy of the store, with the work done since the last night. Reading never writes."""
    copy = common.read_store(dry_run=True)
    harvest(copy, Report("harvest"))
    return copy
