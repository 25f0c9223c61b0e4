"""`memory-tiered list`."""

import shutil
import sys
from collections.abc import Sequence
from typing import Any

import click

from memory_app.cli import common
from memory_tiered.clock import read_day
from memory_tiered.lookup.picking import Picked, Wanted, pick
from memory_tiered.lookup.showing import record
from memory_tiered.records import entries
from memory_tiered.text.cleaning import shorten

_KINDS = (*entries.LESSON_KINDS, "principle", "draft", "session")
_HEADER = ("Id", "Date", "Project", "Kind", "Origin", "Agent", "Used")
_LONGEST_NAME = 18
_LEAST_TEXT = 40  # columns; a narrower terminal wraps the line


@click.command("list")
@click.option("--tier", type=click.Choice(entries.TIERS, case_sensitive=False), metavar="L1|L2|L3")
@click.option("--project", help="Only this project, by name or folder.")
@click.option("--kind", type=click.Choice(_KINDS, case_sensitive=False))
@click.option("--origin", type=click.Choice(entries.ORIGINS, case_sensitive=False))
@click.option("--agent", help="Only what came from this agent.")
@click.option("--since", metavar="DATE", help="Only what is dated this day or later.")
@click.option("--until", metavar="DATE", help="Only what is dated this day or earlier.")
@click.option("--never-used", is_flag=True, help="Only what no agent was given or has found.")
@common.json_option
def command(as_json: bool, **filters: Any) -> None:
    """List the current entries."""
    filters |= {name: read_day(filters[name]) for name in ("since", "until") if filters[name] is not None}
    store = common.read_store()
    found = pick(store, Wanted(**filters))
    if as_json:
        common.print_json([record(store, each.entry.id) for each in found])
    elif not found:
        common.warn("No entries match." if any(filters.values()) else "No entries.")
    elif sys.stdout.isatty():
        common.print_table(table(found, shutil.get_terminal_size().columns))
    else:
        for each in found:
            common.say(common.entry_line(each.entry))


def table(found: Sequence[Picked], columns: int) -> list[Sequence[str]]:
    """The text takes the room that the other columns leave."""
    rows = [_HEADER, *map(_cells, found)]
    room = columns - sum(max(map(common.columns, column)) + 2 for column in zip(*rows, strict=True))
    texts = ["Text", *(_fitted(_text(each.entry), max(room, _LEAST_TEXT)) for each in found)]
    return [(*row, text) for row, text in zip(rows, texts, strict=True)]


def _cells(picked: Picked) -> tuple[str, ...]:
    entry = picked.entry
    project, agents = (_fitted(name or "-", _LONGEST_NAME) for name in (entry.project, ",".join(picked.agents)))
    return entry.id, entry.date, project, entry.kind, entry.origin, agents, str(picked.uses)


def _text(entry: entries.Entry) -> str:
    return "(pinned) " * entry.pinned + (entry.title if entry.tier == "L1" else entry.text)


def _fitted(text: str, columns: int) -> str:
    return next(line for limit in range(columns, 0, -1) if common.columns(line := shorten(text, limit)) <= columns)
