"""Antigravity: the readable log of steps that it keeps beside each conversation."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from memory_tiered import lazy
from memory_tiered.config import Config
from memory_tiered.transcript import Session
from pipelines.agents import ANTIGRAVITY_PRODUCTS
from pipelines.harvest.sources.base import Problem, Transcript, descend, file_transcripts, files_under
from pipelines.harvest.sources.injected import inside, own_words
from pipelines.harvest.sources.reader import Reader
from pipelines.harvest.sources.records import json_lines
from pipelines.harvest.sources.values import Record, as_record, as_records, as_text, decoded, key_of

_LOGS = Path(".system_generated", "logs")
_NAMES = ("transcript_full.jsonl", "transcript.jsonl")  # the second is a shortened twin
_EXIT_CODE = lazy.regex(r"exit(?:ed with)? code:? (-?\d{1,10})", re.IGNORECASE)
_STEP_TIMES = lazy.regex(r"^(?:Created|Completed) At: .*\n?", re.MULTILINE)


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    root = descend(path, ".gemini")
    for product in [root / name for name in ANTIGRAVITY_PRODUCTS if os.path.isdir(root / name)] or [root]:
        brain = descend(product, "brain")
        files: list[Path] = []
        for folder in sorted(brain.glob(f"*/{_LOGS.as_posix()}")) or [descend(brain, *_LOGS.parts)]:
            found, problems = files_under(folder, _is_best_log)
            files += found
            yield from problems
        workspaces = cache(_workspaces)
        yield from file_transcripts("antigravity", files, partial(_read, workspaces))
        opaque = {file.stem for file in brain.parent.glob("conversations/*.pb")} - set(map(_conversation, files))
        if opaque:
            yield Problem(f"{brain.parent} holds {len(opaque)} conversations in a closed format, which were not read.")


def _is_best_log(file: Path) -> bool:
    return file.name == _NAMES[0] or (file.name == _NAMES[1] and not os.path.exists(file.with_name(_NAMES[0])))


def _conversation(log: Path) -> str:
    return log.parents[2].name if log.parent.parts[-2:] == _LOGS.parts else f"{log.parent.name}/{log.stem}"


def _workspaces(history: Path) -> dict[str, str]:
    """The folder of each conversation, by its id or, as the first prompt has no id yet, by that prompt."""
    folders: dict[str, str] = {}
    with suppress(OSError):
        for item in json_lines(history):
            record = {} if isinstance(item, Problem) else item[1]
            name = as_text(record.get("conversationId")) or key_of(as_text(record.get("display")).strip())
            folder = as_text(record.get("workspace"))
            folders[name] = folder if folders.get(name, folder) == folder else ""
    return folders


def _read(workspaces: Callable[[Path], dict[str, str]], path: Path) -> Iterator[Session | Problem]:
    folders = workspaces(path.parents[4] / "history.jsonl") if len(path.parents) > 4 else {}
    return _AntigravityReader(path, folders).read(json_lines(path))


class _AntigravityReader(Reader):
    def __init__(self, path: Path, folders: dict[str, str]) -> None:
        super().__init__("antigravity", path)
        self.draft.header.id = _conversation(path)
        self.draft.header.folder = folders.get(self.draft.header.id) or None
        self._folders = folders
        self._calls: deque[str] = deque()  # no id links a call to its result: they come in order

    def feed(self, step: Record) -> None:
        kind, content = step.get("type"), as_text(step.get("content"))
        self.draft.at(step.get("created_at"))
        # Without the conversation's id, so that a fork's copies get the keys of their originals.
        key = key_of(step.get("created_at") or self.draft.header.id, step.get("step_index"), content[:100])
        self.draft.injected(key, content if kind != "PLANNER_RESPONSE" and not self._calls else "")
        if kind == "USER_INPUT":
            self._prompt(key, step, content)
        elif kind == "PLANNER_RESPONSE":
            self._reply(key, step, content)
        elif self._calls and (step.get("source") == "MODEL" or kind == "ERROR_MESSAGE"):
            self._result(self._calls.popleft(), step, _STEP_TIMES.sub("", content).strip())
        else:
            self.puzzled = True

    def _prompt(self, key: str, step: Record, content: str) -> None:
        self.understood = True
        self._calls.clear()
        if step.get("source", "USER_EXPLICIT") == "USER_EXPLICIT":
            request = inside(content, "USER_REQUEST")
            words = own_words(content if request is None else request)
            self.draft.header.folder = self.draft.header.folder or self._folders.get(key_of(words)) or None
            self.draft.person(key, words)

    def _reply(self, key: str, step: Record, content: str) -> None:
        self.understood = True
        self._calls.clear()
        self.draft.agent(key, content)
        for number, call in enumerate(as_records(step.get("tool_calls"))):
            # The shortened log holds each argument as JSON text.
            arguments = {name: decoded(value) or value for name, value in as_record(call.get("args")).items()}
            self.draft.header.folder = self.draft.header.folder or as_text(arguments.get("Cwd")) or None
            self._calls.append(key_of(key, number))
            self.draft.started(self._calls[-1], self._calls[-1], as_text(call.get("name")), arguments)

    def _result(self, call: str, step: Record, content: str) -> None:
        code: int | None = 0 if step.get("status", "DONE") == "DONE" else None
        if step.get("type") == "ERROR_MESSAGE" or step.get("status") == "ERROR":
            code = -1
        elif step.get("type") == "RUN_COMMAND" and (exited := _EXIT_CODE.search(content, 0, 200)):
            code = int(exited[1])
        self.draft.finished(call, content.partition("Output:")[2].strip() or content, code)
