"""`memory-tiered forget`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict

import click

from memory_app.cli import common
from memory_app.refresh import clear_files, finish_forgetting
from memory_tiered import opening
from memory_tiered.api_types import Excerpt, Forgetting
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.forget import forgetting, secrets
from memory_tiered.records import exposure
from memory_tiered.storage.store import Store

_SHOWN = 30
_PLACES = 4


@click.command("forget")
@click.argument("ids", metavar="[ID...]", nargs=-1)
@click.option("--project", help="Forget a whole project, given by its name or folder.")
@click.option("--secrets", "of_secrets", is_flag=True, help="Erase the secrets that an earlier version stored.")
@click.option("--yes", is_flag=True, help="Erase without asking.")
@common.expect_option
@common.dry_run_option
@common.json_option
def command(
    ids: tuple[str, ...],
    project: str | None,
    of_secrets: bool,
    yes: bool,
    expect: int | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Erase entries, sessions, turns, a project or stored secrets for good."""
    if any(ids) + bool(project) + of_secrets != 1:
        raise click.UsageError("Give either an ID or --project, or --secrets alone.")
    common.check_expect(ids, expect)
    store = common.read_store(dry_run=dry_run)
    if of_secrets:
        _forget_secrets(store, yes, as_json)
        return
    plan = forgetting.preview(store, Author(), *ids, project=project, expect=expect)
    if not as_json:
        _show(plan)
    if erased := _is_confirmed(store, yes, as_json):
        plan = finish_forgetting(store, forgetting.apply(opening.allow_writing(store), plan))
    if as_json:
        common.print_json({"erased": erased} | asdict(plan))
    _close(store, erased, () if as_json else plan.unreached)


def _forget_secrets(store: Store, yes: bool, as_json: bool) -> None:
    found, unreached = secrets.preview(store), secrets.out_of_reach(store)
    if not as_json:
        _show_secrets(found)
    # With none in the store, a backup may still hold one, so --yes goes ahead.
    is_pointless = not (found or yes or exposure.kinds(store))
    if erased := not is_pointless and _is_confirmed(store, yes, as_json):
        missed = secrets.apply(opening.allow_writing(store))
        unreached = list(dict.fromkeys([*missed, *clear_files(store), *unreached]))
    if as_json:
        common.print_json({"erased": erased, "secrets": [*map(asdict, found)], "unreached": unreached})
    if not is_pointless:
        _close(store, erased, () if as_json else unreached)


def _is_confirmed(store: Store, yes: bool, as_json: bool) -> bool:
    return not store.dry_run and (yes or (not as_json and sys.stdin.isatty() and click.confirm("Erase this for good?")))


def _close(store: Store, erased: bool, unreached: Sequence[str]) -> None:
    if not (erased or store.dry_run):
        raise RefusedError("Nothing was erased. Add --yes to go ahead.")
    if unreached:
        common.say("Erased. Out of reach:" if erased else "Out of reach:")
    for place in unreached:
        common.say(f"  {place}")
    if store.dry_run:
        common.finish_edit(store)


def _show_secrets(found: Sequence[secrets.StoredSecret]) -> None:
    common.say("To be replaced by [REDACTED]. Change each of these:" if found else "The store holds no secret.")
    for secret in found:
        more = f" and {len(secret.places) - _PLACES:,} more" if len(secret.places) > _PLACES else ""
        common.say(f"  {secret.kind}, in {', '.join(secret.places[:_PLACES]) or 'a note or a record'}{more}:")
        common.say(f"    {secret.context}")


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
