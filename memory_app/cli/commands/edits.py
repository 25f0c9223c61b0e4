"""The commands that make one edit to one entry."""

from collections.abc import Callable
from functools import wraps

import click

from memory_app.cli import common
from memory_tiered.editing import edits
from memory_tiered.lookup.showing import record
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store


def _edit_command(done: str) -> Callable[[Callable[..., Entry]], click.Command]:
    """Make a command of an edit. It takes an ID first, refreshes the files, and prints the entry after `done`."""

    def make(edit: Callable[..., Entry]) -> click.Command:
        @wraps(edit)
        def run(entry_id: str, dry_run: bool, as_json: bool, **given: object) -> None:
            store = common.open_store(dry_run=dry_run)
            before = store.last_change()
            entry = edit(store, entry_id, **given)
            outcome = done if store.last_change() > before else "Already so"
            common.finish_edit(store)
            if as_json:
                common.print_json(record(store, entry.id))
            else:
                common.say(f"{outcome}, at version {entry.version}: {common.entry_line(entry)}")

        command = click.command(params=[click.Argument(["entry_id"], metavar="ID")])(run)
        return common.json_option(common.dry_run_option(common.expect_option(command)))

    return make


@_edit_command("Changed")
@click.argument("text")
@click.option("--since", metavar="DATE", help="The day from which the new text holds. Default: today.")
def change(store: Store, entry_id: str, text: str, since: str | None, expect: int | None) -> Entry:
    """Update an entry that was true and now differs. The old text stays as the past."""
    return edits.change(store, common.author(), entry_id, text, since=since, expect=expect)


@_edit_command("Corrected")
@click.argument("text")
def correct(store: Store, entry_id: str, text: str, expect: int | None) -> Entry:
    """Replace the text of an entry that was wrong. The old text is never given as the past."""
    return edits.correct(store, common.author(), entry_id, text, expect=expect)


@_edit_command("Ended")
def end(store: Store, entry_id: str, expect: int | None) -> Entry:
    """End an entry that no longer holds. It stays in the history."""
    return edits.end(store, common.author(), entry_id, expect=expect)


@_edit_command("Merged")
@click.argument("other_id", metavar="OTHER_ID")
def merge(store: Store, entry_id: str, other_id: str, expect: int | None) -> Entry:
    """Merge two entries that say the same. The first is kept, and takes the evidence of the second."""
    return edits.merge(store, common.author(), entry_id, other_id, expect=expect)


@_edit_command("Reverted")
@click.argument("version", type=int)
def revert(store: Store, entry_id: str, version: int, expect: int | None) -> Entry:
    """Go back to an earlier version of an entry. This also brings back an ended or merged entry."""
    return edits.revert(store, common.author(), entry_id, version, expect=expect)


@_edit_command("Pinned")
def pin(store: Store, entry_id: str, expect: int | None) -> Entry:
    """Rank an entry higher, and keep the night from changing it."""
    return edits.set_pinned(store, common.author(), entry_id, True, expect=expect)


@_edit_command("Unpinned")
def unpin(store: Store, entry_id: str, expect: int | None) -> Entry:
    """Take the pin off an entry."""
    return edits.set_pinned(store, common.author(), entry_id, False, expect=expect)


@_edit_command("Noted")
@click.argument("verdict", type=click.Choice(["helped", "outdated"], case_sensitive=False))
def feedback(store: Store, entry_id: str, verdict: edits.Verdict, expect: int | None) -> Entry:
    """Say that an entry helped or was outdated, which raises or lowers its trust."""
    return edits.give_feedback(store, common.author(), entry_id, verdict, expect=expect)
