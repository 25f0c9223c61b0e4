"""`memory-tiered list`."""

import click

from memory_app.cli import common
from memory_tiered.lookup.showing import record
from memory_tiered.records import entries


@click.command("list")
@click.option("--tier", type=click.Choice(entries.TIERS, case_sensitive=False), metavar="L1|L2|L3")
@common.json_option
def command(tier: str | None, as_json: bool) -> None:
    """List the current entries."""
    store = common.read_store()
    found = entries.current(store, tier, inside=store.here())
    if as_json:
        common.print_json([record(store, entry.id) for entry in found])
        return
    for entry in found:
        common.say(common.entry_line(entry))
    if not found:
        common.warn("No entries.")
