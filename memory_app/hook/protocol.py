"""What an agent sends to the hook, and the form in which it takes the answer. SQLite does the JSON."""

import os
import sqlite3

_ANSWERED_IN_JSON = ("claude", "codex", "gemini")
_ANSWERED_IN_TEXT = ("opencode", "hermes")
# Gemini loses the person's prompt when its start event gives context, and the other two have no such event.
_START_WITH_A_PROMPT = ("gemini", "opencode", "hermes")

_FIELDS = """
SELECT key, CAST(atom AS TEXT) FROM json_each(?1) WHERE type IN ('text', 'true')
UNION ALL SELECT outside.key || '.' || inside.key, inside.atom
FROM json_each(?1) outside, json_each(CASE outside.type WHEN 'object' THEN outside.value ELSE '{}' END) inside
WHERE inside.type = 'text'"""


class HookCall:
    """One run of the hook. `fields` holds the strings of the agent's JSON object, also as "tool_input.command"."""

    def __init__(self, agent: str, home: str, db: str, fields: dict[str, str]) -> None:
        self.agent, self.home, self.db, self.fields = agent, home, db, fields
        self.event = fields.get("hook_event_name") or "UserPromptSubmit"
        self.session = fields.get("session_id", "")
        # A subagent reports its parent's session, and has none of its context.
        self.listener = "_".join(filter(None, [self.session, self.session and fields.get("agent_id")]))
        self.folder = fields.get("cwd") or os.curdir
        self.is_prompt = self.event in ("UserPromptSubmit", "BeforeAgent")
        self.empties = self.event == "PreCompress" or fields.get("source") in ("compact", "clear")
        self.starts_with_a_prompt = agent in _START_WITH_A_PROMPT
        self.cache = os.path.join(home, "cache")


def read(argv: list[str], body: bytes) -> HookCall:
    """Raises ValueError or sqlite3.Error on anything that is not `AGENT [--home DIR] [--db FILE]` and JSON."""
    words = [part for word in argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    options = {}
    for name in ("--home", "--db"):
        if name in words[:-1]:
            place = words.index(name)
            options[name] = words[place + 1]
            del words[place : place + 2]
    (agent,) = words
    if agent not in _ANSWERED_IN_JSON + _ANSWERED_IN_TEXT:
        raise ValueError(f"no hook for {agent}")
    home = options.get("--home") or os.environ.get("MEMORY_TIERED_HOME") or os.path.join("~", ".memory-tiered")
    # As in load_config, a home that is named outright has a store of its own.
    db = options.get("--db") or ("--home" not in options and os.environ.get("MEMORY_TIERED_DB"))
    return HookCall(agent, _absolute(home), _absolute(db or os.path.join(home, "memory.db")), _strings(body))


def reply(call: HookCall, context: str) -> bytes:
    if context and call.agent in _ANSWERED_IN_JSON:
        wrap = "SELECT json_object('hookSpecificOutput', json_object('hookEventName', ?, 'additionalContext', ?))"
        ((context,),) = _evaluate(wrap, call.event, context)
        if os.name == "nt":  # PowerShell may pass it on through a code page that lacks its letters
            context = "".join(letter if letter.isascii() else _escaped(letter) for letter in context)
    return f"{context}\n".encode() if context else b""


def _escaped(letter: str) -> str:
    return "\\u" + letter.encode("utf-16-be").hex(" ", 2).replace(" ", "\\u")


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _strings(body: bytes) -> dict[str, str]:
    text = body.decode(errors="replace").removeprefix("\ufeff")
    # SQLite would end a string at an escaped NUL.
    rows = _evaluate(_FIELDS, text.replace("\\u0000", "\\u0020"))
    return {row[0]: row[1] for row in rows}


def _evaluate(sql: str, *values: str) -> list[tuple[str, ...]]:
    conn = sqlite3.connect(":memory:")
    conn.text_factory = lambda text: text.decode(errors="replace")  # a prompt may hold half an emoji
    try:
        return conn.execute(sql, values).fetchall()
    finally:
        conn.close()
