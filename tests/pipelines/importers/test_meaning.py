"""An imported item says what it said in its place, and what we wrote ourselves is not imported."""

import random

import pytest

from memory_app.hook import frame
from memory_app.hook.choosing import Offer
from memory_app.install import block
from memory_tiered.config import load_config
from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from memory_tiered.records import entries
from memory_tiered.storage.store import hashed
from memory_tiered.text.guard import MAX_ENTRY_LENGTH
from obsidian_sync import note as vault_note
from pipelines.importers import claude_memory, codex_memories, hermes_memory, markdown
from tests.support.commands import attempt
from tests.support.paths import ROOT

PUSH = "Force-push to main"


@pytest.fixture(params=["alone", "in a folder"])
def read(request, write):
    def read(text, name="a.md"):
        file = write(f"notes/{name}", text)
        return [item.text for item in markdown.read(file if request.param == "alone" else file.parent)]

    return read


@pytest.mark.parametrize(
    "layout",
    [
        "## {}\n\n### Git\n\n- {}",
        "##{}\n###Git\n- {}",
        "## {} ##\n**Git**\n- {}",
        "{}\n=====\n\nGit\n---\n\n- {}",
        "{}:\n\nGit:\n- {}",
        "**{}**\n\nGit：\n\n• {}",
        "{}:\n\n## Git\n- {}",
        "# {}\n\nGit.\n\n* {}",
        "# {}\n- Git:\n- {}",
        "---\ntitle: {}\n---\n## Git\n- {}",
        "# {}\n## Git\n{}",
    ],
)
def test_an_item_keeps_what_stands_above_it(read, layout):
    for words in ("Never do these", "Forbidden", "Запрещено", "不允许", "Verboten", "❌"):
        assert read(layout.format(words, PUSH)) == [f"{words}: Git: {PUSH}"]


@pytest.mark.parametrize(
    "lead_in",
    [
        "Here are the things that got people fired",
        "Remember to stay away from",
        "以下是禁止的操作",
        "Вот что запрещено",
    ],
)
def test_a_lead_in_that_sounds_like_chat_is_kept(read, lead_in):
    assert read(f"{lead_in}:\n- {PUSH}") == [f"{lead_in}: {PUSH}"]


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ("\nThis is how we work.\n\n", ["This is how we work: Run the tests"]),
        ("\nAlways:\n", ["Always: Run the tests"]),
        ("\n**Always**\n", ["Always: Run the tests"]),
        ("\n---\n\n", ["Run the tests"]),
        ("\n## Always\n", ["Always: Run the tests"]),
        ("\nWe are five.\n\nDaily:\n", ["We are five.", "Daily: Run the tests"]),
    ],
)
@pytest.mark.parametrize("lead_in", ["Never:", "**Never:**", "**Never**", "Never."])
def test_a_lead_in_ends_with_its_list(read, lead_in, between, expected):
    assert read(f"{lead_in}\n- {PUSH}\n\n- Skip a review\n{between}- Run the tests") == [
        f"Never: {PUSH}",
        "Never: Skip a review",
        *expected,
    ]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Never:\nRebase.\nSquash.\n\nTest first.", ["Never: Rebase.", "Never: Squash.", "Test first."]),
        ("Never\nRebase.\nSquash.", ["Never: Rebase.", "Never: Squash."]),
        ("Never:\n\nRebase.\n\nSquash.", ["Never: Rebase.", "Never: Squash."]),
        ("Never:\n\nGit:\n- a\n\nSQL:\n- b", ["Never: Git: a", "Never: SQL: b"]),
        ("**Never**\nGit:\n- a\n\n**Do**\nSQL:\n- b", ["Never: Git: a", "Do: SQL: b"]),
        ("1. Never:\n- a\n2. Always:\n- b", ["Never: a", "Always: b"]),
        ("These are banned.\nThey hurt:\n- a", ["These are banned. They hurt: a"]),
        ("> [!danger] Never\n> - a\n> - b", ["> [!danger] Never\n> - a\n> - b"]),
        ("| Never | Do |\n|-|-|\n| a | b |", ["| Never | Do |\n|-|-|\n| a | b |"]),
        ("**Never rebase.**\n\n**Test first.**", ["**Never rebase.**", "**Test first.**"]),
        ("- a\n- If you want speed, cache.", ["a", "If you want speed, cache."]),
        ("## Never\n- [2025-02-03] - a", ["Never: a"]),
        ("# A\nNever:\n## B\n- b\n## C\n- c\n# D\n- d", ["A: Never: B: b", "A: Never: C: c", "D: d"]),
    ],
)
def test_other_layouts(write, note, expected):
    assert [item.text for item in markdown.read(write("a.md", note))] == expected


def test_the_name_of_a_note_is_kept_if_it_forbids(read):
    assert read(f"- {PUSH}", "never-do.md") == [f"never do: {PUSH}"]


