"""What the hook gives at the start of a session and with a prompt."""

import sqlite3

from memory_app.hook import background, choosing, frame, nights
from memory_app.hook.given import Given
from memory_app.hook.protocol import HookCall
from memory_query import primer


def context(conn: sqlite3.Connection, call: HookCall, *, may_read: bool) -> str:
    given = Given.of(call.cache, call.agent, call.listener)
    starts = not call.is_prompt or (call.starts_with_a_prompt and not given.turn)
    if starts and nights.is_overdue(conn):
        background.start_night(call)
    if starts:
        background.start_sync(call)
    if not may_read:
        return ""
    news = nights.news(conn) if starts and not given.greeted else ""
    given.greeted |= bool(news)
    if call.empties:
        given.empty()
    here = choosing.project_at(conn, call.folder)
    is_due = not call.is_prompt or (call.starts_with_a_prompt and not given.held("primer"))
    opening = _primer(conn, call, here, given, news) if is_due else ""
    offers = []
    if call.is_prompt:
        given.turn += 1
        offers = choosing.choose(conn, call.fields.get("prompt", ""), here, given)
    text, fitted = frame.build("" if opening else news, offers)
    for offer in fitted:
        given.note(offer.id, offer.version, offer.reason)
    given.save()
    return "\n".join(filter(None, [opening, text]))


def _primer(conn: sqlite3.Connection, call: HookCall, here: str | None, given: Given, news: str) -> str:
    rows = primer.lines(conn, here or "", call.agent, call.session, spare=len(news) + 1 if news else 0)
    entries = [row for row in rows if row["entry"]]
    lessons = {row["entry"] for row in entries if row["section"] != "session"}
    if not entries or (call.fields.get("source") == "resume" and given.notes and lessons <= given.held("primer")):
        return ""
    for row in entries:
        given.note(row["entry"], row["version"], "primer")
    opening, *rest = (row["line"] for row in rows)
    return "\n".join(filter(None, [opening, news, *rest]))
