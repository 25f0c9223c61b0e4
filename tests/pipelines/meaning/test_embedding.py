import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_query.search import search
from memory_tiered.config import load_config
from memory_tiered.errors import ConfigError
from memory_tiered.lookup import vectors
from memory_tiered.storage import backups, index
from pipelines.meaning.pieces import pieces
from tests.support.world import World


def add(world, *texts, **options):
    return [world.add(text, **options).id for text in texts]


def rows(file, query="SELECT entry, n FROM vectors ORDER BY entry, n"):
    with closing(sqlite3.connect(file)) as conn:
        return conn.execute(query).fetchall()


@pytest.fixture
def db(world):
    return world.folder / "memory.db"


def test_embed_says_what_is_sent_and_does_nothing_until_told(world, server, cli, db, monkeypatch):
    (world.folder / "config.yaml").write_text("# mine\nlanguage: en\n")
    add(world, "Upload in parts.")
    monkeypatch.setenv("EMBED_KEY", "letters")
    options = ["embed", "--url", server.url, "--model", "ideas", "--key-env", "EMBED_KEY"]
    before = world.files()
    assert "Sent to 127.0.0.1" in cli(*options).stdout
    assert cli.json(*options, "--yes", "--dry-run")["done"] is False
    assert (world.files(), server.seen) == (before, [])

    assert cli.json(*options, "--yes")["counts"] == {"texts embedded": 1}
    assert {(seen["path"], seen["key"]) for seen in server.seen} == {("/v1/embeddings", "Bearer letters")}
    assert (world.folder / "config.yaml").read_text().startswith("# mine\nlanguage: en\n")
    assert load_config().key_variables == ["EMBED_KEY"]

    cli("embed", "--off", "--yes")
    assert (rows(db), load_config().embeddings.is_on) == ([], False)


def test_a_model_that_does_not_answer_is_not_turned_on(world, server, cli, db):
    add(world, "Upload in parts.")
    world.night("embed")
    before = load_config()
    server.play = lambda _: (404, {"error": "no such model"})
    assert "HTTP 404" in cli("embed", "--url", server.url, "--model", "other", "--yes", code=1).stderr
    assert (load_config(), rows(db)) == (before, [("L2-1", None)])


def test_the_night_embeds_only_what_is_new(world, server, db):
    world.talk("s1", "Why is it slow?", "The upload is.")
    world.night("harvest", "embed")
    assert rows(db) == [("L1-1", None), ("L1-1", 1), ("L1-1", 2)]
    server.seen.clear()
    world.night("harvest", "promote", "embed", "distill")
    assert server.seen == []
    add(world, "Bills are due on Monday.")
    assert world.night("embed")["embed"].counts == {"texts embedded": 1}


def test_a_dry_night_sends_nothing(world, server):
    world.talk("s1", "Always round totals down.", "Noted.")
    assert world.night("harvest", "promote", "embed", dry_run=True)["embed"].counts["texts to embed"] == 4
    assert server.seen == []


def test_another_model_or_another_size_embeds_again(world, server, db):
    add(world, "Upload in parts.")
    world.night("embed")
    world.configure(embeddings=server.settings | {"name": "larger"})
    world.night("embed")
    ((model, size),) = rows(db, "SELECT model, size FROM vectors")
    assert model.startswith("larger")
    server.extra = 2
    add(world, "Bills are due on Monday.")
    world.night("embed")
    assert rows(db, "SELECT size FROM vectors") == [(size + 2,)] * 2


def test_vectors_go_with_their_text_in_backups_too(world, db):
    world.talk("s1", "Why is it slow?", "The upload is.")
    changed, forgotten, kept = add(world, "Upload in parts.", "Bills are due on Monday.", "Water the garden.")
    world.night("harvest", "embed")
    world.correct(changed, "Upload it whole.")
    backups.save(world.store.conn, world.store.config, "2026-03-02")
    world.forget(forgotten)
    world.forget("L1-1.2")
    (backup,) = backups.existing(world.store.config)
    for file in (db, backup):
        assert set(rows(file)) - {("L1-1", None)} == {("L1-1", 1), (kept, None)}


