"""The `memory-tiered` command: finds its subcommands, and turns each failure into a line and an exit code."""

import gc
import importlib
import io
import pkgutil
import sys
from contextlib import suppress

import click

from memory_app.cli import commands, common
from memory_query.store import QueryError
from memory_tiered.errors import MemoryTieredError
from memory_tiered.storage import database


class _Commands(click.Group):
    """Each module in `commands` defines `command`, and is imported only when it is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _modules().get(cmd_name)
        return _with_db_option(importlib.import_module(module).command) if module else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError, EOFError):
            raise
        except Exception as error:
            common.warn(f"memory-tiered: {_describe(error)}")
            ctx.exit(1)


def _modules() -> dict[str, str]:
    found = pkgutil.iter_modules(commands.__path__)
    return {module.name.rstrip("_"): f"{commands.__name__}.{module.name}" for module in found}


def _with_db_option(command: click.Command) -> click.Command:
    """People write --db before the subcommand and after it, so both work."""
    if not any(parameter.name == "db" for parameter in command.params):
        common.db_option(command)
        for child in getattr(command, "commands", {}).values():
            _with_db_option(child)
    return command


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryTieredError | QueryError):
        return str(error)
    if isinstance(error, OSError):
        return f"Cannot use {error.filename or 'a file'}: {error.strerror or error}. Fix that and run this again."
    config = common.config()
    if failure := database.explain(error, config.db):
        return str(failure)
    from memory_app import logs

    with suppress(OSError):
        logs.start(config)
        logs.log.error("command stopped", exc_info=error)
    return f"Unexpected {type(error).__name__}. Please report it, with the log in {config.logs}."


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="memory-tiered")
@common.db_option
def cli() -> None:
    """One local memory for all your coding agents. Start with `init`, `run` or `demo`."""


def main() -> None:
    # A night makes millions of objects and almost no cycles. By default, looking for those takes a tenth of it.
    gc.set_threshold(50_000, 50)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="memory-tiered")
