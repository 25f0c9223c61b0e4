"""The person's own notes: what following 10,000 of them costs the night, and how well they match a prompt."""

import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.harness import Home, percent, print_table, read_jsonl, real_sessions, scratch_home
from benchmarks.hook import context
from benchmarks.made_up import made_up_entries, transcript_words
from benchmarks.reaching import hold_nights
from memory_query.store import connect
from memory_tiered import opening
from memory_tiered.config import load_config
from memory_tiered.report import Report
from pipelines.importers.own_notes import follow_notes

NOTES, FOLDERS, SECTIONS = 10_000, 200, 3
REPEATS = 5


def run(data: Path) -> None:
    print_table(["Night", "CPU seconds of the stage", "Of the whole `run`"], _cost(data))
    with real_sessions(data) as home:
        home.run("memory-tiered", "harvest")
        with closing(connect(home.db)) as conn:
            prompts = [text for (text,) in conn.execute("SELECT text FROM turns WHERE role = 'user' ORDER BY key")]
    print()
    header = ["XQuAD as notes", "Questions given their note", f"Of {len(prompts)} real prompts, given any note"]
    print_table(header, (_precision(data / "xquad" / f"{name}.jsonl", prompts) for name in ("en", "zh", "ru")))


def _follow(home: Home, notes: dict[str, str]) -> None:
    for name, text in notes.items():
        file = home.path / "Main" / f"{name}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    (home.memory / "config.yaml").write_text(f"notes: ['{home.path / 'Main'}']\n", encoding="utf-8")


def _stage(home: Home) -> float:
    with opening.for_writing(load_config(home.memory), create=True) as store:
        started = time.process_time()
        follow_notes(store, Report("own notes"))
        return time.process_time() - started


def _cost(data: Path) -> Iterator[list[str]]:
    texts = made_up_entries(transcript_words(data), NOTES * SECTIONS)
    notes = {
        f"Topic {n % FOLDERS}/Note {n}": "---\ntags: [work]\n---\n"
        + "".join(f"## Part {part}\n{texts.pop().replace('```', '')}\n\n" for part in range(SECTIONS))
        for n in range(NOTES)
    }
    with scratch_home() as home:

        def night() -> str:
            return f"{statistics.median(home.cpu_time('memory-tiered', 'run') for _ in range(REPEATS)):.2f}"

        yield ["No notes followed", f"{_stage(home):.2f}", night()]
        _follow(home, notes)
        yield [f"The first, with {NOTES:,} notes", f"{_stage(home):.2f}", ""]
        yield ["Nothing changed", f"{statistics.median(_stage(home) for _ in range(REPEATS)):.2f}", night()]
        _follow(home, {name: f"{text}One more line." for name, text in list(notes.items())[:10]})
        yield ["Ten notes edited", f"{_stage(home):.2f}", ""]


def _precision(file: Path, prompts: list[str]) -> list[str]:
    paragraphs = read_jsonl(file)
    with scratch_home() as home:
        _follow(home, {f"n{place}": row["text"] for place, row in enumerate(paragraphs)})
        _stage(home)
        hold_nights(home)
        asked = [(f"(note Main/n{place})", each) for place, row in enumerate(paragraphs) for each in row["questions"]]
        right = percent(wanted in context(home, question) for wanted, question in asked)
        return [file.stem, right, percent("(note " in context(home, prompt) for prompt in prompts)]
