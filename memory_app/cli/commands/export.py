"""`memory-tiered export`."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import click

from memory_app.cli import common
from memory_tiered.errors import RefusedError
from memory_tiered.files import write_whole
from memory_tiered.storage.store import Store
from memory_tiered.transfer import archive
from pipelines.exporters import markdown, skill

_PRINTED_AT_ONCE = 2**20  # bytes


@click.command("export")
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "archive", "skill"], case_sensitive=False),
    help="A page to read (the default), everything for `import archive`, or a draft SKILL.md of the entry ID.",
)
@click.option("--out", type=Path, metavar="FILE", help="Write here instead of printing. A skill may go into a folder.")
@common.dry_run_option
def command(entry_id: str | None, form: str | None, out: Path | None, dry_run: bool) -> None:
    """Write the memory out."""
    if form and (form == "skill") != bool(entry_id):
        raise click.UsageError("An ID goes with --format skill, and only with it.")
    store = common.read_store(dry_run=dry_run)
    out = None if out == Path("-") else out and out.expanduser()
    lines: Iterable[str]
    if entry_id:
        drafted = skill.draft(store, entry_id)
        lines = [drafted.text.removesuffix("\n")]
        out = out / drafted.name / "SKILL.md" if out and out.is_dir() else out
    else:
        lines = archive.dump(store) if form == "archive" else markdown.page(store)
    data = (f"{line}\n".encode() for line in lines)
    if out is None:
        _print(data)
        return
    _check_target(store, out)
    if not dry_run:
        write_whole(out, data)
    common.say(f"{'Would write' if dry_run else 'Wrote'} {out}.")


def _print(data: Iterable[bytes]) -> None:
    """By way of a file, so that a slow reader such as a pager does not keep the store locked."""
    with tempfile.TemporaryFile() as spool:
        spool.writelines(data)
        spool.seek(0)
        while lines := spool.readlines(_PRINTED_AT_ONCE):
            click.echo(b"".join(lines).decode(), nl=False)


def _check_target(store: Store, out: Path) -> None:
    if out.exists() and not out.is_file():
        raise RefusedError(f"{out} is not a plain file. Give --out the name of a file.")
    if out.resolve() in (store.config.db.resolve(), store.config.file.resolve()):
        raise RefusedError(f"{out} is the store's own file. Give --out another name.")
