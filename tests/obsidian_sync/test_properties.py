import random
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_tiered.editing import edits
from memory_tiered.editing.author import Author
from memory_tiered.errors import MemoryTieredError
from memory_tiered.records import entries, evidence, versions
from memory_tiered.records.sessions import session_of
from memory_tiered.records.vault import OwnPart, own_parts
from memory_tiered.review import questions
from memory_tiered.text.cleaning import clean
from obsidian_sync import escaping, note, pages
from tests.support import stores, vault_checker
from tests.support.stores import every_entry

ATTACKS = [
    *["<% tp.system() %>", "<%+ 1 %>", "`= this.file`", "`$= dv.x()`", "\n```dataviewjs\nx\n```\n", "\n~~~query\n"],
    *["![](https://example.com/a.png)", "<img src=x>", "<iframe>", "![[Diary]]", "[[Diary]]", " #tag", "key:: value"],
    *[
        "\n---\npublish: true\n---\n",
        "%% hidden %%",
        "../../up",
        "\n    = 1",
        "[a]: b",
        "obsidian://open",
        "\n> [!tip]",
    ],
    *[
        "<!-- /text -->",
        "<!-- memory-tiered L2-1 a b.c -->",
        "\n- [x] <!-- answer 1 forget -->",
        "&lt;%",
        "\n**Done:** ",
    ],
]
PIECES = [*ATTACKS, *"\\`<%>[]!#$=*_~&:|-^ \n\t\"'a1.飞я\u200b\u2028\u202e😀", "Done: ", "完成：", "CON", "1e5", "no"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=10).map("".join).map(clean)


@settings(max_examples=300)
@given(texts, st.booleans())
def test_any_text_goes_out_inert_and_comes_back(text, labelled):
    assert escaping.unescape(escaping.prose(text)) == text
    front = note.front_matter({"project": text}, ["lesson"], [text], OwnPart())
    content, mark, _ = note.compose("L2-1", "key", front, note.text_block(text, "hint", labelled=labelled) + "\n", "")
    assert vault_checker.active_parts(content) == vault_checker.links(content) == []
    found = note.parse(content)
    assert (found.mark, found.own) == (mark, "")
    assert found.text.split() == text.split()


@pytest.mark.parametrize("attack", ATTACKS[:8])
def test_the_checker_sees_what_is_not_escaped(attack):
    assert vault_checker.active_parts(f"---\na: b\n---\n{attack}")


@pytest.mark.parametrize("seed", range(3))
def test_any_text_in_any_field_is_inert_and_no_false_edit(world, vault, seed):
    chance = random.Random(seed)

    def text():
        return "".join(chance.choices(PIECES, k=chance.choice([1, 4, 60]))) + "x"

    for _ in range(6):
        project = "p" + text()
        session = world.session(
            text(),
            summary=f"Done: {text()}\nOpen: {text()}",
            project=project,
            agent=text(),
            files=[text()],
            commits=[text()],
        )
        lesson = world.learn_from(session, text())
        versions.revise(world.store, lesson, "change", "person", text=text(), tags=(text(),))
        world.principle(text(), [lesson], applies=text(), category=text())
        questions.ask(world.store, "edit_clash", world.get(lesson), detail={"text": text()})
    vault.sync()
    assert vault_checker.faults(vault.root) == []
    for path in vault.root.rglob("*.md"):
        content = path.read_text(encoding="utf-8")
        assert vault_checker.active_parts(content) == [], content
        path.write_bytes(content.replace("\n", "\r\n").encode())
    report = vault.sync()
    assert (+report.counts, report.problems, own_parts(world.store)) == ({}, [], {})


@pytest.mark.parametrize("seed", [0, 1, 6])
def test_small_syncs_end_in_the_vault_that_one_full_sync_makes(world, filled, seed):
    chance, store = random.Random(seed), world.store

    def some(tier):
        found = [each.id for each in every_entry(store) if each.tier == tier]
        return chance.choice(found) if found else new[tier]()

    def some_turn():
        found = [row[0] for row in store.conn.execute("SELECT id FROM turns WHERE n = 1")]
        return chance.choice(found) if found else f"{new['L1']()}.1"

    def words():
        return f"Text number {chance.randrange(10**6)}."

    new = {
        "L1": lambda: world.session(
            words(), times=[f"2026-05-{chance.randint(1, 9):02}T10:00:00Z"], project=chance.choice("abc")
        ),
        "L2": lambda: world.learn_from(session_of(some_turn()), words()),
        "L3": lambda: world.principle(words(), [some("L2"), some("L2")], category=chance.choice(["code", "data"])),
    }
    steps = [
        *new.values(),
        lambda: evidence.cite(store, some("L2"), some_turn(), words()),
        lambda: evidence.rest_on(store, some("L3"), [some("L2")]),
        lambda: edits.correct(store, Author(), some(chance.choice(entries.TIERS)), words()),
        lambda: edits.end(store, Author(), some(chance.choice(entries.TIERS))),
        lambda: edits.merge(store, Author(), some("L2"), some("L2")),
        lambda: stores.forget(store, world.add(words()).id),
        lambda: stores.forget(store, some(chance.choice(entries.TIERS))),
        lambda: stores.forget(store, some_turn()),
    ]
    for step in chance.sample(steps * 2, k=len(steps) * 2):
        with suppress(MemoryTieredError):
            step()
        filled.sync()
        stepwise = filled.contents()
        store.set_state("vault.settings", "")
        filled.sync()
        assert filled.contents() == stepwise
    shutil.rmtree(filled.root)
    filled.sync()
    assert filled.contents() == stepwise
    assert vault_checker.faults(filled.root) == []


@pytest.mark.parametrize(
    ("gone", "own_template", "is_whole"), [("L2-1", False, False), ("L1-1", False, True), ("L2-1", True, True)]
)
def test_forgetting_a_lesson_renders_only_the_pages_that_it_reaches(
    world, filled, monkeypatch, gone, own_template, is_whole
):
    if own_template:
        folder = world.folder / "templates" / "vault"
        folder.mkdir(parents=True)
        (folder / "index.md.j2").write_text("{% for entry in entries %}{{ entry.text }}{% endfor %}")
        filled.sync()
    built, build = [], pages.build
    monkeypatch.setattr(pages, "build", lambda catalog, page, *rest: built.append(page) or build(catalog, page, *rest))
    world.forget(gone)
    filled.sync()
    assert ("L2-4" in built, world.holding("with pnpm")) == (is_whole, [])
