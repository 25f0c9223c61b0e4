"""`import jsonl`: an entry a line, with the fields that `list --json` prints."""

from collections.abc import Iterator
from pathlib import Path

from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from pipelines.importers import fields, json_lines


def read(path: Path) -> Iterator[Item | RefusedError]:
    for place, found in json_lines.objects(path):
        if isinstance(found, RefusedError):
            yield found
        elif "text" not in found:
            yield RefusedError(f'{place}: There is no "text" field.')
        else:
            yield fields.item_from(place, found)
