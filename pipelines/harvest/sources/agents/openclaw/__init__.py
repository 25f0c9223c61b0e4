"""OpenClaw: pi's entries, in a database for each of its agents, and up to 2026.7 in a file for each session.

Only the tables of sessions are read. The same database holds its keys.
"""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

import zstandard

from memory_tiered import lazy
from memory_tiered.config import Config
from memory_tiered.transcript import Session
from pipelines.harvest.sources.agents.openclaw.prompts import Sender, answered_chats, read_prompt
from pipelines.harvest.sources.agents.pi import PiReader
from pipelines.harvest.sources.base import Problem, Transcript, descend, file_transcripts, files_under, unreadable
from pipelines.harvest.sources.database import bounded, columns, placed, query, rows
from pipelines.harvest.sources.records import MAX_LINE, Records, json_lines
from pipelines.harvest.sources.values import Record, as_record, as_text, decoded, joined

_DATABASE = "openclaw-agent.sqlite"
_FILE = lazy.regex(r"([^.]+?)(?:-topic-[^.]+)?\.jsonl(?:\.(?:reset|deleted)\..+)?")
_MARKS = ("chat_type", "spawned_by", "plugin_owner_id", "hook_external_content_source")
# A key is like "agent:main:telegram:group:-100500".
_UNWANTED_KEY = lazy.regex(r"(?:^|:)(?:group|channel|room|cron|hook|subagent|acp|heartbeat|dreaming[^:]*)(?::|$)")
_OWN_WORKSPACE = lazy.regex(r"[/\\](?:\.openclaw[^/\\]*[/\\]workspace[^/\\]*|clawd)[/\\]?$")
_DIRECTIVE = lazy.regex(r"\[\[ ?(?:reply_to|audio_as_voice)[^\]\n]{0,80}\]\]|</?final>|\b(?:NO_REPLY|HEARTBEAT_OK)\s*$")


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    root = descend(path, ".openclaw", "agents")
    if root.name in ("agent", "sessions") and os.path.isdir(root):
        root = root.parent
    if not os.path.isdir(root):
        is_database = root.suffix in (".sqlite", ".db")
        yield from _Chats(root if is_database else root.parent.with_name("agent") / _DATABASE, root).transcripts()
        return
    for folder in [root] if _is_agents_folder(root) else filter(_is_agents_folder, sorted(root.glob("*"))):
        yield from _Chats(folder / "agent" / _DATABASE, folder / "sessions").transcripts()


def _is_agents_folder(folder: Path) -> bool:
    return os.path.isfile(folder / "agent" / _DATABASE) or os.path.isdir(folder / "sessions")


def _is_wanted(key: object, chat_type: object, *machines: object) -> bool:
    """Groups, scheduled runs, webhooks, plugins and subagents have sessions of their own."""
    return chat_type in (None, "direct") and not any(machines) and not _UNWANTED_KEY.search(as_text(key))


def _wanted_in(index: dict[str, Record]) -> dict[str, bool]:
    """These versions may call everyone the owner and name no sender, so a channel with several peers is left out."""
    direct = {key: each for key, each in index.items() if _is_wanted(key, each.get("chatType"), each.get("spawnedBy"))}
    peers = {key: as_text(as_record(entry.get("origin")).get("from")) for key, entry in direct.items()}
    channels = Counter(peer.partition(":")[0] for peer in set(peers.values()))
    wanted = {}
    for key, entry in index.items():
        earlier = entry.get("usageFamilySessionIds")
        for session in (entry.get("sessionId"), *(earlier if isinstance(earlier, list) else ())):
            wanted[as_text(session)] = key in direct and channels[peers[key].partition(":")[0]] == 1
    return wanted


