"""What each session was given: a small file a session, with ids and versions and never text."""

import os
import time

REST_TURNS = 6  # after an entry is given, this many prompts go without it

_FOLDER = "given"
_SESSIONS_KEPT = 200
_NOTES_KEPT = 600


class GivenEntry:
    def __init__(self, turn: int, time: int, id: str, version: int, reason: str) -> None:
        self.turn, self.time, self.id, self.version, self.reason = turn, time, id, version, reason


class Given:
    """A missing or damaged file reads as a new session. So does one of a session that has no id."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.agent, _, self.session = os.path.basename(path).partition("-")
        self.turn = 0  # prompts so far
        self.lost = 0  # how many of the first notes the agent no longer has in its context
        self.greeted = False
        self.notes: list[GivenEntry] = []
        try:
            with open(path, encoding="ascii") as file:
                head, *rows = (line.split() for line in file)
            notes = [GivenEntry(int(turn), int(at), id, int(version), reason) for turn, at, id, version, reason in rows]
            turn, lost, greeted = map(int, head)
        except (OSError, ValueError):
            return
        self.turn, self.lost, self.greeted, self.notes = turn, lost, bool(greeted), notes

    @classmethod
    def of(cls, cache: str, agent: str, session: str) -> "Given":
        name = "".join(c if c.isascii() and (c.isalnum() or c in "-_") else f"%{ord(c):X}" for c in session)
        return cls(os.path.join(cache, _FOLDER, f"{agent}-{name[-180:]}"))

    def note(self, id: str, version: int, reason: str) -> None:
        self.notes.append(GivenEntry(self.turn, int(time.time()), id, version, reason))

    def latest(self) -> dict[str, GivenEntry]:
        return {note.id: note for note in self.notes}

    def resting(self) -> set[str]:
        """The entries that the agent was given lately, and still has."""
        since = self.turn - REST_TURNS
        return {note.id for note in self.notes[self.lost :] if note.turn >= since and note.reason != "ended"}

    def held(self, *reasons: str) -> set[str]:
        """The entries that the agent was given for one of these reasons, and still has."""
        return {note.id for note in self.notes[self.lost :] if note.reason in reasons}

    def empty(self) -> None:
        """The conversation was compacted or cleared."""
        self.lost = len(self.notes)

    def save(self) -> None:
        """A cache that cannot be written only costs repeats."""
        if not self.session:
            return
        dropped = max(0, len(self.notes) - _NOTES_KEPT)
        rows = [
            (self.turn, max(0, self.lost - dropped), int(self.greeted)),
            *((note.turn, note.time, note.id, note.version, note.reason) for note in self.notes[dropped:]),
        ]
        folder, is_new = os.path.dirname(self.path), not os.path.exists(self.path)
        draft = f"{self.path}.{os.getpid()}"
        try:
            os.makedirs(folder, 0o700, exist_ok=True)
            with open(draft, "w", encoding="ascii") as file:
                file.writelines(" ".join(map(str, row)) + "\n" for row in rows)
            os.replace(draft, self.path)
            if is_new and len(os.listdir(folder)) > _SESSIONS_KEPT * 1.25:
                for old in _newest_first(folder)[_SESSIONS_KEPT:]:
                    os.remove(old)
        except OSError:
            return


def recent(cache: str) -> list[Given]:
    """Every session that is on record, the last to be active first."""
    folder = os.path.join(cache, _FOLDER)
    paths = _newest_first(folder) if os.path.isdir(folder) else []
    return [Given(path) for path in paths if "." not in os.path.basename(path)]


def _newest_first(folder: str) -> list[str]:
    return sorted((os.path.join(folder, name) for name in os.listdir(folder)), key=os.path.getmtime, reverse=True)
