"""`memory-tiered save`: how a plugin that runs inside an agent saves."""

import sys

import click

from memory_app.cli import common
from memory_tiered.editing import adding
from memory_tiered.editing.author import Author
from memory_tiered.lookup.showing import record


@click.command("save", hidden=True)
@click.option("--agent", required=True, metavar="NAME")
@common.dry_run_option
def command(agent: str, dry_run: bool) -> None:
    """Save standard input as an inferred lesson, and print the entry as JSON."""
    text = sys.stdin.read().removeprefix("\ufeff").replace("\r\n", "\n")
    store = common.open_store(create=True, dry_run=dry_run)
    added = adding.add_text(
        store, Author("agent", agent.lower()), text, local=adding.speaks_of_this_project(text), origin="inferred"
    )
    common.finish_edit(store)
    common.print_json(record(store, added.entry.id))