class _Chats:
    """The sessions of one of its agents."""

    def __init__(self, database: Path, files: Path) -> None:
        self._database, self._files = database, files
        self._wanted: dict[str, bool] = {}  # by id. A session that is no longer listed is of no known kind
        self._records: list[tuple[str, Callable[[], Records]]] = []

    def transcripts(self) -> list[Transcript | Problem]:
        """A list, because no session can be judged until all are known."""
        stored = list(self._in_database()) if os.path.isfile(self._database) else []
        is_blind = any(isinstance(item, Problem) for item in stored)  # to which files are groups
        has_files = self._files != self._database and os.path.exists(self._files) and not is_blind
        return [*(self._in_files() if has_files else ()), *stored]

    def _in_database(self) -> Iterator[Transcript | Problem]:
        for row in list(query(self._database, "openclaw", _windows)):
            if isinstance(row, Problem):
                yield row
                continue
            session = str(row["session_id"])
            self._wanted[session] = _is_wanted(row["session_key"], *(row[mark] for mark in _MARKS))
            if self._wanted[session] and row["stamp"]:
                name = f"{self._database}#{session}"
                records = partial(_events, self._database, session, name)
                self._records.append((session, records))
                yield Transcript(
                    "openclaw", name, row["stamp"], partial(self._read, self._database, name, session, records)
                )

    def _in_files(self) -> Iterator[Transcript | Problem]:
        folder = self._files if os.path.isdir(self._files) else self._files.parent
        if problem := self._read_index(folder / "sessions.json"):
            yield problem
            return
        files, problems = files_under(
            self._files, lambda file: file.parent == folder and bool(_FILE.fullmatch(file.name))
        )
        yield from problems
        files = [file for file in files if self._wanted.get(_session_of(file), True)]
        self._records += [(_session_of(file), partial(json_lines, file)) for file in files]
        yield from file_transcripts(
            "openclaw", files, lambda file: self._read(file, str(file), _session_of(file), partial(json_lines, file))
        )

    def _read_index(self, index: Path) -> Problem | None:
        try:
            listed = decoded(index.read_text(encoding="utf-8-sig", errors="replace"))
        except FileNotFoundError:
            return None
        except OSError as error:
            return unreadable(index, error)
        if not isinstance(listed, dict):
            return Problem(f"{index} is damaged, so the sessions beside it were skipped: some may be group chats.")
        self._wanted = _wanted_in({key: as_record(entry) for key, entry in listed.items()}) | self._wanted
        return None

    def _read(self, path: Path, name: str, session: str, records: Callable[[], Records]) -> Iterator[Session | Problem]:
        owners_words = partial(self._owners_words, session, answered_chats(_messages(records)))
        return _OpenClawReader(path, name, session, owners_words).read(records())

    def _owners_words(self, session: str, chats: dict[str, Sender], message: Record) -> str | None:
        prompt = read_prompt(message, chats, is_direct=session in self._wanted)
        if not prompt:
            return None
        is_owner = prompt.is_owner or (prompt.sender in self._owners if prompt.sender else prompt.is_owner is None)
        return prompt.words if is_owner else None

    @cached_property
    def _owners(self) -> set[Sender]:
        """Those whom OpenClaw ever called so, and as with Hermes, the only one to write directly on a channel.

        It takes a pass over every session, which is made only for a prompt that OpenClaw does not vouch for.
        """
        named: set[Sender] = set()
        by_channel: defaultdict[str, set[Sender]] = defaultdict(set)
        for session, records in self._records:
            chats = answered_chats(_messages(records))
            for message in (each for each in _messages(records) if each.get("role") == "user"):
                if (prompt := read_prompt(message, chats, is_direct=session in self._wanted)) and prompt.sender:
                    by_channel[prompt.sender[0]].add(prompt.sender)
                    named |= {prompt.sender} if prompt.is_owner else set()
        return named.union(*(senders for senders in by_channel.values() if len(senders) == 1))


def _messages(records: Callable[[], Records]) -> Iterator[Record]:
    with suppress(OSError):  # reported when that session is read
        yield from (as_record(item[1].get("message")) for item in records() if not isinstance(item, Problem))


def _session_of(file: Path) -> str:
    named = _FILE.fullmatch(file.name)
    return named[1] if named else file.stem


def _windows(connection: sqlite3.Connection) -> Iterator[Record]:
    return rows(
        connection,
        f"SELECT session_id, session_key, {columns(connection, 'session_windows', _MARKS)},"
        " (SELECT count(*) || ':' || max(e.seq) || ':' || max(e.created_at)"
        "  FROM transcript_events e WHERE e.session_id = session_windows.session_id) AS stamp"
        " FROM session_windows ORDER BY created_at, session_id",
    )


def _events(database: Path, session: str, name: str) -> Records:
    def ask(connection: sqlite3.Connection) -> Iterator[Record]:
        packed = columns(connection, "transcript_events", ("event_zstd",))
        sql = f"SELECT seq AS id, {bounded('event_json', 'event')}, {packed} FROM transcript_events"
        return rows(connection, f"{sql} WHERE session_id = ? ORDER BY seq", session)

    for item in placed(query(database, "openclaw", ask), name):
        if isinstance(item, Problem):
            yield item
        elif isinstance(entry := decoded(item[1]["event"] or _unpacked(item[1]["event_zstd"])), dict):
            yield item[0], entry
        else:
            yield Problem(f"{name}, {item[0]}, is not a JSON object and was skipped.")


def _unpacked(data: object) -> str:
    with suppress(zstandard.ZstdError):
        if isinstance(data, bytes):
            return zstandard.ZstdDecompressor().stream_reader(data).read(MAX_LINE).decode(errors="replace")
    return ""


class _OpenClawReader(PiReader):
    def __init__(self, path: Path, name: str, session: str, owners_words: Callable[[Record], str | None]) -> None:
        super().__init__("openclaw", path, name)
        self.draft.header.id = session
        self._owners_words = owners_words

    def opens_in(self, folder: str) -> None:
        """Its own workspace is no project: a wish said there holds everywhere. It can still be sealed or excluded."""
        if _OWN_WORKSPACE.search(folder):
            self.draft.works_in(folder)
        else:
            super().opens_in(folder)

    def typed_words(self, message: Record) -> str | None:
        return self._owners_words(message)

    def reply(self, message: Record) -> str:
        """It writes down once more each reply that it delivers, and those of scheduled runs."""
        return "" if message.get("provider") == "openclaw" else _DIRECTIVE.sub("", joined(message.get("content")))
