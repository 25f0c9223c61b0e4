"""`memory-tiered export`."""

from pathlib import Path

import click

from memory_app.cli import common
from memory_tiered.errors import RefusedError
from memory_tiered.files import write_if_changed
from memory_tiered.storage.store import Store
from memory_tiered.transfer import archive
from pipelines.exporters import markdown, skill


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
    if entry_id:
        drafted = skill.draft(store, entry_id)
        text, out = drafted.text, out / drafted.name / "SKILL.md" if out and out.is_dir() else out
    else:
        text = "".join(f"{line}\n" for line in archive.dump(store)) if form == "archive" else markdown.page(store)
    if out is None:
        click.echo(text, nl=False)
        return
    _check_target(store, out)
    if not dry_run:
        write_if_changed(out, text.encode())
    common.say(f"{'Would write' if dry_run else 'Wrote'} {out}.")


def _check_target(store: Store, out: Path) -> None:
    if out.exists() and not out.is_file():
        raise RefusedError(f"{out} is not a plain file. Give --out the name of a file.")
    if out.resolve() in (store.config.db.resolve(), store.config.file.resolve()):
        raise RefusedError(f"{out} is the store's own file. Give --out another name.")
