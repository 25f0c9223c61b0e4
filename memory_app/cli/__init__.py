"""The `memory-tiered` command: finds its subcommands, and turns each failure into a line and an exit code."""

import atexit
import gc
import io
import os
import pkgutil
import sys
from contextlib import suppress
from functools import cache

import click

from memory_app import logs
from memory_app.cli import commands, common, groups
from memory_tiered.storage import database

# Commands that share a module, in which each is the function of its name.
_SHARED = {
    **dict.fromkeys(("change", "correct", "end", "merge", "revert", "pin", "unpin", "feedback"), "edits"),
    **dict.fromkeys(("harvest", "promote", "sync", "distill"), "stages"),
    **dict.fromkeys(("pause", "resume"), "pausing"),
}
_SUMMARY = 200  # characters, so that the first sentence of a command's help is never cut


class _Commands(click.Group):
    """Any other module in `commands` defines `command`. Each is imported only when it is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_names())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = _SHARED.get(cmd_name) or cmd_name + "_" * (cmd_name in ("import", "list"))
        function = cmd_name if cmd_name in _SHARED else "command"
        return _with_db_option(pkgutil.resolve_name(f"{commands.__name__}.{module}:{function}"))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        typed = args[0]
        if typed in self.list_commands(ctx) or typed.startswith("-") or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        guesses = " or ".join(f"`{line}`" for line in groups.meant(typed, " ".join(groups.GROUPS.values()).split()))
        raise click.UsageError(f"No such command {typed!r}." + (f" Did you mean {guesses}?" if guesses else ""), ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        every = {name: self.get_command(ctx, name) for name in self.list_commands(ctx)}
        left = {name: each.get_short_help_str(_SUMMARY) for name, each in every.items() if each and not each.hidden}
        width = max(map(len, left))
        for title, names in (groups.GROUPS | {"Other": " ".join(left)}).items():
            if rows := [(name.ljust(width), left.pop(name)) for name in names.split() if name in left]:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError, EOFError):
            raise
        except Exception as error:
            common.warn(f"memory-tiered: {_describe(error)}")
            ctx.exit(1)


@cache
def _names() -> tuple[str, ...]:
    alone = {module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__)} - {*_SHARED.values()}
    return tuple(sorted({*alone, *_SHARED}))


def _with_db_option(command: click.Command) -> click.Command:
    """People write --db before the subcommand and after it, so both work."""
    if not any(parameter.name == "db" for parameter in command.params):
        common.db_option(command)
        for child in getattr(command, "commands", {}).values():
            _with_db_option(child)
    return command


def _describe(error: Exception) -> str:
    if message := database.describe(error, lambda: common.config().db):
        return message
    config = common.config()
    with suppress(OSError):
        logs.start(config)
        logs.log.error("command stopped", exc_info=error)
    return f"Unexpected {type(error).__name__}. Please report it, with the log in {config.logs}."


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    epilog="`memory-tiered COMMAND --help` lists a command's options.",
)
@click.version_option(package_name="memory-tiered")
@common.db_option
def cli() -> None:
    """One local memory for all your coding agents. Start with `init`, `run` or `demo`."""


def main() -> None:
    # A night makes millions of objects and almost no cycles. By default, looking for those takes a tenth of it.
    gc.set_threshold(50_000, 50)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if (stream := getattr(sys, name)) is None:  # as under pythonw, which runs the night on Windows
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, mode), encoding="utf-8", errors="replace"))
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    atexit.register(gc.freeze)  # or Python goes through them all again, several times, as it exits
    cli(prog_name="memory-tiered")
