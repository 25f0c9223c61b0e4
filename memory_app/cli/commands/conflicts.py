"""`memory-tiered conflicts`."""

import click

from memory_app.cli import common
from memory_tiered.lookup.showing import record
from memory_tiered.review import pairs


@click.command("conflicts")
@common.json_option
def command(as_json: bool) -> None:
    """List the pairs of entries that seem to contradict each other."""
    store = common.read_store()
    found = pairs.conflicts(store, inside=store.here())
    if as_json:
        common.print_json(
            [{"newer": record(store, pair.newer.id), "older": record(store, pair.older.id)} for pair in found]
        )
        return
    for pair in found:
        common.say(f"{common.entry_line(pair.newer)}\n{common.entry_line(pair.older)}\n")
    common.warn("Settle a pair with `end ID` or `change ID TEXT`." if found else "No conflicts.")
