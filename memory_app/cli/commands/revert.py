"""`memory-tiered revert`."""

import click

from memory_app.cli import common
from memory_tiered.editing import edits


@click.command("revert")
@click.argument("entry_id", metavar="ID")
@click.argument("version", type=int)
@common.expect_option
@common.dry_run_option
@common.json_option
def command(entry_id: str, version: int, expect: int | None, dry_run: bool, as_json: bool) -> None:
    """Go back to an earlier version. This also brings back an ended or merged entry."""
    common.edit(
        lambda store: edits.revert(store, entry_id, version, expect=expect),
        "Reverted",
        dry_run=dry_run,
        as_json=as_json,
    )
