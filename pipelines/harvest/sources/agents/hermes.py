"""Hermes: every session in one SQLite file, whose rows are copied when a session is compacted or branched."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

from memory_tiered import lazy
from memory_tiered.config import Config
from memory_tiered.transcript import Session
from pipelines import hermes_chats
from pipelines.harvest.sources.base import Problem, Transcript, descend
from pipelines.harvest.sources.database import bounded, columns, placed, query, rows
from pipelines.harvest.sources.injected import own_words
from pipelines.harvest.sources.reader import Reader
from pipelines.harvest.sources.values import (
    Occurrences,
    Record,
    as_record,
    as_records,
    as_text,
    decoded,
    first_text,
    joined,
    key_of,
)

_SESSION_COLUMNS = (
    *("source", "parent_session_id", "cwd", "title", "started_at", "end_reason", "model_config"),
    *("user_id", "chat_type", "git_branch", "git_repo_root"),
)
_MESSAGE_COLUMNS = (
    *("tool_calls", "tool_call_id", "active", "compacted", "api_content", "observed"),
    *("_compressed_summary", "display_kind"),
)
_UNATTENDED = ("cron", "tool", "webhook", "batch", "kanban")
_MACHINE_TEXT = (
    *("[System:", "[SYSTEM:", "[IMPORTANT:", "[ASYNC DELEGATION", "[Your active task list"),
    *("[Continuing toward", "[Session was just handed off", "[Delivered from"),
    "You've reached the maximum number of tool-calling iterations",
    "Review the conversation above and",
)
_NOTE = lazy.regex(
    r"\[(?:Note: model was just switched|System note:|Replying to|Triggering message id|Image attached"
    r"|(?:The user|User) (?:sent|attached) )"
)
_MOST_NOTES = 20
_SKILL = "[IMPORTANT: The user has invoked the "
_SKILL_INSTRUCTION = lazy.regex(r"instruction alongside the skill invocation: |\nUser instruction: ")
_AFTER_INSTRUCTION = lazy.regex(r"\n\n\[(?:Runtime note:|Loaded as part of)")
_ATTACHED = lazy.regex(r"\n\n--- (?:Attached Context|Context Warnings) ---")
_STEERING = lazy.regex(r"\s*\[OUT-OF-BAND USER MESSAGE[^\]]{0,200}\]")
_SUMMARY = lazy.regex(r"\[(?:CONTEXT COMPACTION|CONTEXT SUMMARY\]|PRIOR CONTEXT)")
# Rows that are written in one batch get times a microsecond apart.
_BATCH_SECONDS = 1e-4


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    root = descend(path, ".hermes")
    files = [root]
    if os.path.isdir(root):
        profiles = root if root.name == "profiles" else root / "profiles"
        files = [*root.glob("state.db"), *sorted(profiles.glob("*/state.db"))]
    for file in files:
        found = list(query(file, "hermes", _sessions))
        yield from (item for item in found if isinstance(item, Problem))
        sessions = {str(item["id"]): item for item in found if not isinstance(item, Problem)}
        shared = set() if config and config.hermes_shared_chats else hermes_chats.shared(sessions)
        for name, session in sessions.items():
            lineage = _lineage(session, sessions)
            unwanted = any(str(each["id"]) in shared or _is_unattended(each) for each in lineage)
            if session["stamp"] and not unwanted:
                stamp = key_of(session["stamp"], session["title"], session["cwd"])
                yield Transcript("hermes", f"{file}#{name}", stamp, partial(_read, file, lineage))


def _sessions(connection: sqlite3.Connection) -> Iterator[Record]:
    return rows(
        connection,
        f"SELECT id, {columns(connection, 'sessions', _SESSION_COLUMNS)},"
        " (SELECT count(*) || ':' || max(m.id) || ':' || max(m.timestamp)"
        "  FROM messages m WHERE m.session_id = sessions.id) AS stamp"
        " FROM sessions ORDER BY started_at, id",
    )


def _is_unattended(session: Record) -> bool:
    return session["source"] in _UNATTENDED or str(session["id"]).startswith("cron_")


def _lineage(session: Record, sessions: dict[str, Record]) -> list[Record]:
    """The session, its parent, and so on."""
    lineage = {str(session["id"]): session}
    while (parent := str(session["parent_session_id"])) in sessions and parent not in lineage:
        lineage[parent] = session = sessions[parent]
    return list(lineage.values())


def _is_subagent(session: Record) -> bool:
    return session["source"] == "subagent" or "_delegate_from" in as_text(session["model_config"])


def _owner(lineage: list[Record]) -> Record:
    """The session under which these rows are filed. Older versions began a new one at each compaction."""
    for session, parent in pairwise(lineage):
        continues = parent["end_reason"] == "compression" and "_branched_from" not in as_text(session["model_config"])
        if not continues and not _is_subagent(session):
            return session
    return lineage[-1]


def _read(path: Path, lineage: list[Record]) -> Iterator[Session | Problem]:
    reader = _HermesReader(path, lineage)
    return reader.read(placed(query(path, "hermes", reader.messages), reader.name))


def _text(row: Record) -> str:
    content = as_text(row["content"])
    return joined(decoded(content.removeprefix("\0json:"))) if content.startswith("\0json:") else content


def _seconds(row: Record) -> float:
    return time if isinstance(time := row["timestamp"], int | float) else float("nan")


class _HermesReader(Reader):
    def __init__(self, path: Path, lineage: list[Record]) -> None:
        self._session, owner = lineage[0]["id"], _owner(lineage)
        super().__init__("hermes", path, f"{path}#{self._session}")
        self.draft.delegated = any(map(_is_subagent, lineage))
        self._parent = None if self.draft.delegated else lineage[0]["parent_session_id"]
        header = self.draft.header
        header.id, header.name = str(owner["id"]), as_text(owner["title"])
        header.folder = first_text(owner, "cwd", "git_repo_root") or None
        header.in_repository = True if first_text(owner, "git_branch", "git_repo_root") else None
        self._occurrences = Occurrences()
        self._inherited: Counter[str] = Counter()  # the parent's words, until this session says its own
        self._compacted: dict[str, set[float]] = {}  # words that a compaction may copy, and their times
        self._unanswered = ""
        self._questions: dict[str, str] = {}

    def messages(self, connection: sqlite3.Connection) -> Iterator[Record]:
        sql = (
            f"SELECT id, role, timestamp, {bounded('content', 'content')},"
            f" {columns(connection, 'messages', _MESSAGE_COLUMNS)} FROM messages WHERE id IN"
            " (SELECT id FROM messages WHERE session_id = ?) ORDER BY id"
        )
        self._inherited.update(key_of(row["role"], _text(row)) for row in rows(connection, sql, self._parent))
        close_to_previous = False
        for row, following in pairwise(chain(rows(connection, sql, self._session), [{"timestamp": None}])):
            close_to_next = 0 < _seconds(following) - _seconds(row) < _BATCH_SECONDS
            yield {**row, "batched": close_to_previous or close_to_next}
            close_to_previous = close_to_next

    def feed(self, row: Record) -> None:
        role, text = row["role"], _text(row)
        self.understood |= role in ("user", "assistant")
        self.puzzled |= role not in ("system", "session_meta")
        undone = row["active"] == 0 and not row["compacted"]
        if undone or row["observed"]:
            return
        self.draft.at(row["timestamp"])
        if role == "tool":
            self._result(as_text(row["tool_call_id"]), text)
            return
        is_summary = row["_compressed_summary"] or _SUMMARY.match(text.lstrip())
        if role not in ("user", "assistant") or is_summary or self._is_copy(row, text):
            return
        # Some commands rewrite a session with new ids and times, so the key rests on the words.
        key = self._occurrences.key(self._session, role, text)
        if role == "assistant":
            self.draft.agent(key, text)
            self._calls(as_records(decoded(row["tool_calls"])))
            return
        self.draft.injected(key, as_text(row["api_content"]) or text)
        if row["display_kind"] in (None, "", "steer"):
            self.draft.person(key, _typed_words(text))

    def _is_copy(self, row: Record, text: str) -> bool:
        """A compaction inserts the rows that it keeps again, some with their old time and some with a new one."""
        if not text:
            return False  # only calls, and a copied call has its old id
        words = key_of(row["role"], text)
        if self._inherited[words] > 0:
            self._inherited[words] -= 1
            return True
        times = self._compacted.get(words)
        if times and (_seconds(row) in times or row["batched"] or words == self._unanswered):
            times.add(_seconds(row))
            return True
        if not row["batched"] and not text.startswith(_MACHINE_TEXT):
            self._inherited.clear()
        if row["compacted"]:
            self._compacted.setdefault(words, set()).add(_seconds(row))
        if row["role"] == "user":
            self._unanswered = words
        elif not row["tool_calls"]:
            self._unanswered = ""
        return False

    def _calls(self, calls: list[Record]) -> None:
        for call in calls:
            function, name = as_record(call.get("function")) or call, first_text(call, "id", "call_id")
            arguments = as_record(decoded(function.get("arguments")))
            key = key_of(self.draft.header.id, name, arguments.get("command"))
            if function.get("name") == "clarify":
                self._questions[name] = as_text(arguments.get("question"))
            else:
                self.draft.started(name, key, as_text(function.get("name")), arguments)

    def _result(self, call: str, text: str) -> None:
        result, rest = _leading_json(text)
        code, error = result.get("exit_code"), as_text(result.get("error"))
        if given := as_text(result.pop("memory_tiered", None)):
            self.draft.injected(key_of(self.draft.header.id, call), given)
        if call in self._questions:
            question, answer = self._questions.pop(call), joined(result.get("user_response"))
            if not answer.startswith(("The user did not", "[")):
                self.draft.answered(key_of(self.draft.header.id, call), question, answer)
        elif result.get("status") in ("blocked", "approval_required", "pending_approval"):
            self.draft.cancelled(call)
        elif isinstance(code, int):
            self.draft.finished(call, f"{as_text(result.get('output'))}\n{error}".strip(), code)
        else:
            self.draft.finished(call, error or text, -1 if error else 0 if result else None)
        # Words typed during a turn are appended to a result. Only right after its JSON can no web page forge them.
        if steering := _STEERING.match(rest):
            words = rest[steering.end() :].partition("[/OUT-OF-BAND")[0].strip()
            self.draft.person(key_of(self.draft.header.id, call, "steering"), words)


def _leading_json(text: str) -> tuple[Record, str]:
    """A tool's result, and the notes that Hermes added after it."""
    try:
        result, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return {}, ""
    return (result, text[end:]) if isinstance(result, dict) else ({}, "")


def _typed_words(text: str) -> str:
    words = _ATTACHED.split(own_words(text), 1)[0]
    if words.startswith(_SKILL):
        _, *instructions = _SKILL_INSTRUCTION.split(words)
        return _AFTER_INSTRUCTION.split(instructions[-1], 1)[0].strip() if instructions else ""
    for _ in range(_MOST_NOTES):
        if _NOTE.match(words):
            words = words.partition("]\n")[2].strip()
    return "" if words.startswith(_MACHINE_TEXT) else words
