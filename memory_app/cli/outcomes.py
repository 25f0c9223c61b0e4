"""Printing what `install` and `uninstall` did."""

from collections.abc import Sequence

import click

from memory_app.cli import common
from memory_app.install import copies
from memory_app.install.outcome import Outcome

_DONE = {"create": "created", "change": "changed", "delete": "deleted"}


def finish(outcomes: Sequence[Outcome], unchanged: str, *, dry_run: bool, as_json: bool) -> None:
    """Print the outcomes, and exit with 1 if any had a problem."""
    if as_json:
        common.print_json([_record(outcome, dry_run) for outcome in outcomes])
    else:
        for outcome in outcomes:
            print_outcome(outcome, unchanged, dry_run)
        if dry_run:
            common.tell("Dry run: nothing was changed.")
        elif any(change.old for outcome in outcomes for change in outcome.changes):
            common.tell(f"The files as they were are in {copies.folder_of(common.config())}.")
    problems = [f"memory-tiered: {outcome.agent}: {problem}" for outcome in outcomes for problem in outcome.problems]
    if problems:
        common.warn("\n".join(problems))
        raise click.exceptions.Exit(1)


def print_outcome(outcome: Outcome, unchanged: str, dry_run: bool) -> None:
    if outcome.changes or outcome.notes or not outcome.problems:
        common.say(f"{outcome.agent}:" + ("" if outcome.changes else f" {common.ours(unchanged)}"))
    for change in outcome.changes:
        action = f"would {change.action}" if dry_run else _DONE[change.action]
        common.say("  " + common.ours(f"{action} {change.path} ({', '.join(change.labels)})"))
        if dry_run:
            common.say(f"{change.diff}\n")
    for note in outcome.notes:
        common.say("  " + common.ours(f"Note: {note}"))
    for step in outcome.steps:
        common.say("  " + common.ours(f"Your step: {step}"))


def _record(outcome: Outcome, dry_run: bool) -> dict[str, object]:
    files = [
        {"path": str(change.path), "action": change.action} | ({"diff": change.diff} if dry_run else {})
        for change in outcome.changes
    ]
    texts = {"notes": outcome.notes, "steps": outcome.steps, "problems": outcome.problems}
    return {"agent": outcome.agent, "files": files, **texts}
