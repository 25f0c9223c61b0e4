"""The one table of where each agent keeps its files, and which of them it loads as rules.

A place starts with `~` or with a `$VARIABLE`, or else it lies inside the agent's folder.
"""

import os
import re
import sqlite3
import sys
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

_UNSET = {"$XDG_CONFIG_HOME": "~/.config", "$XDG_DATA_HOME": "~/.local/share", "$XDG_STATE_HOME": "~/.local/state"}


def home_of(env: Mapping[str, str]) -> Path:
    return Path(env.get("USERPROFILE" if os.name == "nt" else "HOME") or Path.home())


def expand(env: Mapping[str, str], places: Iterable[str], folder: Path = Path()) -> list[Path]:
    """The paths of some places, less those whose variable is not set. Only one with a `*` has to exist."""
    paths: list[Path] = []
    for place in places:
        start, _, rest = place.partition("/") if place[0] in "~$" else (str(folder), "", place)
        if place[0] == "$":
            start = env.get(start[1:], "").strip() or _UNSET.get(start, "")
        if start[:2] in ("~", "~/", "~\\"):
            start = str(home_of(env)) + start[1:]
        if start:
            paths += sorted(Path(start).glob(rest)) if "*" in rest else [Path(start, rest).absolute()]
    return paths


@dataclass(frozen=True)
class Layout:
    name: str
    title: str
    homes: tuple[str, ...]  # it works in the first, and may have worked in the others
    transcripts: tuple[str, ...]
    other_programs: tuple[str, ...] = ()  # besides the one of its name
    shell_sign: str = ""  # a variable that it sets for the commands which it runs
    rules: str = ""  # the global rule file
    overrides: tuple[str, ...] = ()  # loaded instead of `rules`
    fallbacks: tuple[str, ...] = ()  # loaded while there is no `rules`
    notes: tuple[str, ...] = ()  # its own memory, loaded along with the rules
    project_rules: tuple[str, ...] = ("AGENTS.md",)  # the first that exists is loaded
    new_project_rules: str = "AGENTS.md"  # the one to make if none does
    project_extras: tuple[str, ...] = ()  # loaded in any case

    @property
    def variable(self) -> str:
        """The one that moves its folder, if it has one."""
        return next(iter(_variables(self.homes)), "")

    def folders(self, env: Mapping[str, str]) -> list[Path]:
        return expand(env, self.homes)

    def folder(self, env: Mapping[str, str]) -> Path:
        return self.folders(env)[0]

    def transcript_places(self, env: Mapping[str, str]) -> list[Path]:
        return [place for folder in self.folders(env) for place in expand(env, self.transcripts, folder)]

    def as_used(self, env: Mapping[str, str]) -> "Layout":
        """That of the version which is in use here."""
        return self

    def global_rule_file(self, env: Mapping[str, str], folder: Path) -> Path | None:
        """The file that it loads now, or would load if it were made."""
        if not self.rules:
            return None
        (own,) = expand(env, [self.rules], folder)
        others = expand(env, self.overrides + (() if os.path.exists(own) else self.fallbacks), folder)
        return next((file for file in others if os.path.isfile(file) and os.path.getsize(file)), own)

    def project_rule_file(self, project: Path) -> Path:
        return next(filter(os.path.isfile, expand({}, self.project_rules, project)), project / self.new_project_rules)


class _HermesLayout(Layout):
    def folder(self, env: Mapping[str, str]) -> Path:
        """On Windows it has left the home folder, but an older install stays there."""
        if sys.platform == "win32" and not (home_of(env) / ".hermes").is_dir():
            return expand(env, ("$HERMES_HOME", "$LOCALAPPDATA/hermes", "~/AppData/Local/hermes"))[0]
        return super().folder(env)


class _OpenCodeLayout(Layout):
    def as_used(self, env: Mapping[str, str]) -> Layout:
        """Version 2 loads none of Claude Code's files. Its first run adds a table to the database."""
        databases = (file for folder in self.transcript_places(env) for file in folder.glob("opencode*.db"))
        if any(_has_table(file, OPENCODE_2_SESSIONS) for file in (*databases, *expand(env, [OPENCODE_DATABASE]))):
            return replace(self, fallbacks=(), project_rules=("AGENTS.md",))
        return self


def _has_table(database: Path, table: str) -> bool:
    """Opened as immutable, since even a read-only open of an idle WAL database leaves files beside it."""
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro&immutable=1", uri=True)) as connection:
            return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone())
    except sqlite3.Error:
        return False


def _variables(places: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(place[1:].partition("/")[0] for place in places if place[0] == "$"))


def claude_slug(folder: str) -> str:
    """The name under which Claude Code files a project's transcripts and notes."""
    return re.sub("[^A-Za-z0-9]", "-", folder)


ANTIGRAVITY_PRODUCTS = ("antigravity-cli", "antigravity", "antigravity-ide")
OPENCODE_DATABASE = "$OPENCODE_DB"
OPENCODE_2_SESSIONS = "session_v2"
OPENCODE_RECENT_MODELS = "$XDG_STATE_HOME/opencode/model.json"

