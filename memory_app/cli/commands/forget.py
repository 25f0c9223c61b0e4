"""`memory-tiered forget`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict

import click

from memory_app.cli import common
from memory_app.refresh import finish_forgetting
from memory_tiered import opening
from memory_tiered.api_types import Excerpt, Forgetting
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.forget import forgetting

_SHOWN = 30


@click.command("forget")
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("--project", help="Forget a whole project, given by its name or folder.")
@click.option("--yes", is_flag=True, help="Erase without asking.")
@common.expect_option
@common.dry_run_option
@common.json_option
def command(
    entry_id: str | None, project: str | None, yes: bool, expect: int | None, dry_run: bool, as_json: bool
) -> None:
    """Erase an entry, a session, a turn or a project for good."""
    if bool(entry_id) == bool(project):
        raise click.UsageError("Give either an ID or --project.")
    store = common.read_store(dry_run=dry_run)
    plan = forgetting.preview(store, Author(), entry_id, project=project, expect=expect)
    if not as_json:
        _show(plan)
    erased = not dry_run and (yes or (not as_json and sys.stdin.isatty() and click.confirm("Erase this for good?")))
    if erased:
        plan = finish_forgetting(store, forgetting.apply(opening.allow_writing(store), plan))
    if as_json:
        common.print_json({"erased": erased} | asdict(plan))
    elif erased or dry_run:
        common.say("Erased. Out of reach:" if erased else "Out of reach:")
        for place in plan.unreached:
            common.say(f"  {place}")
    if not (erased or dry_run):
        raise RefusedError("Nothing was erased. Add --yes to go ahead.")
    if dry_run:
        common.finish_edit(store)


def _show(plan: Forgetting) -> None:
    if plan.project:
        common.say(f"To be erased: the project {plan.project}.")
    _list("To be erased, with all versions and turns", plan.entries)
    _list("To be erased from sessions that stay, which get a new summary", plan.turns)
    _list("To be flagged, because they rested on it", plan.flagged)
    _list("These match, and stay unless you forget them too", plan.matches)


def _list(heading: str, excerpts: Sequence[Excerpt]) -> None:
    if excerpts:
        common.say(f"{heading}:")
    for excerpt in excerpts[:_SHOWN]:
        common.say(f"  [{excerpt.id}] {excerpt.text}")
    if len(excerpts) > _SHOWN:
        common.say(f"  and {len(excerpts) - _SHOWN:,} more; --json lists them all.")
