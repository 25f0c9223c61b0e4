"""`memory-tiered mcp`."""

import gc
import os

import click

from memory_tiered.config import home_folder


@click.command("mcp")
@click.option("--agent", hidden=True, help="Who saves, if the client gives no name.")
def command(agent: str | None) -> None:
    """Serve the memory to an agent over MCP, on standard input and output."""
    # Agents wait only a second or two for a server, and collecting during the SDK's import wastes some of that.
    gc.disable()
    from memory_app.mcp.server import build  # --help loads every command, and must not pay for the SDK

    db = click.get_current_context().meta.get("db") or os.environ.get("MEMORY_TIERED_DB")
    # A call runs in the client's folder, where a relative path would lead to another store.
    os.environ["MEMORY_TIERED_HOME"] = str(home_folder(None))
    server = build(os.path.abspath(os.path.expanduser(db)) if db else None, agent)
    gc.freeze()
    gc.enable()
    server.run()
