"""Whether Hermes may be given memory in the chat that it is in."""

import os
import sqlite3

from memory_app.hook.protocol import HookCall

_AT_THE_MACHINE = ("", "cli", "tui", "acp", "desktop", "local")


def may_read(conn: sqlite3.Connection, call: HookCall) -> bool:
    opted_in = conn.execute("SELECT 1 FROM state WHERE name = 'hermes_shared_chats' AND value = '1'").fetchone()
    return bool(opted_in) or is_owner(call)


def is_owner(call: HookCall) -> bool:
    platform, chat_type = (call.fields.get(name, "").lower() for name in ("platform", "chat_type"))
    if platform in _AT_THE_MACHINE and not chat_type:
        return True
    from pipelines import hermes_chats  # slow to import, and only a chat needs it

    if platform in _AT_THE_MACHINE:
        return not hermes_chats.is_group(chat_type)
    return hermes_chats.is_private_now(os.environ, platform, chat_type, call.session)
