"""The commands that make one edit to an entry, or the same edit to several."""

from collections.abc import Callable, Sequence
from functools import wraps

import click

from memory_app.cli import common
from memory_tiered.editing import edits
from memory_tiered.lookup.showing import record
from memory_tiered.records import entries
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store


def _edit_command(done: str, *, several: bool = False) -> Callable[[Callable[..., Entry]], click.Command]:
    """Make a command of an edit. It takes an ID first, refreshes the files, and prints the entry after `done`.

    Of `several` entries, all are edited or none.
    """

    def make(edit: Callable[..., Entry]) -> click.Command:
        @wraps(edit)
        def run(entry_id: str | Sequence[str], dry_run: bool, as_json: bool, **given: object) -> None:
            typed = [entry_id] if isinstance(entry_id, str) else entry_id
            common.check_expect(typed, given["expect"])
            store = common.open_store(dry_run=dry_run)
            before = store.last_change()
            with store.write():
                versions = _versions(store, typed) if several else {}
                edited = [edit(store, each, **given) for each in versions or typed]
            is_changed = store.last_change() > before
            common.finish_edit(store)
            if as_json:
                records = [record(store, entry.id) for entry in edited]
                common.print_json(records if len(typed) > 1 else records[0])
                return
            for entry in edited:
                outcome = done if is_changed and entry.version != versions.get(entry.id) else "Already so"
                common.say(f"{outcome}, at version {entry.version}: {common.entry_line(entry)}")

        metavar, count = ("ID...", -1) if several else ("ID", 1)
        command = click.command(params=[click.Argument(["entry_id"], metavar=metavar, nargs=count, required=True)])(run)
        return common.json_option(common.dry_run_option(common.expect_option(command)))

    return make


def _versions(store: Store, typed: Sequence[str]) -> dict[str, int]:
    """By id, so that an entry that was named twice is edited once."""
    return {entry.id: entry.version for entry in (entries.look_up(store, each) for each in typed)}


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


@_edit_command("Ended", several=True)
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


@_edit_command("Pinned", several=True)
def pin(store: Store, entry_id: str, expect: int | None) -> Entry:
    """Rank an entry higher, and keep the night from changing it."""
    return edits.set_pinned(store, common.author(), entry_id, True, expect=expect)


@_edit_command("Unpinned", several=True)
def unpin(store: Store, entry_id: str, expect: int | None) -> Entry:
    """Take the pin off an entry."""
    return edits.set_pinned(store, common.author(), entry_id, False, expect=expect)


@_edit_command("Noted")
@click.argument("verdict", type=click.Choice(["helped", "outdated"], case_sensitive=False))
def feedback(store: Store, entry_id: str, verdict: edits.Verdict, expect: int | None) -> Entry:
    """Say that an entry helped or was outdated, which raises or lowers its trust."""
    return edits.give_feedback(store, common.author(), entry_id, verdict, expect=expect)
