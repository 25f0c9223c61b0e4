"""`memory-tiered hub`."""

import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict
from datetime import datetime
from functools import partial

import click

from cron.runner import night_lock
from memory_app import sharing
from memory_app.cli import common, running
from memory_app.refresh import sync as refresh_files
from memory_tiered.errors import HubError, RefusedError
from memory_tiered.hub import link, members, standing
from memory_tiered.report import Report
from memory_tiered.storage.store import Store

_MOST_CODE_CHARACTERS = 100_000
_NIGHT_WAIT_SECONDS = 600
name_option = click.option("--name", help="What to call this machine. Default: its host name.")


@click.group("hub")
def command() -> None:
    """Share one memory between several machines, through PostgreSQL."""


@command.command()
@click.argument("url")
@name_option
@common.json_option
def create(url: str, name: str | None, as_json: bool) -> None:
    """Make a hub from this store, and print the join code. `-` reads the URL from standard input."""
    sharing.need_driver()
    from memory_tiered.hub import membership

    url, config = _argument(url).strip("\ufeff\"' \t\r\n"), common.config()
    members.checked_name(name)
    _warn_if_exposed(url)
    report = Report("hub")
    if _is_linked(url, lambda invitation: invitation.address):
        store = common.open_store()
    else:
        invitation = membership.prepare(url)
        store = common.open_store(create=True)
        membership.create(store, invitation, name, report)
    _sync(store, report, quiet=as_json)
    if not as_json:
        common.say(f"The hub is ready, and this machine is {link.read(config).machine}.")
    _print_code(as_json)


@command.command()
@common.json_option
def invite(as_json: bool) -> None:
    """Print the join code again."""
    _print_code(as_json)


@command.command()
@click.argument("code")
@click.option("--yes", is_flag=True, help="Do not ask before this store's entries get new ids.")
@name_option
@common.dry_run_option
@common.json_option
def join(code: str, yes: bool, name: str | None, dry_run: bool, as_json: bool) -> None:
    """Join the memory that the code leads to. `-` reads the code from standard input."""
    with redirect_stdout(sys.stderr) if as_json else nullcontext():
        moves = join_with(_argument(code), yes=yes, name=name, dry_run=dry_run)
    if as_json:
        machine = None if dry_run else link.read(common.config()).machine
        common.print_json({"joined": not dry_run, "machine": machine, "ids": moves})


def join_with(code: str, *, yes: bool, name: str | None = None, dry_run: bool = False) -> Mapping[str, str]:
    """Returns the new id for each old one."""
    invitation = link.read_code(code)
    members.checked_name(name)
    sharing.need_driver()
    from memory_tiered.hub import membership

    _warn_if_exposed(invitation.address)
    is_linked = _is_linked(invitation.key, lambda own: own.key)
    membership.check(invitation)
    store, report, shown = common.open_store(create=True, dry_run=dry_run), Report("hub"), dict[str, str]()
    if dry_run:
        if not is_linked:
            membership.preview(store, invitation, partial(_show_plan, shown))
        common.say("Dry run: nothing was changed.")
        return shown
    if not is_linked:  # or else the first transfer was cut short, and the sync goes on with it
        with night_lock(store.config, _NIGHT_WAIT_SECONDS), running.progress(report):
            if store.last_change():
                refresh_files(store, Report("sync"))  # what was typed into a note is taken in under its old id
            moves = membership.join(store, invitation, name, report, partial(_confirm, shown, yes))
        if moves != shown:
            _show_moves("Another machine came first, so the ids have changed like this instead:", shown := dict(moves))
    _sync(store, report)
    common.say(f"Joined as {link.read(store.config).machine}.")
    return shown


@command.command()
@click.option("--afresh", is_flag=True, help="Compare everything with the hub, and not only what has changed.")
@common.json_option
def sync(afresh: bool, as_json: bool) -> None:
    """Send and receive changes now."""
    link.read(common.config())
    report = Report("hub")
    _sync(common.open_store(), report, afresh=afresh, quiet=as_json)
    if as_json:
        _print_record(report)


