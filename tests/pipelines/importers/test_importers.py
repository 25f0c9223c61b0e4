import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from memory_tiered.config import load_config
from memory_tiered.errors import RefusedError
from memory_tiered.lookup import entities
from memory_tiered.records import entries
from pipelines.importers import claude_memory, codex_memories, hermes_memory, jsonl, markdown, mcp_memory, sqlite

NOTE = """---
name: real-database
description: Tests: no mocks
metadata:
  type: feedback
  modified: 2025-04-02T12:00:00Z
---
Test against a real database. See [[deploys]].

**Why:** a mock hid a broken migration.
"""
CODEX = """# Task Group: shop checkout

scope: payment work
applies_to: cwd=/work/shop; reuse_rule=this checkout only

## Task 1: Fix the rounding, success

### rollout_summary_files

- rollout_summaries/a.md (cwd=/work/shop, updated_at=2025-05-06T12:00:00+00:00, thread_id=1)

### keywords

- rounding, cents

## User preferences

- 先写测试再改代码 [Task 1]

## Failures and how to do differently

- Totals drifted -> floats -> keep cents as integers [Task 1][Task 2]
"""
SUMMARY = "v1\n\n## User Profile\n\nWorks on a shop.\n\n## What's in Memory\n\n### shop\n\n- Rounding: cents\n"
GRAPH = [
    {"type": "entity", "name": "Ana_Ruiz", "entityType": "person", "observations": ["Speaks Basque", "Ana Ruiz rows"]},
    {"type": "entity", "name": "Initech", "entityType": "company", "observations": []},
    {"type": "relation", "from": "Ana_Ruiz", "to": "Initech", "relationType": "works_at"},
]
LIST = "# Привычки\n\n- Пишет тесты первыми.\n- Uses tabs\n  in Makefiles.\n"


def read_claude(path=None):
    return claude_memory.read(path, load_config())


def slug(folder):
    return re.sub("[^A-Za-z0-9]", "-", str(folder))


def texts(found):
    return [each.text for each in found]


