"""Which of an agent's events the hook answers. Each kind imports only what it needs: a tool call cannot wait."""

import os
import sqlite3

from memory_app.hook import background, seals, tool_call
from memory_app.hook.protocol import HookCall
from memory_query import store

_ENDS = ("SessionEnd", "PreCompact", "Stop")
_LOCK_WAIT_SECONDS = 0.3


def handle(call: HookCall) -> str:
    """The context for the agent, or an empty string."""
    paused = os.path.exists(os.path.join(call.home, "paused"))
    if paused or os.environ.get("MEMORY_TIERED_CALL") or not os.path.isfile(call.db):
        return ""
    if call.event in _ENDS:
        if call.empties:
            _note_emptied(call)
        background.start_harvest(call)
    elif call.empties and call.starts_with_a_prompt:
        _note_emptied(call)
    elif call.event in tool_call.EVENTS:
        return _from_store(call, at_tool=True)
    elif call.is_prompt or (call.event == "SessionStart" and not call.starts_with_a_prompt):
        return _from_store(call, at_tool=False)
    return ""


def _note_emptied(call: HookCall) -> None:
    from memory_app.hook.given import Given

    given = Given.of(call.cache, call.agent, call.listener)
    given.empty()
    given.save()


def _from_store(call: HookCall, *, at_tool: bool) -> str:
    try:
        conn = store.connect(call.db, _LOCK_WAIT_SECONDS)
    except store.NeedsRunError:
        background.start_night(call)
        return ""
    except store.QueryError:
        return ""
    try:
        conn = seals.in_force(conn, call)
        conn.execute("BEGIN")  # one view of the store, whatever a writer does meanwhile
        return _at_tool(conn, call) if at_tool else _at_turn(conn, call)
    finally:
        conn.close()


def _at_tool(conn: sqlite3.Connection, call: HookCall) -> str:
    from memory_app.hook import triggers

    tool = tool_call.ToolUse(call)
    met = triggers.found(conn, tool)
    if not ((met or tool.failed) and _may_read(conn, call)):
        return ""
    from memory_app.hook import at_tools

    return at_tools.context(conn, call, tool, met)


def _at_turn(conn: sqlite3.Connection, call: HookCall) -> str:
    from memory_app.hook import at_turns

    return at_turns.context(conn, call, may_read=_may_read(conn, call))


def _may_read(conn: sqlite3.Connection, call: HookCall) -> bool:
    if call.agent != "hermes":
        return True
    from memory_app.hook import audience

    return audience.may_read(conn, call)