@command.command()
@common.json_option
def status(as_json: bool) -> None:
    """Show the machines, when each was last seen, and what waits to be sent. It does not use the network."""
    link.read(common.config())
    found = standing.standing(common.read_store())
    if as_json:
        common.print_json(asdict(found))
        return
    rows = [(each.name, _local(each.seen), _remarks(each)) for each in found.machines]
    common.print_table([("Machine", "Last seen", ""), *rows])
    common.say(f"\nLast in step: {_local(found.synced)}. Changes that wait to be sent: {found.to_send:,}.")
    if found.to_take_in or found.damaged:
        common.say(f"Records that could not be taken in yet: {found.to_take_in:,}. Damaged ones: {found.damaged:,}.")
    if found.trouble:
        common.say(f"! {found.trouble}")


@command.command()
@click.argument("machine", required=False)
@common.json_option
def leave(machine: str | None, as_json: bool) -> None:
    """Leave the hub and keep this machine's copy, or strike off a MACHINE that is gone."""
    own = link.read(common.config())
    sharing.need_driver()
    from memory_tiered.hub import membership

    store, report = common.open_store(), Report("hub")
    if machine is None or machine.lower() == own.machine:
        membership.leave(store, report)
        common.finish_edit(store)
        _print_problems(report)
        done = "This machine has left the hub, and keeps its copy of the memory."
    else:
        sharing.sync(store, report)
        membership.strike_off(store, machine.lower())
        _sync(store, report, quiet=True)
        done = f"{machine} is struck off. It still has its copy and the code: if it was lost, make a new hub."
    if as_json:
        _print_record(report)
    else:
        common.say(done)


def _argument(typed: str) -> str:
    if typed != "-":
        return typed
    return (
        str(click.prompt("Paste it here", hide_input=True, err=True))
        if sys.stdin.isatty()
        else sys.stdin.read(_MOST_CODE_CHARACTERS)
    )


def _is_linked(wanted: object, part: Callable[[link.Invitation], object]) -> bool:
    """Whether the store has this very hub already. Raises if it has another."""
    if not common.config().hub_link.exists():
        return False
    if part(link.read(common.config()).invitation) != wanted:
        raise HubError("This store has another hub already. Run `memory-tiered hub leave` first.")
    return True


def _warn_if_exposed(address: str) -> None:
    from memory_tiered.hub.server import exposes_password

    if exposes_password(address):
        common.warn(
            "Warning: this address does not verify the server, so anybody on the way can take the password."
            " Add sslmode=verify-full, or use an SSH tunnel."
        )


def _print_code(as_json: bool) -> None:
    code = link.read(common.config()).code
    if as_json:
        common.print_json({"code": code})
        return
    common.warn(
        "On the next machine, run `memory-tiered hub join -` and paste this. Keep it secret: it opens everything."
    )
    common.say(code)


def _sync(store: Store, report: Report, *, afresh: bool = False, quiet: bool = False) -> None:
    with running.progress(report):
        sharing.sync(store, report, afresh=afresh)
    if not quiet:
        common.say(f"In step with the hub ({report.summary()}).")
    _print_problems(report)


def _print_record(report: Report) -> None:
    common.print_json({"counts": +report.counts, "problems": report.problems})


def _print_problems(report: Report) -> None:
    for problem in dict.fromkeys(report.problems):
        common.warn(f"! {problem}")


def _show_plan(shown: dict[str, str], moves: Mapping[str, str], held: int) -> None:
    common.say(f"Entries on the hub: {held:,}.")
    if moves:
        _show_moves("This store's entries get new ids, once. A backup is made first.", moves)
    shown.update(moves)


def _confirm(shown: dict[str, str], yes: bool, moves: Mapping[str, str], held: int) -> None:
    _show_plan(shown, moves, held)
    if moves and not (yes or (sys.stdin.isatty() and click.confirm("Join?"))):
        raise RefusedError("Nothing was changed. Add --yes to join.")


def _show_moves(heading: str, moves: Mapping[str, str]) -> None:
    common.say("\n".join([heading, *(f"  {old} -> {new}" for old, new in moves.items())]))


def _local(time: str | None) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}" if time else "never"


def _remarks(member: standing.Member) -> str:
    remarks = {
        "this machine": member.is_this,
        "has not heard of a `forget`": not member.has_heard,
        "lends its sessions": member.lends_sessions,
    }
    return ", ".join(remark for remark, holds in remarks.items() if holds)
