"""`memory-tiered uninstall`."""

from pathlib import Path

import click

from cron import schedulers
from cron.job import Job
from memory_app.cli import common, outcomes
from memory_app.install import commands, uninstaller
from memory_app.install.outcome import FileChange, Outcome
from memory_tiered.config import AGENTS, Config
from memory_tiered.errors import MemoryTieredError


@click.command("uninstall")
@click.argument("agents", nargs=-1, metavar="[AGENT]...", type=click.Choice(AGENTS, case_sensitive=False))
@click.option("--all", "every", is_flag=True, help="Every agent, and the schedule. Only the memory is left.")
@click.option("--project", metavar="FOLDER", help="Remove only the rule in this project.")
@common.dry_run_option
@common.json_option
def command(agents: tuple[str, ...], every: bool, project: str | None, dry_run: bool, as_json: bool) -> None:
    """Remove what `install` added, and nothing else."""
    common.speak()
    if bool(agents) == every:
        raise click.UsageError("Name an agent, or give --all.")
    config = common.config()
    folder = None if project is None else Path(project).expanduser()
    done = uninstaller.uninstall(config, list(dict.fromkeys(agents or AGENTS)), folder, dry_run=dry_run)
    if every and not folder:
        done.append(_remove_schedule(config, dry_run))
        if not dry_run and not any(outcome.problems for outcome in done):
            commands.remove_launchers(config)
            config.pause_marker.unlink(missing_ok=True)
    if every:
        done = [outcome for outcome in done if outcome != Outcome(outcome.agent)]
    if not (done or as_json):
        common.say("Nothing is installed.")
    outcomes.finish(done, "nothing to remove", dry_run=dry_run, as_json=as_json)


def _remove_schedule(config: Config, dry_run: bool) -> Outcome:
    try:
        names = schedulers.remove_all(config, dry_run=dry_run)
    except MemoryTieredError as error:
        return Outcome("schedule", problems=[str(error)])
    # The job's file holds variables, so its text is not shown.
    return Outcome("schedule", [FileChange(Job(config).file, "", None, (f"the job in {name}",)) for name in names])
