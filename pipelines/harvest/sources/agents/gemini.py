"""Gemini CLI: a log of operations for each session, or in older versions one JSON document."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

from memory_tiered import lazy
from memory_tiered.config import Config
from memory_tiered.errors import RefusedError
from memory_tiered.files import read_text
from memory_tiered.transcript import Session
from pipelines.harvest.sources.base import Problem, Transcript, descend, file_transcripts, files_under
from pipelines.harvest.sources.folders import find_folder, openings
from pipelines.harvest.sources.injected import inside, own_words
from pipelines.harvest.sources.reader import Reader
from pipelines.harvest.sources.records import json_document, json_lines
from pipelines.harvest.sources.values import Record, as_record, as_records, as_text, decoded, joined, key_of, text_parts

_NOTICES = ("info", "warning", "error")
_MACHINE_TEXT = ("System: ", "This is the Gemini CLI. We are setting up the context")
_ATTACHED = "--- Content from referenced files ---"
_EXIT_CODE = lazy.regex(r"^Exit Code: (-?\d{1,10})$", re.MULTILINE)
_SHELL_FIELDS = lazy.regex(
    r"^(?:(?:Command|Directory|Exit Code|Signal|Background PIDs|Process Group PGID): .*\n?"
    r"|(?:Output|Stdout|Stderr|Error): (?:\((?:none|empty)\)\n?)?)",
    re.MULTILINE,
)
_EDITED = lazy.regex(r'"file(?:_path|Path)": ?("[^"\n]{1,400}")')
_CHATS_SEARCHED = 20

FolderFinder = Callable[[Path, str], str | None]


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    root = descend(path, ".gemini", "tmp")
    files: list[Path] = []
    # Beside each project's chats lie tool outputs and whole git repositories, which are not walked.
    for folder in sorted(root.glob("*/chats")) or [descend(root, "chats")]:
        found, problems = files_under(folder, _is_chat)
        files += found
        yield from problems
    files.sort(key=lambda file: (not file.name.startswith("session-"), file.name))
    yield from file_transcripts("gemini", files, partial(_read, cache(partial(_folder, config))))


def _is_chat(file: Path) -> bool:
    return file.suffix in (".json", ".jsonl") and (file.name.startswith("session-") or "chats" in file.parts[-3:])


def _read(folder_of: FolderFinder, path: Path) -> Iterator[Session | Problem]:
    return _GeminiReader(path, folder_of).read(json_document(path) if path.suffix == ".json" else json_lines(path))


def _folder(config: Config | None, project: Path, project_hash: str) -> str | None:
    """`project` is Gemini's folder for the project, or a transcript that was copied out of it."""
    with suppress(RefusedError):
        if root := read_text(project / ".project_root").strip():
            return root

    def fits(folder: str) -> bool:
        return hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash

    home = project.parent.parent
    chats = sorted(project.glob("chats/session-*"))[:_CHATS_SEARCHED] or [project]
    evidence = [home / "projects.json", home / "trustedFolders.json", *chats]
    return find_folder(evidence, config, fits) or _folder_of_edits(chats)


def _folder_of_edits(chats: list[Path]) -> str | None:
    """An edit names its file twice: relative to the project in the call, and in full in the result."""
    for text in openings(chats):
        for relative, full in pairwise(as_text(decoded(path)) for path in _EDITED.findall(text)):
            if relative and full.endswith(f"/{relative}"):
                return full.removesuffix(f"/{relative}")
    return None


class _GeminiReader(Reader):
    def __init__(self, path: Path, folder_of: FolderFinder) -> None:
        super().__init__("gemini", path)
        self.draft.header.id = path.stem
        self._folder_of = folder_of
        self._opened = False

    def feed(self, record: Record) -> None:
        if "sessionId" in record and "type" not in record:
            self._open(record)
        elif changes := as_record(record.get("$set")):
            self._name(changes)
            for message in as_records(changes.get("messages")):
                self._message(message)
        # What a patch or a rewind removes was said all the same, and a resume removes real prompts.
        elif not record.keys() & {"$set", "$patch", "$rewindTo"}:
            self._message(record)

    def _open(self, record: Record) -> None:
        if not self._opened:
            self._opened = True
            header = self.draft.header
            header.id = as_text(record["sessionId"]) or header.id
            if record.get("kind") == "subagent":
                self.draft.delegated = True
                header.id = header.id if self.path.parent.name == "chats" else self.path.parent.name
            project = next((folder.parent for folder in self.path.parents[:2] if folder.name == "chats"), self.path)
            header.folder = self._folder_of(project, as_text(record.get("projectHash")))
            self.draft.at(record.get("startTime"))
        self._name(record)

    def _name(self, record: Record) -> None:
        if not self.draft.delegated:
            self.draft.header.name = as_text(record.get("summary")) or self.draft.header.name

    def _message(self, message: Record) -> None:
        kind, content = message.get("type"), message.get("content")
        if kind not in ("user", "gemini") or not isinstance(content, str | list):
            self.puzzled |= kind not in _NOTICES
            return
        self.understood = True
        self.draft.at(message.get("timestamp"))
        # A message is written again as it grows, and the draft keeps the last text under each key.
        key = key_of(message.get("id") or content, message.get("timestamp"))
        if kind == "gemini":
            self.draft.agent(key, "".join(text_parts(content)))
            for call in as_records(message.get("toolCalls")):
                self._call(key_of(key, call.get("id")), call)
        elif not any("functionResponse" in part for part in as_records(content)):
            self.draft.injected(key, joined(content))
            # Where the two differ, the displayed text is what was typed, before commands were expanded.
            self.draft.person(key, _typed_words(message.get("displayContent") or content))

    def _call(self, key: str, call: Record) -> None:
        name, arguments = as_text(call.get("name")), as_record(call.get("args"))
        if call.get("status") not in ("success", "error"):
            return
        if name == "complete_task":
            result = arguments.get("result")
            self.draft.agent(key, as_text(result) or as_text(as_record(result).get("response")), False)
            return
        results = (as_record(part.get("functionResponse")) for part in as_records(call.get("result")))
        response = as_record(next(results, {}).get("response"))
        output = as_text(response.get("error")) or as_text(response.get("output"))
        # The hook's text follows the tag that holds the output. Inside the tag, a frame is what a command printed.
        _, closed, after = output.rpartition("</untrusted_context>")
        if closed:
            self.draft.injected(key_of(key, "hook"), after)
        output = inside(output, "untrusted_context") or output
        code = 0 if call["status"] == "success" else -1
        if name == "run_shell_command":
            code = int(codes[-1]) if (codes := _EXIT_CODE.findall(output)) else code
            output = _SHELL_FIELDS.sub("", output).strip()
        elif name == "ask_user":
            answers = as_record(as_record(decoded(output)).get("answers"))
            for number, question in enumerate(as_records(arguments.get("questions"))):
                self.draft.answered(key, as_text(question.get("question")), as_text(answers.get(str(number))))
        self.draft.started(key, key, name, arguments)
        self.draft.finished(key, output, code)


def _typed_words(content: object) -> str:
    typed = "\n".join(text_parts(content)).partition(_ATTACHED)[0]
    words = own_words(typed)
    return "" if words.startswith(_MACHINE_TEXT) else words
