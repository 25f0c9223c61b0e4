"""The junk rate and the relevance of what the hook gave, by a judge who sees neither the labels nor the code.

These variables say where to find one:

JUNK_SAMPLES   the folder that each sample is written to, by default the temp folder
JUNK_VERDICTS  a file with a line {"text": ..., "junk": true or false} for each entry of the samples,
               and a line {"id": ..., "relevant": true or false} for each moment,
               and a line {"id": ..., "passes": true or false} for each report
JUNK_JUDGE     a command that reads a sample on standard input and prints such lines
"""

import hashlib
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
RELEVANCE = (
    "Each item shows a moment in a coding agent's session (a prompt that the developer typed, a command that the agent"
    " ran, a file that it edited, or a command that failed) and one line from a memory that the agent was then given."
    " The line is relevant if it bears on what is asked or done at that moment, so that the developer would want the"
    " agent to have it in mind. It is not if it merely shares words with the moment. Judge each one by itself."
)
_MOMENT = 1500  # characters of it that the judge sees


def junk_rate(entries: Sequence[Mapping[str, Any]], name: str) -> str:
    """`name` keeps the samples of one run apart."""
    if not entries:
        return "no entries"
    sample = random.Random(0).sample(sorted(entries, key=lambda entry: entry["text"]), min(SAMPLE, len(entries)))
    file = _sample_file(f"junk-{name}")
    shown = (
        {"is": "lesson" if each["tier"] == "L2" else "principle", "project": each["project"], "text": each["text"]}
        for each in sample
    )
    write_jsonl(file, [{"question": QUESTION}, *shown])
    junk = {verdict["text"]: bool(verdict["junk"]) for verdict in _verdicts(file) if "junk" in verdict}
    return _rate([entry["text"] for entry in sample], junk, file)


def relevance(moments: Sequence[tuple[Mapping[str, Any], str]], name: str) -> str:
    """A moment is an event with one line that it was given."""
    if not moments:
        return "no lines"
    shown = [
        {"moment": event["kind"], "text": event["text"][:_MOMENT], "error": event.get("error", "")[:_MOMENT]}
        | {"line": line.partition(" ")[2]}
        for event, line in random.Random(0).sample(moments, min(SAMPLE, len(moments)))
    ]
    names = list(map(_id_of, shown))
    file = _sample_file(f"relevance-{name}")
    write_jsonl(file, [{"question": RELEVANCE}, *({"id": id} | each for id, each in zip(names, shown, strict=True))])
    return _rate(names, {each["id"]: bool(each["relevant"]) for each in _verdicts(file) if "relevant" in each}, file)


def pass_rate(question: str, items: Sequence[Mapping[str, Any]], name: str) -> str:
    """An item's id is made of its content, so a verdict on an earlier wording does not count."""
    names = list(map(_id_of, items))
    file = _sample_file(name)
    write_jsonl(file, [{"question": question}, *({"id": id, **each} for id, each in zip(names, items, strict=True))])
    return _rate(names, {each["id"]: bool(each["passes"]) for each in _verdicts(file) if "passes" in each}, file)


def _id_of(item: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(item).encode()).hexdigest()[:8]


def _sample_file(name: str) -> Path:
    return Path(os.environ.get("JUNK_SAMPLES") or tempfile.gettempdir()) / f"{name}.jsonl"


def _rate(sample: Sequence[str], verdicts: Mapping[str, bool], file: Path) -> str:
    if unjudged := sum(each not in verdicts for each in sample):
        return f"unjudged: {unjudged} of the {len(sample)} entries in {file} have no verdict"
    found = [verdicts[each] for each in sample]
    return f"{sum(found)} of {len(sample)} ({percent(found)}), model-judged"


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
