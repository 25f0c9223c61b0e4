"""The real transcripts with a model, and the cap on calls lifted.

MODEL_REPLAY names the folder of replay.py. Each run saves the requests that have no answer yet, and stops there.
"""

import json
import os
import sys
from pathlib import Path

from benchmarks import lessons
from benchmarks.harness import Home, print_table, real_sessions

SKIPPED = "Skipped with a model: set MODEL_REPLAY to a folder in which one will answer the saved requests."
WAITING = "Requests in MODEL_REPLAY await an answer. Have them answered, and run this again."


def replay_folder(name: str) -> Path | None:
    folder = os.environ.get("MODEL_REPLAY")
    return Path(folder).absolute() / name if folder else None


def night(home: Home, folder: Path) -> int | None:
    """The number of calls that a night makes, or None while a request has no answer."""
    command = [sys.executable, str(Path(__file__).with_name("replay.py")), str(folder)]
    model = {"backend": "command", "command": command, "max_calls_per_night": 10**6}
    with (home.memory / "config.yaml").open("a", encoding="utf-8") as config:
        config.write(f"model: {json.dumps(model)}\n")
    calls = 0
    for stage in ("harvest", "promote", "distill"):
        for report in json.loads(home.run("memory-tiered", stage, "--json")):
            if report["outcome"] != "done":
                print(*report["problems"], sep="\n", end="", file=sys.stderr)
                return None
            calls += report["counts"].get("model calls", 0)
    return calls


def run(data: Path) -> None:
    if not (folder := replay_folder("real-sessions")):
        print(SKIPPED)
        return
    with real_sessions(data) as home:
        if (calls := night(home, folder)) is None:
            print(WAITING)
            return
        entries = home.entries()
        rows = lessons.measure(data, home, "real-sessions-model")
    sessions = sum(entry["tier"] == "L1" for entry in entries)
    rows += [
        ["Calls a session", f"{calls / sessions:.2f} ({calls} in {sessions})"],
        ["Principles", sum(entry["kind"] == "principle" for entry in entries)],
    ]
    print_table(["Measure", "Result"], rows)
