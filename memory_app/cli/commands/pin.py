"""`memory-tiered pin`."""

import click

from memory_app.cli import common
from memory_tiered.editing import edits


@click.command("pin")
@click.argument("entry_id", metavar="ID")
@common.expect_option
@common.dry_run_option
@common.json_option
def command(entry_id: str, expect: int | None, dry_run: bool, as_json: bool) -> None:
    """Rank an entry higher, and keep the night from changing it."""
    common.edit(
        lambda store: edits.set_pinned(store, entry_id, True, expect=expect), "Pinned", dry_run=dry_run, as_json=as_json
    )
