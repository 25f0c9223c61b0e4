"""`memory-tiered history`."""

import click

from memory_app.cli import common
from memory_tiered.clock import local_day
from memory_tiered.lookup import showing
from memory_tiered.records import entries
from memory_tiered.records.entries import Version


@click.command("history")
@click.argument("entry_id", metavar="ID")
@common.json_option
def command(entry_id: str, as_json: bool) -> None:
    """Show every version of an entry, oldest first."""
    store = common.read_store()
    if as_json:
        common.print_json(showing.history(store, entry_id))
        return
    for version in entries.history(store, entries.look_up(store, entry_id, follow=False).id):
        made = f"{local_day(version.recorded)} {version.action} by {version.actor}"
        common.say(f"v{version.version}  {made}; {_standing(version)}")
        common.say("    " + version.text.replace("\n", "\n    "))


def _standing(version: Version) -> str:
    if version.merged_into:
        return f"merged into {version.merged_into}"
    if version.status != "current":
        return f"ended on {version.date}"
    if version.until is None:
        return f"holds since {version.date}" + (f", until {version.expires}" if version.expires else "")
    return f"held from {version.date} until {version.until}" if version.date < version.until else "replaced"
