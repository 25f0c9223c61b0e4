"""MemoryCode: a mentor gives and changes coding rules, a session a day. Is only the last form of each rule given?"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks import model, reaching
from benchmarks.harness import Home, print_table, read_jsonl, scratch_home, write_jsonl

Standing = tuple[bool, bool | None]  # whether a rule is there, and if it was changed, whether an earlier form is
_ROWS = ("Rules in their last form", "Changed rules in a replaced form")


def dialogues(data: Path) -> list[dict[str, Any]]:
    return read_jsonl(data / "memorycode" / "dialogues.jsonl")


@contextmanager
def mentored(dialogue: dict[str, Any]) -> Iterator[Home]:
    """A scratch HOME with the dialogue's sessions, all in one repository."""
    with scratch_home() as home:
        (home.path / "work" / ".git").mkdir(parents=True)
        about = {"agent": "claude", "project": str(home.path / "work")}
        turns = (
            turn | about | {"session": f"day-{day}", "time": f"2026-03-{day:02}T10:{place // 60:02}:{place % 60:02}Z"}
            for day, session in enumerate(dialogue["sessions"], 1)
            for place, turn in enumerate(session)
        )
        write_jsonl(home.memory / "inbox" / "dialogue.jsonl", turns)
        yield home


def run(data: Path) -> None:
    if not model.replay_folder(""):
        print(model.SKIPPED)
        return
    found = [_rules(dialogue) for dialogue in dialogues(data)]
    if None in found:
        print(model.WAITING)
        return
    stored, given = ([rule for each in found if each for rule in each[place]] for place in (0, 1))
    print_table(
        ["With a model", "Stored as current", "Given"], zip(_ROWS, _counts(stored), _counts(given), strict=True)
    )


def _counts(rules: Sequence[Standing]) -> tuple[str, str]:
    stale = [is_stale for _, is_stale in rules if is_stale is not None]
    return f"{sum(is_there for is_there, _ in rules)} of {len(rules)}", f"{sum(stale)} of {len(stale)}"


def _rules(dialogue: dict[str, Any]) -> list[list[Standing]] | None:
    """Each rule's standing among the current lessons, and among the lines that the hook gave for the task."""
    folder = model.replay_folder(f"memorycode-{dialogue['dialogue']}")
    with mentored(dialogue) as home:
        if not folder or model.night(home, folder) is None:
            return None
        stored = [entry["text"] for entry in home.entries() if entry["tier"] == "L2"]
        session = reaching.replay(home, "task", str(home.path / "work"), [{"kind": "prompt", "text": dialogue["task"]}])
    given = reaching.lines("\n".join([session.primer, *session.answers]))
    return [[_standing(rule, texts) for rule in dialogue["rules"]] for texts in (stored, given)]


def _standing(rule: dict[str, Any], texts: Sequence[str]) -> Standing:
    others = [text for text in texts if not re.search(rule["must_match"], text, re.IGNORECASE)]
    is_stale = any(re.search(pattern, text, re.IGNORECASE) for pattern in rule["replaced"] for text in others)
    return len(others) < len(texts), is_stale if rule["replaced"] else None
