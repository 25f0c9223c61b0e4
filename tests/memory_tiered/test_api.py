import re
import subprocess
import sys
from datetime import date

import pytest

import memory_tiered
from memory_tiered import Memory, NotFoundError, RefusedError, StaleVersionError, StoreError
from memory_tiered.records import entries
from memory_tiered.review import questions
from tests.support.paths import ROOT

PAGE = ROOT / "docs" / "reference" / "python-api.md"


@pytest.fixture
def memory():
    with Memory() as opened:
        yield opened


def test_an_entry_s_life(memory, cli):
    entry = memory.add("Staging runs on port 8000.", tags="ops", since=date(2025, 1, 1)).entry
    assert not memory.add("staging runs on port 8000").is_new
    memory.change(entry.id, "Staging runs on port 9090.", since="2025-06-01", expect=1)
    with pytest.raises(StaleVersionError):
        memory.end(entry.id, expect=1)
    current = memory.correct(entry.id, "Staging runs on port 9000.")
    assert memory.search("staging") == memory.list(tier="l2") == [memory.get(entry.id)] == [current]
    assert [hit.text for hit in memory.search("staging", as_of=date(2025, 2, 1))] == [entry.text]
    assert memory.pin(entry.id).pinned
    assert not memory.unpin(entry.id).pinned
    assert memory.feedback(entry.id, "outdated").trust < current.trust
    assert memory.end(entry.id).status == "ended"
    assert memory.revert(entry.id, 1).text == entry.text
    assert [vars(version) for version in memory.history(entry.id)] == cli.json("history", entry.id)


def test_forget_erases_only_with_a_yes(memory):
    entry = memory.add("Priya owns the billing service.").entry
    other = memory.add("Priya prefers short reviews.").entry
    assert memory.related(entry.id) == [other]
    assert memory.entity("priya").entries == (other, entry)
    plan = memory.forget(entry.id, yes=False)
    assert ([each.id for each in plan.entries], [each.id for each in plan.matches]) == ([entry.id], [other.id])
    assert memory.merge(entry.id, other.id) == memory.get(other.id)
    memory.forget(entry.id, yes=True)
    with pytest.raises(NotFoundError):
        memory.get(other.id)


def test_a_conflict_is_listed_asked_and_answered(memory, store):
    older = memory.add("The API listens on port 8000.").entry
    added = memory.add("The API listens on port 9000.")
    assert added.conflicts == (older,)
    assert memory.conflicts() == [(added.entry, older)]
    questions.ask(store, "conflict", entries.get(store, added.entry.id), entries.get(store, older.id))
    (question,) = memory.review()
    assert question.entries == (added.entry, older)
    assert memory.answer(question.id, "yes") == question.answers["yes"]
    assert (memory.review(), memory.list()) == ([], [added.entry])


def test_bad_input_raises_our_errors(memory, tmp_path):
    for call in (
        lambda: memory.add(""),
        lambda: memory.list(tier="L9"),
        lambda: memory.search("x", as_of="last week"),
        lambda: memory.forget(yes=True),
    ):
        with pytest.raises(RefusedError):
            call()
    (tmp_path / "other.db").write_text("not a database, " * 100)
    with pytest.raises(StoreError):
        Memory(db=tmp_path / "other.db")


def test_a_named_home_is_a_store_of_its_own(memory, tmp_path):
    with Memory(tmp_path / "client") as other:
        other.add("Only here.")
    assert memory.list() == []
    assert (tmp_path / "client" / "memory.db").exists()


def test_importing_the_package_loads_no_store():
    code = "import sys, memory_tiered; print(sorted(m for m in sys.modules if m.startswith(('memory_', 'sqlite'))))"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert loaded.strip() == "['memory_tiered']"


def test_the_page_names_all_that_is_public_and_its_example_runs(capsys):
    page = PAGE.read_text(encoding="utf-8")
    public = [*memory_tiered.__all__, *(name for name in vars(Memory) if not name.startswith("_"))]
    assert [name for name in public if f"`{name}" not in page] == []
    assert all(getattr(memory_tiered, name) for name in memory_tiered.__all__)
    example, printed = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", page, re.DOTALL).groups()
    exec(example, {})
    assert capsys.readouterr().out == printed


def test_a_query_that_is_too_long_is_refused(memory):
    with pytest.raises(RefusedError):
        memory.search("a " * 150_000)
