"""GitHub Copilot CLI: a log of events for each session, with those of its subagents among them."""

import re
from collections.abc import Iterator
from pathlib import Path

from memory_tiered import lazy
from memory_tiered.config import Config
from memory_tiered.transcript import Session
from pipelines.harvest.sources.base import Problem, Transcript, descend, file_transcripts, files_under
from pipelines.harvest.sources.draft import Draft, remember
from pipelines.harvest.sources.injected import is_prose, own_words
from pipelines.harvest.sources.reader import Reader
from pipelines.harvest.sources.records import json_lines
from pipelines.harvest.sources.values import Record, as_record, as_text, decoded, first_text, joined, key_of

_LOG = "events.jsonl"
_STARTED = re.compile(rb'"startTime": ?"([^"]{1,40})"')
# These repeat the whole conversation or a result, and are most of the file.
_NOISE = (b'{"type":"model.', b'{"type":"system.message"', b'{"type":"hook.start"', b'{"type":"session.usage')
_FAMILIES = ("session.", "assistant.", "tool.", "hook.", "subagent.", "permission.", "skill.", "system.", "model.")
_SHELL_ENDING = lazy.regex(r"\n?<(?:shellId: \S{1,80} completed|exited) with exit code (-?\d{1,10})>")
_COMMAND = lazy.regex(r"/[\w:-]{1,80}(?:\s+|$)")
_FROM_HOOKS = "Additional guidance from postToolUse hooks:"  # what follows is in a `hook.end` too
_SHELLS = ("bash", "powershell")
_ANSWER = lazy.regex(r"User (?:responded|selected): ")


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    root = descend(path, ".copilot", "session-state")
    # Older versions kept one file for each session, with no folder round it.
    files, problems = files_under(
        root, lambda file: file.name == _LOG or (file.parent, file.suffix) == (root, ".jsonl")
    )
    yield from problems
    yield from file_transcripts("copilot", sorted(files, key=_start), _read)


def _start(file: Path) -> bytes:
    """A fork repeats its original's events, and only its first line shows that it came later."""
    try:
        with file.open("rb") as log:
            found = _STARTED.search(log.read(1000))
    except OSError:
        return b""
    return found[1] if found else b""


def _read(path: Path) -> Iterator[Session | Problem]:
    return _CopilotReader(path).read(json_lines(path, lambda line: line.startswith(_NOISE)))


class _CopilotReader(Reader):
    def __init__(self, path: Path) -> None:
        super().__init__("copilot", path)
        self.draft.header.id = path.parent.name if path.name == _LOG else path.stem
        self._subagents: dict[str, Draft] = {}
        self._tools: dict[str, str] = {}  # by call, the tool's name
        self._questions: dict[str, str] = {}
        self._is_scheduled = False  # the turn under way

    def pieces(self, last: bool) -> list[Session]:
        own = super().pieces(last)
        drafts = self._subagents.values() if own or last else ()
        return own + [piece for draft in drafts for piece in draft.take(last)]

    def feed(self, event: Record) -> None:
        kind, data = as_text(event.get("type")), as_record(event.get("data"))
        draft = self._draft_of(as_text(event.get("agentId")) or as_text(data.get("parentToolCallId")))
        draft.at(event.get("timestamp"))
        key = key_of(event.get("id") or (self.draft.header.id, event.get("timestamp"), kind))
        self.understood |= kind == "session.start"
        self.puzzled |= not kind.startswith(_FAMILIES)
        if kind in ("session.start", "session.resume", "session.context_changed"):
            self._place(as_record(data.get("context")) or data)
        elif kind == "hook.end":
            draft.injected(key, as_text(as_record(data.get("output")).get("additionalContext")))
        elif kind == "user.message" and not draft.delegated:
            self._prompt(key, data)
        elif kind == "permission.completed":
            self.draft.person(key, own_words(as_text(as_record(data.get("result")).get("feedback"))))
        elif not self._is_scheduled:
            self._work(draft, kind, key, data)

    def _draft_of(self, subagent: str) -> Draft:
        if subagent and subagent not in self._subagents:
            draft = Draft("copilot", fallback_time=self.draft.fallback_time)
            draft.header, draft.delegated = self.draft.header, True
            remember(self._subagents, subagent, draft)
        return self._subagents.get(subagent, self.draft)

    def _place(self, context: Record) -> None:
        header, folder = self.draft.header, as_text(context.get("cwd"))
        if header.folder or not folder:
            self.draft.works_in(folder)
            return
        header.folder, header.in_repository = folder, True if context.get("gitRoot") else None
        host, repository = as_text(context.get("repositoryHost")), as_text(context.get("repository"))
        if host and repository and context.get("hostType") == "github":
            header.remote = f"https://{host}/{repository}"

    def _prompt(self, key: str, data: Record) -> None:
        """A `source` names the schedule, skill or agent that spoke in the person's place."""
        self.understood = True
        source = as_text(data.get("source"))
        if source.startswith("schedule"):
            self._is_scheduled = True
        elif source in ("", "user") and not data.get("isAutopilotContinuation"):
            self._is_scheduled = False
            self.draft.person(key, _typed_words(as_text(data.get("content"))))

    def _work(self, draft: Draft, kind: str, key: str, data: Record) -> None:
        call = as_text(data.get("toolCallId"))
        if kind == "assistant.message":
            draft.agent(key, as_text(data.get("content")))
        elif kind == "session.task_complete":
            draft.agent(key, as_text(data.get("summary")))
        elif kind == "tool.execution_start":
            self._started(draft, call, key, as_text(data.get("toolName")), data.get("arguments"))
        elif kind == "tool.execution_complete":
            self._finished(draft, call, key, data)

    def _started(self, draft: Draft, call: str, key: str, name: str, given: object) -> None:
        arguments = as_record(decoded(given)) or {"input": given}  # a patch is plain text
        if name == "ask_user":
            remember(self._questions, call, first_text(arguments, "message", "question"))
        elif name != "view":
            remember(self._tools, call, name)
            draft.started(call, key, "write" if name == "create" else name, arguments)

    def _finished(self, draft: Draft, call: str, key: str, data: Record) -> None:
        output, error = joined(as_record(data.get("result")).get("content")), as_record(data.get("error"))
        is_shell = self._tools.pop(call, "") in _SHELLS
        if call in self._questions:
            question, answer = self._questions.pop(call), _ANSWER.match(output)
            draft.answered(key, question, own_words(output[answer.end() :]) if answer else "")
        elif error.get("code") in ("denied", "rejected"):
            draft.cancelled(call)
        elif data.get("success") is False:
            draft.finished(call, as_text(error.get("message")), -1)
        elif is_shell:
            draft.finished(call, *_shell_result(output))
        else:
            draft.finished(call, output.partition(_FROM_HOOKS)[0], 0)


def _shell_result(text: str) -> tuple[str, int | None]:
    """A command that failed is still a `success`. After its exit code comes only what hooks added."""
    endings = list(_SHELL_ENDING.finditer(text))
    return (text[: endings[-1].start()], int(endings[-1][1])) if endings else (text, None)


def _typed_words(prompt: str) -> str:
    words = own_words(prompt)
    if command := _COMMAND.match(words):
        return words[command.end() :] if is_prose(words[command.end() :]) else ""
    return words
