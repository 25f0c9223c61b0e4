"""The hook: how often it gives the right entry, how often it speaks out of turn, and what it costs."""

import json
import random
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks import reaching
from benchmarks.harness import Home, percent, print_table, read_jsonl, real_sessions, scratch_home
from benchmarks.made_up import made_up_entries, transcript_words
from benchmarks.search_time import PAIRS, queries
from memory_app.hook import events
from memory_app.hook.protocol import HookCall
from memory_query.store import connect

_PROMPTS = """SELECT t.text, s.folder FROM turns t JOIN sessions s USING (entry) WHERE t.role = 'user'
              ORDER BY t.time, t.key"""
# Imports stay out of the primer, so these fill it.
_ADD_RULES = """
from memory_tiered import Memory
with Memory() as memory:
    for n in range(40):
        memory.add(f"Always run `make check{n}` before a release of service {n}, and wait until it is green.")
"""
_TOOL_CALLS = {
    "a command that gets nothing": {"kind": "command", "text": "cd src && ls -la | wc -l"},
    "an edit that gets nothing": {"kind": "edit", "text": "/work/shop/cart/totals.ex"},
    "a command that gets a lesson": {"kind": "command", "text": "make check7"},
    "a failure": {
        "kind": "failure",
        "text": "./deploy.sh",
        "error": "Exit code 1\nerror: failed to push some refs to the remote branch\nhint: Updates were rejected",
    },
}


class Prompt(NamedTuple):
    text: str
    folder: str | None


def run(data: Path) -> None:
    with real_sessions(data) as home:
        home.run("memory-tiered", "run")
        with closing(connect(home.db)) as conn:
            prompts = [Prompt(*row) for row in conn.execute(_PROMPTS)]
        at_home = percent(bool(context(home, *prompt)) for prompt in prompts)
    header = ["XQuAD stored", "Questions", "Given their paragraph", f"Of {len(prompts)} real prompts, given anything"]
    print_table(header, (_precision(data / "xquad" / f"{name}.jsonl", prompts) for name in ("en", "zh", "ru")))
    print(f"\nReal prompts that are given anything from their own store: {at_home}\n")
    print_table(["Entries", "Moment", "Time over bare Python"], _cost(data, prompts))


def context(home: Home, prompt: str, folder: str | None = None) -> str:
    """With no session id, each prompt is the first of its session."""
    fields = {"prompt": prompt, "cwd": folder or str(home.path)}
    return events.handle(HookCall("claude", str(home.memory), str(home.db), fields))


def _precision(file: Path, prompts: list[Prompt]) -> list[object]:
    paragraphs = read_jsonl(file)
    questions = [(f"\n[L2-{place}]", asked) for place, row in enumerate(paragraphs, 1) for asked in row["questions"]]
    with scratch_home() as home:
        home.import_entries(row["text"] for row in paragraphs)
        right = percent(wanted in context(home, asked) for wanted, asked in questions)
        return [file.stem, len(questions), right, percent(bool(context(home, prompt.text)) for prompt in prompts)]


def _cost(data: Path, prompts: list[Prompt]) -> Iterator[list[str]]:
    entries = made_up_entries(transcript_words(data), 10_000)
    texts = sorted((prompt.text for prompt in prompts), key=len)
    asked = {"real prompts": random.Random(0).sample(texts, PAIRS), "the longest real prompts": texts[-PAIRS:]}
    moments = {
        name: [reaching.as_claude({"kind": "prompt", "text": text}) for text in each]
        for name, each in (asked | queries(entries)).items()
    }
    moments |= {name: [reaching.as_claude(event)] * PAIRS for name, event in _TOOL_CALLS.items()}
    moments["a session's start"] = [{"hook_event_name": "SessionStart"}] * PAIRS
    with scratch_home() as home:
        home.import_entries(entries)
        home.run(sys.executable, "-c", _ADD_RULES)
        for name, sent in moments.items():
            reaching.hold_nights(home)
            # Each call is a session's first, so that none is cheaper for having been answered before.
            inputs = (
                json.dumps(each | {"session_id": f"{name}{n}", "cwd": str(home.path)}) for n, each in enumerate(sent)
            )
            yield [f"{len(entries):,}", name, f"{home.cpu_ratio([('memory_hook', 'claude')] * PAIRS, inputs):.2f}"]