@pytest.mark.parametrize("seed", range(5))
def test_no_item_is_parted_from_its_heading_or_lead_in_however_long_the_note(read, seed):
    chance = random.Random(seed)
    parts = []
    for number in range(8):
        bullet, padding = chance.choice(["-", "1.", "•"]), " word" * chance.choice([0, 3, 60])
        items = [f"{bullet} item{number}" + " text" * chance.choice([1, 20, 2000]) for _ in range(3)]
        parts += [f"## head{number}", "### Sub" * chance.randrange(2), f"lead{number}{padding}{chance.choice(':.')}"]
        parts += ["\n".join(items)]
    found = read("\n\n".join(parts))
    assert sum(text.count("item") for text in found) == 24
    for text in found:
        assert len(text) <= MAX_ENTRY_LENGTH
        assert [f"head{n}" in text for n in range(8)] == [f"lead{n}" in text for n in range(8)]
        assert text.count("head") == 1


def test_the_agents_own_memories_keep_their_headings_too(write):
    note = f"## User preferences\n### Off limits\nIn the shop:\n- {PUSH}\n"
    (found,) = codex_memories.read(write("MEMORY.md", note))
    assert found.text == f"Off limits: In the shop: {PUSH}"
    (found,) = claude_memory.read(write("memory/MEMORY.md", note).parent, load_config())
    assert found.text == f"User preferences: Off limits: In the shop: {PUSH}"


def test_one_item_under_opposite_headings_is_two_entries(take, write):
    write("notes/a.md", f"- {PUSH}\n\nBanned:\n- {PUSH}\n\n## Fine\n- {PUSH}")
    _, found = take(markdown.read(write("notes/b.md", "").parent))
    assert [each.text for each in found] == [PUSH, f"Banned: {PUSH}", f"Fine: {PUSH}"]


def test_what_the_first_release_imported_is_mended_and_does_not_come_back(cli, store, take, write):
    _, found = take(Item(place="", text=text) for text in (PUSH, "Skip a review", "Share a login"))
    with store.write() as conn:
        keys = [(hashed("import", "L2", "", each.text), each.id) for each in found]
        conn.executemany("UPDATE imports SET key = ? WHERE entry = ?", keys)
    cli("end", found[1].id)
    cli("forget", found[2].id, "--yes")
    note = write("a.md", f"## Forbidden\n- {PUSH}\n- Skip a review\n- Share a login")
    counts = {"given their headings": 1, "already stored": 1, "forgotten earlier": 1}
    assert cli.json("import", "markdown", note)["counts"] == counts
    assert cli.json("import", "markdown", note)["counts"] == {"already stored": 2, "forgotten earlier": 1}
    assert [(each.id, each.text) for each in entries.current(store)] == [(found[0].id, f"Forbidden: {PUSH}")]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_our_own_pages_are_skipped(world, write, language):
    vault = world.home / "Obsidian"
    world.configure(vault=str(vault / "Memory"), language=language)
    world.talk("one", "Remember that the walrus ledger closes at noon.", project=world.repository("shop"))
    attempt("add", "Tag the release, then push it.", "--kind", "workflow")
    attempt("run")
    attempt("export", "--out", vault / "all.md")
    attempt("export", "L2-1", "--format", "skill", "--out", vault)
    for number, skill in enumerate((ROOT / "memory_app/skills").glob("*/SKILL.md")):
        write(f"Obsidian/{number}.md", skill.read_bytes())
    write("Obsidian/mine.md", "- Otters like `<!-- memory-tiered:begin -->` and [L2-1].")
    assert len(list(vault.rglob("*.md"))) > 4
    assert [item.text[:11] for item in markdown.read(vault)] == ["Otters like"]


def test_our_words_in_another_file_are_left_out(write, read):
    rule = block.render(load_config(), {"L2-1": block.pin_line("L2-1", "Pinned.")})
    given, _ = frame.build("", [Offer("L2-2", 1, "match", "Given.")])
    for ours in (rule, given, "- [L2-3] Copied.", "- **L2-4** Exported.  \n  (2025-01-01; fact)"):
        assert read(f"- Before.\n\n{ours}\n\n- After.") == ["Before.", "After."]
        assert [item.text for item in hermes_memory.read(write("MEMORY.md", f"Mine.\n§\n{ours}"))] == ["Mine."]


REPEATED = ["remember ", "[", "[[a", "[a](", "<!--", "```text\n", "a:\n", "- a\n\nb\n\n", "# a\nb:\n", "*", "> ", " "]


@pytest.mark.parametrize("unit", REPEATED)
def test_a_long_run_of_one_thing_is_read(write, unit):
    """Work that grew with the square would take minutes here."""
    count = 2000 if "\n" in unit else 60_000
    for text in (unit * count, f"---\ntags: '{unit * count}'\n---\nA"):
        found = list(markdown.read(write("a.md", f"{text}.")))
        assert all(isinstance(each, RefusedError) or len(each.text) <= MAX_ENTRY_LENGTH for each in found)


@pytest.mark.parametrize("unit", ["[", "<!-- text", "<!-- text -->", "\n", "> \n"])
def test_so_is_one_in_a_note_of_the_vault(unit):
    text = f"a{unit * 100_000}a"
    assert vault_note.added_passages(vault_note.parse(text).body, b"") == [text]
