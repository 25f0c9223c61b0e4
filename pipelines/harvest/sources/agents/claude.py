"""Claude Code: a JSON Lines file for each session, and one for each subagent."""

import re
from collections.abc import Iterator
from pathlib import Path

from memory_tiered import lazy
from memory_tiered.config import Config
from memory_tiered.transcript import Session
from pipelines.harvest.sources.base import Problem, Transcript, descend, file_transcripts, files_under
from pipelines.harvest.sources.draft import remember
from pipelines.harvest.sources.injected import inside, is_prose, own_words
from pipelines.harvest.sources.reader import BadRecordError, Reader
from pipelines.harvest.sources.records import json_lines
from pipelines.harvest.sources.values import (
    Record,
    as_record,
    as_records,
    as_text,
    first_text,
    joined,
    key_of,
    text_parts,
)

_UUID = lazy.regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIMESTAMP = re.compile(rb'"timestamp": ?"([^"]{1,40})"')
_EXIT_CODE = lazy.regex(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
# The first "type" of a line is the record's own, or that of its attachment or message.
_TYPE = re.compile(rb'"type":"(\w{1,40})"')
_RESULT_ID = re.compile(rb'"content":\[\{"tool_use_id":"([\w-]{1,80})","type":"tool_result"')
_NOT_SESSIONS = (
    "history.jsonl",
    "journal.jsonl",
    "agent-acompact",
    "agent-aprompt_suggestion",
    "agent-aside",
)
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}  # the last is best
_BOOKKEEPING = {
    *("system", "progress", "file-history-snapshot", "file-history-delta", "last-prompt", "mode", "pr-link"),
    *("permission-mode", "agent-name", "agent-setting", "agent-color", "atis-latch", "cost-state", "tag"),
    *("bridge-session", "worktree-state"),
}
_MACHINE_TEXT = (
    "[Request interrupted",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Base directory for this skill:",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "Unknown slash command:",
    "Unknown skill:",
    "Another Claude session sent a message",
    "Your task is to create a detailed summary of the conversation",
)
# These go on after their closing tag.
_NOTIFICATIONS = ("<task-notification>", "<bash-notification>", "<agent-notification>", "<teammate-message")
_ORIGIN_KEYS = ("promptSource", "turnOrigin")
_MACHINE_ORIGINS = ("system", "scheduled", "peer", "task-notification", "task_notification")
_MACHINE_REPLIES = ("No response requested.", "(no content)", "Tool loaded.")
_PLAN = "Implement the following plan:"
_PLAN_ENDINGS = ("\nIf you need specific details from before exiting", "\nIf this plan can be broken down")
_PLAN_FEEDBACK = "\nUser feedback on this plan:"
_REFUSAL = "The user doesn't want to"
_REASON = lazy.regex(r"the user said:\n|following reason for the rejection: ?")
_AFTER_REASON = "\n\nNote: The user's next message"
_SLASH_COMMAND = lazy.regex(r"/[\w:-]{1,60}(?:\s|$)")


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    files, problems = files_under(descend(path, ".claude", "projects"), _is_transcript)
    yield from problems
    yield from file_transcripts("claude", sorted(files, key=_seniority), _read)


def _is_transcript(file: Path) -> bool:
    return file.name.endswith((".jsonl", ".jsonl.zst")) and not file.name.startswith(_NOT_SESSIONS)


def _seniority(file: Path) -> tuple[bool, bytes, bytes, bool, float]:
    """Sorts a session before its forks, and both before subagents.

    A fork opens with the same record as its original and seldom names it. What gives it away is its
    own first prompt, queued above the copied history, or else the age of the file.
    """
    if file.name.startswith("agent-"):
        return True, b"", b"", False, 0
    queued = b""
    try:
        status = file.stat()
        born = getattr(status, "st_birthtime", status.st_mtime)
        with open(file, "rb") as lines:
            for _ in range(50):
                line = lines.readline(2**18)
                time = found[1] if (found := _TIMESTAMP.search(line)) else b""
                if time and b'"uuid"' in line:
                    return False, time, max(time, queued), b'"forkedFrom"' in line, born
                if b'"queue-operation"' in line:
                    queued = queued or time
    except OSError:
        born = 0  # reading it will report why
    return False, queued or b"~", queued, False, born


def _read(path: Path) -> Iterator[Session | Problem]:
    reader = _ClaudeReader(path)
    return reader.read(json_lines(path, reader.is_noise))


