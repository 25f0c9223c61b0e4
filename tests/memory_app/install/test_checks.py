import pytest

from memory_app.install import commands, installer
from memory_app.install.checks import checks
from memory_app.install.installed import Installed
from memory_tiered.config import AGENTS, load_config
from tests.support.stores import open_store


def test_after_an_install_only_the_trust_of_codex_is_missing(install, store, home):
    assert checks(store) == []
    for name in AGENTS:
        install(name)
    assert [each.agent for each in Installed.read(store.config).of_store(store.config)] == list(AGENTS)
    (finding,) = checks(store)
    assert (finding.subject, "/hooks" in finding.remedy, finding.fix) == ("codex", True, None)

    with open(home / ".codex/config.toml", "a") as file:
        for event in (
            "user_prompt_submit",
            "session_start",
            "session_end",
            "pre_compact",
            "pre_tool_use",
            "post_tool_use",
        ):
            file.write(f"[hooks.state.'{home / '.codex/hooks.json'}:{event}:0:0']\ntrusted_hash = 'sha256:0'\n")
    assert checks(store) == []
    assert install("codex").steps == []


@pytest.mark.parametrize(
    ("file", "content", "problem"),
    [
        (".claude/settings.json", "{}", "hooks"),
        (".claude/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        (".claude.json", "{", "does not parse"),
        (".claude/CLAUDE.md", "Mine.\n", "rule is missing"),
    ],
)
def test_a_changed_setting_is_reported_and_not_put_back_unasked(file, content, problem, install, store, write):
    install("claude")
    write(file, content)
    findings = checks(store)
    assert any(problem in finding.problem for finding in findings)
    assert not any(finding.fix for finding in findings)


@pytest.mark.parametrize(
    ("agent", "file", "content", "problem"),
    [
        ("copilot", ".copilot/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("copilot", ".copilot/hooks/memory-tiered.json", "{}", "does not call us at UserPromptSubmit"),
        ("cursor", ".cursor/hooks.json", '{"version": 1}', "does not call us at sessionStart"),
    ],
)
def test_hooks_that_copilot_or_cursor_will_not_run(agent, file, content, problem, install, store, write):
    install(agent)
    write(file, content)
    (finding,) = checks(store)
    assert problem in finding.problem


def test_a_file_that_now_hides_the_rule_is_found_and_install_moves_there(install, store, repository, write):
    shop = repository("shop")
    write("shop/AGENTS.md", "Mine.\n")
    install("claude", shop)
    write("shop/CLAUDE.md", "Also mine.\n")
    assert "now loads" in checks(store)[0].problem
    install("claude", shop)
    assert checks(store) == []
    assert (shop / "AGENTS.md").read_text() == "Mine.\n"


def test_what_is_ours_alone_can_be_fixed(install, store, pin, write):
    install("opencode")
    pin("Answer in short sentences")
    commands.remove_launchers(store.config)
    write(".config/opencode/plugins/memory-tiered.js", "// from an older memory-tiered\n")
    findings = checks(store)
    assert len(findings) == 3
    for finding in findings:
        finding.fix()
    assert checks(store) == []


def test_a_moved_home_is_noticed(cli, home):
    cli("install", "gemini")
    moved = (home / ".memory-tiered").rename(home / "moved")
    with open_store(load_config(moved)) as store:
        assert "which is gone" in checks(store)[0].problem
        installer.install(store, "gemini")
        assert checks(store) == []
    assert ".memory-tiered/" not in (home / ".gemini/settings.json").read_text()
