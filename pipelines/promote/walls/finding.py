"""The failures in the store, grouped by what they ran into."""

from dataclasses import dataclass

from memory_tiered.records import failures, sessions
from memory_tiered.records.entries import Entry
from memory_tiered.records.sessions import StoredSession
from memory_tiered.storage.store import Store
from memory_tiered.transcript import Turn
from pipelines.promote.walls.signatures import signature


@dataclass(frozen=True)
class WallHit:
    turn: Turn
    session: StoredSession


@dataclass(frozen=True)
class Wall:
    signature: str
    seal: str | None  # the sealed project in which all of its hits are
    hits: tuple[WallHit, ...]  # oldest first
    lessons: tuple[Entry, ...]  # those about it, ended ones too
    is_forgotten: bool

    @property
    def sessions(self) -> int:
        return len({hit.session.voice for hit in self.hits})

    @property
    def has_lesson(self) -> bool:
        """Also if the person ended or forgot it, because it must not be made again."""
        return bool(self.lessons) or self.is_forgotten


def recurring(store: Store) -> list[Wall]:
    """Those that two or more independent sessions hit, the most often hit first."""
    return sorted((wall for wall in every_wall(store) if wall.sessions > 1), key=lambda wall: -wall.sessions)


def every_wall(store: Store) -> list[Wall]:
    stored = {session.entry: session for session in sessions.every(store)}
    groups: dict[tuple[str, str | None], list[WallHit]] = {}
    for turn in sessions.failures(store):
        if found := signature(turn):
            session = stored[turn.entry]
            groups.setdefault((found, session.project if session.sealed else None), []).append(WallHit(turn, session))
    lessons = failures.lessons(store)
    return [
        Wall(found, seal, tuple(hits), _about(found, seal, hits, lessons), store.is_forgotten(failures.wall_key(found)))
        for (found, seal), hits in groups.items()
    ]


def _about(found: str, seal: str | None, hits: list[WallHit], lessons: dict[Entry, set[str]]) -> tuple[Entry, ...]:
    turn_ids = {hit.turn.id for hit in hits}
    return tuple(
        lesson
        for lesson, cited in lessons.items()
        if (lesson.project if lesson.sealed else None) == seal
        and (f"error:{found}" in lesson.triggers or not cited.isdisjoint(turn_ids))
    )
