"""`memory-tiered backup`."""

import click

from memory_app.cli import common
from memory_tiered.storage import backups
from memory_tiered.transfer import restoring


@click.command("backup")
@click.option("--list", "only_list", is_flag=True, help="List the backups instead.")
@common.dry_run_option
@common.json_option
def command(only_list: bool, dry_run: bool, as_json: bool) -> None:
    """Make a verified copy of the store, and print its path."""
    config, label = common.config(), restoring.label_now("manual")
    files = backups.existing(config) if only_list else [backups.path_for(config, label)]
    if not only_list:
        store = common.read_store(dry_run=dry_run)
        if dry_run:
            common.warn("Dry run: nothing was changed.")
        else:
            restoring.save_copy(store, label)
            backups.rotate(config, store.today())
    if as_json:
        common.print_json([str(file) for file in files])
    else:
        common.say("\n".join(map(str, files)) or "There are no backups yet.")
