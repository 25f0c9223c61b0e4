"""The vault: the cpu time of a sync after one change among 10,000 entries, over that of a full sync."""

import statistics
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from benchmarks.harness import print_table, scratch_home
from benchmarks.made_up import add_knowledge, made_up_entries, transcript_words
from memory_tiered import opening
from memory_tiered.config import load_config
from memory_tiered.editing import adding, edits
from memory_tiered.editing.author import Author
from memory_tiered.records import archiving, projects
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from memory_tiered.transcript import Message, Session
from obsidian_sync import sync

SESSIONS, LESSONS, PRINCIPLES, PROJECTS = 3_000, 6_900, 100, 20
REPEATS = 5


def run(data: Path) -> None:
    texts = made_up_entries(transcript_words(data), SESSIONS + LESSONS + PRINCIPLES)
    with scratch_home() as home, opening.for_writing(load_config(home.memory), create=True) as store:
        _fill(store, texts)
        full, notes = _timed_sync(store)
        changes: dict[str, Callable[[int], object]] = {
            "One lesson changed": lambda n: edits.change(store, Author(), f"L2-{n * 997}", f"The port is now {n}."),
            "One lesson added": lambda n: adding.add_text(store, Author(), f"Rule {n}.", kind="rule"),
            "Nothing new": lambda _: None,
        }
        rows: list[list[object]] = [["Full", notes, f"{full:.2f}", "1"]]
        for name, change in changes.items():
            runs = []
            for number in range(1, REPEATS + 1):
                change(number)
                runs.append(_timed_sync(store))
            seconds, written = map(statistics.median, zip(*runs, strict=True))
            rows.append([name, written, f"{seconds:.2f}", f"{seconds / full:.3f}"])
        print_table(["Sync", "Notes written", "CPU seconds", "Over a full sync"], rows)


def _timed_sync(store: Store) -> tuple[float, int]:
    report, started = Report("sync"), time.process_time()
    sync(store, report)
    return time.process_time() - started, report.counts["notes written"]


def _fill(store: Store, texts: list[str]) -> None:
    """A year of sessions. Each lesson cites one of them, and each principle rests on ten lessons."""
    days = [str(date(2025, 1, 1) + timedelta(days=number * 365 // SESSIONS)) for number in range(SESSIONS)]
    with store.write():
        for number, day in enumerate(days):
            text = texts.pop()
            session = Session("claude", str(number), [Message(str(number), "user", text, f"{day}T10:00:00Z")])
            project = partial(projects.ensure_named, store, f"project-{number % PROJECTS}")
            archiving.save(store, session, project)
        add_knowledge(store, texts, LESSONS)
