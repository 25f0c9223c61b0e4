import json
from fnmatch import fnmatch

import pytest
import yaml
from markdown_it import MarkdownIt

from memory_tiered.config import load_config
from memory_tiered.editing import adding, edits
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.records import entries, evidence, vault, versions
from memory_tiered.review import questions
from memory_tiered.transfer import archive
from pipelines.exporters import markdown, skill
from tests.support import stores
from tests.support.stores import every_entry, open_store


def talk(write, session, project, *texts):
    turns = (
        {"session": session, "project": project, "role": role, "text": text, "time": f"2026-03-10T09:0{place}:00Z"}
        for place, said in enumerate(texts)
        for role, text in (("user", said), ("assistant", f"Noted, {session} {place}."))
    )
    write(f".memory-tiered/inbox/{session}.jsonl", "".join(json.dumps(turn) + "\n" for turn in turns))


def test_every_table_is_in_the_archive_or_declared_left_out(store):
    tables = {row[0] for row in store.conn.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    left_out = {name for name in tables if any(fnmatch(name, pattern) for pattern in archive.LEFT_OUT)}
    assert tables - left_out == set(archive.TABLES), (
        "add the new table to TABLES or LEFT_OUT in memory_tiered/archive.py"
    )


def test_an_archive_gives_the_same_memory_in_a_new_home(cli, query, store, write, home, monkeypatch):
    write(".memory-tiered/config.yaml", "sealed: [client]\n")
    talk(write, "one", "shop", "Always use pnpm in this repo.", "Never mention zorblax in commits.")
    talk(write, "two", "client", "Always encrypt the quibble reports.")
    cli("run")
    kept, gone = (
        next(each for each in every_entry(store) if each.tier == "L2" and word in each.text)
        for word in ("pnpm", "zorblax")
    )
    stores.forget(store, gone.id)
    edits.give_feedback(
        store, Author(), edits.change(store, Author(), kept.id, "Always use pnpm 9.\u2028Really.").id, "helped"
    )
    vault.save_own_part(store, kept.id, vault.OwnPart("My own remark."))
    questions.ask(
        store, "conflict", entries.get(store, kept.id), adding.add_text(store, Author(), "Never use pnpm.").entry
    )

    def seen():
        shown = [query.json("show", each["id"]) for each in cli.json("list")]
        return shown, query.json("search", "pnpm"), cli.json("review"), cli("export", "--format", "archive").stdout

    before = seen()
    cli("export", "--format", "archive", "--out", "all.jsonl")
    assert [word in before[-1] for word in ("quibble", "My own remark.", "zorblax")] == [True, True, False]
    assert "quibble" not in cli("export").stdout

    monkeypatch.setenv("MEMORY_TIERED_HOME", str(home / "new"))
    assert "client" in cli("import", "archive", "all.jsonl").stderr
    assert seen() == before
    assert "already" in cli("import", "archive", "all.jsonl").stdout
    (home / ".memory-tiered" / "inbox").rename(home / "new" / "inbox")
    assert cli.json("harvest")[-1]["counts"].keys() == {"transcripts read"}
    assert query.json("search", "zorblax quibble") == []


def load(lines, home):
    with open_store(load_config(home), create=True) as target:
        try:
            archive.load(target, ((f"line {number}", json.loads(line)) for number, line in enumerate(lines, 1)))
        finally:
            assert every_entry(target) == []


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: text.rindex("\n")], "cut short"),
        (lambda text: text.replace(f'"version": {archive.VERSION}}}', '"version": 99}', 1), "newer"),
        (lambda text: '{"text": "An entry."}', "not an archive"),
        (lambda text: text.replace('"title"', '"heading"'), "line 3: This row does not fit"),
        (lambda text: text.replace("L2-1", "../L2-1"), "do not agree"),
        (lambda text: text.replace('"[]"', '"oops"'), "do not agree"),
    ],
)
def test_a_damaged_archive_changes_nothing(store, tmp_path, damage, message):
    adding.add_text(store, Author(), "Tag releases.")
    with pytest.raises(RefusedError, match=message):
        load(damage("\n".join(archive.dump(store))).split("\n"), tmp_path / "new")


def test_an_archive_neither_mixes_with_another_memory_nor_undoes_a_forget(cli, store, tmp_path):
    adding.add_text(store, Author(), "The cat is Tom.")
    cli("export", "--format", "archive", "--out", "all.jsonl")
    cli("add", "Something else.", "--db", tmp_path / "other.db")
    assert "empty store" in cli("import", "archive", "all.jsonl", "--db", tmp_path / "other.db", code=1).stderr
    stores.forget(store, "L2-1")
    cli("import", "archive", "all.jsonl")
    assert every_entry(store) == []


def test_the_page_shows_stored_text_as_text(store):
    adding.add_text(
        store, Author(), "Wrap it in `<div>`, not <b>.\n# Title\n![a](http://example.com/a.png)\n```", project="shop"
    )
    adding.add_text(store, Author(), "Ship small.", tier="L3")
    edits.end(store, Author(), adding.add_text(store, Author(), "Over and done.").entry.id)
    page = MarkdownIt().render(markdown.page(store))
    assert [page.count(tag) for tag in ("<h1>", "<h2>", "<li>", "<img", "<b>", "<pre>", "Over")] == [
        1,
        2,
        2,
        0,
        0,
        0,
        0,
    ]
    assert "<code>&lt;div&gt;</code>" in page


def test_a_principle_as_a_skill(cli, store, home):
    lesson = adding.add_text(store, Author(), "Run !`make` first.").entry
    principle = adding.add_text(store, Author(), 'Ship "small": one step at a time.', tier="L3").entry
    versions.revise(store, principle.id, "refine", "person", applies="When a release is due.")
    evidence.rest_on(store, principle.id, [lesson.id])
    cli("export", principle.id, "--format", "skill", "--out", home)
    (file,) = home.glob("*/SKILL.md")
    _, front, body = file.read_text().split("---\n")
    assert yaml.safe_load(front) == {
        "name": file.parent.name,
        "description": 'Ship "small": one step at a time. When a release is due.',
    }
    assert "- Run ! `make` first." in body
    assert "workflow" in cli("export", lesson.id, code=1).stderr
    workflow = adding.add_text(store, Author(), "先备份，再迁移。", kind="workflow").entry
    assert skill.draft(store, workflow.id).name == "memory-l2-2"


def test_out_is_checked_and_a_dry_run_writes_nothing(cli, store, home):
    cli("export", "--out", store.config.db, code=1)
    cli("export", "--out", home, code=1)
    cli("export", "--out", "page.md", "--dry-run")
    assert not (home / "page.md").exists()
