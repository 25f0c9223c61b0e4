"""Sending a recorded session through the hook, and telling whether a lesson came in time."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from benchmarks.harness import Home
from memory_app.hook import events, protocol

Event = Mapping[str, Any]


@dataclass(frozen=True)
class Replayed:
    events: Sequence[Event]
    primer: str
    answers: list[str]  # one for each event

    def characters(self) -> int:
        return len(self.primer) + sum(map(len, self.answers))

    def has_given(self, pattern: str, before: int) -> bool:
        given = lines("\n".join([self.primer, *self.answers[:before]]))
        return any(re.search(pattern, line, re.IGNORECASE) for line in given)


def lines(context: str) -> list[str]:
    return re.findall(r"^\[L\d-\d+\] .*", context, re.MULTILINE)


def hold_nights(home: Home) -> None:
    """A night that the hook started would learn in the middle of the measure."""
    (home.memory / "cache").mkdir(exist_ok=True)
    (home.memory / "cache" / "night-started").touch()


def replay(home: Home, session: str, folder: str, happened: Sequence[Event]) -> Replayed:
    hold_nights(home)
    start = {"session_id": session, "cwd": folder, "hook_event_name": "SessionStart", "source": "startup"}
    printed = home.run("memory_hook", "claude", input=json.dumps(start))
    primer = json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""
    sent = ({"session_id": session, "cwd": event.get("cwd") or folder} | as_claude(event) for event in happened)
    calls = (protocol.read(["claude", "--home", str(home.memory)], json.dumps(each).encode()) for each in sent)
    return Replayed(happened, primer, [events.handle(call) for call in calls])


def as_claude(event: Event) -> dict[str, object]:
    if event["kind"] == "prompt":
        return {"hook_event_name": "UserPromptSubmit", "prompt": event["text"]}
    if event["kind"] == "edit":
        return {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"file_path": event["text"]}}
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": event["text"]}}
    return call | {"hook_event_name": "PostToolUseFailure", "error": event["error"]} if "error" in event else call


def shares(label: Mapping[str, Any], later: Mapping[int, Replayed]) -> tuple[float, float]:
    """Of the later sessions in which a group came up, the shares that had its lesson in time, and by the failure."""
    places = defaultdict(list)
    for session, event in label["at"]:
        if session in later:
            places[session].append(event)
    firsts = [(later[session], min(found)) for session, found in places.items()]
    return (
        mean(each.has_given(label["must_match"], _too_late(each.events, at)) for each, at in firsts),
        mean(each.has_given(label["must_match"], at + 1) for each, at in firsts),
    )


def _too_late(happened: Sequence[Event], at: int) -> int:
    """A failure's own command is the last moment, and what the hook answers to that comes after it."""
    if happened[at]["kind"] != "failure":
        return at
    return next((place for place in range(at - 1, -1, -1) if happened[place]["text"] == happened[at]["text"]), at)
