"""Seven people's histories: whether what came up again was learned, and how much of what was learned is junk.

With no model a night reads all of a person's sessions, and with one the first half. PEOPLE may name some, as "p1,p3".
"""

import os
import re
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import model
from benchmarks.harness import Home, print_table, read_jsonl, scratch_home
from benchmarks.judging import junk_rate

GROUPS = {"tuning": ("p1", "p3", "p6", "p7"), "blind": ("p2", "p4", "p5")}


@dataclass(frozen=True)
class Learned:
    entries: list[dict[str, Any]]
    calls: int
    matched: list[tuple[str, bool]]  # for each labelled group that counts, its kind and whether an entry matches


def run(data: Path) -> None:
    wanted = os.environ.get("PEOPLE", "").split(",")
    groups = {name: [each for each in people if each in wanted or wanted == [""]] for name, people in GROUPS.items()}
    _report("no-model", {name: [_learned(data, each, None) for each in people] for name, people in groups.items()})
    if not model.replay_folder(""):
        print(model.SKIPPED)
        return
    found = {
        name: [_learned(data, each, model.replay_folder(each)) for each in people] for name, people in groups.items()
    }
    _report("model", found)


@contextmanager
def history(data: Path, person: str, *, first_half: bool) -> Iterator[tuple[Home, int]]:
    """A scratch HOME with the person's transcripts, and the number of the first session of the second half."""
    with scratch_home() as home:
        with tarfile.open(data / "histories" / "histories.tar.xz") as archive:
            own = (member for member in archive if member.name.removeprefix("./").startswith(person))
            archive.extractall(home.path.parent, own, filter="data")
        for folder in (home.path.parent / person).iterdir():
            folder.rename(home.path / folder.name)
        sessions = read_jsonl(home.path.parent / f"{person}.events.jsonl")
        for session in sessions[len(sessions) // 2 :] if first_half else ():
            (home.path / session["file"]).unlink(missing_ok=True)
        yield home, len(sessions) // 2


def _learned(data: Path, person: str, replies: Path | None) -> Learned | None:
    with history(data, person, first_half=replies is not None) as (home, middle):
        if replies is None:
            home.run("memory-tiered", "run")
        if (calls := model.night(home, replies) if replies else 0) is None:
            return None
        entries = home.entries()
    texts = [entry["text"] for entry in entries if entry["tier"] != "L1"]
    labels = [each for file in sorted(data.glob("histories/repeats*.jsonl")) for each in read_jsonl(file)]
    matched = [
        (label["kind"], any(re.search(label["must_match"], text, re.IGNORECASE) for text in texts))
        for label in labels
        if label["person"] == person and (not replies or len({session < middle for session, _ in label["at"]}) == 2)
    ]
    return Learned(entries, calls, matched)


def _report(way: str, groups: dict[str, list[Learned | None]]) -> None:
    if any(None in people for people in groups.values()):
        print(model.WAITING)
        return
    columns = {name: _measures(f"{name}-{way}", [*filter(None, people)]) for name, people in groups.items() if people}
    names = next(iter(columns.values()))
    print_table([way, *columns], ([name, *(column[name] for column in columns.values())] for name in names))
    print()


def _measures(name: str, people: Sequence[Learned]) -> dict[str, object]:
    sessions, lessons, principles = (
        [entry for each in people for entry in each.entries if entry["tier"] == tier] for tier in ("L1", "L2", "L3")
    )
    calls = sum(each.calls for each in people)
    matched = {kind: [hit for each in people for of, hit in each.matched if of == kind] for kind in ("told", "hit")}
    return {
        "Sessions": len(sessions),
        "Lessons": len(lessons),
        "Junk among lessons": junk_rate(lessons, f"{name}-lessons"),
        "Principles and draft themes": len(principles),
        "Junk among them": junk_rate(principles, f"{name}-principles"),
        **{f"`{kind}` groups that an entry matches": f"{sum(hits)} of {len(hits)}" for kind, hits in matched.items()},
        "Calls a session": f"{calls / len(sessions):.2f} ({calls})",
    }
