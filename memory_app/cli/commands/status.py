"""`memory-tiered status`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import click

from memory_app.cli import common
from memory_app.health.status import status
from memory_tiered.text.cleaning import shorten
from memory_tiered.words.sentences import counted

_TIER_NAMES = {"L1": "L1 sessions", "L2": "L2 lessons", "L3": "L3 principles"}
_REACH = {
    "Lessons given to agents": "{given}, in {sessions} session(s)",
    "Said again, though stored": "{said_again}, of which {said_again_after_given} had been given in that session",
}
_USAGE_NAMES = {
    "recalled": "Recalled most",
    "missed": "Searches that found nothing",
    "repeated": "Lessons you had to repeat",
}


@click.command("status")
@common.json_option
def command(as_json: bool) -> None:
    """Show what is stored, how the nights go, and whether the memory gets used."""
    common.speak()
    found = status(common.read_store())
    if as_json:
        common.print_json(found)
        return
    common.tell(f"{found['store']}: {found['size'] / 1e6:,.1f} MB, backups: {found['backups']}\n")
    tiers = [(_TIER_NAMES[tier], *counts.values()) for tier, counts in found["tiers"].items()]
    _print_table(tiers, "Tier", "Entries", "New in 7 days", "In 30 days")
    if found["own_notes"]:
        common.tell(f"Passages from your own notes: {found['own_notes']:,}")
    common.say()
    sources = [(agent, *counts.values()) for agent, counts in found["sources"].items()]
    _print_table(sources, "Source", "Sessions stored", "Transcripts", "Not read yet", "Read in part")
    common.say()
    backlog = {name.replace("_", " "): count for name, count in found["backlog"].items()}
    _print_table(
        [
            ("Last night", _last_night(found["last_night"])),
            ("Next night", common.ours(_next_night(found))),
            ("Model", common.ours(found["model"])),
            ("Backlog", counted(backlog, common.language()) or common.ours("none")),
        ]
    )
    if found["catch_up"]:
        common.tell(f"\n{found['catch_up']}")
    common.tell("\nIn the last 30 days")
    totals = [(name, common.ours(line.format_map(found["reach"]))) for name, line in _REACH.items()]
    _print_table(totals + [(_USAGE_NAMES[name], _listed(counts)) for name, counts in found["usage"].items()])
    for warning in found["warnings"]:
        common.print_problem(warning)


def _print_table(rows: Sequence[Sequence[Any]], *titles: str) -> None:
    """The titles and the first column are ours. The rest may be the person's words."""
    header = [[common.ours(title) for title in titles]] if titles else []
    common.print_table([*header, *([common.ours(label), *rest] for label, *rest in rows)])


def _last_night(stages: dict[str, Any]) -> str:
    if not stages:
        return common.ours("never")
    finished = datetime.fromisoformat(max(stage["finished"] for stage in stages.values())).astimezone()
    trouble = [
        common.ours(f"{name} {stage['outcome']}") for name, stage in stages.items() if stage["outcome"] != "done"
    ]
    return common.ours(", ").join([f"{finished:%Y-%m-%d %H:%M}", *(trouble or [common.ours("all stages done")])])


def _next_night(found: dict[str, Any]) -> str:
    if found["paused"]:
        return "paused until `memory-tiered resume`"
    if not found["scheduler"]:
        return "not scheduled; see `memory-tiered schedule install`"
    return f"{found['next_night'].replace('T', ' ')}, by {found['scheduler']}"


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{shorten(name, 40)} ({count})" for name, count in counts.items()) or common.ours("none")
