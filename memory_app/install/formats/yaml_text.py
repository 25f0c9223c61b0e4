"""YAML, edited in place by the positions that the parser reports."""

import json
import re

import yaml

from memory_app.install.formats import Keys

_Pair = tuple[yaml.Node, yaml.Node]


def load(text: str) -> object:
    try:
        data = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        raise ValueError(f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}") from None
    except yaml.YAMLError:
        raise ValueError("it holds control characters") from None
    return {} if data is None else data


def put(text: str, keys: Keys, value: object) -> str:
    parent, key = _mapping(text, keys[:-1]), keys[-1]
    old = _pair(parent, key) if parent else None
    if parent and parent.flow_style:
        if old:
            return text[: old[1].start_mark.index] + _flow(value) + text[old[1].end_mark.index :]
        place = text.index("{", parent.start_mark.index) + 1
        return f"{text[:place]}{key}: {_flow(value)}{', ' if parent.value else ''}{text[place:]}"
    margin = " " * parent.value[0][0].start_mark.column if parent else ""
    if old:
        return _replace(text, old, _block(value, margin))
    place = _line_end(text, _end(parent)) if parent and len(keys) > 1 else len(text)
    return _insert(text, place, f"{margin}{key}:{_block(value, margin)}")


def put_line(text: str, key: str, value: object) -> str:
    """Set a top-level key on one line. A new one goes below its commented example, and comments in an old one stay."""
    top = _mapping(text, ())
    if top and (old := _pair(top, key)):
        start = old[0].start_mark.index
        comments = re.findall(r"^[ \t]*#.*\n", text[start : _end(old[1])], re.MULTILINE)
        return text[:start] + "".join(comments) + _replace(text, old, f" {_flow(value)}")[start:]
    example = re.search(rf"^# {key}:.*\n", text, re.MULTILINE)
    return _insert(text, example.end() if example else len(text), f"{key}: {_flow(value)}")


def drop(text: str, keys: Keys) -> str:
    parent = _mapping(text, keys[:-1])
    pair = _pair(parent, keys[-1]) if parent else None
    if not (parent and pair):
        raise ValueError("the key is merged in from elsewhere")
    start, end = pair[0].start_mark.index, _end(pair[1])
    if parent.flow_style:
        return text[:start] + re.sub(r"\A\s*, ?", "", text[end:])
    if len(parent.value) == 1 and len(keys) > 1:
        return put(text, keys[:-1], {})  # a block cannot be empty
    return text[: text.rfind("\n", 0, start) + 1] + text[_line_end(text, end) :]


def _mapping(text: str, keys: Keys) -> yaml.MappingNode | None:
    node = yaml.compose(text.replace("\xa0", " "), yaml.SafeLoader)  # text from a web page has no-break spaces
    for key in keys:
        if not (isinstance(node, yaml.MappingNode) and (pair := _pair(node, key))):
            raise ValueError("the section is merged in from elsewhere")
        node = pair[1]
    return node if isinstance(node, yaml.MappingNode) else None


def _pair(mapping: yaml.MappingNode, key: str) -> _Pair | None:
    return next((pair for pair in reversed(mapping.value) if pair[0].value == key), None)


def _end(node: yaml.Node) -> int:
    """The parser's own end of a block runs on over the comments below it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _line_end(text: str, place: int) -> int:
    return text.find("\n", place - 1) + 1 or len(text)


def _insert(text: str, place: int, lines: str) -> str:
    above = text[:place] if text[:place][-1:] in ("", "\n") else text[:place] + "\n"
    return f"{above}{lines}\n{text[place:]}"


def _replace(text: str, pair: _Pair, written: str) -> str:
    """A comment after the old value stays on the line of its key."""
    start = text.index(":", pair[0].end_mark.index) + 1
    end = start + len(text[start : _end(pair[1])].rstrip())  # a text under | or > takes in its last line break
    comment = text[end : _line_end(text, end)].rstrip("\n")
    first, line_break, rest = written.partition("\n")
    return text[:start] + first + comment + line_break + rest + text[end + len(comment) :]


def _block(value: object, margin: str) -> str:
    """What follows a key's colon."""
    if not (isinstance(value, dict) and value):
        return f" {_flow(value)}"
    return "".join(f"\n{margin}  {key}:{_block(item, margin + '  ')}" for key, item in value.items())


def _flow(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
