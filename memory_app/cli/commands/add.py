"""`memory-tiered add`."""

from typing import Any

import click

from memory_app.cli import common
from memory_tiered.editing import adding
from memory_tiered.lookup.showing import record
from memory_tiered.records.entries import LESSON_KINDS


@click.command("add")
@click.argument("text")
@click.option("--tier", type=click.Choice(["L2", "L3"], case_sensitive=False), default="L2", metavar="L2|L3")
@click.option("--kind", type=click.Choice([*LESSON_KINDS, "principle"], case_sensitive=False))
@click.option("--project", help="A project's name or folder. Without it, the entry holds everywhere.")
@click.option("--tag", "tags", multiple=True, help="May be given several times.")
@click.option("--since", metavar="DATE", help="The day from which it holds. Default: today.")
@click.option("--expires", metavar="DATE", help="The day on which it ends.")
@common.dry_run_option
@common.json_option
def command(text: str, project: str | None, dry_run: bool, as_json: bool, **details: Any) -> None:
    """Save a lesson or a principle."""
    store = common.open_store(create=True, dry_run=dry_run)
    added = adding.add_text(store, common.author(), text, project=project, **details)
    if not (project or added.entry.project) and adding.speaks_of_this_project(text):
        common.warn("It speaks of this project, but holds everywhere. To keep an entry to this one, add --project .")
    if common.author().is_kept_from(store, project):
        common.warn(f"This project is sealed, so the entry stays in it. To save to {project}, run this from outside.")
    common.finish_edit(store)
    if not added.is_new:
        common.warn(f"Already stored as {added.entry.id}, so nothing was added.")
    elif added.entry.expires and added.entry.expires <= store.today():
        common.warn(f"It expired on {added.entry.expires}, so it is kept only as the past.")
    for other in added.conflicts:
        common.warn(f"Warning: this may contradict {common.entry_line(other)}")
    if as_json:
        common.print_json(record(store, added.entry.id))
    else:
        common.say(common.entry_line(added.entry))
