"""Search time: the cpu time of a whole search process, over that of a Python that does nothing."""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks import baseline
from benchmarks.harness import print_table, scratch_home
from benchmarks.made_up import made_up_entries, transcript_words
from memory_query.tokens import STOP_WORDS

PAIRS = 31

_PLAIN = f"""import sqlite3, sys
print(sqlite3.connect("plain.db").execute({baseline.SEARCH!r}, (sys.argv[1], 10)).fetchall())"""


def run(data: Path) -> None:
    words = transcript_words(data)
    header = ["Entries", "Query", "Installed command", "Launcher", "Plain FTS5"]
    print_table(header, (row for size in (10_000, 100_000) for row in _measure(made_up_entries(words, size))))


def queries(entries: list[str]) -> dict[str, list[str]]:
    chance = random.Random(0)
    keywords = [[w for w in entry.lower().split() if w.isalpha() and w not in STOP_WORDS] for entry in entries[:2000]]
    common = [word for word, _ in Counter(word for found in keywords for word in found).most_common(10)]
    usable = [found for found in keywords if len(found) >= 3]
    return {
        "3 words of an entry": [" ".join(chance.sample(found, 3)) for found in chance.sample(usable, PAIRS)],
        "3 of the 10 commonest words": [" ".join(chance.sample(common, 3)) for _ in range(PAIRS)],
        "60 words": [" ".join(" ".join(chance.sample(entries, 2)).split()[:60]) for _ in range(PAIRS)],
    }


def _measure(entries: list[str]) -> Iterator[list[str]]:
    with scratch_home() as home:
        home.import_entries(entries)
        baseline.build(entries, str(home.path / "plain.db")).close()
        launcher = home.memory / "bin" / "memory_query.py"
        for name, asked in queries(entries).items():
            ratios = (
                home.cpu_ratio(("memory_query", "search", "--", query) for query in asked),
                home.cpu_ratio((sys.executable, launcher, "search", "--", query) for query in asked),
                home.cpu_ratio((sys.executable, "-c", _PLAIN, baseline.match(query)) for query in asked),
            )
            yield [f"{len(entries):,}", name, *(f"{ratio:.2f}" for ratio in ratios)]
