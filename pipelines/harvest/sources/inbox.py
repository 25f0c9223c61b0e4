"""The inbox: turns from any other agent, as JSON Lines that people and their scripts write."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from memory_tiered.clock import read_loose_time
from memory_tiered.config import Config
from memory_tiered.text.cleaning import one_line, printable
from memory_tiered.transcript import Session
from pipelines.harvest.sources.base import Problem, Transcript, file_transcripts, files_under
from pipelines.harvest.sources.draft import PIECE_SIZE, Draft, remember
from pipelines.harvest.sources.injected import without_blocks
from pipelines.harvest.sources.reader import BadRecordError, Reader
from pipelines.harvest.sources.records import json_lines
from pipelines.harvest.sources.values import Occurrences, Record, as_text, joined

_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "model": "assistant"}
_IGNORED_ROLES = ("system", "developer", "tool", "function")
_SESSIONS_HELD = 2000


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    files, problems = files_under(path, lambda file: True)
    yield from problems
    wanted = [file for file in files if file == path or file.name.lower().endswith((".jsonl", ".jsonl.zst"))]
    for file in files:
        if file.name.lower().endswith((".json", ".ndjson", ".jsonl.txt")) and file != path:
            yield Problem(f"{file} was not read. Save it with one turn a line, and a name that ends in .jsonl.")
    yield from file_transcripts("inbox", wanted, lambda file: _InboxReader(file).read(json_lines(file)))


class _InboxReader(Reader):
    """A file may hold many sessions, with their lines in any order."""

    def __init__(self, path: Path) -> None:
        super().__init__("inbox", path)
        self._drafts: dict[tuple[str, str], Draft] = {}
        self._occurrences = Occurrences()
        self._agents: dict[str, str] = {}
        self._size = 0

    def feed(self, record: Record) -> None:
        turn = {name.strip().lower(): value for name, value in record.items()}
        role = as_text(turn.get("role")).strip().lower()
        if _name(turn.get("session")):  # a line that is passed over may still name a sealed project
            self._draft_for(turn).works_in(_project(turn.get("project")))
        if role in _IGNORED_ROLES:
            return
        if role not in _ROLES:
            raise BadRecordError('has no "role" of "user" or "assistant"')
        if not isinstance(turn.get("text"), str | list):
            raise BadRecordError('has no "text"')
        time, text = _time(turn.get("time")), joined(turn["text"]).replace("\r\n", "\n")
        draft = self._draft_for(turn)
        key = self._occurrences.key(draft.header.agent, draft.header.id, _ROLES[role], time, text.strip())
        self._size += len(text) + 200
        draft.at(time)
        draft.injected(key, text)
        if _ROLES[role] == "user":
            draft.person(key, without_blocks(text))
        else:
            draft.agent(key, text)

    def _draft_for(self, turn: Record) -> Draft:
        if not (session := _name(turn.get("session"))):
            raise BadRecordError('has no "session"')
        agent = _name(turn.get("agent")).lower() or self._agents.get(session, "inbox")
        remember(self._agents, session, agent)
        if (agent, session) not in self._drafts:
            self._drafts[agent, session] = Draft(agent, session, self.draft.fallback_time)
        draft = self._drafts[agent, session]
        draft.header.project = draft.header.project or _project(turn.get("project")) or None
        return draft

    def pieces(self, last: bool) -> list[Session]:
        if not last and self._size < PIECE_SIZE:
            return []
        self._size = 0
        pieces = [piece for draft in self._drafts.values() for piece in draft.take(last)]
        self._drafts = dict(list(self._drafts.items())[-_SESSIONS_HELD:])
        return pieces


def _name(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return (
        one_line(printable(unicodedata.normalize("NFKC", str(value)))) if isinstance(value, str | int | float) else ""
    )


def _project(value: object) -> str:
    """A path is taken as it is written."""
    return printable(value).strip() if isinstance(value, str) else _name(value)


def _time(value: object) -> str | None:
    if value is None or value == "":
        return None
    if time := read_loose_time(value):
        return time
    raise BadRecordError('has a "time" that is not like 2026-03-31T14:05:00Z (year first) or Unix time,')
