import json
from fnmatch import fnmatch

import pytest

from memory_tiered.config import load_config
from memory_tiered.editing import adding, edits
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.records import entries, vault
from memory_tiered.review import questions
from memory_tiered.transfer import archive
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
    assert cli.json("harvest")[1]["counts"].keys() == {"transcripts read"}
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
