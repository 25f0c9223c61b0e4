"""Every door for writing against every seal rule, and `forget` through each of them."""

import json
import shutil
from contextlib import suppress

import pytest

from memory_tiered import Memory, MemoryTieredError
from memory_tiered.review import questions
from tests.support.commands import attempt
from tests.support.tools import call_tool
from tests.support.vault import Vault

SHARED, SEALED = "L2-1", "L2-2"
NEW = "The zebrafish rollout starts on Monday."


class Scene:
    """A shared lesson and a sealed one, each with a question about it. Every door tries, and may be refused."""

    def __init__(self, world):
        self.world, self.vault = world, Vault(world)
        self.inside, self.outside = world.repository("clients/acme"), world.repository("code/web")
        world.configure(sealed=["~/clients/*"])
        world.add("Deploys go out at noon.")
        world.add("The walrus ledger closes on Fridays.", project=str(self.inside))
        world.add("Pages are cached for an hour.", project=str(self.outside))
        for entry_id in (SHARED, SEALED):
            questions.ask(world.store, "reported", world.get(entry_id), detail={"time": "then"})
        self.vault.sync()

    def question_on(self, entry_id):
        return {SHARED: 1, SEALED: 2}[entry_id]

    def api(self, method, *arguments, **options):
        with Memory() as memory, suppress(MemoryTieredError):
            return getattr(memory, method)(*arguments, **options)

    def import_line(self, text, project, *options):
        file = self.world.home / "notes.jsonl"
        file.write_text(json.dumps({"text": text, "project": project}))
        return attempt("import", "jsonl", file, *options)

    def drop_note(self, text, project):
        (self.vault.root / "Memory inbox").mkdir(exist_ok=True)
        (self.vault.root / "Memory inbox" / "note.md").write_text(f"---\nproject: {project or ''}\n---\n{text}")
        return self.vault.sync().problems

    def edit_note(self, entry_id, text):
        self.vault.edit(entry_id, self.world.get(entry_id).text, text)
        self.vault.sync()

    def tick(self, entry_id, answer, text=""):
        page = self.vault.path("Review")
        mark = f"<!-- answer {self.question_on(entry_id)} {answer} -->"
        page.write_text(f"- [x] Answer: {text} {mark}\n{page.read_text(encoding='utf-8')}", encoding="utf-8")
        self.vault.sync()

    def where(self, word):
        """The projects of the entries that have the word in any field."""
        return [entry.project for entry in self.world.entries() if word in repr(entry)]


@pytest.fixture
def scene(world):
    return Scene(world)


def _named(project, form):
    return form if project else type(form)()


ADD = {
    "command": lambda _, text, project: attempt("add", text, *_named(project, ["--project", project])),
    "MCP": lambda _, text, project: call_tool("add", text=text, project=project, user_asked=True),
    "API": lambda scene, text, project: scene.api("add", text, project=project),
    "import": lambda scene, text, project: scene.import_line(text, project),
    "import --mine": lambda scene, text, project: scene.import_line(text, project, "--mine"),
}
ADD_WITH_NO_PROJECT = {
    "Hermes": lambda _, text, __: attempt("save", "--agent", "hermes", input=text),
    "MCP summary": lambda _, text, __: call_tool("save_summary", title="Work", text=text),
    "alias": lambda _, text, __: attempt("entity", "zebrafish", "--alias", "Danio"),
}
REWORD = {
    "change": lambda _, id: attempt("change", id, NEW),
    "correct": lambda _, id: attempt("correct", id, NEW),
    "answer": lambda scene, id: attempt("answer", scene.question_on(id), "changed to", NEW),
    "MCP change": lambda _, id: call_tool("edit", id=id, action="change", text=NEW),
    "MCP correct": lambda _, id: call_tool("edit", id=id, action="correct", text=NEW),
    "MCP answer": lambda scene, id: call_tool("answer", question=scene.question_on(id), answer="changed", text=NEW),
    "API change": lambda scene, id: scene.api("change", id, NEW),
    "API correct": lambda scene, id: scene.api("correct", id, NEW),
    "API answer": lambda scene, id: scene.api("answer", scene.question_on(id), "changed", NEW),
}
MERGE = {
    "command": lambda _, keep, other: attempt("merge", keep, other),
    "MCP": lambda _, keep, other: call_tool("edit", id=keep, action="merge", other=other),
    "API": lambda scene, keep, other: scene.api("merge", keep, other),
}
FORGET = {
    "command": lambda _, id: attempt("forget", id, "--yes"),
    "answer": lambda scene, id: attempt("answer", scene.question_on(id), "forget", "--yes"),
    "MCP": lambda _, id: call_tool("forget", id=id, confirm=True),
    "API": lambda scene, id: scene.api("forget", id, yes=True),
    "API answer": lambda scene, id: scene.api("answer", scene.question_on(id), "forget"),
    "vault": lambda scene, id: scene.tick(id, "forget"),
}


def doors(table):
    return pytest.mark.parametrize("door", table.values(), ids=table)


@doors(ADD | ADD_WITH_NO_PROJECT)
def test_what_is_added_inside_a_seal_stays_in_it(scene, door, monkeypatch):
    monkeypatch.chdir(scene.inside)
    door(scene, NEW, None)
    assert scene.where("zebrafish") == ["acme"]


@doors(ADD)
@pytest.mark.parametrize("named", ["web", "~/code/web", "zebrafish-notes"])
def test_naming_another_project_carries_nothing_out(scene, door, named, monkeypatch):
    monkeypatch.chdir(scene.inside)
    told = door(scene, NEW, named)
    assert scene.where("zebrafish") == ["acme"] or (not scene.where("zebrafish") and "this one is sealed" in told)
    assert "zebrafish-notes" not in repr(list(scene.world.store.conn.execute("SELECT name FROM projects")))
    scene.vault.sync()
    assert scene.vault.mentions("zebrafish") == []


