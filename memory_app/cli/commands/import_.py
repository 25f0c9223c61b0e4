"""`memory-tiered import`."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

from memory_app.cli import common
from memory_tiered.editing import importing
from memory_tiered.editing.author import Author
from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from memory_tiered.report import Report
from memory_tiered.text.cleaning import shorten
from memory_tiered.transfer import archive
from pipelines.importers import (
    claude_memory,
    codex_memories,
    hermes_memory,
    json_lines,
    jsonl,
    markdown,
    mcp_memory,
    sqlite,
)

_SHOWN = 20
Found = Iterable[Item | RefusedError]


@click.group("import")
def command() -> None:
    """Bring in notes from another memory. The source is only read, and a repeat adds nothing."""


def _format(name: str, summary: str, read: Callable[..., Found], *, needs_path: bool = True) -> click.Command:
    @command.command(name, help=summary)
    @click.argument("path", type=Path, required=needs_path)
    @click.option("--mine", is_flag=True, help="The text is your own, so it is trusted as what you said.")
    @common.dry_run_option
    @common.json_option
    def run(path: Path | None, mine: bool, dry_run: bool, as_json: bool, **options: str | None) -> None:
        # Read first: a source that is not there must not leave a new, empty store behind.
        _save(list(read(path and path.expanduser(), **options)), path, mine, dry_run, as_json)

    return run


def _save(found: list[Item | RefusedError], path: Path | None, mine: bool, dry_run: bool, as_json: bool) -> None:
    store = common.open_store(create=True, dry_run=dry_run)
    report = Report("import")
    author = Author("person" if mine else "import")
    added = importing.save_all(store, author.reading(store, path) if path else author, found, report)
    for problem in report.problems:
        common.warn(problem)
    if as_json:
        common.print_json({"counts": report.counts, "problems": report.problems})
    else:
        for text in added[: _SHOWN if dry_run else 0]:
            common.say(f"+ {shorten(text, 160)}")
        common.say(f"{report.summary().capitalize()}." if found else "There are no notes in it.")
    common.finish_edit(store)
    if found and report.counts["skipped"] == len(found):
        raise RefusedError("Nothing could be imported. Mend what is named above, and run this again.")


_format("jsonl", 'An entry a line: {"text"} and any field of `list --json`.', jsonl.read)
_format("markdown", "A folder of notes, or a file with a list pasted from a chat assistant.", markdown.read)
_format("mcp-memory", "The file of the reference MCP memory server.", mcp_memory.read)
_format("codex-memories", "Codex's memories, without its list of tasks.", codex_memories.read, needs_path=False)
_format("hermes-memory", "Hermes's MEMORY.md and USER.md.", hermes_memory.read, needs_path=False)
_format(
    "claude-memory",
    "The notes of Claude Code and its subagents.",
    lambda path: claude_memory.read(path, common.config()),
    needs_path=False,
)
_sqlite = _format(
    "sqlite",
    "A table of your own, a row an entry. --tier also takes L1, L2 or L3, for every row.",
    lambda path, table, **columns: sqlite.read(path, table, columns),
)
_sqlite.params += [
    click.Option(["--table"], metavar="NAME", help="Needed if there are several."),
    *(
        click.Option([f"--{field}"], metavar="COLUMN", help=f"Default: {' or '.join(usual)}.")
        for field, usual in sqlite.USUAL_COLUMNS.items()
    ),
]


@command.command("archive")
@click.argument("path", type=Path)
@common.dry_run_option
@common.json_option
def import_archive(path: Path, dry_run: bool, as_json: bool) -> None:
    """A file from `export --format archive`, into an empty store."""
    lines = json_lines.objects(path.expanduser())
    store = common.open_store(create=True, dry_run=dry_run)
    counts = archive.load(store, lines)
    common.finish_edit(store)
    common.warn_of_unlisted_seals(store, "archive")
    if as_json:
        common.print_json({"counts": counts, "problems": []})
    else:
        taken = f"Entries: {counts['entries']:,}, versions: {counts['versions']:,}, turns: {counts['turns']:,}."
        common.say(taken if counts else "The store already has everything in this archive.")
