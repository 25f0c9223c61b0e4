"""Scale: what a night and each everyday command cost as the memory grows."""

import statistics
import sys
import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path

from benchmarks.harness import Cost, Home, made_up_sentences, print_table, scratch_home, write_jsonl
from benchmarks.made_up import add_knowledge, made_up_entries, transcript_words
from memory_tiered import opening
from memory_tiered.clock import to_time
from memory_tiered.config import load_config

SMALL, MIDDLE, LARGE = 1_000, 10_000, 100_000
PRINCIPLES, PROJECTS, TURNS = 50, 20, 4
REPEATS = 5
# What the person said keeps its strength, and the rest fades.
_SORTS = (("rule", "said"), ("fix", "observed"), ("fact", "observed"))
# A command, as it runs so many days from now.
LATER = """
import datetime, sys
from memory_tiered import clock
now, days = clock.now, datetime.timedelta(days=int(sys.argv[1]))
clock.now = lambda: now() + days
from memory_app.cli import main
del sys.argv[1]
main()
"""
_COMMANDS = (
    ("status",),
    ("doctor",),
    ("list",),
    ("list", "--json"),
    ("show", "L2-500"),
    ("brief",),
    ("review",),
    ("add", "Run the migrations in a transaction."),
    ("pin", "L2-600"),
    ("end", "L2-700"),
    ("search", "test", "database", "error"),
    ("backup",),
    ("forget", "L2-800", "--yes"),
)


class Life:
    """A memory that has grown over a year, and the days that follow. Its transcripts are still on the disk."""

    def __init__(self, home: Home, words: list[str], lessons: int) -> None:
        self.home, self.sessions = home, 0
        self.day = -15 if datetime.now().month == 12 else 0  # the first night of a year renders every note again
        self._said = cycle(made_up_entries(words, lessons * TURNS // 10 + 100))
        for number in range(lessons // 10):
            self.write_session(days_ago=365 * (1 - number * 10 / lessons))
        self.harvest = self.today("harvest")
        with opening.for_writing(load_config(home.memory)) as store:
            store.clock = self.now
            add_knowledge(store, made_up_entries(words, lessons + PRINCIPLES), lessons, _SORTS)
        self.first_night = self.night()

    def now(self) -> datetime:
        return datetime.now(UTC) + timedelta(days=self.day)

    def write_session(self, days_ago: float) -> None:
        self.sessions += 1
        name, project = str(uuid.UUID(int=self.sessions)), f"project-{self.sessions % PROJECTS}"
        folder = self.home.path / project
        (folder / ".git").mkdir(parents=True, exist_ok=True)
        start = self.now() - timedelta(days=days_ago)
        records = (
            {"type": role, "uuid": f"{name}-{n}", "sessionId": name, "cwd": str(folder)}
            | {"timestamp": to_time(start + timedelta(minutes=n)), "message": {"role": role, "content": text}}
            for n, role, text in zip(range(TURNS), cycle(("user", "assistant")), self._said)
        )
        write_jsonl(self.home.path / ".claude" / "projects" / project / f"{name}.jsonl", records)

    def today(self, *words: str) -> Cost:
        """A command of `memory-tiered`, on the day that this life has reached."""
        return self.home.cost(sys.executable, "-c", LATER, str(self.day), *words)

    def night(self) -> Cost:
        return self.today("run")

    def next_night(self) -> Cost:
        self.day += 1
        return self.night()

    def night_after_a_session(self) -> Cost:
        self.write_session(days_ago=-0.5)
        return self.next_night()


_NIGHTS = {
    "A night with nothing new, on the same day": Life.night,
    "A night with nothing new, on the next day": Life.next_night,
    "A night with one new session": Life.night_after_a_session,
}


def run(data: Path) -> None:
    words = transcript_words(data)
    print_table(["Measure", "1,000 lessons, cpu seconds", "10,000 lessons", "Ratio"], _growth(words))
    print()
    rows = ([name, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"] for name, cost in _at_the_largest(words))
    print_table([f"With {LARGE:,} lessons and {LARGE // 10:,} sessions", "CPU seconds", "Peak MB"], rows)


def _growth(words: list[str]) -> Iterator[list[str]]:
    with scratch_home() as one, scratch_home() as other:
        small, middle = Life(one, words, SMALL), Life(other, words, MIDDLE)
        for name, night in _NIGHTS.items():
            yield _compared(name, [(night(small).seconds, night(middle).seconds) for _ in range(REPEATS)])
    yield _compared("Clustering", [(_clustering(SMALL), _clustering(MIDDLE)) for _ in range(3)])


def _compared(name: str, pairs: Sequence[tuple[float, float]]) -> list[str]:
    ratio = statistics.median(larger / smaller for smaller, larger in pairs)
    return [name, *(f"{statistics.median(each):.2f}" for each in zip(*pairs, strict=True)), f"{ratio:.1f}"]


def _at_the_largest(words: list[str]) -> Iterator[tuple[str, Cost]]:
    with scratch_home() as home:
        life = Life(home, words, LARGE)
        yield "The first harvest", life.harvest
        yield "The first night, with the whole vault", life.first_night
        yield from ((name, night(life)) for name, night in _NIGHTS.items())
        yield "`memory_query search`", home.cost("memory_query", "search", "test", "database", "error")
        for name, *arguments in _COMMANDS:
            shown = " ".join([name, *(each for each in arguments if each == "--json")])
            yield f"`{shown}`", life.today(name, *arguments)


def _clustering(lessons: int) -> float:
    """Comparing all pairs would make ten times the lessons cost a hundred times as much."""
    said = made_up_sentences(1)
    script = (
        "from memory_tiered.config import load_config; from memory_tiered.report import Report\n"
        "from memory_tiered import opening; from pipelines.distill.stage import distill\n"
        "distill(opening.for_writing(load_config()), Report('distill'))"
    )
    with scratch_home() as home:
        home.import_entries(next(said) for _ in range(lessons))
        return home.cpu_time(sys.executable, "-c", script)