@pytest.mark.parametrize("source", ["", "notes.md"])
def test_a_file_in_a_sealed_project_is_imported_into_it(scene, source, monkeypatch):
    (scene.inside / "notes.md").write_text(NEW)
    monkeypatch.chdir(scene.outside)
    attempt("import", "markdown", scene.inside / source)
    assert scene.where("zebrafish") == ["acme"]


@doors(ADD | {"vault": Scene.drop_note})
def test_outside_a_seal_the_named_project_is_taken(scene, door, monkeypatch):
    monkeypatch.chdir(scene.outside)
    door(scene, NEW, "acme")
    assert scene.where("zebrafish") == ["acme"]


@doors(ADD | {"vault": Scene.drop_note})
def test_adding_to_a_seal_from_outside_shows_nothing_of_it(scene, door, monkeypatch):
    monkeypatch.chdir(scene.outside)
    assert "Fridays" not in repr(door(scene, "The walrus ledger never closes.", "acme"))


@doors(ADD | ADD_WITH_NO_PROJECT)
def test_a_seal_binds_a_second_home_too(scene, door, monkeypatch, tmp_path):
    monkeypatch.setenv("MEMORY_TIERED_DB", str(scene.world.store.config.db))
    monkeypatch.setenv("MEMORY_TIERED_HOME", str(tmp_path / "second"))
    monkeypatch.chdir(scene.inside)
    door(scene, NEW, None)
    assert scene.where("zebrafish") == ["acme"]
    assert scene.world.get(SEALED).sealed


@doors(REWORD)
@pytest.mark.parametrize(
    ("folder", "entry_id", "written_to"),
    [("inside", SHARED, []), ("inside", SEALED, ["acme"]), ("outside", SHARED, [None]), ("outside", SEALED, [])],
)
def test_an_entry_is_reworded_only_from_its_own_side(scene, door, folder, entry_id, written_to, monkeypatch):
    monkeypatch.chdir(getattr(scene, folder))
    told = repr(door(scene, entry_id))
    assert scene.where("zebrafish") == written_to
    assert folder == "inside" or "walrus" not in told


@pytest.mark.parametrize(("folder", "written_to"), [("inside", []), ("outside", [None])])
def test_a_shared_theme_is_worded_only_from_outside(scene, folder, written_to, monkeypatch):
    theme = scene.world.draft(SHARED)
    monkeypatch.chdir(getattr(scene, folder))
    call_tool("write_principle", id=theme, text=NEW, applies="When releasing")
    assert scene.where("zebrafish") == written_to


@doors(MERGE)
@pytest.mark.parametrize("pair", [(SHARED, SEALED), (SEALED, SHARED)])
def test_no_merge_crosses_a_seal(scene, door, pair, monkeypatch):
    monkeypatch.chdir(scene.inside)
    door(scene, *pair)
    assert [(scene.world.get(each).version, scene.world.get(each).status) for each in pair] == [(1, "current")] * 2


@doors(
    {
        "note": lambda scene: scene.edit_note(SHARED, NEW),
        "inbox": lambda scene: scene.drop_note(NEW, None),
        "answer": lambda scene: scene.tick(SHARED, "changed", NEW),
    }
)
def test_the_vault_is_in_no_project_wherever_the_sync_runs(scene, door, monkeypatch):
    monkeypatch.chdir(scene.inside)
    door(scene)
    assert scene.where("zebrafish") == [None]


def test_the_vault_reaches_no_sealed_entry_wherever_the_sync_runs(scene, monkeypatch):
    monkeypatch.chdir(scene.inside)
    scene.tick(SEALED, "changed", NEW)
    assert scene.where("walrus") == ["acme"]


@pytest.mark.parametrize(("seal_later", "projects"), [(False, [None]), (True, ["web"])])
def test_words_that_a_question_quotes_keep_their_own_side(scene, seal_later, projects, monkeypatch):
    session = scene.world.say("I am a zebrafish breeder.", project=scene.outside)
    questions.ask(scene.world.store, "about_you", turn=f"{session}.1", detail={"text": "I breed guppies."})
    if seal_later:
        scene.world.configure(sealed=["~/clients/*", "web"])
    monkeypatch.chdir(scene.outside if seal_later else scene.inside)
    attempt("answer", 3, "yes")
    assert scene.where("guppies") == projects


@doors(FORGET)
def test_a_sealed_entry_is_not_forgotten_from_outside(scene, door, monkeypatch):
    monkeypatch.chdir(scene.outside)
    assert "walrus" not in repr(door(scene, SEALED))
    assert scene.where("walrus") == ["acme"]


def test_forget_gives_the_same_result_through_every_door(scene):
    world = scene.world
    world.talk("one", "Add a retry to the uploader", "I added a retry with backoff to the uploader.", NEW, "Noted.")
    world.night("harvest")
    lesson = world.learn(NEW, "L1-1.3")
    questions.ask(world.store, "reported", world.get(lesson), detail={"time": "then"})
    scene.question_on = lambda _: 3
    scene.vault.sync()
    assert world.holding("zebrafish")
    world.close()
    saved = shutil.copytree(world.folder, world.home / "saved")
    results = {}
    for name, door in FORGET.items():
        shutil.rmtree(world.folder)
        shutil.copytree(saved, world.folder)
        door(scene, lesson)
        results[name] = (world.entries(), world.turns("L1-1"), world.holding("zebrafish"))
        world.close()
    assert results == dict.fromkeys(FORGET, results["command"])
    (summary, *_), _, left = results["command"]
    assert ("with backoff" in summary.text, left) == (True, [])
