"""What the subcommands share: options, opening the store, and printing."""

import json
import os
import sqlite3
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

import click

from memory_tiered import opening
from memory_tiered.config import Config, load_config
from memory_tiered.editing.author import Author
from memory_tiered.errors import ConfigError, MemoryTieredError
from memory_tiered.records import sealing
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import printable, shorten
from memory_tiered.words import system_language
from memory_tiered.words.sentences import translated
from pipelines.agents import running_us


def _remember_db(ctx: click.Context, _: click.Parameter, value: str | None) -> None:
    if value:
        ctx.meta["db"] = value


db_option = click.option(
    "--db", metavar="FILE", expose_value=False, callback=_remember_db, help="Use this store instead."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would happen, and change nothing.")
expect_option = click.option(
    "--expect", type=int, metavar="VERSION", help="Refuse unless the entry is still at this version."
)


def config() -> Config:
    return load_config(db=click.get_current_context().meta.get("db"))


def read_store(*, create: bool = False, dry_run: bool = False) -> Store:
    """The store, for a command that only reads. It is closed when the command ends."""
    context = click.get_current_context()
    store = context.with_resource(opening.for_reading(config(), create=create, dry_run=dry_run))
    if not context.params.get("due"):  # nobody reads what an unattended night prints
        context.call_on_close(lambda: tell_lifted_seals(store))
    return store


def tell_lifted_seals(store: Store) -> None:
    # After an error the store may be of no use, and the news keeps until the next command.
    with suppress(MemoryTieredError, sqlite3.Error):
        for line in () if store.read_only else sealing.take_news(store):
            warn(line)


def open_store(*, create: bool = False, dry_run: bool = False) -> Store:
    return opening.allow_writing(read_store(create=create, dry_run=dry_run))


def author() -> Author:
    """A command in an agent's shell is the agent's word, and not the person's."""
    agent = running_us(os.environ)
    return Author("agent", agent) if agent else Author()


def speak(chosen: str | None = None) -> str:
    """From here on, the command addresses the person in their language. JSON, and what goes with it, stays English."""
    context = click.get_current_context()
    if not context.params.get("as_json"):
        with suppress(ConfigError):  # the command will say what is wrong with the file
            chosen = chosen or config().language
        context.meta["language"] = chosen or system_language()
    return language()


def language() -> str:
    return str(click.get_current_context().meta.get("language", "en"))


def ours(message: str) -> str:
    """A message of our own, in the language that the command speaks."""
    return translated(message, language())


def tell(message: str) -> None:
    say(ours(message))


def check_expect(ids: Sequence[str], expect: object) -> None:
    if expect is not None and len(ids) > 1:
        raise click.UsageError("--expect goes with a single ID.")


def say(text: str = "") -> None:
    click.echo(printable(text))


def warn(text: str) -> None:
    click.echo(printable(ours(text)), err=True)


def print_problem(message: str) -> None:
    say(f"! {ours(message)}")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def print_json_list(values: Iterable[object]) -> None:
    """What `print_json` would print for the list, without holding it."""
    before = "["
    for value in values:
        click.echo(before + json.dumps([value], ensure_ascii=False, indent=2)[1:-2], nl=False)
        before = ","
    click.echo("[]" if before == "[" else "\n]")


def print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(columns(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell}{' ' * (width - columns(str(cell)))}" for cell, width in zip(row, widths, strict=True))
        say("  ".join(cells).rstrip())


def columns(text: str) -> int:
    """A Chinese character takes two columns of a terminal."""
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def entry_line(entry: Entry) -> str:
    return f"[{entry.id}] {shorten(entry.title if entry.tier == 'L1' else entry.text, 200)}"


def finish_edit(store: Store) -> None:
    """Every command that changed entries ends with this."""
    if store.dry_run:
        warn("Dry run: nothing was changed.")
        return
    from memory_app.refresh import refresh  # the vault's libraries are slow to import

    for problem in refresh(store).problems:
        warn(f"Saved, but: {problem}")


def warn_of_unlisted_seals(store: Store, source: str) -> None:
    if unlisted := sealing.unlisted_seals(store):
        warn(f"Sealed in the {source}: {', '.join(unlisted)}. List them under `sealed` in {store.config.file}.")
