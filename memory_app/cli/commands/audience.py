"""`memory-tiered audience`: how the Hermes provider learns whether its tools may be used in a chat."""

import sys

import click

from memory_app.cli import common
from memory_app.hook import audience, protocol


@click.command("audience", hidden=True)
def command() -> None:
    """Print true if the chat that the hook JSON on standard input describes may use the memory."""
    call = protocol.read(["hermes"], sys.stdin.read().encode())
    common.print_json(common.config().hermes_shared_chats or audience.is_owner(call))
