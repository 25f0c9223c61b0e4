"""`memory-tiered restore`."""

import sys
from pathlib import Path

import click

import obsidian_sync
from cron.runner import night_lock
from memory_app.cli import common
from memory_app.install import rules
from memory_tiered.config import Config
from memory_tiered.errors import RefusedError
from memory_tiered.review import offering
from memory_tiered.transfer import restoring


@click.command("restore")
@click.argument("file", type=Path)
@click.option("--yes", is_flag=True, help="Do not ask.")
@common.dry_run_option
def command(file: Path, yes: bool, dry_run: bool) -> None:
    """Put a backup in the store's place. The store that it replaces is kept."""
    config = common.config()
    held = ", ".join(f"{count:,} {tier}" for tier, count in restoring.inspect(file).items()) or "no"
    common.say(f"{file} is sound, and holds {held} entries.")
    if dry_run:
        common.say("Dry run: nothing was changed.")
        return
    if not (yes or (sys.stdin.isatty() and click.confirm(f"Replace {config.db} with it?"))):
        raise RefusedError("Nothing was restored. Add --yes to replace the store.")
    config.db.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with night_lock(config, wait=0):
        kept = restoring.restore(config, file, _shown(config))
    store = common.open_store()
    common.finish_edit(store)
    common.say(f"Restored. The store that it replaced is kept as {kept}" if kept else "Restored.")
    if offered := offering.waiting(store):
        common.say(f"Your files show entries that it lacks ({offered}). `memory-tiered review` offers them back.")


def _shown(config: Config) -> restoring.Shown:
    try:
        ids = obsidian_sync.ids_shown(config) | rules.ids_shown(config)
    except (RefusedError, OSError):
        return restoring.Shown(is_complete=False)
    return restoring.Shown(ids, is_complete=obsidian_sync.is_mounted(config))
