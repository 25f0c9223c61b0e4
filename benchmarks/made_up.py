"""Made-up memories of any size, in the words of the real transcripts."""

import random
from collections.abc import Sequence
from contextlib import closing
from itertools import cycle
from pathlib import Path

from benchmarks.harness import real_sessions
from memory_query.store import connect
from memory_tiered.records import entries, evidence, versions
from memory_tiered.records.entries import Content
from memory_tiered.storage.store import Store


def transcript_words(data: Path) -> list[str]:
    """Every word that was said in the real transcripts, in order."""
    with real_sessions(data) as home:
        home.run("memory-tiered", "harvest")
        with closing(connect(home.db)) as conn:
            said = conn.execute("SELECT text FROM turns WHERE role != 'tool' ORDER BY key")
            return [word for (text,) in said for word in text.split() if len(word) < 40]


def made_up_entries(words: list[str], size: int) -> list[str]:
    """Entries of 32 words, each spliced from four places in `words`."""
    chance = random.Random(size)
    places = ([chance.randrange(len(words) - 8) for _ in range(4)] for _ in range(size))
    return [" ".join(word for start in starts for word in words[start : start + 8]) for starts in places]


def add_knowledge(
    store: Store, texts: list[str], lessons: int, sorts: Sequence[tuple[str, str]] = (("rule", "said"),)
) -> None:
    """Each lesson cites one of the store's sessions, and has the next kind and origin in `sorts`.

    The texts that are left become principles, which rest on ten lessons each.
    """
    chance, sessions = random.Random(0), entries.in_tier(store, "L1")
    places = sorted(chance.choices(range(len(sessions)), k=lessons))
    made = []
    with store.write():
        for session, (kind, origin) in zip(map(sessions.__getitem__, places), cycle(sorts)):
            content = Content(text=texts.pop(), kind=kind, origin=origin, date=session.date, project=session.project)
            lesson = versions.create(store, "L2", content, "extract")
            evidence.cite(store, lesson.id, f"{session.id}.1", lesson.text)
            made.append(lesson.id)
        for text in texts:
            content = Content(text=text, kind="principle", origin="said", date=sessions[-1].date)
            evidence.rest_on(store, versions.create(store, "L3", content, "model").id, chance.sample(made, 10))
