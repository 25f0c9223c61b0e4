import shutil

import pytest
import yaml

from cron.runner import Stage, run_stages
from memory_tiered.errors import ConfigError, StoreError
from memory_tiered.records import sessions, versions
from memory_tiered.transcript import Recall
from obsidian_sync import catalog, sync
from tests.support import vault_checker
from tests.support.paths import AGENT_HOMES


def linked_ids(content):
    return {target.rpartition("(")[2].rstrip(")") for target in vault_checker.links(content)}


def test_tiers_link_down_and_back_up(filled):
    assert vault_checker.faults(filled.root) == []
    assert linked_ids(filled.read("L3-1")) >= {"L2-1", "L2-2", "L2-3"}
    assert linked_ids(filled.read("L2-1")) >= {"L1-1", "L3-1", "L2-2"}
    assert linked_ids(filled.read("L1-1")) >= {"L2-1", "L2-2"}
    assert "When adding a dependency" in filled.read("L3-1")
    assert "2026-05-09 · You, to Claude Code\n> Please stop using npm here" in filled.read("L2-1")
    assert filled.path("L2-1").name == "Install packages with pnpm (L2-1).md"


def test_properties_are_typed(filled):
    properties = yaml.safe_load(vault_checker.split(filled.read("L2-1"))[0])
    assert (properties["memory_date"].day, properties["memory_sessions"]) == (9, 1)
    assert (properties["tags"], properties["aliases"]) == (["memory/lesson"], ["Install packages with pnpm"])


def test_home_groups_principles_and_never_passes_off_a_draft(world, filled):
    world.principle("cache, lock", ["L2-2", "L2-3"], kind="draft", category="testing")
    world.change("L2-1", "Install packages with bun.")
    filled.sync()
    home = filled.read("Home")
    assert "|Tools]]\n\n- Keep builds reproducible. *(needs a look)*" in home
    assert "|Testing]]\n\n- cache, lock *(draft)*" in home
    assert "[!note] Draft" in filled.read("L3-2")
    assert "memory/principle" not in filled.read("L3-2")


def test_a_crowded_category_lists_every_principle_and_the_lessons_of_the_first(world, filled, monkeypatch):
    monkeypatch.setattr("obsidian_sync.pages._LISTED", 1)
    first = world.principle("Test what users do.", ["L2-1", "L2-2"], category="testing")
    second = world.principle("cache, lock", ["L2-2", "L2-3"], kind="draft", category="testing")
    filled.sync()
    (page,) = filled.root.rglob("Testing*.md")
    assert linked_ids(page.read_text(encoding="utf-8")) == {"Home", first, second, "L2-1", "L2-2"}


def test_home_counts_the_sessions_that_no_model_has_read_until_there_are_none(world, filled):
    assert "no model has read: 2\n> Most lessons take a model to find. Say “catch up my memory”" in filled.read("Home")
    world.configure(model={"backend": "claude"})
    filled.sync()
    assert "no model has read: 2\n> The next night" in filled.read("Home")
    for session in sessions.every(world.store):
        sessions.mark_read(world.store, session.entry, session.last_turn)
    filled.sync()
    assert "no model has read" not in filled.read("Home")


def test_home_tells_of_a_failed_stage_without_its_words(world, filled):
    def fail(store, report):
        raise StoreError("/clients/acme is locked")

    def night(promote):
        stages = {"harvest": lambda *_: None, "promote": promote, "sync": sync}
        run_stages(world.store, [Stage(name, run, name) for name, run in stages.items()])
        return filled.read("Home")

    assert "No night has run yet" in filled.read("Home")
    assert "[!failure] Last night's run: Tue 12 May 2026, 09:00\n> Failed: promote." in night(fail)
    assert not filled.mentions("acme")
    assert "[!success]" in night(lambda *_: None)


def test_a_brief_tells_the_day(world, filled):
    searches = [
        Recall("a", "2026-05-10T11:00:00Z", "proxy settings", []),
        Recall("b", "2026-05-10T11:00:00Z", "npm", ["L2-1"]),
    ]
    world.session("Look into the proxy", times=["2026-05-10T11:00:00Z"], recalls=searches)
    filled.sync()
    first, second, week = map(filled.read, ["2026-05-09 brief", "2026-05-10 brief", "2026-W19"])
    assert "Still open:\n\n- Cache it" in first
    assert "Solved:\n\n- CI failed on a stale cache" in second
    assert "## Searched for and not found\n\n- proxy settings\n\n" in second
    assert linked_ids(week) >= {"L1-1", "L1-2", "L2-1", "L2-3", "L3-1"}
    assert not list(filled.root.rglob("2026-05-11*"))


