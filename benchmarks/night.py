"""What a night without a model costs: against parsing alone, with nothing new, at scale, and in memory."""

import json
import re
import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Home, made_up_sentences, print_table, real_sessions, scratch_home

PAIRS = 5
_PARSE = """
import json, os
for folder, _, names in os.walk("."):
    for name in names if ".memory-tiered" not in folder else ():
        with open(os.path.join(folder, name), "rb") as file:
            for line in file if name.endswith(".jsonl") else [file.read()] * name.endswith(".json"):
                try:
                    json.loads(line)
                except ValueError:
                    pass
"""
_UUID = re.compile(rb"\b[0-9a-f]{2}(?=[0-9a-f]{6}-[0-9a-f]{4}-)")


def run(data: Path) -> None:
    print_table(["Measure", "Result"], _rows(data))


def _rows(data: Path) -> Iterator[list[str]]:
    with real_sessions(data) as home:
        ratios, repeats = zip(*(_pair(home) for _ in range(PAIRS)), strict=True)
        yield ["First night, over parsing alone", f"{statistics.median(ratios):.1f}"]
        yield ["A night with nothing new, over the first, start-up aside", f"{statistics.median(repeats):.1%}"]
        _reset(home)
        yield ["Peak memory", _peak(home)]
        yield ["Ten times the sessions, over the same once", _tenfold(home)]
    with scratch_home() as home:
        _write_huge_transcript(home.path / ".claude" / "projects" / "huge" / "huge.jsonl")
        yield ["Peak memory with a 1 GB transcript and a 40 MB line", _peak(home)]


def _reset(home: Home) -> None:
    for path in home.memory.iterdir():
        if path.name != "config.yaml":
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _first_night(home: Home) -> float:
    _reset(home)
    return home.cpu_time("memory-tiered", "run")


def _pair(home: Home) -> tuple[float, float]:
    parsing, first = home.cpu_time(sys.executable, "-c", _PARSE), _first_night(home)
    again, start_up = home.cpu_time("memory-tiered", "run"), home.cpu_time("memory-tiered", "run", "--help")
    return first / parsing, (again - start_up) / (first - start_up)


def _peak(home: Home) -> str:
    return f"{home.cost('memory-tiered', 'run').megabytes:.0f} MB"


def _tenfold(home: Home) -> str:
    """Claude Code's and Codex's sessions alone, copied under other ids."""
    shutil.rmtree(home.path / ".gemini")
    (home.memory / "config.yaml").unlink()
    once = _first_night(home)
    for file in [*home.path.glob(".claude/projects/*/*.jsonl"), *home.path.glob(".codex/sessions/**/*.jsonl")]:
        for copy in range(1, 10):
            name, content = (_renumbered(each, copy) for each in (file.name.encode(), file.read_bytes()))
            file.with_name(name.decode()).write_bytes(content)
    return f"{_first_night(home) / once:.1f}"


def _renumbered(text: bytes, copy: int) -> bytes:
    return _UUID.sub(lambda found: b"%02x" % ((int(found[0], 16) + copy) % 256), text)


def _write_huge_transcript(file: Path) -> None:
    """As in real ones, about one byte in fifty is speech, and the rest is tool output."""
    file.parent.mkdir(parents=True)
    said = made_up_sentences(0)
    with file.open("w", encoding="utf-8") as lines:
        number = 0
        while lines.tell() < 2**30:
            output = "x" * (40 * 2**20 if number == 300 else 50_000)
            result = [{"type": "tool_result", "tool_use_id": "t", "content": output}]
            reply = " ".join(next(said) for _ in range(7))
            for role, content in (("user", next(said)), ("user", result), ("assistant", reply)):
                record = {"type": role, "uuid": str(number := number + 1), "sessionId": "huge"}
                record |= {"timestamp": "2026-03-02T10:00:00Z"}
                lines.write(json.dumps({**record, "message": {"role": role, "content": content}}) + "\n")
