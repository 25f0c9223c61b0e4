"""Codex, which skips without a word any hook that the person has not trusted."""

import re

from memory_app.findings import Finding
from memory_app.install import commands, disk
from memory_app.install.agents.base import Agent
from memory_app.install.formats import Document, Keys
from memory_app.install.parts import Default, Hooks, Part

_HOOK_TOOLS = {"PreToolUse": "Bash|apply_patch", "PostToolUse": "Bash"}  # it has no event for a failure
_HOOK_SECONDS = dict.fromkeys(("UserPromptSubmit", "SessionStart", "PreCompact", *_HOOK_TOOLS), 5) | {"SessionEnd": 3}
_TRUST = "Start Codex, type /hooks, and trust the memory_hook entries. Until then it skips them without a word."


class Codex(Agent):
    name = "codex"
    server_file = "config.toml"
    server_section = "mcp_servers"

    def parts(self) -> list[Part]:
        # By default it waits one second for a server, and then runs the turn without that server's tools.
        patience = Default(self.server().path, ("mcp_optional_startup_grace_ms",), 10_000, "time for servers to start")
        return [self._hooks(), patience, *super().parts()]

    def steps(self) -> list[str]:
        return [] if self._has_trust_records() else [_TRUST]

    def parting_steps(self) -> list[str]:
        hooks = Document.read(self._hooks().path)
        if all(len(hooks.items("hooks", keys[1])) == keys[2] + 1 for keys in self._places()):
            return []
        return ["Your own hooks that came after ours have moved up. Type /hooks in Codex and trust them again."]

    def findings(self) -> list[Finding]:
        from memory_app.install.agents.codex_trust import ask_codex  # it starts programs, which is slow to import

        settings = Document.read(self.server().path)
        if settings.get("features", "hooks") is False:
            return [Finding(self.name, f"Hooks are switched off in {settings.path}.", "Remove features.hooks = false.")]
        trusted = ask_codex(self.folder, self._hooks().command)
        if trusted or (trusted is None and self._has_trust_records()) or not self._places():
            return []
        return [
            Finding(self.name, "In Codex some or all of our hooks are not trusted, so they give it no memory.", _TRUST)
        ]

    def _hooks(self) -> Hooks:
        return Hooks(self.folder / "hooks.json", commands.hook_line(self.config, self.name), _HOOK_SECONDS, _HOOK_TOOLS)

    def _places(self) -> list[Keys]:
        hooks = Document.read(self._hooks().path)
        return [keys for event in _HOOK_SECONDS for keys in Hooks.places(hooks, event)]

    def _has_trust_records(self) -> bool:
        """Whether config.toml records trust at each of our positions. Only Codex can tell if a record is stale."""
        settings, file = Document.read(self.server().path), self._hooks().path

        def is_trusted(event: str, group: int, place: int) -> bool:
            position = f"{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:{group}:{place}"
            records = [("hooks", "state", f"{path}:{position}") for path in (file, disk.real(file))]
            return any(
                settings.get(*at, "trusted_hash") and settings.get(*at, "enabled") is not False for at in records
            )

        places = self._places()
        return bool(places) and all(is_trusted(event, group, place) for _, event, group, _, place in places)
