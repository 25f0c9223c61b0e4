"""Which of Hermes's chats are its owner's. The same bot may also answer a group or a customer.

Nothing says which sender is the owner, so a direct chat counts as theirs while they are its platform's only one.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing

from pipelines.agents import HERMES

_DIRECT = ("dm", "private", "direct")
_SENDERS = """SELECT count(DISTINCT user_id), (SELECT chat_type FROM sessions WHERE id = ?2)
              FROM sessions WHERE source = ?1"""


def is_group(chat_type: object) -> bool:
    return isinstance(chat_type, str) and chat_type.lower() not in ("", *_DIRECT)


def shared(sessions: Mapping[str, Mapping[str, object]]) -> set[str]:
    """The past sessions that are not the owner's alone. Each names its sender, so groups say nothing about the rest."""
    groups = {name for name, session in sessions.items() if is_group(session["chat_type"])}
    senders = defaultdict(set)
    for name, session in sessions.items():
        if name not in groups and session["user_id"]:
            senders[session["source"]].add(session["user_id"])
    return groups | {name for name, session in sessions.items() if len(senders[session["source"]]) > 1}


def is_private_now(env: Mapping[str, str], platform: str, chat_type: str, session: str) -> bool:
    """A chat under way may not be recorded yet, so whoever wrote in a group could be the one who is asking."""
    file = HERMES.folder(env) / "state.db"
    if is_group(chat_type) or _is_open_to_all(env, platform) or not file.is_file():
        return False
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=0.2)) as conn:
        senders, recorded_type = conn.execute(_SENDERS, (platform, session)).fetchone()
    return bool(senders == 1) and (chat_type or recorded_type or "").lower() in _DIRECT


def _is_open_to_all(env: Mapping[str, str], platform: str) -> bool:
    """Hermes turns strangers away unless one of these is set."""
    settings = (env.get(f"{scope}_ALLOW_ALL_USERS", "") for scope in ("GATEWAY", platform.upper()))
    return any(setting.lower() in ("true", "1", "yes") for setting in settings)
