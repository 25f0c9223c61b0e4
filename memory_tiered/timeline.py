"""An entry's versions in the JSON form that the command line, the MCP server and the API share."""

from dataclasses import fields
from typing import Any

from memory_tiered import api_types
from memory_tiered.records.entries import Version


def record(version: Version) -> dict[str, Any]:
    values = vars(version) | {"id": version.entry}
    return {field.name: values[field.name] for field in fields(api_types.Version)}
