"""`import jsonl`: an entry a line, with the fields that `list --json` prints."""

from pathlib import Path

from memory_tiered.errors import RefusedError
from pipelines.importers import fields, json_lines
from pipelines.importers.reading import Found


def read(path: Path) -> Found:
    for place, found in json_lines.objects(path):
        if isinstance(found, RefusedError):
            yield found
        elif "text" not in found:
            yield RefusedError(f'{place}: There is no "text" field.')
        else:
            yield fields.item_from(place, found)
