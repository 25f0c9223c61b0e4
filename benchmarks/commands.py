"""Saving and forgetting one lesson, with the vault and the rule files of three agents brought up to date."""

import shutil
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.harness import Home, print_table, scratch_home
from benchmarks.made_up import made_up_entries, transcript_words
from benchmarks.scale import MIDDLE, SMALL, Life

ADDS, FORGETS = 15, 7
_AGENTS = ("claude", "codex", "gemini")
_PINNED = "Always run the migrations in a transaction."

Filler = Callable[[Home, list[str], int], object]


def _imported(home: Home, words: list[str], lessons: int) -> None:
    """Just now, so that today's brief and the week's go through them all."""
    home.import_entries(made_up_entries(words, lessons))


def run(data: Path) -> None:
    words = transcript_words(data)
    stores: dict[str, Filler] = {"Imported lessons": _imported, "A year of sessions in 20 projects": Life}
    rows = ([name, *row] for name, fill in stores.items() for row in _measure(words, fill))
    print_table(["Store", "Measure", "Result"], rows)


def _measure(words: list[str], fill: Filler) -> Iterator[list[str]]:
    with scratch_home() as small, scratch_home() as large:
        for home, lessons in ((small, SMALL), (large, MIDDLE)):
            fill(home, words, lessons)
            _put_in_use(home)
        texts = made_up_entries(words, 2 * ADDS)
        for scope, options in (("one project", ("--project", "project-1")), ("every project", ())):
            ratio = large.cpu_ratio(("memory-tiered", "add", *options, "--", texts.pop()) for _ in range(ADDS))
            yield [f"`add` for {scope}, among {MIDDLE:,} lessons, over bare Python", f"{ratio:.1f}"]
        pairs = [(_forget(small, turn, SMALL), _forget(large, turn, MIDDLE)) for turn in range(FORGETS)]
        ratio = statistics.median(larger / smaller for smaller, larger in pairs)
        seconds = " and ".join(f"{statistics.median(each):.2f}" for each in zip(*pairs, strict=True))
        yield [f"`forget` of one lesson, {MIDDLE:,} lessons over {SMALL:,}", f"{ratio:.1f} ({seconds} cpu seconds)"]


def _put_in_use(home: Home) -> None:
    """The vault is written, each agent's rule file holds a pinned lesson, and there is no backup."""
    home.run("memory-tiered", "install", *_AGENTS)
    pinned = home.run("memory-tiered", "add", _PINNED).partition("]")[0].lstrip("[")
    home.run("memory-tiered", "pin", pinned)
    home.run("memory-tiered", "sync")
    shutil.rmtree(home.memory / "backups", ignore_errors=True)
    assert _PINNED in (home.path / ".codex" / "AGENTS.md").read_text(encoding="utf-8")


def _forget(home: Home, turn: int, lessons: int) -> float:
    """The turns take lessons from all through the store."""
    return home.cpu_time("memory-tiered", "forget", f"L2-{(2 * turn + 1) * lessons // (2 * FORGETS)}", "--yes")
