"""pi: a file for each session, whose entries form a tree. OpenClaw writes the same entries."""

from collections.abc import Iterator
from pathlib import Path

from memory_tiered import lazy
from memory_tiered.config import Config
from memory_tiered.transcript import Session
from pipelines.harvest.sources.base import Problem, Transcript, descend, file_transcripts, files_under
from pipelines.harvest.sources.injected import is_prose, own_words
from pipelines.harvest.sources.reader import BadRecordError, Reader
from pipelines.harvest.sources.records import json_lines
from pipelines.harvest.sources.values import Record, as_record, as_records, as_text, joined, key_of

_EXIT_CODE = lazy.regex(r"\(?Command exited with code (-?\d{1,10})\)?$")


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    files, problems = files_under(descend(path, ".pi", "agent", "sessions"), lambda file: file.suffix == ".jsonl")
    yield from problems
    # A name opens with the time, and a fork may lie in another project's folder.
    yield from file_transcripts("pi", sorted(files, key=lambda file: file.name), _read)


def _read(path: Path) -> Iterator[Session | Problem]:
    return PiReader("pi", path).read(json_lines(path))


class _Tree:
    """The person can go back to any entry, also one that they had left, so only the end shows what still stands."""

    def __init__(self) -> None:
        self._turn_at: dict[str, int] = {}  # by entry, the last prompt on the way to it
        self._follows = [0]  # by prompt, counted from 1, the one before it

    def add(self, entry: Record, *, is_prompt: bool) -> None:
        """An entry whose parent is not known takes nothing back."""
        turn = self._turn_at.get(as_text(entry.get("targetId" if entry.get("type") == "leaf" else "parentId")))
        turn = len(self._follows) - 1 if turn is None else turn
        if is_prompt:
            self._follows.append(turn)
            turn = len(self._follows) - 1
        if name := as_text(entry.get("id")):
            self._turn_at[name] = turn

    def abandoned(self) -> set[int]:
        left, turn = set(range(1, len(self._follows))), len(self._follows) - 1
        while turn:
            left.remove(turn)
            turn = self._follows[turn]
        return left


class PiReader(Reader):
    def __init__(self, agent: str, path: Path, name: str = "") -> None:
        super().__init__(agent, path, name)
        self.draft.header.id = path.name.partition(".")[0]
        self._tree = _Tree()
        self._is_wanted = True  # the turn under way

    def pieces(self, last: bool) -> list[Session]:
        if last:
            self.draft.branch.abandon(self._tree.abandoned())
        return super().pieces(last)

    def feed(self, entry: Record) -> None:
        kind, message = entry.get("type"), as_record(entry.get("message"))
        self.draft.at(entry.get("timestamp"))
        self._tree.add(entry, is_prompt=kind == "message" and message.get("role") == "user")
        self.puzzled |= kind != "session" and ("parentId" not in entry or "message" in entry)
        if kind == "session":
            self.draft.header.id = as_text(entry.get("id")) or self.draft.header.id
            self.opens_in(as_text(entry.get("cwd")))
        elif kind == "session_info":
            self.draft.header.name = as_text(entry.get("name"))
        elif kind == "custom_message":
            self.draft.injected(key_of(entry.get("timestamp")), joined(entry.get("content")))
        elif kind == "message":
            self._message(entry, message)

    def opens_in(self, folder: str) -> None:
        self.draft.header.folder = folder or None

    def typed_words(self, message: Record) -> str | None:
        """None for a prompt that is left out along with all that answers it."""
        text = joined(message.get("content"))
        if text.startswith('<file name="'):
            return own_words(text.rpartition("</file>")[2]) if "</file>" in text else ""
        if text.startswith('<skill name="'):
            arguments = text.rpartition("</skill>")[2] if "</skill>" in text else ""
            return own_words(arguments) if is_prose(arguments) else ""
        return own_words(text)

    def reply(self, message: Record) -> str:
        return joined(message.get("content"))

    def _message(self, entry: Record, message: Record) -> None:
        if not (role := message.get("role")):
            raise BadRecordError("is a message in an unknown form")
        self.understood = True
        text = joined(message.get("content"))
        # The oldest files get their ids when they are next opened, so the key rests on the time.
        key = key_of(message.get("timestamp") or entry.get("timestamp"), role, text)
        if role == "user":
            self.draft.branch.begin_turn()
            words = self.typed_words(message)
            self._is_wanted = words is not None
            if words is not None:
                self.draft.injected(key, text)
                self.draft.person(key, words)
        elif role == "assistant" and self._is_wanted:
            self.draft.agent(key, self.reply(message))
            self._calls(key, as_records(message.get("content")))
        elif role == "toolResult":
            self._result(as_text(message.get("toolCallId")), text, message)

    def _calls(self, key: str, parts: list[Record]) -> None:
        for part in parts:
            if part.get("type") == "toolCall":
                call, name = as_text(part.get("id")), as_text(part.get("name"))
                tool = "bash" if name == "exec" else name
                self.draft.started(call, key_of(key, call), tool, as_record(part.get("arguments")))

    def _result(self, call: str, text: str, message: Record) -> None:
        """OpenClaw marks no error where a command merely exits with one."""
        details, has_failed = as_record(message.get("details")), bool(message.get("isError"))
        code = details.get("exitCode")
        ending = _EXIT_CODE.search(text, max(0, len(text) - 50)) if has_failed or code else None
        if text.endswith("Command aborted") or as_text(details.get("status")).startswith("approval"):
            self.draft.cancelled(call)
        elif ending:
            self.draft.finished(call, text[: ending.start()].rstrip(), int(ending[1]))
        elif isinstance(code, int):
            self.draft.finished(call, text, code)
        elif has_failed or details.get("status") in ("error", "failed"):
            self.draft.finished(call, text, -1)
        else:
            self.draft.finished(call, text, None if details.get("status") == "running" else 0)
