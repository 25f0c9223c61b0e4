"""Whether Hermes is talking with its owner. The same bot may also answer a group or a customer."""

import os
import sqlite3

from memory_app.hook.protocol import HookCall

_AT_THE_MACHINE = ("", "cli", "tui", "acp", "desktop", "local")
_PRIVATE_CHATS = ("dm", "private", "direct")
_SENDERS = """SELECT count(DISTINCT user_id), (SELECT chat_type FROM sessions WHERE id = ?2)
              FROM sessions WHERE source = ?1"""


def may_read(conn: sqlite3.Connection, call: HookCall) -> bool:
    if conn.execute("SELECT 1 FROM state WHERE name = 'hermes_shared_chats' AND value = '1'").fetchone():
        return True
    platform, chat = (call.fields.get(name, "").lower() for name in ("platform", "chat_type"))
    if chat and chat not in _PRIVATE_CHATS:
        return False
    return platform in _AT_THE_MACHINE or (not _is_open_to_all(platform) and _is_only_sender(call, platform, chat))


def _is_open_to_all(platform: str) -> bool:
    """Hermes turns strangers away unless one of these is set."""
    settings = (os.environ.get(f"{scope}_ALLOW_ALL_USERS", "") for scope in ("GATEWAY", platform.upper()))
    return any(setting.lower() in ("true", "1", "yes") for setting in settings)


def _is_only_sender(call: HookCall, platform: str, chat: str) -> bool:
    """As for the harvest, a direct chat is the owner's while nobody else has written on that platform."""
    path = os.path.join(os.environ.get("HERMES_HOME") or os.path.expanduser("~/.hermes"), "state.db")
    if not os.path.isfile(path):
        return False
    from pathlib import Path  # slow to import, and only a chat needs it

    conn = sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True, timeout=0.2)
    try:
        senders, recorded_chat = conn.execute(_SENDERS, (platform, call.session)).fetchone()
    finally:
        conn.close()
    return bool(senders == 1) and (chat or recorded_chat or "").lower() in _PRIVATE_CHATS
