"""`memory-tiered change`."""

import click

from memory_app.cli import common
from memory_tiered.editing import edits


@click.command("change")
@click.argument("entry_id", metavar="ID")
@click.argument("text")
@click.option("--since", metavar="DATE", help="The day from which the new text holds. Default: today.")
@common.expect_option
@common.dry_run_option
@common.json_option
def command(entry_id: str, text: str, since: str | None, expect: int | None, dry_run: bool, as_json: bool) -> None:
    """It was true and now differs. The old text stays as the past."""
    common.edit(
        lambda store: edits.change(store, entry_id, text, since=since, expect=expect),
        "Changed",
        dry_run=dry_run,
        as_json=as_json,
    )
