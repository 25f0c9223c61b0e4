"""`memory-tiered list`."""

import shutil
import sys
from collections.abc import Iterable
from itertools import chain
from typing import Any

import click

from memory_app.cli import common
from memory_tiered.clock import read_day
from memory_tiered.lookup.picking import Picked, Wanted, pick
from memory_tiered.lookup.showing import record
from memory_tiered.records import entries
from memory_tiered.text.cleaning import one_line, shorten

_KINDS = (*entries.LESSON_KINDS, "principle", "draft", "session")
_HEADER = ("Id", "Date", "Project", "Kind", "Origin", "Agent", "Used", "Text")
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
        common.print_json_list(record(store, each.entry.id) for each in found)
    elif (first := next(found, None)) is None:
        common.warn("No entries match." if any(filters.values()) else "No entries.")
    elif sys.stdout.isatty():
        common.print_table(table(chain([first], found), shutil.get_terminal_size().columns))
    else:
        for each in chain([first], found):
            common.say(common.entry_line(each.entry))


def table(found: Iterable[Picked], columns: int) -> list[list[str]]:
    """The text takes the room that the other columns leave."""
    # Of a long list, only what can be shown is kept, and each name once.
    most = max(columns, _LEAST_TEXT) + 2
    rows = [[*_HEADER], *([*map(sys.intern, _cells(each)), one_line(_text(each.entry))[:most]] for each in found)]
    room = columns - sum(max(common.columns(row[place]) for row in rows) + 2 for place in range(len(_HEADER) - 1))
    for row in rows:
        row[-1] = _fitted(row[-1], max(room, _LEAST_TEXT))
    return rows


def _cells(picked: Picked) -> tuple[str, ...]:
    entry = picked.entry
    project, agents = (_fitted(name or "-", _LONGEST_NAME) for name in (entry.project, ",".join(picked.agents)))
    return entry.id, entry.date, project, entry.kind, entry.origin, agents, str(picked.uses)


def _text(entry: entries.Entry) -> str:
    return "(pinned) " * entry.pinned + (entry.title if entry.tier == "L1" else entry.text)


def _fitted(text: str, columns: int) -> str:
    return next(line for limit in range(columns, 0, -1) if common.columns(line := shorten(text, limit)) <= columns)
