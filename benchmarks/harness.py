"""What the benchmarks share: a scratch HOME, the real transcripts, cpu ratios and tables."""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

BIN = Path(sys.executable).parent
BARE_PYTHON = (sys.executable, "-c", "pass")
# A process is told only the highest peak among all its children, so each command gets a parent of its own.
_COST = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""

Command = Sequence[str | Path]


class Cost(NamedTuple):
    seconds: float  # of cpu time
    megabytes: float  # at the peak


@dataclass(frozen=True)
class Home:
    """A HOME in which commands see none of this user's agents, settings or keys."""

    path: Path

    @property
    def memory(self) -> Path:
        return self.path / ".memory-tiered"

    @property
    def db(self) -> Path:
        return self.memory / "memory.db"

    def run(self, *command: str | Path, input: str = "") -> str:
        """What a command prints. The installed commands are on its PATH."""
        environment = {"HOME": str(self.path), "PATH": f"{BIN}{os.pathsep}{os.defpath}", "LANG": "C.UTF-8"}
        done = subprocess.run(
            command, input=input, env=environment, cwd=self.path, capture_output=True, encoding="utf-8"
        )
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed: {done.stderr.strip()}")
        return done.stdout

    def cpu_time(self, *command: str | Path, input: str = "") -> float:
        """The user and system seconds of a whole process."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.run(*command, input=input)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def cost(self, *command: str | Path) -> Cost:
        return Cost(*map(float, self.run(sys.executable, "-c", _COST, *command).split()))

    def cpu_ratio(self, commands: Iterable[Command], inputs: Iterable[str] = ()) -> float:
        """The median of each command's cpu time over that of a bare Python started just before it."""
        given = iter(inputs)
        ratios = []
        for command in commands:
            bare = self.cpu_time(*BARE_PYTHON)
            ratios.append(self.cpu_time(*command, input=next(given, "")) / bare)
        return statistics.median(ratios)

    def entries(self) -> list[dict[str, Any]]:
        return list(json.loads(self.run("memory-tiered", "list", "--json")))

    def import_entries(self, texts: Iterable[str]) -> None:
        """Store each text as an L2 entry."""
        file = self.path / "entries.jsonl"
        write_jsonl(file, ({"text": text} for text in texts))
        self.run("memory-tiered", "import", "jsonl", file)


@contextmanager
def scratch_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="memory-tiered-bench-") as folder:
        home = Home(Path(folder).resolve() / "home")
        home.memory.mkdir(parents=True, mode=0o700)
        yield home


@contextmanager
def real_sessions(data: Path) -> Iterator[Home]:
    """A scratch HOME that holds the real transcripts. No night has run in it yet."""
    with scratch_home() as home:
        with tarfile.open(data / "real-sessions" / "home.tar.xz") as archive:
            archive.extractall(home.path.parent, filter="data")
        exports = "sources: [{agent: opencode, path: ~/.local/share/opencode/export}]\n"
        (home.memory / "config.yaml").write_text(exports, encoding="utf-8")
        yield home


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def write_jsonl(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def made_up_sentences(seed: int) -> Iterator[str]:
    """Words that follow Zipf's law, as real ones do."""
    draw = random.Random(seed)
    words = ["".join(draw.choices("bcdfgklmnprstvz", k=3)) + "o" + draw.choice("kmnt") for _ in range(20_000)]
    while True:
        yield " ".join(words[int(len(words) ** draw.random()) - 1] for _ in range(20)).capitalize() + "."


def percent(outcomes: Iterable[bool]) -> str:
    return f"{statistics.mean(map(float, outcomes)):.1%}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, a row at a time, since a row can take minutes."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
