"""`memory-tiered show`."""

import click

from memory_app.cli import common
from memory_query import records
from memory_tiered import opening
from memory_tiered.lookup.showing import in_full


@click.command("show")
@click.argument("entry_id", metavar="ID")
@common.json_option
def command(entry_id: str, as_json: bool) -> None:
    """Show an entry with its evidence, a session with its turns, or one turn."""
    with opening.for_search(common.config()) as store:
        found = in_full(store, entry_id)
    if as_json:
        common.print_json(found)
    else:
        common.say("\n".join(records.entry_lines(found)))
