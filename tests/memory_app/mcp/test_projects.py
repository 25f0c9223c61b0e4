"""Which project the server takes for the current one, and which a save is for."""

import asyncio
import json
import os

import mcp
import pytest
from mcp.types import ErrorData, ListRootsResult, Root

from memory_app.mcp.server import build
from memory_tiered.editing import adding
from tests.support.commands import Command
from tests.support.stores import every_entry

LESSON = "Zorblat invoices go out monthly."


@pytest.fixture
def folders(world, monkeypatch):
    """The server starts in the home folder, as an editor's does."""
    monkeypatch.chdir(world.home)
    for name in ("shop", "my 客户", "diary"):
        (world.home / name / ".git").mkdir(parents=True)
    return world.home


def homes_of(world):
    return [entry.project for entry in every_entry(world.store)]


def in_editor(server, mode, *steps):
    """Each step is the open folders, a tool and its arguments. Returns the answers."""
    opened = []

    async def roots(_context):
        if opened == [None]:
            return ErrorData(code=-32603, message="No workspace")
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in opened])

    async def work():
        answers = []
        async with mcp.Client(server, list_roots_callback=roots, mode=mode) as client:
            for opened[:], tool, arguments in steps:
                answers.append((await client.call_tool(tool, arguments)).content[0].text)
        return answers

    return asyncio.run(work())


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_real_server_follows_the_roots_of_its_client(world, folders, mode):
    world.configure(sealed=["~/my 客户"], exclude=["diary"])
    server = mcp.StdioServerParameters(command=Command("memory-tiered").path, args=["mcp"], env=dict(os.environ))
    shop, sealed, diary = folders / "shop", folders / "my 客户", folders / "diary"
    _, inside, outside, _, _, excluded, _ = in_editor(
        server,
        mode,
        ([sealed], "add", {"text": LESSON}),
        ([sealed], "search", {"query": "invoices"}),
        ([shop], "search", {"query": "invoices"}),
        ([shop], "add", {"text": "Prices are in cents.", "project": "."}),
        ([shop], "add", {"text": "Answer briefly."}),
        ([shop, diary], "add", {"text": "March was cold."}),
        ([shop, sealed], "add", {"text": "Contracts renew in May."}),
    )
    assert (LESSON in inside, LESSON in outside, "left out" in excluded) == (True, False, True)
    assert homes_of(world) == ["my 客户", "shop", None, "my 客户"]


def test_a_client_that_fails_to_name_its_roots_is_like_one_that_has_none(world, folders):
    world.configure(sealed=["shop"])
    steps = [(opened, "add", {"text": LESSON}) for opened in ([None], [], [folders], [folders / "gone"])]
    assert all("some projects are private" in answer for answer in in_editor(build(), "legacy", *steps))


def test_cursor_names_its_folder_in_a_variable(world, folders, cli, call, monkeypatch):
    (folders / ".cursor").mkdir()
    settings = {"mcpServers": {"memory-tiered": {"command": "old", "env": {"OWN": "1"}}}}
    (folders / ".cursor" / "mcp.json").write_text(json.dumps(settings))
    cli("install", "cursor")
    env = json.loads((folders / ".cursor" / "mcp.json").read_text())["mcpServers"]["memory-tiered"]["env"]
    assert env == {"OWN": "1", "MEMORY_TIERED_FOLDER": "${workspaceFolder}"}
    monkeypatch.setenv("MEMORY_TIERED_FOLDER", "${workspaceFolder}")
    assert "does not know of a project" in call("add", fails=True, text=LESSON, project=".")
    monkeypatch.setenv("MEMORY_TIERED_FOLDER", str(folders / "shop"))
    call("add", text=LESSON, project=".")
    assert homes_of(world) == ["shop"]


def test_with_nothing_private_an_unscoped_save_is_not_questioned(world, folders, call):
    call("add", text=LESSON)
    call("save_summary", title="Billing", text="Sent the invoices.")
    assert "none is known here" in call("add", text="Run the full suite in this repo.")
    assert homes_of(world) == [None] * 3


@pytest.mark.parametrize("setting", ["sealed", "exclude"])
def test_with_something_private_an_unscoped_save_is_asked_for_its_project(world, folders, call, setting):
    world.configure(**{setting: ["~/diary"]})
    assert "`project`" in call("add", fails=True, text=LESSON)
    assert "`project`" in call("save_summary", fails=True, title="Billing", text="Sent the invoices.")
    call("add", text="Answer briefly.", project="*")
    call("save_summary", title="Prices", text="Moved to cents.", project=str(folders / "shop"))
    call("add", fails=setting == "exclude", text=LESSON, project=str(folders / "diary"))
    assert set(homes_of(world)) - {"diary"} == {None, "shop"}
    assert call("search", query="invoices", project=str(folders / "diary")).startswith("No hits")


def test_everywhere_does_not_lead_out_of_a_seal(world, folders, call, monkeypatch):
    world.configure(sealed=["shop"])
    monkeypatch.chdir(folders / "shop")
    call("add", text=LESSON, project="*")
    assert homes_of(world) == ["shop"]


def test_a_lesson_about_this_repo_belongs_to_it(world, folders, call, cli, monkeypatch):
    monkeypatch.chdir(folders / "shop")
    assert "only in the project shop" in call("add", text="Run the full suite before pushing in this repo.")
    cli("save", "--agent", "hermes", input="Здесь цены хранятся в копейках.")
    call("add", text="Sign the tags in this repo.", project="*")
    assert "--project ." in cli("add", "Squash merges in this repo.").stderr
    assert homes_of(world) == ["shop", "shop", None, None]


@pytest.mark.parametrize(
    ("text", "is_local"),
    [
        ("This project uses pnpm.", True),
        ("We squash merges here.", True),
        ("В этом репозитории тесты запускаются через make.", True),
        ("本项目用 pnpm。", True),
        ("Use pnpm in every project, not just here.", False),
        ('Never write "click here" in a link.', False),
        ("Quote the marker of a here-document.", False),
        ("There is no sudo anywhere.", False),
        ("脚本项目都用 uv。", False),
    ],
)
def test_the_words_that_keep_a_lesson_to_its_project(text, is_local):
    assert adding.speaks_of_this_project(text) == is_local


def test_recent_gives_the_sessions_of_the_current_project(folders, call, query, monkeypatch):
    call("add", text=LESSON)
    assert call("recent") == "No sessions."
    for name in ("diary", "shop"):
        monkeypatch.chdir(folders / name)
        call("save_summary", title=f"Work on {name}", text=f"The {name} tests still fail.")
    assert call("recent") == query("recent").stdout.strip()
    assert "diary" not in call("recent")
    assert "shop" not in call("recent", project="diary")
    assert "(project diary)" in call("search", query="diary tests")
