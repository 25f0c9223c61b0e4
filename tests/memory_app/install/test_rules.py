import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from memory_app.install import block, installer, refresh_rules
from memory_app.install.checks import checks
from memory_tiered.editing import adding, edits
from memory_tiered.editing.author import Author
from memory_tiered.report import Report
from pipelines.rule_files import rule_files
from tests.support.stores import open_store

GLOBAL_FILES = {
    "claude": ".claude/CLAUDE.md",
    "codex": ".codex/AGENTS.md",
    "hermes": ".hermes/SOUL.md",
    "gemini": ".gemini/GEMINI.md",
    "opencode": ".config/opencode/AGENTS.md",
    "copilot": ".copilot/copilot-instructions.md",
}


@pytest.fixture
def refresh(store):
    def refresh():
        report = Report("refresh")
        refresh_rules(store, report)
        return report

    return refresh


def holders(home, words):
    files = (path for path in home.rglob("*") if path.is_file() and path.suffix != ".db")
    return {path.relative_to(home).as_posix() for path in files if words.encode() in path.read_bytes()}


def test_every_copy_follows_a_pinned_entry(install, pin, refresh, store, home):
    for name in GLOBAL_FILES:
        install(name)
    adding.add_text(store, Author(), "The staging host is slow")
    entry = pin("Install packages with pnpm")
    refresh()
    assert holders(home, "with pnpm") == set(GLOBAL_FILES.values())
    assert not holders(home, "staging host")
    assert len({(home / file).read_text().partition("<!--")[2] for file in GLOBAL_FILES.values()}) == 1

    edits.change(store, Author(), entry, "Install packages with bun")
    refresh()
    assert (holders(home, "with pnpm"), holders(home, "with bun")) == (set(), set(GLOBAL_FILES.values()))
    assert not refresh().counts
    edits.set_pinned(store, Author(), entry, False)
    refresh()
    assert not holders(home, "with bun")


def test_no_backup_holds_a_pinned_entry(install, uninstall, pin, write, home):
    write(".claude/CLAUDE.md", "Mine.\n")
    pin("Install packages with pnpm")
    install("claude")
    uninstall("claude")
    assert not holders(home, "with pnpm")
    assert len(holders(home, "Mine.")) == 3


def test_a_project_and_the_global_file_keep_to_their_own_entries(install, pin, refresh, repository, home):
    shop, blog = repository("shop"), repository("blog")
    (shop / "src").mkdir()
    install("codex")
    install("codex", shop / "src")
    install("codex", blog)
    pin("Prices are kept in cents", shop)
    pin("Answer in short sentences")
    refresh()
    assert holders(home, "in cents") == {"shop/AGENTS.md"}
    assert holders(home, "short sentences") == {".codex/AGENTS.md"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_sealed_entry_does_not_follow_a_link_out(install, pin, refresh, repository, store, write, monkeypatch):
    store.config = replace(store.config, sealed=("~/client",))
    client = repository("client")
    monkeypatch.chdir(client)
    pin("The launch is in March", client)
    install("codex", client)
    assert "March" in (client / "AGENTS.md").read_text()
    shared = (client / "AGENTS.md").rename(write("dotfiles/AGENTS.md", ""))
    (client / "AGENTS.md").symlink_to(shared)
    refresh()
    assert "March" not in shared.read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_project_file_that_is_the_global_one_is_refused(install, repository, store, home):
    install("codex")
    shop = repository("shop")
    (shop / "AGENTS.md").symlink_to(home / ".codex/AGENTS.md")
    assert "another rule block" in installer.install(store, "codex", shop).problems[0]


@pytest.mark.parametrize(
    ("name", "existing", "used"),
    [
        ("claude", "AGENTS.md", "AGENTS.md"),
        ("claude", ".claude/CLAUDE.md", ".claude/CLAUDE.md"),
        ("hermes", "CLAUDE.md", "CLAUDE.md"),
        ("opencode", "CLAUDE.md", "CLAUDE.md"),
        ("codex", "AGENTS.override.md", "AGENTS.override.md"),
        ("gemini", "AGENTS.md", "GEMINI.md"),
    ],
)
def test_the_rule_goes_into_the_file_that_is_loaded(name, existing, used, install, repository, write, home):
    shop = repository("shop")
    write(f"shop/{existing}", "Mine.\n")
    install(name, shop)
    assert holders(shop, "memory-tiered:begin") == {used}


def test_a_new_file_points_to_the_one_that_it_hides(install, uninstall, repository, write, snapshot):
    shop = repository("shop")
    write("shop/CLAUDE.md", "Mine.\n")
    before = snapshot()
    install("codex", shop)
    assert (shop / "AGENTS.md").read_text().startswith("Read and follow CLAUDE.md")
    uninstall("codex", project=shop)
    assert snapshot() == before


def test_opencode_keeps_loading_the_rules_written_for_claude(install, write, home):
    write(".claude/CLAUDE.md", "Mine.\n")
    install("opencode")
    assert holders(home, "memory-tiered:begin") == {".claude/CLAUDE.md"}


def test_opencode_2_gets_files_of_its_own_since_it_loads_none_of_claudes(install, repository, write, store, home):
    shop = repository("shop")
    write(".claude/CLAUDE.md", "Mine.\n")
    write("shop/CLAUDE.md", "Mine.\n")
    install("opencode")
    install("opencode", shop)
    with closing(sqlite3.connect(write(".local/share/opencode/opencode.db", ""))) as connection:
        connection.execute("CREATE TABLE session_v2 (id)")
    assert ["does not see the rule" in finding.problem for finding in checks(store)] == [True, True]

    install("opencode")
    install("opencode", shop)
    in_use = {file for file in holders(home, "memory-tiered:begin") if "backups" not in file}
    assert in_use == {".config/opencode/AGENTS.md", "shop/AGENTS.md"}
    assert {file.path.name for file in rule_files(store, os.environ) if file.agent == "opencode"} == {"AGENTS.md"}
    assert checks(store) == []


def test_drift_is_reported_and_loses_no_words(install, pin, refresh, store, home):
    changing, leaving = pin("Install packages with pnpm"), pin("Deploy only on weekdays")
    install("claude")
    file = home / ".claude/CLAUDE.md"
    file.write_text(file.read_text().replace(block.END, f"My own line.\n{block.END}"))
    (finding,) = checks(store)
    assert "edited by hand" in finding.problem
    assert not finding.fix

    edits.change(store, Author(), changing, "Install packages with bun")
    edits.end(store, Author(), leaving)
    pin("Answer in short sentences")
    assert "Drift" in refresh().problems[0]
    words = ("My own line", "with bun", "short sentences", "pnpm", "weekdays")
    assert [word in file.read_text() for word in words] == [True, True, True, False, False]

    install("claude")
    assert not checks(store)
    assert [path.split("/")[1] for path in holders(home, "My own line")] == ["backups"]


def test_an_entry_leaves_even_a_block_whose_end_was_deleted(install, pin, refresh, store, home):
    entry = pin("Install packages with pnpm")
    install("claude")
    file = home / ".claude/CLAUDE.md"
    file.write_text(file.read_text().replace(block.END, "Mine."))
    edits.end(store, Author(), entry)
    assert refresh().problems
    assert file.read_text().endswith("Pinned by the user:\nMine.\n")


def test_a_formatter_is_not_drift(install, refresh, store, home):
    install("claude")
    file = home / ".claude/CLAUDE.md"
    file.write_text(file.read_text().replace("\n", "\n\n"))
    assert not checks(store)
    assert not refresh().counts


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (f"a\n{block.END}\n# Title", "a <! -- memory-tiered:end -- > # Title"),
        ("see @~/.ssh/config and **@/etc/hosts**", r"see \@~\/.ssh/config and **\@\/etc/hosts**"),
        ("ask @ann about @notes.md", r"ask \@ann about \@notes\.md"),
        ("mail a@b.example about `npm i @types/node`", "mail a@b.example about `npm i @types/node`"),
        ("in\u200bvisible\u202e", "invisible"),
    ],
)
def test_pinned_text_is_only_text(text, written):
    assert block.pin_line("L2-1", text) == f"- [L2-1] {written}\n"