@pytest.mark.parametrize(
    ("read", "name", "text"),
    [
        (jsonl.read, "a.jsonl", '{"text": "память"}\n{"text": "记忆"}\n'),
        (mcp_memory.read, "memory.json", "\n".join(map(json.dumps, GRAPH))),
        (markdown.read, "list.md", LIST),
        (read_claude, "note.md", NOTE),
        (codex_memories.read, "MEMORY.md", CODEX),
        (hermes_memory.read, "USER.md", "Любит чай.\nИ кофе.\n§\nWrites Go.\n"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, read, name, text):
    def items(data):
        return [replace(item, place="") for item in read(write(name, data))]

    clean = items(text)
    assert clean
    windows = text.replace("\n", "\r\n")
    for saved in (text.encode("utf-8-sig"), windows, windows.encode("utf-16"), f"\n\n{text}\n\n", text.rstrip()):
        assert items(saved) == clean
    assert items(text.replace("\n", " \n")) == clean


def test_claude_s_notes_with_their_projects_and_subagents(cli, store, home, write):
    folder = home / "my-shop"
    (folder / ".git").mkdir(parents=True)
    memory = f".claude/projects/{slug(folder)}/memory"
    write(f"{memory}/MEMORY.md", "- [Database](database.md) - no mocks\n- The port is 8100.\n")
    write(f"{memory}/database.md", NOTE)
    write(f"{memory}/deploys.md", "Deploys wait for a review.\n")
    broken = write(f"{memory}/old.md", b"caf\xe9")
    write(".claude/agent-memory/reviewer/MEMORY.md", "- Flag long functions.\n")
    write("my-shop/.claude/agent-memory-local/tester/MEMORY.md", "- The cart test is flaky.\n")
    write(".claude/CLAUDE.md", "- Not a memory.\n")
    before = {file: file.read_bytes() for file in (home / ".claude").rglob("*.md")}

    assert str(broken) in cli("import", "claude-memory").stderr

    found = {entry.text.split(".")[0]: entry for entry in entries.current(store)}
    assert {text: entry.project for text, entry in found.items()} == {
        "The port is 8100": "my-shop",
        "Test against a real database": "my-shop",
        "Deploys wait for a review": "my-shop",
        "The cart test is flaky": "my-shop",
        "Flag long functions": None,
    }
    rule = found["Test against a real database"]
    assert (rule.kind, rule.date, rule.title, rule.agent) == ("rule", "2025-04-02", "Tests: no mocks", "claude")
    assert "**Why:**" in rule.text
    assert entities.related(store, rule.id) == [(found["Deploys wait for a review"], "linked")]
    assert "added" not in cli.json("import", "claude-memory", home / memory)["counts"]
    assert {file: file.read_bytes() for file in before} == before


def test_notes_of_a_vanished_project_are_still_sealed_or_excluded(cli, home, write):
    write(".memory-tiered/config.yaml", 'sealed: ["~/clients/*"]\nexclude: ["~/private/*"]\n')
    for folder in ("clients/big-co", "private/diary"):
        write(f".claude/projects/{slug(home / folder)}/memory/MEMORY.md", f"- A note on {folder}.\n")
    assert cli.json("import", "claude-memory")["counts"] == {"added": 1, "excluded": 1}
    assert cli.json("list") == []


def test_codex_s_conclusions_without_its_tasks(take, write):
    write(".codex/memories/MEMORY.md", CODEX)
    write(".codex/memories/memory_summary.md", SUMMARY)
    write(".codex/memories/raw_memories.md", "- Raw.\n")
    _, found = take(codex_memories.read(None))
    assert [(each.text, each.kind, each.project) for each in found] == [
        ("先写测试再改代码", "preference", "shop"),
        ("Totals drifted -> floats -> keep cents as integers", "fix", "shop"),
        ("Works on a shop.", "fact", None),
    ]
    assert (found[0].date, found[0].category) == ("2025-05-06", "shop checkout")


def test_hermes_s_notes_in_every_profile(cli, write):
    assert "Found no Hermes folder" in cli("import", "hermes-memory", code=1).stderr
    write(".hermes/memories/MEMORY.md", "See § 4 of the lease.\n§\n\n§\nThe VPS runs Debian.")
    write(".hermes/profiles/work/memories/USER.md", "Likes short answers.\n")
    assert texts(hermes_memory.read(None)) == ["See § 4 of the lease.", "The VPS runs Debian.", "Likes short answers."]


def test_the_mcp_server_s_graph(store, take, write):
    report, found = take(mcp_memory.read(write("memory.jsonl", "\n".join(map(json.dumps, [*GRAPH, {"type": "x"}])))))
    assert texts(found) == ["Ana Ruiz: Speaks Basque", "Ana Ruiz rows", "Initech: company", "Ana Ruiz works at Initech"]
    assert "line 4" in report.problems[0]
    assert len(entities.about(store, "Ana_Ruiz").entries) == 3
    assert [entry.id for entry, reason in entities.related(store, "L2-4") if reason == "linked"] == ["L2-1", "L2-3"]
    whole = write("graph.json", json.dumps({"entities": GRAPH[:2], "relations": GRAPH[2:]}, indent=1))
    assert texts(mcp_memory.read(whole)) == texts(found)


def test_a_folder_of_notes(take, write, home):
    front = "---\ntier: L3\ncategory: Delivery\ndate: 2025/3/4\ntags: [ship]\n---\n"
    write("notes/small.md", f"{front}# Ship small\n\nSmall steps are safe, as [[Release]] shows.\n")
    write("notes/Release.md", "# Releasing\n\n1. Tag it.\n2. Push it:\n   ```\n   git push\n   ```\n")
    write("notes/2025-06-01.md", "## Never\n- force-push\n\n## Habits\nIn the shop:\n- lint first\n")
    write("notes/vague.md", "---\ndate: 01/02/2025\n---\nWhen?\n")
    write("notes/long.md", "\n\n".join(f"Paragraph {number}. " + "word " * 400 for number in range(5)))
    write("notes/.trash/gone.md", "Thrown away.")
    report, (never, habit, steps, *long, small) = take(markdown.read(home / "notes"))
    assert (never.text, habit.text) == ("Never: force-push", "Habits: In the shop: lint first")
    assert (habit.category, habit.date) == ("Habits", "2025-06-01")
    assert (steps.title, steps.text) == ("Releasing", "Releasing:\n1. Tag it.\n2. Push it:\n  ```\n  git push\n  ```")
    assert [entry.text.count("Paragraph") for entry in long] == [3, 2]
    assert (small.category, small.date, small.tags, small.sources) == ("Delivery", "2025-03-04", ("ship",), (steps.id,))
    assert ["vague.md" in problem and "YYYY-MM-DD" in problem for problem in report.problems] == [True]


@pytest.mark.parametrize(
    "pasted",
    [
        "Here's what I remember about you:\n\n1. Lives in Oslo.\n2. Has a dog.\n\nLet me know if anything is wrong!",
        "Lives in Oslo.\nHas a dog.\n",
        "• Lives in Oslo.\n\n---\n\n* Has a dog.\n",
        "Sure:\n```\n[2025-02-03] - Lives in Oslo.\n[unknown] - Has a dog.\n```\n",
        "以下是我记住的内容：\n1、Lives in Oslo.\n2、Has a dog.\n",
    ],
)
def test_a_pasted_list(write, pasted):
    assert texts(markdown.read(write("pasted.txt", pasted))) == ["Lives in Oslo.", "Has a dog."]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("## Tools\n - Use uv.\n - Use ruff.\n", ["Tools: Use uv.", "Tools: Use ruff."]),
        ("•Use uv:\n  • never pip\n* * *\n2）Use ruff.\n", ["Use uv:\n• never pip", "Use ruff."]),
        ("- Write:\n````\n```\n# no heading\n````\n- Stop.\n", ["Write:\n````\n```\n# no heading\n````", "Stop."]),
        ("---\n- Use uv.\n---\n- Use ruff.\n", ["Use uv.", "Use ruff."]),
    ],
)
def test_where_an_item_of_a_list_ends(write, note, expected):
    assert texts(markdown.read(write("notes/list.md", note).parent)) == expected


