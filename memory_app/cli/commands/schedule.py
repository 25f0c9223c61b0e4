"""`memory-tiered schedule`."""

import sys

import click

from cron import environment, schedulers, timetable
from cron.job import Job
from memory_app.cli import common
from memory_app.night import probe, scheduling
from memory_tiered.text.cleaning import printable


@click.group("schedule", invoke_without_command=True)
@common.json_option
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """Have the night run by itself."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(show, as_json=as_json)


@command.command()
@click.option("--scheduler", type=click.Choice(list(schedulers.SCHEDULERS)), help="Default: this system's own.")
@click.option("--wait/--no-wait", default=None, help="Wait for a test run by the scheduler. Default: at a terminal.")
@common.dry_run_option
@common.json_option
def install(scheduler: str | None, wait: bool | None, dry_run: bool, as_json: bool) -> None:
    """Add the job to cron, systemd, launchd or the Windows Task Scheduler."""
    common.speak()
    job = Job(common.config())
    scheduler = scheduler or schedulers.native()
    files, say = schedulers.SCHEDULERS[scheduler].render(job), common.warn if as_json else common.tell
    for place, text in files.items():
        click.echo(printable(f"--- {place}\n{text}"), err=as_json)
    say(f"--- {job.file}, which only you can read, holds {', '.join(environment.needed(job.config))}\n")
    problems = None
    if dry_run:
        say("Dry run: nothing was changed.")
    else:
        wait = sys.stdout.isatty() if wait is None else wait
        if wait:
            say(f"Waiting for {scheduler} to try the vault and the model; this can take a minute or two.")
        problems = scheduling.install(common.open_store(create=True), scheduler, wait=wait)
        say(f"Installed in {scheduler}. {_describe_probe(problems)}")
    if as_json:
        common.print_json(
            {"scheduler": scheduler, "files": {str(k): v for k, v in files.items()}, "problems": problems}
        )
    if problems:
        raise click.exceptions.Exit(1)


def _describe_probe(problems: list[str] | None) -> str:
    if problems is None:
        return "Its first run will try the vault and the model; `memory-tiered doctor` then gives the result."
    return f"Its test run failed: {' '.join(problems)}" if problems else "Its test run passed."


@command.command()
@common.json_option
def show(as_json: bool) -> None:
    """Show the timetable, and whether a scheduler keeps it."""
    common.speak()
    config = common.config()
    store = common.read_store(create=True, dry_run=not config.db.exists())
    scheduler = schedulers.chosen(Job(config))
    problems = [finding.problem for finding in scheduling.checks(store)]
    next_night = timetable.next_night(store).isoformat(timespec="minutes")
    if as_json:
        times = dict(config.schedule)
        common.print_json({"scheduler": scheduler, "times": times, "next_night": next_night, "problems": problems})
        return
    common.print_table([(time, common.ours(slot)) for slot, time in config.schedule.items()])
    if scheduler is None:
        common.tell("Not scheduled. `memory-tiered schedule install` has it run by itself.")
    elif problems:
        common.tell(f"Installed in {scheduler}, but: {' '.join(problems)}")
    else:
        common.tell(f"Installed in {scheduler}. {_describe_probe(probe.result(store))}")
        common.tell(f"The next night starts at {next_night.replace('T', ' ')}, or on waking after that.")


@command.command()
@common.dry_run_option
@common.json_option
def remove(dry_run: bool, as_json: bool) -> None:
    """Take the job out of the scheduler."""
    common.speak()
    removed = schedulers.remove_all(common.config(), dry_run=dry_run)
    if as_json:
        common.print_json({"removed": removed})
        return
    names = ", ".join(removed)
    done = f"Would remove the job from {names}." if dry_run else f"Removed the job from {names}."
    common.tell(done if removed else "Nothing is scheduled.")


@command.command()
def daemon() -> None:
    """Stay in the foreground and run each night, where there is no scheduler."""
    from cron.daemon import serve  # slow to import, and --help loads every command

    config = common.open_store(create=True).config
    common.say("Running what is due, and looking again every minute. Ctrl-C stops.")
    serve([sys.executable, "-P", "-m", "memory_app", "--db", str(config.db), "run", "--due"])
