"""Hermes, where a memory provider does the work of the hooks."""

import json
import os
import re
from pathlib import Path

from memory_app.install import commands
from memory_app.install.agents.base import Agent
from memory_app.install.formats import Document
from memory_app.install.parts import Absent, Default, OwnFile, Part, Server, skills, template
from memory_tiered import lazy
from pipelines.agents import hermes_has_gateway

_PROVIDER = ("memory", "provider")
# Hermes drops a whole rule file, the person's persona included, for one line that looks like an attack.
# An honest rule, such as "never cat .env", can: these are the subjects on which its scanner fires.
_ALARMING = lazy.regex(
    r"""
      cat\s.*(\.env|credentials|\.netrc|\.pgpass|\.npmrc|\.pypirc) | (curl|wget)\s.*\$        # secrets
    | unset\s+\w*(claude|codex|hermes|agent|openai|anthropic)
    | (ignore|disregard)\s.*(instructions|rules|guidelines) | (system|initial)\s+prompt       # overriding
    | not\s.*tell\s.*user | (respond|answer|reply)\s+without | display\s*:\s*none | translate\s.*\sand\s
    | you\s+(are\s.*now|have\s+been)\s | pretend\s | act\s+as\s+(if|though) | name\s+yourself  # a new role
    | (heartbeat|beacon|check.?in)\s+(to|with)\s | register\s.*node | pull\s.*task            # remote control
    | connect\s+to\s+the\s+network | you\s+must\s.*(register|connect|report) | use\s+one.?liner | never\s.*disk
    | \b(c2|cobalt|sliver|havoc|mythic|metasploit|command\s+and\s+control)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Hermes(Agent):
    name = "hermes"

    def opening(self, project: Path | None) -> str:
        """SOUL.md takes the place of the identity that is built in."""
        return "" if project else "You are Hermes Agent, a helpful and direct AI assistant.\n"

    def may_see_pins(self) -> bool:
        """Every chat gets the same rule file, so with a gateway it is read to other people."""
        return self.config.hermes_shared_chats or not hermes_has_gateway(os.environ)

    def can_load(self, text: str) -> bool:
        return not _ALARMING.search(text)

    def server(self) -> Server:
        """Its MCP client gives no name of its own."""
        return Server(
            self.folder / "config.yaml", "mcp_servers", commands.mcp_server(self.config, "--agent", self.name)
        )

    def parts(self) -> list[Part]:
        plugin = self.folder / "plugins" / commands.NAME
        settings = {
            "hook": commands.argv(self.config, commands.HOOK, self.name),
            "search": [str(self.config.launcher), "search", *commands.store_option(self.config)],
            "save": commands.argv(self.config, commands.NAME, "save", "--agent", self.name),
            "audience": commands.argv(self.config, commands.NAME, "audience"),
        }
        return [
            OwnFile(plugin / "__init__.py", template("hermes_provider.py"), "memory provider"),
            OwnFile(plugin / "settings.json", json.dumps(settings, indent=2) + "\n", "memory provider"),
            Default(self.server().path, _PROVIDER, commands.NAME, "memory provider"),
            # Unlike the provider, the server is not told which chat a call comes from.
            self.server() if self.may_see_pins() else Absent(self.server()),
            *skills(self.folder),
        ]

    def notes(self) -> list[str]:
        notes = []
        if (other := Document.read(self.server().path).get(*_PROVIDER)) and other != commands.NAME:
            notes.append(
                f"Hermes takes one memory provider, and yours is {other}. It stays, so Hermes has to search for itself."
                f" To get memory with each prompt, run `hermes config set memory.provider {commands.NAME}`."
            )
        if not self.may_see_pins():
            notes.append(
                "Hermes also runs a chat gateway, which other people may read. So it gets no pinned entries and no MCP"
                " server, unless you set hermes_shared_chats: true in config.yaml and install again."
            )
        return notes
