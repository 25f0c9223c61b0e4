import json
import tomllib

from memory_app.install.agents.claude import HOOK_SECONDS, HOOK_TOOLS
from tests.support.paths import ROOT

PLUGIN = ROOT / json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())["plugins"][0]["source"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_plugin_has_the_version_of_the_package():
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == PROJECT["version"]


def test_the_plugin_hooks_what_the_installer_does_with_a_command_that_exists():
    """Each ends in `; exit 0`, which PowerShell takes as sh does, so that a missing program shows no error."""
    events = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    hooks = {event: groups[0]["hooks"][0] for event, groups in events.items()}
    assert {event: hook["timeout"] for event, hook in hooks.items()} == HOOK_SECONDS
    assert {event: group["matcher"] for event, (group,) in events.items() if "matcher" in group} == HOOK_TOOLS
    assert all(hook["command"].split()[0] in PROJECT["scripts"] for hook in hooks.values())


def test_the_plugin_ships_the_same_skills():
    """Claude Code copies only the plugin's folder, so the skills stand there a second time."""
    shipped, source = (
        {file.relative_to(folder): file.read_text(encoding="utf-8") for file in folder.glob("*/SKILL.md")}
        for folder in (PLUGIN / "skills", ROOT / "memory_app/skills")
    )
    assert shipped == source
    assert source
    assert all("memory-tiered" in text for text in source.values()), "an installed skill is known by this name"
