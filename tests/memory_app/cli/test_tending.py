"""Finding lessons among many, and editing several at once."""

import pytest

from memory_app.cli import common
from memory_app.cli.commands.list_ import table
from memory_tiered.lookup.picking import Wanted, pick
from memory_tiered.transcript import Recall


@pytest.fixture(autouse=True)
def lessons(world):
    world.move_to("2026-05-12", hour=9)
    used = [Recall("a", "2026-05-10T11:00:00Z", None, ["L2-1"])]
    shop = world.session("Stop using npm")
    blog = world.session("The cache", times=["2026-05-10T10:00:00Z"], project="博客", agent="codex", recalls=used)
    world.learn_from(shop, "Install packages with pnpm.")
    world.learn_from(blog, "缓存过期会让构建失败，要按锁文件来区分缓存。" * 4, "fix")
    world.learn("The staging port is 8080.", kind="fact", origin="imported", date="2026-01-01")


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ("--project SHOP", [1]),
        ("--kind fix", [2]),
        ("--origin imported", [3]),
        ("--agent Codex", [2]),
        ("--since 2026-05-09", [1, 2]),
        ("--until 2026-05-09", [1, 3]),
        ("--never-used", [2, 3]),
        ("--never-used --project shop", []),
    ],
)
def test_list_filters(cli, filters, numbers):
    assert [each["id"] for each in cli.json("list", "--tier", "L2", *filters.split())] == [f"L2-{n}" for n in numbers]


def test_a_bad_date_is_refused(cli):
    assert "YYYY-MM-DD" in cli("list", "--since", "May", code=1).stderr


def test_the_table_fits_the_terminal_in_any_script(world, capsys):
    common.print_table(table(pick(world.store, Wanted(tier="L2")), 110))
    lines = capsys.readouterr().out.splitlines()
    assert lines[1].split()[:7] == ["L2-1", "2026-05-09", "shop", "rule", "said", "claude", "1"]
    assert max(map(common.columns, lines)) <= 110
    assert common.columns(lines[2].partition("fix")[0]) == lines[0].index("Kind")


def test_several_entries_are_edited_together_or_not_at_all(world, cli):
    assert cli.json("pin", "L2-1")["pinned"]
    assert [line.split(",")[0] for line in cli("pin", "L2-1", "L2-2").stdout.splitlines()] == ["Already so", "Pinned"]
    assert [each["pinned"] for each in cli.json("unpin", "L2-1", "L2-2")] == [False, False]
    cli("end", "L2-1", "L2-2", "--expect", "1", code=2)
    cli("end", "L2-1", "L2-99", code=1)
    cli("end", "L2-3")
    cli("end", "L2-1", "L2-3", code=1)
    assert world.get("L2-1").status == "current"
    assert [each["status"] for each in cli.json("end", "L2-1", "l2-1", "L2-2")] == ["ended", "ended"]


def test_several_entries_are_forgotten_together_or_not_at_all(cli):
    cli("forget", "L2-1", "L2-99", "--yes", code=1)
    assert {each["id"] for each in cli.json("forget", "L2-1", "L2-3", "--yes")["entries"]} >= {"L2-1", "L2-3"}
    assert [each["id"] for each in cli.json("list", "--tier", "L2")] == ["L2-2"]


def test_show_is_that_of_memory_query(cli, query):
    assert cli("show", "L2-1").stdout == query("show", "L2-1").stdout
    assert cli.json("show", "L2-1")["evidence"][0]["quote"] == "Stop using npm"
    assert "Unexpected" not in cli("show", "L2-99", code=1).stderr
