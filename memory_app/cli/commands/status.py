"""`memory-tiered status`."""

from datetime import datetime
from typing import Any

import click

from memory_app.cli import common
from memory_app.health.status import status
from memory_tiered.text.cleaning import shorten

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
    found = status(common.read_store())
    if as_json:
        common.print_json(found)
        return
    common.say(f"{found['store']}: {found['size'] / 1e6:,.1f} MB, backups: {found['backups']}\n")
    tiers = [(_TIER_NAMES[tier], *counts.values()) for tier, counts in found["tiers"].items()]
    common.print_table([("Tier", "Entries", "New in 7 days", "In 30 days"), *tiers])
    if found["own_notes"]:
        common.say(f"Passages from your own notes: {found['own_notes']:,}")
    common.say()
    sources = [(agent, *counts.values()) for agent, counts in found["sources"].items()]
    common.print_table([("Source", "Sessions stored", "Transcripts", "Not read yet", "Read in part"), *sources])
    common.say()
    backlog = [f"{name.replace('_', ' ')}: {count}" for name, count in found["backlog"].items() if count]
    common.print_table(
        [
            ("Last night", _last_night(found["last_night"])),
            ("Next night", _next_night(found)),
            ("Model", found["model"]),
            ("Backlog", ", ".join(backlog) or "none"),
        ]
    )
    if found["catch_up"]:
        common.say(f"\n{found['catch_up']}")
    common.say("\nIn the last 30 days")
    totals = [(name, line.format_map(found["reach"])) for name, line in _REACH.items()]
    common.print_table(totals + [(_USAGE_NAMES[name], _counted(counts)) for name, counts in found["usage"].items()])
    for warning in found["warnings"]:
        common.say(f"! {warning}")


def _last_night(stages: dict[str, Any]) -> str:
    if not stages:
        return "never"
    finished = datetime.fromisoformat(max(stage["finished"] for stage in stages.values())).astimezone()
    trouble = [f"{name} {stage['outcome']}" for name, stage in stages.items() if stage["outcome"] != "done"]
    return f"{finished:%Y-%m-%d %H:%M}, {', '.join(trouble) or 'all stages done'}"


def _next_night(found: dict[str, Any]) -> str:
    if found["paused"]:
        return "paused until `memory-tiered resume`"
    if not found["scheduler"]:
        return "not scheduled; see `memory-tiered schedule install`"
    return f"{found['next_night'].replace('T', ' ')}, by {found['scheduler']}"


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{shorten(name, 40)} ({count})" for name, count in counts.items()) or "none"
