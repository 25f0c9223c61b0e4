"""What the hook does at the start of a session, before a prompt, and at the end."""

import os
import sqlite3

from memory_app.hook import audience, background, choosing, frame, nights, seals
from memory_app.hook.given import Given
from memory_app.hook.protocol import HookCall
from memory_query import store

_PROMPTS = ("UserPromptSubmit", "BeforeAgent")
_ENDS = ("SessionEnd", "PreCompact", "Stop")
# Gemini loses the person's prompt when its start event gives context, and the other two have no such event.
_START_WITH_A_PROMPT = ("gemini", "opencode", "hermes")
_LOCK_WAIT_SECONDS = 0.3


def handle(call: HookCall) -> str:
    """The context for the agent, or an empty string."""
    paused = os.path.exists(os.path.join(call.home, "paused"))
    if paused or os.environ.get("MEMORY_TIERED_CALL") or not os.path.isfile(call.db):
        return ""
    if call.event in _ENDS:
        background.start_harvest(call)
        return ""
    if call.event not in _PROMPTS and (call.event != "SessionStart" or call.agent in _START_WITH_A_PROMPT):
        return ""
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
        return _context(conn, call)
    finally:
        conn.close()


def _context(conn: sqlite3.Connection, call: HookCall) -> str:
    given = Given.of(call.cache, call.agent, call.session)
    starts = call.event == "SessionStart" or (call.agent in _START_WITH_A_PROMPT and not given.turn)
    if starts and nights.is_overdue(conn):
        background.start_night(call)
    if call.agent == "hermes" and not audience.may_read(conn, call):
        return ""
    news = nights.news(conn) if starts and not given.greeted else ""
    given.greeted |= bool(news)
    offers = []
    if call.event in _PROMPTS:
        given.turn += 1
        here = choosing.project_at(conn, call.fields.get("cwd") or os.curdir)
        offers = choosing.choose(conn, call.fields.get("prompt", ""), here, given)
    elif call.fields.get("source") in ("compact", "clear"):
        given.emptied = given.turn
    context, fitted = frame.build(news, offers)
    for offer in fitted:
        given.note(offer.id, offer.version, offer.reason)
    given.save()
    return context
