"""Our regular expressions match alike on every Python that we support."""

import ast
import re

from tests.support.paths import ROOT

PACKAGES = ("cron", "memory_app", "memory_tiered", "obsidian_sync", "pipelines")
# An escape, a class, the opening of a group, or its end with any possessive repeat.
TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\\n])+\]|(?P<opens>\((?:\?>)?)|\)(?P<repeat>(?:[*+?]|\{[\d,]+\})\+)?")


def plain_groups_repeated_possessively(source):
    pieces = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.JoinedStr | ast.Constant)]
    inner = {part for node in pieces for part in getattr(node, "values", ())}
    parts = (part for node in pieces if node not in inner for part in getattr(node, "values", [node]))
    text = "".join(str(part.value) if isinstance(part, ast.Constant) else "0" for part in parts)
    opened = []
    for token in TOKEN.finditer(text):
        if token["opens"]:
            opened.append(token)
        elif token[0].startswith(")") and opened and (start := opened.pop())[0] == "(" and token["repeat"]:
            yield text[start.start() : token.end()]


def test_a_group_that_is_repeated_possessively_is_atomic():
    """Python 3.11.2, which Debian 12 has, loses its place when a try of `(?:...)*+` fails. `(?>...)*+` is sound."""
    assert list(plain_groups_repeated_possessively("'(?:a[(]b+)*+(?>c)++(d)+'")) == ["(?:a[(]b+)*+"]
    files = (file for package in PACKAGES for file in (ROOT / package).rglob("*.py"))
    found = {file: list(plain_groups_repeated_possessively(file.read_bytes())) for file in files}
    assert {file: groups for file, groups in found.items() if groups} == {}