def test_work_is_filed_under_the_local_day(world, vault, timezone):
    timezone("Asia/Tokyo")
    world.session("Late work", times=["2026-05-08T16:10:00Z"])
    vault.sync()
    assert "Late work" in vault.read("2026-05-09 brief")
    assert not list(vault.root.rglob("2026-05-08*"))


def test_a_long_session_reports_its_outcome_only_on_its_last_day(world, vault):
    world.session(
        "Migrate", summary="Asked: Move it\nDone: Moved", times=["2026-05-06T10:00:00Z", "2026-05-08T10:00:00Z"]
    )
    world.change("L1-1", "Asked: Move it\nDone: Moved all")
    vault.sync()
    assert "Moved" not in vault.read("2026-05-06 brief")
    assert "Moved" in vault.read("2026-05-08 brief")
    assert not list(vault.root.rglob("2026-05-07*"))


def test_long_lists_are_cut_and_the_index_has_the_rest(world, vault, monkeypatch):
    monkeypatch.setattr(catalog, "INDEX_SIZE", 50)
    with world.store.write():
        for number in range(105):
            world.learn_from("L1-1" if number % 10 else world.session(f"Talk {number}"), f"Rule {number}.")
    vault.sync()
    assert vault_checker.faults(vault.root) == []
    assert "Home links to the full lists" in vault.read("shop (project)")
    assert len(linked_ids(vault.read("Lessons 101-150")) - {"Home"}) == 5


@pytest.mark.parametrize(
    ("language", "folder", "heading"), [("zh", "经验", "## 依据"), ("ru", "Уроки", "## Основания")]
)
def test_a_change_of_language_moves_and_rewords_the_notes(world, filled, language, folder, heading):
    world.configure(language=language)
    filled.sync()
    assert filled.path("L2-1").parent.name == folder
    assert heading in filled.read("L2-1")
    assert not (filled.root / "Lessons").exists()
    assert folder in (filled.root / "Memory.base").read_text(encoding="utf-8")
    assert vault_checker.faults(filled.root) == []


def test_the_language_is_the_persons_and_does_not_flip(world, vault):
    world.session("请把构建脚本改成并行的")
    vault.sync()
    for _ in range(3):
        world.session("Now in English, please", times=["2026-05-10T10:00:00Z"])
    vault.sync()
    assert vault.path("L1-4").parent.name == "会话"


def test_an_own_template_is_used_and_still_escapes(world, filled):
    folder = world.store.config.home / "templates" / "vault"
    folder.mkdir(parents=True)
    (folder / "lesson.md.j2").write_text("Mine: {{ entry.title }}\r\n\r\n{{ text }}", encoding="utf-16")
    world.add("See ![[Diary]] first.")
    filled.sync()
    assert "Mine: Install packages with pnpm\n" in filled.read("L2-1")
    assert vault_checker.active_parts(filled.read("L2-5")) == []
    for broken, message in (("\n{% if %}", "lesson.md.j2, line 2"), ("{{ nothing }}", "'nothing' is undefined")):
        (folder / "lesson.md.j2").write_text(broken)
        with pytest.raises(ConfigError, match=message):
            filled.sync()
    assert "Mine:" in filled.read("L2-1")


def test_a_night_makes_a_sound_vault_and_a_second_changes_no_file(cli, vault, home):
    for agent in ("claude", "codex", "hermes"):
        shutil.copytree(AGENT_HOMES / agent, home, dirs_exist_ok=True)
    cli("run")
    before = vault.stamps()
    assert len(before) > 10
    assert vault_checker.faults(vault.root) == []
    cli("run")
    assert vault.stamps() == before


def test_a_rule_that_the_night_saw_reversed_is_in_the_brief_of_the_day_it_was_said(world, filled):
    filled.sync()
    versions.revise(world.store, "L2-1", "change", "extract", text="Install with bun.", date="2026-05-11")
    filled.sync()
    assert "*Changed:* Install with bun." in filled.read("2026-05-11 brief")
