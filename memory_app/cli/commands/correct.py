"""`memory-tiered correct`."""

import click

from memory_app.cli import common
from memory_tiered.editing import edits


@click.command("correct")
@click.argument("entry_id", metavar="ID")
@click.argument("text")
@common.expect_option
@common.dry_run_option
@common.json_option
def command(entry_id: str, text: str, expect: int | None, dry_run: bool, as_json: bool) -> None:
    """It was wrong. The old text is never given as the past."""
    common.edit(
        lambda store: edits.correct(store, entry_id, text, expect=expect), "Corrected", dry_run=dry_run, as_json=as_json
    )
