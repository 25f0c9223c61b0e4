"""`memory-tiered pause` and `resume`."""

import click

from memory_app.cli import common
from memory_tiered.files import write_if_changed


@click.command()
@common.dry_run_option
@common.json_option
def pause(dry_run: bool, as_json: bool) -> None:
    """Silence the hooks and the scheduled nights until `resume`."""
    done = (
        "Paused: no hook and no scheduled night runs until `memory-tiered resume`. Search still works.\n"
        "What you say to an agent meanwhile is harvested after that."
    )
    _set_paused(True, done, "Already paused.", dry_run, as_json)


@click.command()
@common.dry_run_option
@common.json_option
def resume(dry_run: bool, as_json: bool) -> None:
    """Let the hooks and the scheduled nights run again after `pause`."""
    _set_paused(False, "Resumed: the hooks and the scheduled nights run again.", "It was not paused.", dry_run, as_json)


def _set_paused(paused: bool, done: str, unchanged: str, dry_run: bool, as_json: bool) -> None:
    marker = common.config().pause_marker
    changed = marker.exists() != paused
    if dry_run:
        common.warn("Dry run: nothing was changed.")
    elif paused:
        write_if_changed(marker, b"")
    else:
        marker.unlink(missing_ok=True)
    if as_json:
        common.print_json({"paused": paused, "changed": changed})
    else:
        common.say(done if changed else unchanged)
