"""The agents that can be installed, a module each."""

from memory_app.install.agents.antigravity import Antigravity
from memory_app.install.agents.base import Agent
from memory_app.install.agents.claude import Claude
from memory_app.install.agents.codex import Codex
from memory_app.install.agents.copilot import Copilot
from memory_app.install.agents.cursor import Cursor
from memory_app.install.agents.gemini import Gemini
from memory_app.install.agents.hermes import Hermes
from memory_app.install.agents.opencode import OpenCode

AGENTS: dict[str, type[Agent]] = {
    agent.name: agent for agent in (Claude, Codex, Hermes, Gemini, OpenCode, Copilot, Cursor, Antigravity)
}
