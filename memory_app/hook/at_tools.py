"""What the hook gives at a command, an edit or a failure."""

import sqlite3

from memory_app.hook import choosing, frame, gate, triggers
from memory_app.hook.choosing import Offer
from memory_app.hook.given import Given
from memory_app.hook.protocol import HookCall
from memory_app.hook.tool_call import ToolUse
from memory_query.query import read_terms
from memory_query.search import Hit

_REASONS = {"command": "command", "path": "edit", "error": "failure"}
_MOST_WAYS_ROUND = 2


def context(conn: sqlite3.Connection, call: HookCall, tool: ToolUse, met: list[sqlite3.Row]) -> str:
    """`met` holds the triggers that the call meets."""
    here = choosing.project_at(conn, call.folder)
    offers = [choosing.offer(row, _REASONS[sort], here) for sort, row in triggers.lessons(conn, met, here)]
    if tool.failed and all(each.reason != "failure" for each in offers):
        offers = _ways_round(conn, tool, here) + offers
    if not offers:
        return ""
    given = Given.of(call.cache, call.agent, call.listener)
    # A failure shows that a lesson from a prompt went unheeded. The primer lies too far back to count at all.
    once, lately = given.held(*_REASONS.values()), given.resting() - given.held("primer")
    fresh = {
        each.id: each
        for each in reversed(offers)
        if each.id not in once and (each.reason == "failure" or each.id not in lately)
    }
    text, fitted = frame.build("", [each for each in offers if fresh.get(each.id) is each], frame.TOOL_BUDGET)
    for each in fitted:
        given.note(each.id, each.version, each.reason)
    if fitted:
        given.save()
    return text


def _ways_round(conn: sqlite3.Connection, tool: ToolUse, here: str | None) -> list[Offer]:
    """For an error that is no lesson's trigger, the lessons that tell of it in their text."""
    said = "\n".join(line for line in tool.output.splitlines() if not line.startswith("Exit code "))
    terms = read_terms(conn, choosing.ends_of(said))
    hits = [hit for hit in gate.matches(conn, terms, here) if gate.is_close(hit) or _is_loose_fix(conn, hit)]
    withheld = choosing.held(conn)
    offers = [choosing.offer(hit.row, "failure", here, hit) for hit in hits if hit.id not in withheld]
    return offers[:_MOST_WAYS_ROUND]


def _is_loose_fix(conn: sqlite3.Connection, hit: Hit) -> bool:
    """Errors share many words. Only a fix that has no signature to be known by may match as loosely as a prompt."""
    return hit.row["kind"] == "fix" and not triggers.has_signature(conn, hit.id)
