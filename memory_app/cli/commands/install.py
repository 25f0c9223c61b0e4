"""`memory-tiered install`."""

import click

from memory_app.cli import common, outcomes
from memory_app.install import block, installer
from memory_tiered.config import AGENTS
from memory_tiered.errors import NotFoundError

_OTHER = "other"


@click.command("install")
@click.argument("agents", nargs=-1, metavar="[AGENT]...", type=click.Choice([*AGENTS, _OTHER], case_sensitive=False))
@click.option("--all", "every", is_flag=True, help="Every agent found. This is the default.")
@click.option("--project", metavar="FOLDER", help="Write only the rule, with its pinned entries, into this project.")
@common.dry_run_option
@common.json_option
def command(agents: tuple[str, ...], every: bool, project: str | None, dry_run: bool, as_json: bool) -> None:
    """Connect agents to the memory: the rule, the hooks and the MCP server.

    AGENT is claude, codex, hermes, gemini, opencode, copilot, cursor or antigravity. `other` prints the settings
    for any other MCP client.
    """
    common.speak()
    if _OTHER in agents:
        if len(agents) > 1 or every or project:
            raise click.UsageError("`other` only prints settings, so give it alone.")
        return _print_snippet(dry_run, as_json)
    names = [*agents, *(installer.found_agents(common.config()) if every or not agents else ())]
    if not names:
        raise NotFoundError("No agent was found. Name one, or run `memory-tiered install other` for any MCP client.")
    store = common.open_store(create=True, dry_run=dry_run)
    root = None if project is None else installer.project_root(store, project)
    done = [installer.install(store, name, root) for name in dict.fromkeys(names)]
    return outcomes.finish(done, "already set up", dry_run=dry_run, as_json=as_json)


def _print_snippet(dry_run: bool, as_json: bool) -> None:
    store = common.open_store(create=True, dry_run=dry_run)
    if not as_json:
        common.say("Add this server to the client's MCP settings:\n")
    common.print_json(installer.snippet(store))
    if not as_json:
        common.say(f"\nAnd add this to its instructions:\n\n{block.rule(store.config)}")
