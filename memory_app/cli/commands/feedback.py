"""`memory-tiered feedback`."""

import click

from memory_app.cli import common
from memory_tiered.editing import edits


@click.command("feedback")
@click.argument("entry_id", metavar="ID")
@click.argument("verdict", type=click.Choice(["helped", "outdated"], case_sensitive=False))
@common.expect_option
@common.dry_run_option
@common.json_option
def command(entry_id: str, verdict: edits.Verdict, expect: int | None, dry_run: bool, as_json: bool) -> None:
    """Say that an entry helped or was outdated, which raises or lowers its trust."""
    common.edit(
        lambda store: edits.give_feedback(store, entry_id, verdict, expect=expect),
        "Noted",
        dry_run=dry_run,
        as_json=as_json,
    )
