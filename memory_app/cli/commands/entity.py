"""`memory-tiered entity`."""

import re

import click

from memory_app.cli import common
from memory_tiered import opening
from memory_tiered.editing import adding
from memory_tiered.lookup import entities
from memory_tiered.lookup.showing import record
from memory_tiered.storage.store import Store


@click.command("entity")
@click.argument("name", required=False)
@click.option("--alias", help="Record another name for it.")
@common.dry_run_option
@common.json_option
def command(name: str | None, alias: str | None, dry_run: bool, as_json: bool) -> None:
    """Show everything about a person, project, tool or service.

    With an entry's id as NAME, show what is related to that entry. With no NAME, list the names.
    """
    if alias and not name:
        raise click.UsageError("--alias needs the NAME that it stands for.")
    store = common.read_store(dry_run=dry_run)
    if name and alias:
        adding.add_alias(opening.allow_writing(store), common.author(), name, alias)
        common.finish_edit(store)
    if name is None:
        _list_names(store, as_json)
    elif re.fullmatch(r"\[?[Ll][123]-\d+\]?", name):
        _show_related(store, name, as_json)
    else:
        _show(store, entities.about(store, name), as_json)


def _list_names(store: Store, as_json: bool) -> None:
    names = entities.known(store)
    if as_json:
        common.print_json([{"name": name, "kind": kind, "count": count} for name, kind, count in names])
    elif names:
        common.print_table([("Name", "Kind", "Entries"), *names])
    else:
        common.warn("No lesson or principle names anything yet.")


def _show_related(store: Store, entry_id: str, as_json: bool) -> None:
    related = entities.related(store, entry_id)
    if as_json:
        common.print_json([record(store, entry.id) | {"reason": reason} for entry, reason in related])
        return
    for entry, reason in related:
        common.say(f"{common.entry_line(entry)} ({reason})")
    if not related:
        common.warn("Nothing is related to it.")


def _show(store: Store, subject: entities.Subject, as_json: bool) -> None:
    if as_json:
        common.print_json(vars(subject) | {"entries": [record(store, entry.id) for entry in subject.entries]})
    elif subject.entries:
        also = f", also {', '.join(subject.aliases)}" if subject.aliases else ""
        common.say(subject.name + ("" if subject.kind == "name" else f" ({subject.kind})") + also)
        for entry in subject.entries:
            common.say(common.entry_line(entry))
        if subject.related:
            common.say(f"Named with: {', '.join(subject.related)}")
    else:
        common.warn(f"No entry names {subject.name}. `memory_query search` also looks in the archived turns.")