def test_plain_search_finds_a_lesson_by_its_translations_while_they_hold(world):
    texts = ("先压缩再上传。", "发票月底开。", "截图要附上。")
    changed, forgotten, kept = ids = add(world, *texts)
    vectors.keep_translations(world.store, [(entry, ["compress"]) for entry in vectors.untranslated(world.store)])
    assert sorted(hit.id for hit in search(world.store.conn, "compressing")) == ids
    world.correct(changed, "直接上传。")
    world.forget(forgotten)
    assert [hit.id for hit in search(world.store.conn, "compressing")] == [kept]
    assert (vectors.untranslated(world.store), index.faults(world.store.conn)) == ([(changed, "直接上传。")], [])
    vectors.drop_translations(world.store)
    assert search(world.store.conn, "compressing") == []


def test_a_text_that_changes_while_the_model_works_gets_no_vector(world, server, db):
    (lesson,) = add(world, "Upload in parts.")

    def correct(body):
        if "Upload in parts." in body["input"]:
            with closing(World(world.home)) as in_this_thread:
                in_this_thread.correct(lesson, "Water the garden")

    server.play = correct
    world.night("embed")
    assert rows(db) == []


def test_nothing_sealed_or_excluded_is_sent(world, server):
    for project in ("acme", "diary", "shop"):
        world.talk(project, f"Always round the {project} totals.", f"Done for {project}.", project=project)
    world.configure(sealed=["acme"])
    world.night("harvest")
    world.configure(exclude=["diary"])
    world.night("promote", "embed", "distill")
    assert [project for project in ("acme", "diary", "shop") if project in server.sent] == ["shop"]


def test_a_night_goes_on_by_words_while_the_endpoint_is_down(world, server, db):
    world.talk("s1", "Always round totals down.", "Noted.")
    server.play = lambda _: (503, {})
    reports = world.night("harvest", "promote", "embed", "distill")
    assert (len(world.lessons()), reports["embed"].outcome) == (1, "unfinished")
    assert "words only" in reports["promote"].problems[0]
    server.play = lambda _: None
    world.night("embed")
    assert ("L2-1", None) in rows(db)


def test_one_refused_text_holds_back_no_other(world, server, db):
    add(world, "Upload in parts.", "Bills are due on Monday.")
    server.play = lambda body: (413, {}) if "Upload in parts." in body["input"] else None
    assert "L2-1" in world.night("embed")["embed"].problems[0]
    assert rows(db) == [("L2-2", None)]


def test_an_endpoint_needs_its_address_and_model(world):
    world.configure(reranker={"backend": "endpoint"})
    with pytest.raises(ConfigError, match=r"reranker\.base_url"):
        load_config()


def test_nothing_of_the_extra_is_imported_while_it_is_off(world):
    world.configure(embeddings={})
    world.talk("s1", "Always round totals down.", "Noted.")
    script = (
        "import sys; from memory_app.cli import cli\n"
        "for words in (['run'], ['search', 'totals']): cli(words, standalone_mode=False)\n"
        "import memory_app.mcp.server\n"
        "sys.exit('numpy' in sys.modules or 'pipelines.models.http' in sys.modules)"
    )
    assert "[L2-1]" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


@given(st.text("ab 。.\n中", max_size=900))
def test_sentences_lose_nothing_of_a_text(text):
    whole, *sentences = pieces(text)
    assert "".join("".join(sentences or [whole]).split()) == "".join(text.split())


@pytest.mark.parametrize("shared", [[], ["model"]])
def test_the_persons_notes_go_to_an_endpoint_only_if_they_are_shared(world, server, write, shared):
    write("Main/Zoo.md", "The walrus eats at noon.")
    world.configure(notes=["~/Main"], share_notes=shared)
    world.whole_night()
    assert ("walrus" in server.sent) == bool(shared)
