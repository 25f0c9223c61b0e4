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
@common.json_option
def command(file: Path, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Put a backup in the store's place. The store that it replaces is kept."""
    config = common.config()
    held = restoring.inspect(file)
    say = common.warn if as_json else common.say
    counted = ", ".join(f"{count:,} {tier}" for tier, count in held.items()) or "no"
    say(f"{file} is sound, and holds {counted} entries.")
    kept, offered = None, 0
    if dry_run:
        say("Dry run: nothing was changed.")
    elif yes or (sys.stdin.isatty() and click.confirm(f"Replace {config.db} with it?", err=as_json)):
        kept, offered = _restore(config, file)
        say(f"Restored. The store that it replaced is kept as {kept}" if kept else "Restored.")
    else:
        raise RefusedError("Nothing was restored. Add --yes to replace the store.")
    if offered:
        say(f"Your files show entries that it lacks ({offered}). `memory-tiered review` offers them back.")
    if as_json:
        common.print_json({"entries": held, "restored": not dry_run, "kept": kept and str(kept), "offered": offered})


def _restore(config: Config, file: Path) -> tuple[Path | None, int]:
    """Where the old store is kept, and how many entries the review offers back."""
    config.db.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with night_lock(config, wait=0):
        kept = restoring.restore(config, file, _shown(config))
    store = common.open_store()
    common.finish_edit(store)
    common.warn_of_unlisted_seals(store, "backup")
    return kept, offering.waiting(store)


def _shown(config: Config) -> restoring.Shown:
    try:
        ids = obsidian_sync.ids_shown(config) | rules.ids_shown(config)
    except (RefusedError, OSError):
        return restoring.Shown(is_complete=False)
    return restoring.Shown(ids, is_complete=obsidian_sync.is_mounted(config))
