"""`memory-tiered undo`."""

import click

from memory_app.cli import common
from memory_tiered.editing import undo


@click.command("undo")
@click.option("--night", required=True, metavar="DATE", help="The day on which the night ran.")
@common.dry_run_option
@common.json_option
def command(night: str, dry_run: bool, as_json: bool) -> None:
    """Take back the lessons, principles and rewrites of one night. Its archived sessions stay."""
    store = common.open_store(dry_run=dry_run)
    undone = undo.undo_night(store, night)
    common.finish_edit(store)
    groups = {"ended": undone.ended, "restored": undone.restored, "kept": undone.kept}
    if as_json:
        common.print_json({"night": undone.night} | {name: [e.id for e in found] for name, found in groups.items()})
        return
    headings = ("Ended", "Put back as they were", "Kept, because they were edited or confirmed since")
    here = store.here()
    for heading, found in zip(headings, groups.values(), strict=True):
        if found:
            common.say(f"{heading}:")
        for entry in found:
            common.say(f"  {common.entry_line(entry)}" if entry.visible_from(here) else f"  [{entry.id}] (sealed)")
    if not (undone.ended or undone.restored):
        common.say(f"Nothing is left to undo from {undone.night}.")
