"""The lessons of a night without a model: how many of the known ones it finds, and how much of the rest is junk."""

import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks.answers import answered
from benchmarks.harness import Home, percent, print_table, read_jsonl, real_sessions
from benchmarks.judging import junk_rate

LONGEST = 400  # characters of an entry that counts towards recall


def run(data: Path) -> None:
    with real_sessions(data) as home:
        home.run("memory-tiered", "run")
        print_table(["Measure", "Result"], measure(data, home, "real-sessions"))


def measure(data: Path, home: Home, name: str) -> list[list[object]]:
    """A row for each measure, of a home in which the night has run."""
    labels = read_jsonl(data / "real-sessions" / "lessons.jsonl")
    noise = (data / "real-sessions" / "noise.txt").read_text(encoding="utf-8").splitlines()
    entries = home.entries()
    outputs = [home.run("memory_query", "search", "--", label["query"]) for label in labels]
    patterns = [label["must_match"] for label in labels]
    lessons = [entry["text"] for entry in entries if entry["tier"] == "L2"]
    sessions = sum(entry["tier"] == "L1" for entry in entries)
    stored = "\n".join(f"{entry['title']}\n{entry['text']}" for entry in entries)
    return [
        [f"Answer rate, {len(labels)} lessons", percent(map(answered, patterns, outputs))],
        ["Lesson recall", percent(recalled(pattern, lessons) for pattern in patterns)],
        ["L2 entries a session", f"{len(lessons) / sessions:.2f} ({len(lessons)} in {sessions})"],
        [f"Noise strings found, of {len(noise)}", sum(string in stored for string in noise if string)],
        ["Junk rate", junk_rate([entry for entry in entries if entry["tier"] == "L2"], name)],
    ]


def recalled(pattern: str, lessons: Sequence[str]) -> bool:
    return any(len(text) <= LONGEST and re.search(pattern, text, re.IGNORECASE) for text in lessons)
