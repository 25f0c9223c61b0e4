"""Codex: a JSON Lines "rollout" for each thread, in each of the forms that it has had."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from memory_tiered import lazy
from memory_tiered.clock import read_time
from memory_tiered.config import Config
from memory_tiered.transcript import Session
from pipelines.agents import CODEX
from pipelines.harvest.sources.agents.codex_calls import CodexCalls
from pipelines.harvest.sources.base import Problem, Transcript, descend, file_transcripts, files_under
from pipelines.harvest.sources.injected import own_words
from pipelines.harvest.sources.reader import Reader
from pipelines.harvest.sources.records import json_lines
from pipelines.harvest.sources.values import (
    Occurrences,
    Record,
    as_record,
    as_text,
    first_text,
    joined,
    key_of,
    text_parts,
)

_NOISE = re.compile(rb'"type":"(?:event_msg|response_item)","payload":\{"type":"(?:token_count|reasoning)"')
_BOOKKEEPING = ("compacted", "world_state")
_REQUEST = lazy.regex(r"^#{1,2} My request(?: for Codex)?:", re.MULTILINE)
_MACHINE_TEXT = (
    "# AGENTS.md instructions",
    "<heartbeat>",
    "<skill>",
    "Generate a file named AGENTS.md that serves as a contributor guide",  # what /init sends
    "Another language model started to solve this problem",
    "The following is the Codex agent history",
)
_AUTOMATION = lazy.regex(r"Automation: [^\n]{0,300}\nAutomation ID:")
_PLAN = ("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below")
_UNATTENDED = ("automation", "guardian_review", "memory_consolidation", "system")


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    root = descend(path, ".codex")
    files: list[Path] = []
    for folder in [root / name for name in CODEX.transcripts if descend(root, name) != root] or [root]:
        found, problems = files_under(folder, _is_rollout)
        files += found
        yield from problems
    plain = set(files)
    files = [file for file in files if file.suffix != ".zst" or file.with_suffix("") not in plain]
    # A name starts with the time at which the thread began, so a parent sorts before its children.
    yield from file_transcripts("codex", sorted(files, key=lambda file: file.name), _read)


def _is_rollout(file: Path) -> bool:
    indexes = ("history.jsonl", "session_index.jsonl")
    return file.name.endswith((".jsonl", ".jsonl.zst")) and file.name not in indexes


def _read(path: Path) -> Iterator[Session | Problem]:
    return _CodexReader(path).read(json_lines(path, lambda line: bool(_NOISE.search(line, 0, 160))))


class _CodexReader(Reader):
    def __init__(self, path: Path) -> None:
        super().__init__("codex", path)
        self._thread = self.draft.header.id = path.name.partition(".")[0][-36:]
        self._calls = CodexCalls(self.draft, self._thread)
        self._opened = False
        self._first_own_ordinal = 0
        self._copied_until = ""  # set while the records are a parent's history
        self._moment = ""
        self._last_prompt = ""
        self._occurrences = Occurrences()

    def feed(self, record: Record) -> None:
        kind, payload = record.get("type"), as_record(record.get("payload"))
        self._moment = as_text(record.get("timestamp"))
        self.draft.at(self._moment)
        if kind == "session_meta" or (kind is None and "id" in record and "instructions" in record):
            if not self._opened:
                self._open(payload or record)
        elif self._is_inherited(record, payload):
            return
        elif kind == "turn_context":
            self.draft.works_in(as_text(payload.get("cwd")))
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "response_item":
            self._item(payload)
        elif kind == "message" and self._opened:
            self._bare_message(record)
        elif not self._calls.item(record) and kind not in _BOOKKEEPING and "record_type" not in record:
            self.puzzled = True

    def _open(self, meta: Record) -> None:
        self._opened = True
        header, git, source = self.draft.header, as_record(meta.get("git")), meta.get("source")
        self._thread = self._calls.thread = header.id = as_text(meta.get("id")) or self._thread
        header.folder = as_text(meta.get("cwd")) or None
        header.remote = as_text(git.get("repository_url")) or None
        header.in_repository = True if git else None
        header.headless = source == "exec"
        if "subagent" in as_record(source) or meta.get("thread_source") == "subagent":
            spawn = as_record(as_record(as_record(source).get("subagent")).get("thread_spawn"))
            root = as_text(meta.get("session_id"))
            header.id = root if root not in ("", self._thread) else first_text(spawn, "parent_thread_id")
            self.draft.delegated = True
            self.draft.skipped = not spawn  # a reviewer or a guardian, which did none of the work
        elif source == "mcp" or "internal" in as_record(source) or meta.get("thread_source") in _UNATTENDED:
            self.draft.skipped = True
        if isinstance(start := meta.get("subagent_history_start_ordinal"), int):
            self._first_own_ordinal = start
        elif meta.get("forked_from_id") and not meta.get("history_base"):
            self._copied_until = read_time(self._moment) or ""

    def _is_inherited(self, record: Record, payload: Record) -> bool:
        """Whether a record was copied from the parent thread.

        An older fork writes its copies at once, stamped with the time of the fork. Its own work starts
        with a turn whose id (a UUID that sorts by time) is newer than the thread's, or else after a pause.
        """
        if self._first_own_ordinal:
            return isinstance(ordinal := record.get("ordinal"), int) and ordinal < self._first_own_ordinal
        if not self._copied_until:
            return False
        turn, time = as_text(payload.get("turn_id")), read_time(self._moment) or ""
        if turn[14:15] == "7" == self._thread[14:15]:
            is_own = turn > self._thread
        else:
            is_own = bool(time) and _seconds_between(self._copied_until, time) > 1
        if is_own:
            self._copied_until = ""
        return not is_own

    def _event(self, event: Record) -> None:
        kind, item = event.get("type"), as_record(event.get("item"))
        if kind == "user_message" and event.get("kind", "plain") == "plain":
            self._prompt(text_parts(event.get("message")))
        elif kind == "agent_message":
            self._reply(as_text(event.get("message")))
        elif kind == "thread_rolled_back" and isinstance(turns := event.get("num_turns"), int):
            self.draft.branch.rewind(turns)
        elif kind == "thread_name_updated":
            self.draft.header.name = as_text(event.get("thread_name"))
        elif kind != "item_completed":
            self._calls.event(event)
        elif item.get("type") == "UserMessage":
            self._prompt(text_parts(item.get("content")))
        elif item.get("type") == "AgentMessage":
            self._reply("".join(text_parts(item.get("content"))))
        elif item.get("type") == "Plan":
            self.draft.agent(self._key("plan", as_text(item.get("text"))), as_text(item.get("text")), False)
        else:
            self._calls.event(item)

    def _item(self, item: Record) -> None:
        """What the model saw. Its messages repeat the events, mixed with injected text."""
        if item.get("type") != "message":
            self._calls.item(item)
        elif item.get("role") == "assistant":
            self.puzzled = True  # unless an event tells the same, the events have changed their form
        elif "memory-tiered" in (text := joined(item.get("content"))):
            self.draft.injected(self._key("context", text), text)

    def _bare_message(self, message: Record) -> None:
        """The first versions wrote no events and no times."""
        parts = text_parts(message.get("content"))
        if message.get("role") == "assistant":
            self._reply("".join(parts))
        elif message.get("role") == "user":
            folder = re.search(r"<cwd>([^<]{1,1000})</cwd>", "".join(parts))
            if folder and not self.draft.header.folder:
                self.draft.header.folder = folder[1]
            self._prompt(parts)

    def _key(self, role: str, text: str) -> str:
        """Ids and positions change when Codex migrates a file; times and words do not."""
        if self._moment:
            return key_of(self._thread, self._moment, role, text)
        return self._occurrences.key(self._thread, role, text)

    def _prompt(self, parts: list[str]) -> None:
        self.understood = True
        text = "\n".join(parts).strip()
        key = self._key("user", text)
        if key != self._last_prompt:  # an event and an item may tell of the same one
            self._last_prompt = key
            self.draft.branch.begin_turn()
        if text.startswith(_PLAN):
            self.draft.agent(key, text.partition("\n")[2], independent=False)
        elif not text.startswith(_MACHINE_TEXT) and not _AUTOMATION.match(text):
            self.draft.person(key, "\n".join(filter(None, map(_typed_words, parts))))

    def _reply(self, text: str) -> None:
        self.understood |= self.draft.delegated
        self.draft.agent(self._key("assistant", text.strip()), text)


def _typed_words(part: str) -> str:
    """Editors put open files, selections and review findings first, and the request last."""
    words = own_words(part)
    return _REQUEST.split(words)[-1].strip() if words.startswith("#") else words


def _seconds_between(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()
