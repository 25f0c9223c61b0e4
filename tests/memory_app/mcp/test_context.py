"""What the server costs an agent in context."""

import asyncio
import json
import random
import re

import pytest

from memory_app.mcp import paging
from memory_app.mcp.server import build
from tests.support.tools import result_of


def test_the_descriptions_stay_short():
    told = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
        for tool in asyncio.run(build().list_tools())
    ]
    assert len(json.dumps(told, separators=(",", ":"))) < 7_000


def test_what_the_schemas_leave_unsaid_still_holds(world, call):
    world.add("Deploy on Mondays.")
    assert "Mondays" in call("search", query="deploy", project=None, tier=None, since=None, limit=None)
    assert "page" in call("show", fails=True, id="L2-1", page=0)


def test_a_long_session_is_shown_whole_over_several_pages(world, call, query):
    world.talk("long", *(f"Step{number} " + "goes on and on " * 25 for number in range(40)))
    world.night("harvest")
    count = int(re.search(r"Page 1 of (\d+)\.$", call("show", id="L1-1"))[1])
    pages = [call("show", id="L1-1", page=page).rpartition("\n")[0] for page in range(1, count + 1)]
    assert max(map(len, pages)) <= paging.PAGE
    assert "\n".join(pages) == query("show", "L1-1").stdout.strip()
    assert f"{count} page(s)" in call("show", fails=True, id="L1-1", page=count + 1)


def test_each_page_of_a_history_is_json(world):
    entry = world.add("The first wording.")
    for number in range(8):
        world.change(entry.id, f"Wording{number} " + "at length " * 150)
    pages = [result_of(build(), "history", {"id": entry.id, "page": page}).content for page in (1, 2)]
    versions = [each["version"] for records, _ in pages for each in json.loads(records.text)]
    assert versions == list(range(1, len(versions) + 1))
    assert pages[0][1].text.startswith("Page 1 of")


@pytest.mark.parametrize("seed", range(20))
def test_pages_lose_nothing_and_start_no_line_with_stored_words(seed):
    chance = random.Random(seed)
    words = ["[L2-9]", "记" * 700, "word"]
    lines = ["  | " + " ".join(chance.choices(words, k=chance.choice([1, 9, 90]))) for _ in range(20)]
    count = int(re.search(r"Page 1 of (\d+)\.$", paging.of_lines(lines, 1))[1])
    pages = [paging.of_lines(lines, page).rpartition("\n")[0] for page in range(1, count + 1)]
    assert max(map(len, pages)) <= paging.PAGE
    assert "\n".join(pages).replace("\n…", "") == "\n".join(lines)
