"""Reading front matter that a person or their editor wrote."""

import re
from collections.abc import Iterable

import yaml

from memory_tiered.records.vault import OwnPart
from obsidian_sync.note import PROPERTY_PREFIX, TAG_PREFIX


def read(front: str) -> dict[str, yaml.Node] | None:
    """Each property as it was written, with no guess at its type. None if this is not valid front matter."""
    try:
        top = yaml.compose(front, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return None
    if top is None:
        return {}
    return {str(key.value): value for key, value in top.value} if isinstance(top, yaml.MappingNode) else None


def texts(node: yaml.Node | None) -> list[str]:
    """The items of a list, or a lone value."""
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return [item.value for item in items if isinstance(item, yaml.ScalarNode) and item.value]


def tags(node: yaml.Node | None) -> list[str]:
    return [tag for text in texts(node) for tag in re.findall(r"[^\s,#]+", text)]


def own_properties(front: str, our_aliases: Iterable[str]) -> OwnPart | None:
    """The properties, tags and aliases that are not ours. None if the front matter cannot be read."""
    found = read(front)
    if found is None:
        return None
    ours = set(our_aliases)
    own_tags = tuple(tag for tag in tags(found.pop("tags", None)) if not tag.startswith(TAG_PREFIX))
    own_aliases = tuple(alias for alias in texts(found.pop("aliases", None)) if alias not in ours)
    pairs = [
        (yaml.ScalarNode("tag:yaml.org,2002:str", name), value)
        for name, value in found.items()
        if not name.startswith(PROPERTY_PREFIX)
    ]
    mapping = yaml.MappingNode("tag:yaml.org,2002:map", pairs, flow_style=False)
    lines = yaml.serialize(mapping, allow_unicode=True, width=10_000).strip() if pairs else ""
    return OwnPart(properties=lines, tags=own_tags, aliases=own_aliases)


def ours(front: str) -> dict[str, str]:
    """Our properties as they now stand, however an editor has laid them out."""
    found = {name: value for name, value in (read(front) or {}).items() if name.startswith(PROPERTY_PREFIX)}
    return {name.removeprefix(PROPERTY_PREFIX): " ".join(texts(value)) for name, value in found.items()}


def our_lines(front: str) -> list[str]:
    return [f"{PROPERTY_PREFIX}{name}: {value}" for name, value in ours(front).items()]


def foreign_lines(front: str) -> str:
    """What does not look like ours, in front matter that cannot be read."""
    ours = re.compile(rf'{PROPERTY_PREFIX}\w+:|(tags|aliases):\s*$|\s*- "[^"]*"\s*$')
    return "\n".join(line for line in front.split("\n") if not ours.match(line))