@pytest.fixture
def table(home):
    with closing(sqlite3.connect(home / "old.db")) as conn:
        conn.executescript(
            """PRAGMA journal_mode = WAL;
               CREATE TABLE other (x);
               CREATE TABLE "my notes" (id, note, level, category, made, refs);
               INSERT INTO "my notes" VALUES (7, '飞书每分钟限500次', 2, 'api', 1741089600000, NULL),
                   (8, 'Respect limits.', 'l3', NULL, '2025-03-05 10:00:00', '[7]'), (9, NULL, 2, '', '', '')"""
        )
    return home / "old.db"


def test_a_home_made_table(cli, store, table, home):
    before = table.read_bytes()
    flags = ["--table", "my notes", "--text", "NOTE", "--tier", "level", "--date", "made", "--links", "refs"]
    assert "row 3" in cli("import", "sqlite", table, *flags).stderr
    lesson, principle = entries.current(store)
    assert (lesson.text, lesson.category, lesson.date) == ("飞书每分钟限500次", "api", "2025-03-04")
    assert (principle.tier, principle.sources) == ("L3", (lesson.id,))
    assert (table.read_bytes(), list(home.glob("old.db-*"))) == (before, [])


@pytest.mark.parametrize(
    ("name", "columns", "advice"),
    [(None, {}, "--table.*other, my notes"), ("my notes", {}, "--text.*note"), ("other", {"text": "y"}, "no column")],
)
def test_a_wrong_table_or_column_lists_the_right_ones(table, name, columns, advice):
    with pytest.raises(RefusedError, match=advice):
        list(sqlite.read(table, name, columns))


def test_a_blob_is_taken_only_if_it_is_text(cli, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as conn, conn:
        conn.execute("CREATE TABLE notes (text)")
        conn.executemany("INSERT INTO notes VALUES (?)", [("Сначала тесты".encode(),), (b"\x89PNG\xff",)])
    (problem,) = cli.json("import", "sqlite", tmp_path / "old.db")["problems"]
    assert "row 2" in problem
    assert [each["text"] for each in cli.json("list")] == ["Сначала тесты"]
