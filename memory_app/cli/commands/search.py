"""`memory-tiered search`."""

from typing import Any

import click

from memory_app.cli import common
from memory_query import render
from memory_tiered import opening
from memory_tiered.lookup.showing import project_meant, record
from memory_tiered.records.entries import TIERS
from pipelines.meaning.searching import search

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command("search")
@click.argument("words", nargs=-1, required=True)
@click.option("--tier", type=click.Choice(TIERS, case_sensitive=False), metavar="L1|L2|L3")
@click.option("--project", help="Only this project, by name or folder.")
@click.option("--agent", help="Only what came from this agent.")
@click.option("--since", type=_DAY, metavar="DATE", help="Only from this day on.")
@click.option("--as-of", type=_DAY, metavar="DATE", help="What held on this day.")
@click.option("--limit", type=click.IntRange(1, 10**9), metavar="N", help="By default, what fits 2,000 characters.")
@common.json_option
def command(words: tuple[str, ...], project: str | None, limit: int | None, as_json: bool, **filters: Any) -> None:
    """Search by words and, once `embed` has turned it on, by meaning."""
    config = common.config()
    text = " ".join(words).encode(errors="surrogateescape").decode(errors="replace")
    filters |= {name: day.date().isoformat() for name in ("since", "as_of") if (day := filters[name])}
    with opening.for_search(config) as store:
        found = search(store, text, limit=limit or 10, project=project_meant(store, project), **filters)
        if as_json:
            common.print_json([record(store, hit.id, hit.row["version"]) for hit in found.hits])
        else:
            for line in render.hit_lines(found.hits, None if limit else render.BUDGET):
                common.say(line)
    for note in found.notes:
        common.warn(note)
    if not config.embeddings.is_on:
        common.warn("By words only. `memory-tiered embed` turns on finding by meaning.")
    if not found.hits:
        common.warn("No hits. Try other or fewer words.")
