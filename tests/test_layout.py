"""What import-linter cannot see: where SQL is, how full a folder is, and that one name means one thing."""

import ast
import re
from collections import Counter

from tests.support.paths import ROOT

ABOVE_THE_STORE = ("memory_app", "cron", "pipelines", "obsidian_sync")
SOURCE = [file for name in (*ABOVE_THE_STORE, "memory_tiered", "memory_query") for file in (ROOT / name).rglob("*.py")]
# The hook's fast path, and the readers of other programs' databases.
MAY_RUN_SQL = re.compile(
    r"memory_app/hook/(?!session_end)|pipelines/(harvest/sources/|importers/sqlite|hermes_chats|agents)"
)


def nodes(file):
    return ast.walk(ast.parse(file.read_text(encoding="utf-8")))


def test_no_sql_above_the_store():
    above = {file.relative_to(ROOT).as_posix(): file for file in SOURCE}
    found = [
        f"{name}:{node.lineno}"
        for name, file in above.items()
        if name.startswith((*ABOVE_THE_STORE, "memory_tiered/api")) and not MAY_RUN_SQL.match(name)
        for node in nodes(file)
        if isinstance(node, ast.Attribute) and node.attr in ("conn", "execute", "executemany", "select")
    ]
    assert found == []


def test_no_folder_has_more_than_twenty_modules():
    sizes = Counter(file.parent.relative_to(ROOT).as_posix() for file in SOURCE)
    assert {folder for folder, size in sizes.items() if size > 20} == {"memory_app/cli/commands"}


def test_memory_query_stays_tiny():
    assert sum(len(file.read_bytes().splitlines()) for file in (ROOT / "memory_query").glob("*.py")) <= 850


def test_no_two_classes_share_a_name():
    names = Counter(node.name for file in SOURCE for node in nodes(file) if isinstance(node, ast.ClassDef))
    # The API returns fewer fields of these two than the store keeps.
    assert {name for name, count in names.items() if count > 1 and name[0] != "_"} == {"Entry", "Version"}
