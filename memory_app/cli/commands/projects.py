"""`memory-tiered projects`."""

import os
from dataclasses import asdict

import click

from memory_app.cli import common
from memory_tiered.editing import arranging
from memory_tiered.lookup import overview
from memory_tiered.records import projects
from memory_tiered.storage.store import Store


@click.group("projects", invoke_without_command=True)
@common.json_option
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """List the projects, or merge, rename or link one."""
    if ctx.invoked_subcommand:
        return
    store = common.read_store()
    found = [overview.of_project(store, name) for name in projects.names(store)]
    if as_json:
        common.print_json([asdict(each) for each in found])
    elif found:
        common.print_table([("Project", "Sessions", "Lessons", "Folder"), *map(_row, found)])
    else:
        common.warn("There are no projects yet. `memory-tiered run` finds them in your agents' sessions.")


def _row(project: overview.Overview) -> tuple[object, ...]:
    name = project.name + " (sealed)" * project.sealed
    if project.sessions is None:
        return name, "", "", ""
    first, *others = sorted(project.folders, key=lambda each: (not os.path.isdir(each), len(each))) or [""]
    is_gone = bool(first) and not os.path.isdir(first)
    folders = first + f" and {len(others)} more" * bool(others) + " (not on this disk)" * is_gone
    return name, project.sessions, project.lessons, folders


@command.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="INTO")
@common.dry_run_option
@common.json_option
def merge(source: str, target: str, dry_run: bool, as_json: bool) -> None:
    """Give INTO the entries and folders of FROM. Only a backup takes this back."""
    store = common.open_store(dry_run=dry_run)
    old, new = arranging.merge(store, source, target)
    _finish(store, new, f"Merged {old} into {new}. Both names work in --project.", as_json)


@command.command()
@click.argument("old")
@click.argument("new")
@common.dry_run_option
@common.json_option
def rename(old: str, new: str, dry_run: bool, as_json: bool) -> None:
    """Give a project another name. The old one keeps working."""
    store = common.open_store(dry_run=dry_run)
    old, new = arranging.rename(store, old, new)
    _finish(store, new, f"Renamed {old} to {new}. Both names work in --project.", as_json)


@command.command()
@click.argument("folder")
@click.argument("name")
@common.dry_run_option
@common.json_option
def link(folder: str, name: str, dry_run: bool, as_json: bool) -> None:
    """Make FOLDER a folder of the project NAME."""
    store = common.open_store(dry_run=dry_run)
    folder, project, former = arranging.link(store, folder, name)
    if not os.path.isdir(folder):
        common.warn(f"{folder} is not on this disk.")
    merged = f" It was the project {former}, which is merged into {project}." if former else ""
    _finish(store, project, f"{folder} belongs to {project}.{merged}", as_json)


def _finish(store: Store, project: str, message: str, as_json: bool) -> None:
    if as_json:
        common.print_json(asdict(overview.of_project(store, project)))
    else:
        common.say(message)
    common.finish_edit(store)
