"""The commands that each run one of the four timed stages, with those that go along with it."""

import click

from memory_app.cli import common
from memory_app.cli.running import exit_if_failed, print_reports, run
from memory_app.night.stages import stages_of


def _slot_command(slot: str, summary: str) -> click.Command:
    @click.command(slot, help=summary)
    @common.dry_run_option
    @common.json_option
    def command(dry_run: bool, as_json: bool) -> None:
        common.speak()
        store = common.open_store(create=slot == "harvest", dry_run=dry_run)
        reports = run(store, stages_of(slot), quiet=as_json)
        print_reports(reports, dry_run=dry_run, as_json=as_json)
        exit_if_failed(reports)

    return command


harvest = _slot_command("harvest", "Read new transcripts into L1 session summaries.")
promote = _slot_command("promote", "Turn what sessions teach into L2 lessons.")
sync = _slot_command("sync", "Bring the Obsidian folder and the rule files up to date.")
distill = _slot_command("distill", "Group lessons into L3 principles, then review and back up.")
