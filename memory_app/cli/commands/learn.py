"""`memory-tiered learn`."""

import json
import sys

import click

from memory_app import catching_up
from memory_app.cli import common
from memory_tiered.config import FEWEST_CHARACTERS_PER_CALL


@click.group("learn")
def command() -> None:
    """Let the agent in front of you be the model. Tell it: "catch up my memory"."""


@command.command("next")
@click.option("--all", "everything", is_flag=True, help="The work of every project, and not only of this one.")
@click.option(
    "--max-characters",
    "size",
    type=click.IntRange(FEWEST_CHARACTERS_PER_CALL),
    metavar="N",
    help="Of stored text in one request, for an agent that cuts long output.",
)
@common.json_option
def next_(everything: bool, size: int | None, as_json: bool) -> None:
    """Print a request for the agent to answer, or say that nothing waits."""
    request = catching_up.next_request(common.open_store(create=True), None, everything=everything, size=size)
    if as_json:
        common.print_json(request)
    elif request is None:
        common.say("Nothing waits." if everything else "Nothing waits in this project.")
    else:
        common.say(f"{request['system']}\n\n{request['prompt']}\n\nThe schema: {json.dumps(request['schema'])}\n")
        common.say(f"Give your reply on standard input to: memory-tiered learn submit {request['id']}")


@command.command()
@click.argument("offer_id", metavar="ID")
@common.json_option
def submit(offer_id: str, as_json: bool) -> None:
    """Check the reply on standard input, and store what holds. Exits 1 if something is wrong with it."""
    report = catching_up.submit(common.open_store(), None, offer_id, sys.stdin.read())
    if as_json:
        common.print_json({"counts": +report.counts, "problems": report.problems})
        return
    common.say(f"Taken; {report.summary()}.")
    for problem in report.problems:
        common.warn(problem)