CLAUDE = Layout(
    "claude",
    "Claude Code",
    homes=("$CLAUDE_CONFIG_DIR", "~/.claude", "$XDG_CONFIG_HOME/claude"),
    transcripts=("projects",),
    shell_sign="CLAUDECODE",
    rules="CLAUDE.md",
    project_rules=("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"),
    new_project_rules="CLAUDE.md",
    project_extras=(".claude/CLAUDE.md", "CLAUDE.local.md"),
)
CODEX = Layout(
    "codex",
    "Codex",
    homes=("$CODEX_HOME", "~/.codex"),
    transcripts=("sessions", "archived_sessions"),
    shell_sign="CODEX_THREAD_ID",
    rules="AGENTS.md",
    overrides=("AGENTS.override.md",),
    notes=("memories/memory_summary.md",),
    project_rules=("AGENTS.override.md", "AGENTS.md"),
)
HERMES = _HermesLayout(
    "hermes",
    "Hermes",
    homes=("$HERMES_HOME", "~/.hermes", "$LOCALAPPDATA/hermes"),
    transcripts=(".",),
    shell_sign="HERMES_SESSION_ID",
    rules="SOUL.md",
    notes=("memories/MEMORY.md", "memories/USER.md"),
    project_rules=(".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md", ".cursorrules"),
)
GEMINI = Layout(
    "gemini",
    "Gemini CLI",
    homes=("$GEMINI_CLI_HOME/.gemini", "~/.gemini"),
    transcripts=("tmp",),
    shell_sign="GEMINI_CLI",
    rules="GEMINI.md",
    project_rules=("GEMINI.md",),
    new_project_rules="GEMINI.md",
)
OPENCODE = _OpenCodeLayout(
    "opencode",
    "OpenCode",
    homes=("$XDG_CONFIG_HOME/opencode",),
    transcripts=("$XDG_DATA_HOME/opencode", "~/.local/share/opencode"),
    shell_sign="OPENCODE",
    rules="AGENTS.md",
    fallbacks=("~/.claude/CLAUDE.md",),
    project_rules=("AGENTS.md", "CLAUDE.md"),
)
COPILOT = Layout(
    "copilot",
    "Copilot CLI",
    homes=("$COPILOT_HOME", "~/.copilot"),
    transcripts=("session-state",),
    shell_sign="COPILOT_CLI",
    rules="copilot-instructions.md",
    project_extras=(".github/copilot-instructions.md", "CLAUDE.md", "GEMINI.md"),
)
CURSOR = Layout(
    "cursor",
    "Cursor",
    homes=("~/.cursor",),
    transcripts=("projects/*/agent-transcripts",),
    shell_sign="CURSOR_AGENT",
    other_programs=("cursor-agent",),
)
ANTIGRAVITY = Layout(
    "antigravity",
    "Antigravity",
    homes=("~/.gemini/config", "~/.gemini/antigravity-cli", "~/.gemini/antigravity"),
    transcripts=tuple(f"~/.gemini/{product}/brain" for product in ANTIGRAVITY_PRODUCTS),
    other_programs=("agy",),
    rules="~/.gemini/GEMINI.md",
    project_rules=("AGENTS.md", "GEMINI.md"),
)
OPENCLAW = Layout(
    "openclaw",
    "OpenClaw",
    homes=("$OPENCLAW_STATE_DIR", "$OPENCLAW_HOME/.openclaw", "~/.openclaw", "~/.clawdbot", "~/.moltbot"),
    transcripts=("agents", "~/.openclaw-*/agents"),
    shell_sign="OPENCLAW_SHELL",
)
PI = Layout(
    "pi",
    "pi",
    homes=("$PI_CODING_AGENT_DIR", "~/.pi/agent"),
    transcripts=("sessions", "$PI_CODING_AGENT_SESSION_DIR"),
    shell_sign="PI_CODING_AGENT",
    rules="AGENTS.md",
    overrides=("AGENTS.override.md",),
    project_rules=("AGENTS.override.md", "AGENTS.md", "CLAUDE.md"),
)

LAYOUTS = {
    layout.name: layout
    for layout in (CLAUDE, CODEX, HERMES, GEMINI, OPENCODE, COPILOT, CURSOR, ANTIGRAVITY, OPENCLAW, PI)
}
_PLACES = [place for layout in LAYOUTS.values() for place in layout.homes + layout.transcripts]
PLACE_VARIABLES = _variables([*_PLACES, OPENCODE_DATABASE, OPENCODE_RECENT_MODELS])


def running_us(env: Mapping[str, str]) -> str | None:
    """The agent whose shell this is."""
    return next((each.name for each in LAYOUTS.values() if each.shell_sign and env.get(each.shell_sign)), None)


def hermes_has_gateway(env: Mapping[str, str]) -> bool:
    """With one, Hermes also answers in chats that other people may read."""
    return any((HERMES.folder(env) / name).exists() for name in ("gateway_state.json", "channel_directory.json"))
