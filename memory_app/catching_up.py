"""What the `learn` commands and the MCP tools of the same names share."""

import os
from typing import Any

from memory_app.hook import audience
from memory_app.hook.protocol import HookCall
from memory_app.refresh import refresh
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines import learning
from pipelines.agents import hermes_has_gateway

_CHAT = {"platform": "PLATFORM", "session_id": "ID"}


def next_request(store: Store, agent: str | None, *, everything: bool, size: int | None) -> dict[str, Any] | None:
    _check_private(agent)
    before = store.last_change()
    found = learning.next_request(store, Author("agent", agent), Report("learn"), everything=everything, size=size)
    if store.last_change() > before:
        refresh(store)
    if found is None:
        return None
    offer_id, request = found
    return {"id": offer_id, "system": request.system, "prompt": request.prompt, "schema": request.schema}


def submit(store: Store, agent: str | None, offer_id: str, reply: str) -> Report:
    _check_private(agent)
    report = Report("learn")
    learning.submit(store, Author("agent", agent), report, offer_id, reply)
    report.problems += refresh(store).problems
    return report


def _check_private(agent: str | None) -> None:
    """Hermes tells a command which chat it is run from. It does not tell an MCP server."""
    chat = {name: os.environ.get(f"HERMES_SESSION_{variable}", "") for name, variable in _CHAT.items()}
    if not audience.is_owner(HookCall("hermes", "", "", chat)) or (
        agent == "hermes" and hermes_has_gateway(os.environ)
    ):
        raise RefusedError("Other people may read this chat, so past sessions are not shown. Ask at a terminal.")
