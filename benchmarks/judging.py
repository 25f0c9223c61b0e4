"""The junk rate, by a judge who sees neither the labels nor the code. These variables say where to find one:

JUNK_SAMPLES   the folder that each sample is written to, by default the temp folder
JUNK_VERDICTS  a file with a line {"text": ..., "junk": true or false} for each entry of the samples
JUNK_JUDGE     a command that reads a sample on standard input and prints such lines
"""

import json
import os
import random
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.harness import percent, read_jsonl, write_jsonl

SAMPLE = 60
QUESTION = (
    "Each entry will be shown, alone and with its project's name, to an agent that starts cold in that project a month"
    " later. A lesson is junk if it is useless a month later (a one-off order, a progress note, a finished tweak or"
    " mended bug that the code now plainly shows and nobody would repeat, what any good developer knows), misleading as"
    " a standing note, or unclear on its own. Otherwise it is good: the developer would be glad that the agent knew it."
    " A principle is junk if it is a platitude, a mere topic, or would never change a decision. Judge each one by"
    " itself, as a demanding senior developer who pays for every line in the agent's context."
)


def junk_rate(entries: Sequence[Mapping[str, Any]], name: str) -> str:
    """`name` keeps the samples of one run apart."""
    if not entries:
        return "no entries"
    sample = random.Random(0).sample(sorted(entries, key=lambda entry: entry["text"]), min(SAMPLE, len(entries)))
    file = Path(os.environ.get("JUNK_SAMPLES") or tempfile.gettempdir()) / f"junk-{name}.jsonl"
    shown = (
        {"is": "lesson" if each["tier"] == "L2" else "principle", "project": each["project"], "text": each["text"]}
        for each in sample
    )
    write_jsonl(file, [{"question": QUESTION}, *shown])
    junk = {verdict["text"]: bool(verdict["junk"]) for verdict in _verdicts(file)}
    if unjudged := sum(entry["text"] not in junk for entry in sample):
        return f"unjudged: {unjudged} of the {len(sample)} entries in {file} have no verdict"
    verdicts = [junk[entry["text"]] for entry in sample]
    return f"{sum(verdicts)} of {len(sample)} ({percent(verdicts)}), model-judged"


def _verdicts(sample: Path) -> list[dict[str, Any]]:
    if file := os.environ.get("JUNK_VERDICTS"):
        return read_jsonl(Path(file))
    if not (judge := os.environ.get("JUNK_JUDGE")):
        return []
    with sample.open("rb") as questions:
        done = subprocess.run(shlex.split(judge), stdin=questions, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"The judge '{judge}' failed with exit code {done.returncode}.")
    return [json.loads(line) for line in done.stdout.splitlines() if line.strip()]