class _ClaudeReader(Reader):
    def __init__(self, path: Path) -> None:
        super().__init__("claude", path)
        self.draft.delegated = path.name.startswith("agent-")
        self._title_rank = -1
        self._last_reply = ""
        self._queue: list[str] = []
        self._questions: dict[str, None] = {}
        self._depths: dict[str, int] = {}  # by a record's id, how many prompts lead to it
        self._forks: dict[str, int] = {}  # the same, kept longer, for the records that a prompt followed

    def is_noise(self, line: bytes) -> bool:
        """Progress reports, reasoning, and results that nobody waits for: most of a transcript's bytes."""
        if not self.understood or not line.endswith(b"}\n") or not (kind := _TYPE.search(line, 0, 600)):
            return False
        if kind[1] == b"progress":
            return b'}{"' not in line
        if kind[1] != b"user" and line.find(b'"content":[{"type":"thinking"', 0, 800) > 0:
            return b'},{"t' not in line and b'}{"' not in line
        result = _RESULT_ID.search(line, kind.end(), kind.end() + 200) if kind[1] == b"user" else None
        if not result or self.draft.awaits(result[1].decode()):
            return False
        # Still wanted: a refusal with its reason, a second block, and a second record on the line.
        return line.find(b'"is_error":true') < 0 and line.find(b'},{"t', result.end()) < 0 and b'}{"' not in line

    def feed(self, record: Record) -> None:
        kind = as_text(record.get("type"))
        self.draft.at(record.get("timestamp"))
        if "parentUuid" in record and not record.get("isSidechain"):
            self._follow_branch(kind, record)
        if kind in ("user", "assistant"):
            self._message(kind, record)
        elif kind == "attachment":
            self._attachment(record, as_record(record.get("attachment")))
        elif kind == "queue-operation":
            self._queued(record)
        elif kind in _TITLES:
            rank = list(_TITLES).index(kind)
            if rank >= self._title_rank and not self.draft.delegated:
                self._title_rank, self.draft.header.name = rank, as_text(record.get(_TITLES[kind]))
        elif kind not in _BOOKKEEPING:
            self.puzzled = True

    def _follow_branch(self, kind: str, record: Record) -> None:
        """After a rewind, a prompt's parent is a record from before the prompts that were taken back."""
        own, parent, branch = as_text(record.get("uuid")), as_text(record.get("parentUuid")), self.draft.branch
        if own in self._depths:
            return  # a resumed session may write its records again
        depth = self._forks.get(parent, self._depths.get(parent, branch.turns))
        if kind == "user" and _is_prompt(record):
            if parent or not self._depths:
                remember(self._forks, parent, depth)
            branch.rewind(branch.turns - depth)
            branch.begin_turn()
            depth = branch.turns
        elif not parent:
            # A compaction starts a new chain, and takes nothing back.
            self._forks.pop("", None)
            depth = branch.turns
        remember(self._depths, own, branch.turns if kind == "assistant" else depth)

    def _message(self, kind: str, record: Record) -> None:
        message = record.get("message")
        content = message.get("content") if isinstance(message, dict) else None
        if not isinstance(content, str | list):
            raise BadRecordError("is a message in an unknown form")
        if not self.understood:
            self._open(record, content)
        self.draft.works_in(as_text(record.get("cwd")))
        if record.get("isSidechain") and not self.draft.delegated:
            return  # early versions wrote a subagent's work into the parent's file
        key = as_text(record.get("uuid")) or key_of(self.draft.header.id, record.get("timestamp"), content)
        if kind == "assistant":
            self._reply(key, record, content)
            return
        for block in as_records(content):
            if block.get("type") == "tool_result":
                self._result(key, record, block)
        if parts := text_parts(content):
            self.draft.injected(key, "\n".join(parts))
            if _is_typed(record):
                self._prompt(key, parts)

    def _open(self, record: Record, content: object) -> None:
        self.understood = True
        header, stem = self.draft.header, self.path.name.partition(".")[0]
        self.draft.delegated |= bool(record.get("isSidechain") and record.get("agentId"))
        self.draft.skipped = self.draft.delegated and joined(content) == "Warmup"
        # A resumed session may open with records that carry an earlier session's id.
        named = _UUID.fullmatch(stem) and not self.draft.delegated
        header.id = stem if named else as_text(record.get("sessionId")) or stem
        header.folder = as_text(record.get("cwd")) or None
        header.headless = as_text(record.get("entrypoint")).startswith("sdk")
        # Outside a repository the branch is empty or "HEAD", but a detached worktree says "HEAD" too.
        if as_text(record.get("gitBranch")) not in ("", "HEAD"):
            header.in_repository = True

    def _reply(self, key: str, record: Record, content: object) -> None:
        self._last_reply = key
        if record.get("isApiErrorMessage") or record["message"].get("model") == "<synthetic>":
            return
        if (text := joined(content)) and text.strip() not in _MACHINE_REPLIES:
            self.draft.agent(key_of(key), text)
        for block in as_records(content):
            if block.get("type") != "tool_use":
                continue
            call, name, arguments = as_text(block.get("id")), as_text(block.get("name")), block.get("input")
            self.draft.started(call, key_of(key, call), name, as_record(arguments))
            if name == "ExitPlanMode":
                self.draft.agent(key_of(key, "plan"), as_text(as_record(arguments).get("plan")), False)
            elif name == "AskUserQuestion":
                remember(self._questions, call, None)

    def _result(self, key: str, record: Record, block: Record) -> None:
        call, output = as_text(block.get("tool_use_id")), joined(block.get("content"))
        details = as_record(record.get("toolUseResult"))
        if not block.get("is_error"):
            unfinished = details.get("backgroundTaskId") or details.get("interrupted")
            self.draft.finished(call, output, None if unfinished else 0)
            if call in self._questions:
                self._answers(key, details)
        elif output.startswith(_REFUSAL) or record.get("toolDenialKind"):
            self.draft.cancelled(call)
            if output.startswith(_REFUSAL) and (reason := _REASON.search(output, 0, 400)):
                words = own_words(output[reason.end() :].partition(_AFTER_REASON)[0])
                # One refusal is repeated for each call of the reply that it stopped.
                if not words.startswith("The user wants to clarify"):
                    self.draft.person(key_of(self._last_reply, "refusal", words), words)
        elif exited := _EXIT_CODE.match(output):
            self.draft.finished(call, output[exited.end() :], int(exited[1]))
        else:
            self.draft.finished(call, output, -1)

    def _answers(self, key: str, details: Record) -> None:
        for question, answer in as_record(details.get("answers")).items():
            notes = as_text(as_record(as_record(details.get("annotations")).get(question)).get("notes"))
            self.draft.answered(key, question, "\n".join(dict.fromkeys([joined(answer), notes])))

    def _prompt(self, key: str, parts: list[str]) -> None:
        words = "\n".join(filter(None, map(_typed_words, parts)))
        if words.startswith(_PLAN):
            plan, _, feedback = words.removeprefix(_PLAN).partition(_PLAN_FEEDBACK)
            if any(ending in plan for ending in _PLAN_ENDINGS) or plan.startswith("\n\n#"):
                for ending in _PLAN_ENDINGS:
                    plan = plan.partition(ending)[0]
                self.draft.agent(key_of(key, "plan"), plan, independent=False)
                words = feedback.strip()
        self.draft.person(key_of(key), words)

    def _attachment(self, record: Record, attachment: Record) -> None:
        kind = attachment.get("type")
        if kind in ("hook_additional_context", "hook_success"):
            self.draft.injected(first_text(record, "uuid", "timestamp"), joined(attachment.get("content")))
        elif kind == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
            prompt = joined(attachment.get("prompt"))
            if _is_typed(attachment):
                self._interjection(prompt)

    def _queued(self, record: Record) -> None:
        """A prompt typed while the agent works is queued.

        "dequeue" makes it an ordinary prompt, and "popAll" returns it to the editor. "remove" hands it
        to the running turn, and older versions keep no other trace of it.
        """
        operation, content = record.get("operation"), joined(record.get("content"))
        if operation == "enqueue":
            self._queue = [*self._queue[-50:], content]
        elif operation == "popAll":
            self._queue = [queued for queued in self._queue if content and queued != content]
        elif self._queue:
            prompt = self._queue.pop(self._queue.index(content) if content in self._queue else 0)
            # Versions that name what they remove also write an attachment, which says who sent it.
            if operation == "remove" and not content:
                self._interjection(prompt)

    def _interjection(self, prompt: str) -> None:
        """Keyed by the reply before it, so that the queue, the attachment and a fork's copy agree."""
        if self._last_reply and not _SLASH_COMMAND.match(prompt):
            words = _typed_words(prompt)
            self.draft.person(key_of(self._last_reply, "queued", words), words)


def _is_typed(record: Record) -> bool:
    if record.get("isMeta") or record.get("isCompactSummary") or record.get("isVisibleInTranscriptOnly"):
        return False
    if record.get("scheduledTaskId") or any(record.get(key) in _MACHINE_ORIGINS for key in _ORIGIN_KEYS):
        return False
    return as_record(record.get("origin")).get("kind", "human") in ("human", "user")


def _is_prompt(record: Record) -> bool:
    parts = text_parts(as_record(record.get("message")).get("content"))
    return bool(parts) and _is_typed(record) and any(map(_typed_words, parts))


def _typed_words(part: str) -> str:
    if part.lstrip().startswith("<command-"):
        arguments = inside(part, "command-args") or ""
        return own_words(arguments) if is_prose(arguments) else ""
    if part.lstrip().startswith(_NOTIFICATIONS):
        return ""
    words = own_words(part)
    is_machine = words.startswith(_MACHINE_TEXT) or words in _MACHINE_REPLIES or _SLASH_COMMAND.fullmatch(words)
    return "" if is_machine else words
