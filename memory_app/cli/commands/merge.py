"""`memory-tiered merge`."""

import click

from memory_app.cli import common
from memory_tiered.editing import edits


@click.command("merge")
@click.argument("entry_id", metavar="ID")
@click.argument("other_id", metavar="OTHER_ID")
@common.expect_option
@common.dry_run_option
@common.json_option
def command(entry_id: str, other_id: str, expect: int | None, dry_run: bool, as_json: bool) -> None:
    """Two entries say the same. The first is kept, and takes the evidence of the second."""
    common.edit(
        lambda store: edits.merge(store, entry_id, other_id, expect=expect), "Merged", dry_run=dry_run, as_json=as_json
    )
