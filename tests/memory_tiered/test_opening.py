"""Reading changes nothing, and only the home that set a seal lifts it."""

import pytest

from memory_app.cli import cli as commands
from memory_tiered import Memory, opening
from memory_tiered.config import load_config
from memory_tiered.review import questions
from memory_tiered.storage import index
from tests.support.commands import attempt
from tests.support.tools import call_tool, reading_tools

READING = [
    *("list", "history L2-1", "conflicts", "entity", "entity Postgres", "entity L2-1", "review", "status", "doctor"),
    *("brief", "brief --week", "why", "search noon", "export", "export --format archive", "backup --list"),
    *("schedule", "schedule show", "forget L2-1", "audience", "model", "projects", "show L2-1"),
]
WRITING = {
    *("add", "answer", "change", "correct", "demo", "distill", "embed", "end", "feedback", "harvest", "import", "init"),
    *("install", "mcp", "merge", "pause", "pin", "promote", "restore", "resume", "revert", "run", "save", "sync"),
    *("undo", "uninstall", "unpin", "learn", "hub"),
}
ARGUMENTS = {"search": {"query": "noon"}, "show": {"id": "L2-1"}, "history": {"id": "L2-1"}, "entity": {"name": "x"}}


@pytest.fixture
def sealed(world):
    world.configure(sealed=["~/clients/*"], hermes_shared_chats=True)
    world.add("Postgres deploys go out at noon.")
    world.add("The walrus ledger closes at noon.", project=str(world.repository("clients/acme")))
    world.talk("one", "Always run the tests before a commit.")
    world.whole_night()
    questions.ask(world.store, "reported", world.get("L2-1"), detail={"time": "then"})
    world.talk("two", "What changed today?")
    world.close()
    return world


@pytest.fixture
def second_home(sealed, monkeypatch, tmp_path):
    def enter(settings=""):
        (tmp_path / "second").mkdir(exist_ok=True)
        (tmp_path / "second" / "config.yaml").write_text(settings)
        monkeypatch.setenv("MEMORY_TIERED_HOME", str(tmp_path / "second"))
        monkeypatch.setenv("MEMORY_TIERED_DB", str(sealed.folder / "memory.db"))

    return enter


def seals(config=None):
    with opening.for_search(config or load_config()) as store:
        return [row[0] for row in store.conn.execute("SELECT name FROM projects WHERE sealed ORDER BY 1")]


def read_in_every_way():
    """What each reader gave."""
    for command in READING:
        yield command, attempt(*command.split(), input="{}")
    for tool in reading_tools():
        yield f"MCP {tool}", call_tool(tool, **ARGUMENTS.get(tool, {}))
    yield "MCP forget", call_tool("forget", id="L2-1")
    with Memory() as memory:
        found = memory.list(), memory.search("noon"), memory.history("L2-1"), memory.review(), memory.conflicts()
        yield "API", repr((found, memory.entity("Postgres"), memory.forget("L2-1", yes=False)))


def test_every_command_is_known_to_read_or_to_write():
    assert set(commands.list_commands(None)) == WRITING | {command.split()[0] for command in READING}


@pytest.mark.parametrize("setting", ["the same", "all changed", "a second home"])
def test_reading_leaves_the_bytes_of_the_store_alone(sealed, second_home, setting):
    if setting == "all changed":
        sealed.configure(sealed=["~/elsewhere"], hermes_shared_chats=False, schedule={"harvest": "01:00"})
    elif setting == "a second home":
        second_home()
    file = sealed.folder / "memory.db"
    before = file.read_bytes()
    for reader, told in read_in_every_way():
        assert file.read_bytes() == before, reader
        assert ("walrus" in told) == (reader == "export --format archive"), reader


def test_reading_puts_a_new_seal_in_force_once(sealed):
    sealed.add("The otter cache lasts an hour.", project="web")
    sealed.configure(sealed=["web"])
    assert "otter" not in attempt("list")
    assert seals() == ["acme", "web"]
    before = sealed.files()
    attempt("list")
    assert sealed.files() == before
    attempt("sync")
    assert seals() == ["web"]


def test_a_second_home_lifts_only_its_own_seals(sealed, second_home, monkeypatch):
    first = load_config()
    sealed.add("The otter cache lasts an hour.", project="web")
    second_home("sealed: [web, acme]")
    attempt("add", "One more thing.")
    opening.for_writing(first).close()
    assert seals() == ["acme", "web"]
    sealed.configure(sealed=["~/clients/*", "~/elsewhere"])
    opening.for_writing(load_config(first.home)).close()
    assert seals() == ["acme", "web"]
    second_home()
    attempt("add", "And another.")
    assert seals() == ["acme"]


def test_a_seal_that_only_a_reader_put_in_force_can_be_lifted(sealed):
    sealed.add("The otter cache lasts an hour.", project="web")
    sealed.configure(sealed=["~/clients/*", "web"])
    assert "otter" not in attempt("list")
    sealed.configure(sealed=["~/clients/*"])
    attempt("sync")
    assert seals() == ["acme"]


def test_a_seal_covers_a_project_that_a_second_home_made_later(sealed, second_home, monkeypatch):
    second_home()
    attempt("add", "The otter cache lasts an hour.", "--project", str(sealed.repository("clients/bolt")))
    monkeypatch.setenv("MEMORY_TIERED_HOME", str(sealed.folder))
    assert "otter" not in attempt("list")
    assert seals() == ["acme", "bolt"]


@pytest.mark.parametrize("settings", ["", "sealed: ['~/clients/*']"])
def test_a_seal_of_the_first_release_belongs_to_the_home_of_the_store(sealed, second_home, settings):
    with sealed.store.write() as conn:
        conn.execute("DELETE FROM state WHERE name GLOB 'seal.*'")
    for each in (settings, ""):
        second_home(each)
        opening.for_writing(load_config()).close()
    assert seals() == ["acme"]
    sealed.configure(sealed=[])
    opening.for_writing(load_config(sealed.folder)).close()
    assert seals() == []


def test_a_store_outside_the_home_is_unsealed_by_the_home_that_sealed_it(world, monkeypatch, tmp_path):
    monkeypatch.setenv("MEMORY_TIERED_DB", str(tmp_path / "apart.db"))
    world.configure(sealed=["acme"])
    world.add("The walrus ledger closes at noon.", project="acme")
    assert seals() == ["acme"]
    world.configure(sealed=[])
    attempt("sync")
    assert seals() == []


def test_a_store_that_was_opened_to_read_refuses_a_write(sealed):
    with opening.for_reading(load_config()) as store, pytest.raises(AssertionError, match="opened for reading"):
        store.set_state("name", "value")


def test_a_repeat_is_still_found_after_the_stemmer_has_changed(world):
    first = world.add("Deploys go out at noon.")
    world.add("Pages are cached for an hour.")
    with world.store.write() as conn:
        conn.execute("UPDATE wordings SET hash = 'by an older stemmer'")
        index.rebuild(conn)
    assert world.add("Deploys go out at noon!").id == first.id
