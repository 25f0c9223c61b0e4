"""`memory-tiered unpin`."""

import click

from memory_app.cli import common
from memory_tiered.editing import edits


@click.command("unpin")
@click.argument("entry_id", metavar="ID")
@common.expect_option
@common.dry_run_option
@common.json_option
def command(entry_id: str, expect: int | None, dry_run: bool, as_json: bool) -> None:
    """Take the pin off an entry."""
    common.edit(
        lambda store: edits.set_pinned(store, entry_id, False, expect=expect),
        "Unpinned",
        dry_run=dry_run,
        as_json=as_json,
    )
