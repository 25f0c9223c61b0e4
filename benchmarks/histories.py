"""Seven people's histories: what was learned, how much of it is junk, and whether it reached the agent in time.

The nights read the first half of a person's sessions, and the second half goes through the hook. With no model, what
was learned is counted after a night on all of them. PEOPLE may name some, as "p1,p3".
"""

import os
import re
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import model, reaching
from benchmarks.harness import Home, print_table, read_jsonl, scratch_home
from benchmarks.judging import junk_rate, relevance

GROUPS = {"tuning": ("p1", "p3", "p6", "p7"), "blind": ("p2", "p4", "p5")}


@dataclass(frozen=True)
class Learned:
    entries: list[dict[str, Any]]
    calls: int
    matched: list[tuple[str, bool]]  # for each labelled group that counts, its kind and whether an entry matches
    later: dict[int, reaching.Replayed]  # the sessions of the second half, by their numbers
    reached: list[tuple[str, float, float]]  # for each group in both halves, its kind and `reaching.shares`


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
    with history(data, person, first_half=True) as (home, middle):
        if replies is None:
            home.run("memory-tiered", "run")
        if (calls := model.night(home, replies) if replies else 0) is None:
            return None
        entries, later = home.entries(), second_half(home, person)
    if replies is None:
        with history(data, person, first_half=False) as (home, _):
            home.run("memory-tiered", "run")
            entries = home.entries()
    texts = [entry["text"] for entry in entries if entry["tier"] != "L1"]
    files = sorted(data.glob("histories/repeats*.jsonl"))
    labels = [each for file in files for each in read_jsonl(file) if each["person"] == person]
    in_both = [label for label in labels if len({session < middle for session, _ in label["at"]}) == 2]
    matched = [
        (label["kind"], any(re.search(label["must_match"], text, re.IGNORECASE) for text in texts))
        for label in (in_both if replies else labels)
    ]
    return Learned(entries, calls, matched, later, [(each["kind"], *reaching.shares(each, later)) for each in in_both])


def second_half(home: Home, person: str) -> dict[int, reaching.Replayed]:
    sessions = list(enumerate(read_jsonl(home.path.parent / f"{person}.events.jsonl")))
    later = sessions[len(sessions) // 2 :]
    return {number: reaching.replay(home, each["session"], each["cwd"], each["events"]) for number, each in later}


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
        **_reach(name, people),
    }


def _reach(name: str, people: Sequence[Learned]) -> dict[str, object]:
    def share(kind: str, column: int) -> str:
        groups = [shares[column] for each in people for of, *shares in each.reached if of == kind]
        return f"{mean(groups):.1%} ({sum(groups):.1f} of {len(groups)} groups)" if groups else "no groups"

    later = [session for each in people for session in each.later.values()]
    moments = [
        (event, line)
        for session in later
        for event, answer in zip(session.events, session.answers, strict=True)
        for line in reaching.lines(answer)
    ]
    return {
        "`told`, in time": share("told", 0),
        "`hit`, in time": share("hit", 0),
        "`hit`, by the failure": share("hit", 1),
        "Characters given in a session": f"{mean(session.characters() for session in later):,.0f}",
        "Relevant lines at prompts, commands, edits and failures": relevance(moments, name),
    }
