"""`import mcp-memory`: the knowledge graph of the reference MCP memory server.

Each observation and each relation becomes an entry that names its entity.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from pipelines.importers import fields, json_lines
from pipelines.importers.reading import Found


def read(path: Path) -> Found:
    for place, found in json_lines.objects(path):
        if isinstance(found, RefusedError):
            yield found
            continue
        # The server's file has a line for each. Its read_graph tool gives them all in one object.
        graph = [
            each for name in ("entities", "relations") if isinstance(found.get(name), list) for each in found[name]
        ]
        for node in graph or [found]:
            try:
                yield from _items(place, node if isinstance(node, dict) else {})
            except RefusedError as error:
                yield RefusedError(f"{place}: {error}")


def _items(place: str, node: dict[str, Any]) -> Iterator[Item]:
    name, kind, start, relation, end = (
        fields.string(node, each).replace("_", " ") for each in ("name", "entityType", "from", "relationType", "to")
    )
    observations = node.get("observations") or []
    if start and relation and end:
        yield Item(place=place, text=f"{start} {relation} {end}", tags=(start, end), links=(start, end))
    elif name and isinstance(observations, list):
        said = [fields.string({"observations": each}, "observations") for each in observations]
        for observation in filter(None, said or [kind]):
            text = observation if observation.casefold().startswith(name.casefold()) else f"{name}: {observation}"
            yield Item(place=place, text=text, category=kind, tags=(name,), names=(name,))
    else:
        raise RefusedError("This is neither an entity with a list of observations nor a relation.")
