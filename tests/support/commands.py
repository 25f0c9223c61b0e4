"""Running the product's commands, and checking how they ended."""

import json
import logging
import subprocess
from contextlib import chdir, contextmanager

import click
from click.testing import CliRunner

from memory_app.cli import cli
from tests.support.paths import BIN


class Command:
    """An installed command, run as a real process."""

    def __init__(self, name):
        self.path = str(BIN / name)

    def __call__(self, *args, code=0, input="", **options):
        result = self.run(list(map(str, args)), input, **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == code, result.stdout + result.stderr
        return result

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def run(self, args, input, **options):
        return subprocess.run([self.path, *args], input=input, capture_output=True, encoding="utf-8", **options)


class InProcess(Command):
    """`memory-tiered` without the cost of starting Python."""

    def __init__(self):
        super().__init__("memory-tiered")

    def run(self, args, input, cwd=".", env=None):
        with chdir(cwd), _log_closed():
            result = CliRunner().invoke(cli, args, input, env, catch_exceptions=False, prog_name="memory-tiered")
        return subprocess.CompletedProcess(args, result.exit_code, result.stdout, result.stderr)


def every_command(group=cli, path=()):
    """The commands and subcommands that `--help` shows, by the words that run them."""
    context, found = click.Context(group), {}
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if not command.hidden:
            found[" ".join([*path, name])] = command
            found |= every_command(command, (*path, name)) if isinstance(command, click.Group) else {}
    return found


def attempt(*args, input=""):
    """All that a command prints, whether or not it is refused."""
    result = InProcess().run(list(map(str, args)), input)
    assert result.returncode in (0, 1), result.stderr
    assert "Unexpected" not in result.stderr
    return result.stdout + result.stderr


@contextmanager
def _log_closed():
    """As when a process ends. Otherwise the next test would write to this one's log."""
    log = logging.getLogger("memory_tiered")
    try:
        yield
    finally:
        for handler in [each for each in log.handlers if isinstance(each, logging.FileHandler)]:
            log.removeHandler(handler)
            handler.close()
