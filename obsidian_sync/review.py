"""Review.md: the answers that the person ticked."""

import re
from collections import defaultdict

from memory_tiered.editing.author import IN_THE_VAULT
from memory_tiered.errors import MemoryTieredError
from memory_tiered.report import Report
from memory_tiered.review import answers
from memory_tiered.storage.store import Store
from obsidian_sync import escaping

_TICKED = re.compile(r"\s*[-*+] \[[xX]\](?P<before>.*?)<!-- answer (?P<id>\d{1,15}) (?P<answer>\w+) -->(?P<after>.*)")


def take_answers(store: Store, body: str, report: Report) -> str:
    """Apply the ticked answers. Returns the body, less the typed answers that are now in the store."""
    ticked: dict[int, list[re.Match[str]]] = defaultdict(list)
    for line in body.split("\n"):
        if found := _TICKED.match(line):
            ticked[int(found["id"])].append(found)
    for question_id, ticks in ticked.items():
        if len(ticks) > 1:
            report.problem(f"Review.md: question {question_id} had {len(ticks)} boxes ticked. Tick just one.")
            continue
        try:
            answers.apply(store, IN_THE_VAULT, question_id, ticks[0]["answer"], _typed(ticks[0]))
        except MemoryTieredError as error:
            report.problem(f"Review.md: {error}")
        else:
            report.counts["questions answered"] += 1
            body = body.replace(ticks[0][0], "") if _typed(ticks[0]) else body
    return body


def has_ticks(body: str) -> bool:
    return _TICKED.search(body) is not None


def _typed(tick: re.Match[str]) -> str | None:
    """The new text of a "changed" answer: what follows the label's colon, on either side of the comment."""
    if tick["answer"] != "changed":
        return None
    return escaping.unescape(f"{re.split('[:：]', tick['before'], maxsplit=1)[-1]} {tick['after']}".strip())