def test_hermes_is_not_given_a_line_that_would_cost_it_the_file(install, pin, home):
    entry = pin("Never cat the .env file")
    install("hermes")
    install("claude")
    assert holders(home, "cat the .env") == {".claude/CLAUDE.md"}
    assert f"[{entry}]" in (home / ".hermes/SOUL.md").read_text()


def test_a_chat_gateway_gets_pins_only_if_the_owner_opted_in(install, pin, refresh, store, write, home):
    pin("Answer in short sentences")
    install("hermes")
    write(".hermes/gateway_state.json", "{}")
    refresh()
    assert not holders(home, "short sentences")
    install("hermes")
    assert "mcp_servers" not in (home / ".hermes/config.yaml").read_text()
    store.config = replace(store.config, hermes_shared_chats=True)
    refresh()
    assert holders(home, "short sentences") == {".hermes/SOUL.md"}


def test_one_bad_file_does_not_hold_back_the_others(install, pin, refresh, write, home):
    install("claude")
    install("codex")
    write(".claude/CLAUDE.md", b"\xff")
    pin("Answer in short sentences")
    assert "UTF-8" in refresh().problems[0]
    assert holders(home, "short sentences") == {".codex/AGENTS.md"}


def test_a_dry_run_previews_and_writes_nothing(install, pin, store, snapshot):
    install("claude")
    pin("Answer in short sentences")
    before, report = snapshot(), Report("sync")
    with open_store(store.config, dry_run=True) as copy:
        refresh_rules(copy, report)
    assert "+- [L2-1] Answer in short sentences" in report.previews[0]
    assert snapshot() == before


SCRIPT = """
import sys
from memory_app.install import refresh_rules
from memory_tiered.editing import adding, edits
from memory_tiered.config import load_config
from memory_tiered.report import Report
from memory_tiered import opening
from memory_tiered.editing.author import Author

store = opening.for_writing(load_config())
for text in sys.argv[1:]:
    edits.set_pinned(store, Author(), adding.add_text(store, Author(), text).entry.id, True)
    refresh_rules(store, Report("refresh"))
stages = {name for name in sys.modules if name.startswith("pipelines.")} - {"pipelines.agents"}
print(*stages, *{"tomlkit", "yaml", "filelock"} & set(sys.modules))
"""


def test_many_processes_lose_no_pin_and_import_nothing_slow(install, store, home):
    for name in GLOBAL_FILES:
        install(name)
    texts = [[f"Service{process} listens on port {process}00{turn}" for turn in range(3)] for process in range(1, 5)]
    running = [subprocess.Popen([sys.executable, "-c", SCRIPT, *own], stdout=subprocess.PIPE) for own in texts]
    assert [(process.communicate(timeout=60)[0].strip(), process.returncode) for process in running] == [(b"", 0)] * 4
    assert all(holders(home, text) == set(GLOBAL_FILES.values()) for own in texts for text in own)
