"""What the hook gave after a call, in each form in which an agent saves it with the call's result."""

import html

import pytest

from pipelines.harvest.sources.draft import Draft

FRAME = (
    "<memory-tiered>\nNotes from earlier sessions.\n[L2-7] An error here means the gazpacho bucket\n</memory-tiered>"
)


def ran(command, output, code):
    draft = Draft("opencode", "ses")
    draft.started("call", "key", "bash", {"command": command})
    draft.finished("call", output, code)
    (session,) = draft.take()
    return [message.text for message in session.messages], [recall.entries for recall in session.recalls]


@pytest.mark.parametrize(
    "added",
    [
        f"\n\n{FRAME}",
        f"\r\n{FRAME}".replace(">\n", ">\r\n"),
        f"\n\n<hook_context>{html.escape(FRAME)}</hook_context>",
        f"\n{FRAME[:-30]}",
    ],
    ids=["plain", "windows", "escaped", "cut short"],
)
def test_it_is_a_recall_and_no_part_of_the_failure(added):
    assert ran("ledgerctl", f"error: no ledger{added}", 2) == (["ledgerctl\nerror: no ledger"], [["L2-7"]])


def test_an_error_that_only_names_the_frame_stays_whole():
    error = "error: unexpected <memory-tiered> in [L2-7]"
    assert ran("ledgerctl", error, 2) == ([f"ledgerctl\n{error}"], [])


@pytest.mark.parametrize("action", ["primer", "recent --limit 3"])
def test_asking_for_the_primer_or_the_latest_sessions_is_a_recall(action):
    assert ran(f"python3 ~/.memory-tiered/bin/memory_query.py {action}", FRAME, 0) == ([], [["L2-7"]])
