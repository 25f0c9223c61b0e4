"""`memory-tiered end`."""

import click

from memory_app.cli import common
from memory_tiered.editing import edits


@click.command("end")
@click.argument("entry_id", metavar="ID")
@common.expect_option
@common.dry_run_option
@common.json_option
def command(entry_id: str, expect: int | None, dry_run: bool, as_json: bool) -> None:
    """It no longer holds. It stays in the history."""
    common.edit(lambda store: edits.end(store, entry_id, expect=expect), "Ended", dry_run=dry_run, as_json=as_json)
