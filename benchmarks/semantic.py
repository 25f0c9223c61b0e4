"""Finding by meaning beside words only: XQuAD across languages, LoCoMo, and the real transcripts.

It downloads the two default models unless Hugging Face's cache has them, and takes about 15 minutes of one core.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks import lessons, locomo
from benchmarks.answers import answered
from benchmarks.harness import Home, percent, print_table, read_jsonl, real_sessions, scratch_home
from benchmarks.judging import junk_rate
from cron.runner import run_stages
from memory_app.night.stages import stages_of
from memory_query import render
from memory_query.search import Hit
from memory_tiered import opening
from memory_tiered.config import Config, MeaningConfig, load_config
from memory_tiered.lookup.showing import record
from memory_tiered.storage.store import Store
from pipelines.meaning import turning_on
from pipelines.meaning.searching import search

_LOCAL = MeaningConfig("local", timeout_seconds=600)
WAYS = {
    "Words only": {},
    "With vectors": {"embeddings": _LOCAL},
    "With the reranker": {"embeddings": _LOCAL, "reranker": _LOCAL},
}
# The store's language, and those of the questions put to it.
LANGUAGES = {"en": ("en", "zh", "ru"), "zh": ("zh", "en"), "ru": ("ru", "en")}


def run(data: Path) -> None:
    with scratch_home() as home:
        turning_on.fetch_and_try(_config(home, "With the reranker"))
    print_table(["XQuAD recall@1 / @5", "Words only", "Plain search after embed", "With vectors"], _xquad(data))
    print()
    print_table(["LoCoMo", *WAYS], _locomo(data))
    print()
    print_table(["Real transcripts", "Words only", "With vectors"], _real_sessions(data))


def _config(home: Home, way: str) -> Config:
    return replace(load_config(home.memory), **WAYS[way])


def _promote(home: Home, way: str, *names: str) -> None:
    """In this process, which loads the model once and has the cache that a scratch HOME lacks."""
    with opening.for_writing(_config(home, way)) as store:
        for report in run_stages(store, [stage for stage in stages_of("promote") if stage.name in names]):
            if report.problems:
                raise SystemExit(f"{report.stage}: {report.problems[0]}")


def _hits(store: Store, asked: str, limit: int = 10) -> list[Hit]:
    found = search(store, asked, limit=limit)
    if found.notes:
        raise SystemExit(found.notes[0])
    return found.hits


def _xquad(data: Path) -> Iterator[list[str]]:
    paragraphs = {language: read_jsonl(data / "xquad" / f"{language}.jsonl") for language in LANGUAGES}
    for stored, languages in LANGUAGES.items():
        asked = {
            f"Questions in {language}, store in {stored}": [
                (f"L2-{number}", each)
                for number, row in enumerate(paragraphs[language], 1)
                for each in row["questions"]
            ]
            for language in languages
        }
        with scratch_home() as home:
            home.import_entries(row["text"] for row in paragraphs[stored])
            before = {name: _recall(home, "Words only", questions) for name, questions in asked.items()}
            _promote(home, "With vectors", "embed")
            for name, questions in asked.items():
                yield [name, before[name], *(_recall(home, way, questions) for way in ("Words only", "With vectors"))]


def _recall(home: Home, way: str, asked: list[tuple[str, str]]) -> str:
    with opening.for_search(_config(home, way)) as store:
        found = [(wanted, [hit.id for hit in _hits(store, question)]) for wanted, question in asked]
    return " / ".join(percent(wanted in ids[:k] for wanted, ids in found) for k in (1, 5))


def _locomo(data: Path) -> Iterator[list[str]]:
    outcomes: dict[str, list[locomo.Outcome]] = {way: [] for way in WAYS}
    for sample in locomo.samples(data):
        with locomo.harvested(sample) as home:
            _promote(home, "With vectors", "embed")
            for way, found in outcomes.items():
                with opening.for_search(_config(home, way)) as store:
                    for asked, wanted in locomo.questions(sample):
                        hits = _hits(store, asked, locomo.LIMIT)
                        found.append((wanted, [record(store, hit.id)["session"] for hit in hits]))
    for k in (1, 5):
        yield [f"Session hit@{k}", *(locomo.hit_rate(found, k) for found in outcomes.values())]


def _real_sessions(data: Path) -> Iterator[tuple[object, ...]]:
    labels = read_jsonl(data / "real-sessions" / "lessons.jsonl")
    columns = []
    for way in ("Words only", "With vectors"):
        with real_sessions(data) as home:
            home.run("memory-tiered", "harvest")
            _promote(home, way, "promote", "embed")
            found = json.loads(home.run("memory-tiered", "list", "--tier=L2", "--json"))
            texts = [entry["text"] for entry in found]
            with opening.for_search(_config(home, way)) as store:
                printed = [render.hit_lines(_hits(store, label["query"])) for label in labels]
        patterns = [label["must_match"] for label in labels]
        recall = percent(lessons.recalled(pattern, texts) for pattern in patterns)
        answer_rate = percent(map(answered, patterns, map("\n".join, printed)))
        columns.append([recall, len(texts), junk_rate(found, "vectors" if WAYS[way] else "words"), answer_rate])
    yield from zip(["Lesson recall", "L2 entries", "Junk rate", "Answer rate"], *columns, strict=True)
