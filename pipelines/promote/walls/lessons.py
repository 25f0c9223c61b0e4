"""Making a lesson of each wall whose way round code can see, and adding later hits to its evidence."""

from collections.abc import Iterator, Sequence

from memory_tiered.clock import local_day
from memory_tiered.records import entries, evidence, failures, versions
from memory_tiered.records.entries import Content, Entry
from memory_tiered.records.language import language
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import guard
from pipelines.promote.walls.finding import Wall, WallHit, every_wall
from pipelines.promote.walls.signatures import command_of, refusal_of
from pipelines.promote.walls.ways import Way, ways_round
from pipelines.promote.walls.wording import worded

_STAMP = "walls.stamp"

Sightings = list[tuple[WallHit, Way]]


def learn_walls(store: Store, report: Report) -> None:
    if store.state(_STAMP) == failures.stamp(store):
        return
    for wall in every_wall(store):
        for program, hits in _by_program(wall).items():
            _learn(store, report, wall, program, hits)
    store.set_state(_STAMP, failures.stamp(store))


def _by_program(wall: Wall) -> dict[str, list[WallHit]]:
    """Two programs that refuse an option of one name are two walls, though their errors read the same."""
    groups: dict[str, list[WallHit]] = {}
    for hit in wall.hits:
        refusal = refusal_of(hit.turn)
        groups.setdefault(refusal.step.program if refusal and refusal.kind == "option" else "", []).append(hit)
    return groups


def _learn(store: Store, report: Report, wall: Wall, program: str, hits: list[WallHit]) -> None:
    for lesson in wall.lessons:
        if program in lesson.text:
            hits = _take_hits(store, report, lesson, hits)
    if wall.is_forgotten or guard.objection(wall.signature):
        return
    for sightings in _proven(hits):
        if all(hit in hits for hit, _ in sightings) and (made := _lesson(store, report, wall, sightings)):
            hits = _take_hits(store, report, made, hits)


def _take_hits(store: Store, report: Report, lesson: Entry, hits: list[WallHit]) -> list[WallHit]:
    """Returns those that the lesson is not about. One that was ended takes its hits too, and stays ended."""
    if lesson.status == "current" and (lesson.kind == "fix" or lesson.triggers):
        cited = {quote.turn for quote in evidence.quotes(store, lesson.id, outdated=True)}
        for hit in hits:
            if lesson.project in (None, hit.session.project) and hit.turn.id not in cited:
                evidence.cite(store, lesson.id, hit.turn.id, command_of(hit.turn))
                report.counts["lessons confirmed"] += bool(cited)
    return [hit for hit in hits if lesson.project not in (None, hit.session.project)]


def _proven(hits: Sequence[WallHit]) -> Iterator[Sightings]:
    """The ways round that one hit shows plainly, or that two sessions took. The most taken comes first."""
    taken: dict[Way, Sightings] = {}
    for hit in hits:
        for way in dict.fromkeys(ways_round(hit.turn)):
            taken.setdefault(way, []).append((hit, way))
    for sightings in sorted(taken.values(), key=lambda each: (-_voices(each), not each[0][1].cure)):
        if _voices(sightings) > 1 or any(way.is_plain for _, way in sightings):
            yield sightings


def _voices(sightings: Sightings) -> int:
    return len({hit.session.voice for hit, _ in sightings})


def _lesson(store: Store, report: Report, wall: Wall, sightings: Sightings) -> Entry | None:
    first, way = sightings[0]
    projects = {hit.session.project for hit, _ in sightings}
    project = wall.seal or (first.session.project if way.is_local and len(projects) == 1 else None)
    # By what failed and not by the error, which another shell words otherwise.
    key = hashed("wall", project or "", way.command, way.word, "" if way.word else wall.signature)
    text = worded([way for _, way in sightings], language(store))
    if store.is_forgotten(key) or guard.objection(text):
        return None
    commands = [f"command:{way.command if way.word in ('', way.command) else f'{way.command} {way.word}'}"]
    content = Content(
        text=text,
        short=text,
        kind="fix",
        origin="observed",
        project=project,
        date=local_day(first.turn.time),
        triggers=(*(commands if way.command else ()), f"error:{wall.signature}"),
    )
    with store.write():
        if known := entries.with_key(store, key):
            return entries.survivor(store, known)
        report.counts["new lessons"] += 1
        return versions.create(store, "L2", content, "extract", agent=first.session.agent, key=key)
