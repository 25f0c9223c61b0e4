import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_query import tokens
from memory_tiered.editing import edits
from memory_tiered.editing.author import Author
from memory_tiered.storage import index
from memory_tiered.text import splitting
from tests.support import stores
from tests.support.stores import open_store


def test_edits_leave_the_index_as_a_rebuild_would(memory):
    memory.talk("a", "Start the 数据库 import", "It runs. " * 200)
    memory.talk("a", "Start the 数据库 import", "It runs. " * 300, "Stop the import")
    first, second, third = memory.add_all(["Import in batches", "Batch the import", "Import overnight"])
    edits.change(memory.store, Author(), first, "Import in streams")
    edits.merge(memory.store, Author(), first, second)
    stores.forget(memory.store, third)
    assert index.faults(memory.conn) == []
    before = memory.lines("import"), tuple(memory.conn.execute("SELECT * FROM index_totals").fetchone())
    with memory.store.write() as conn:
        index.rebuild(conn)
    assert (memory.lines("import"), tuple(conn.execute("SELECT * FROM index_totals").fetchone())) == before


def test_a_session_that_grows_keeps_its_old_passages(memory):
    turns = "SELECT id FROM index_passages WHERE n IN (1, 2)"
    memory.talk("a", "One", "Two")
    before = memory.conn.execute(turns).fetchall()
    memory.talk("a", "One", "Two", "Three")
    assert memory.conn.execute(turns).fetchall() == before
    assert memory.ids("three") == ["L1-1.3"]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM index_passages",
        "UPDATE versions SET text = 'Other words'",
        "UPDATE index_vocabulary SET doc = 9",
        "INSERT INTO index_terms (index_terms) VALUES ('delete-all')",
    ],
)
def test_damage_is_reported_and_a_rebuild_mends_it(memory, damage):
    memory.add("Some words")
    memory.conn.execute(damage)
    assert index.faults(memory.conn)
    with memory.store.write() as conn:
        index.rebuild(conn)
    assert index.faults(memory.conn) == []


def test_a_new_tokeniser_rebuilds_the_index_on_the_next_open(memory, monkeypatch):
    entry = memory.add("Some words")
    memory.conn.execute("DELETE FROM index_vocabulary")
    monkeypatch.setattr(tokens, "VERSION", "next")
    open_store(memory.store.config).close()
    assert memory.ids("words") == [entry]


def test_forgotten_words_leave_the_file_in_every_form(memory):
    memory.conn.execute("PRAGMA secure_delete = OFF")
    memory.fill()
    stores.forget(memory.store, memory.talk("a", "Ask zyxwvut about 飞书", "Done"))
    memory.store.close()
    stored = memory.store.config.db.read_bytes()
    assert [trace for trace in (b"yxwvu", b"eishu", "飞书".encode()) if trace in stored] == []


@given(st.lists(st.sampled_from(["word ", "End. ", "句子。", "\n", "x" * 200]), max_size=400).map("".join))
def test_passages_cover_a_turn_exactly(text):
    pieces = [text[start : start + length] for start, length in splitting.passages(text)]
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= splitting.PASSAGE_LENGTH * 5 // 4


def test_any_stored_text_can_be_indexed_and_sought(memory):
    @given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1), st.text())
    def check(stored, asked):
        memory.add(f"anchor {stored}")
        assert all(
            line.startswith("[L2-") and line.splitlines() == [line] for line in memory.lines(f"{stored} {asked}")
        )

    check()
    assert index.faults(memory.conn) == []
