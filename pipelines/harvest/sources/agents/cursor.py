"""Cursor: the agent transcripts of each project, as JSON Lines or in the older plain text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from memory_tiered import lazy
from memory_tiered.config import Config
from memory_tiered.transcript import Session
from pipelines.harvest.sources.base import Problem, Transcript, descend, file_transcripts, files_under
from pipelines.harvest.sources.folders import folder_of_slug
from pipelines.harvest.sources.injected import inside, own_words, without_blocks
from pipelines.harvest.sources.reader import Reader
from pipelines.harvest.sources.records import MAX_LINE, Records, json_lines, lines
from pipelines.harvest.sources.values import Occurrences, Record, as_record, as_records, as_text, joined, key_of

_FOLDER = "agent-transcripts"
_TIME = lazy.regex(
    r"\w{1,9}, (\w{3})\w{0,6} (\d{1,2}, \d{4}, \d{1,2}:\d\d [AP]M) \(UTC(?:([+-])(\d{1,2})(?::(\d\d))?)?\)"
)
_SPEAKERS = {"user:": "user", "assistant:": "assistant", "A:": "assistant"}
_ASIDES = ("[Thinking]", "[Tool call]", "[Tool result]")


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    root = descend(path, ".cursor", "projects")
    for folder in sorted(root.glob(f"*/{_FOLDER}")) or [descend(root, _FOLDER)]:
        files, problems = files_under(folder, lambda file: file.suffix in (".jsonl", ".txt"))
        yield from problems
        newer = {file.stem for file in files if file.suffix == ".jsonl"}
        files = [file for file in files if file.suffix == ".jsonl" or file.stem not in newer]
        files.sort(key=lambda file: file.parent.name == "subagents")
        yield from file_transcripts("cursor", files, partial(_read, config))


def _read(config: Config | None, path: Path) -> Iterator[Session | Problem]:
    return _CursorReader(path, config).read(_text_records(path) if path.suffix == ".txt" else json_lines(path))


def _text_records(path: Path) -> Records:
    """A line that names a speaker opens a turn. An aside lasts until the next blank line."""
    role, said, size, in_aside, number = "", list[str](), 0, False, 0
    for item in lines(path):
        if isinstance(item, Problem):
            yield item
            continue
        number, line = item[0], item[1].decode("utf-8-sig", "replace").rstrip()
        if line in _SPEAKERS:
            if said:
                yield f"line {number}", {"role": role, "message": {"content": "\n".join(said)}}
            role, said, size = _SPEAKERS[line], [], 0
        in_aside = (
            role == "assistant" and bool(line) and line not in _SPEAKERS and (in_aside or line.startswith(_ASIDES))
        )
        if not in_aside and line not in _SPEAKERS and size < MAX_LINE:
            said.append(line)
            size += len(line) + 64
    if said:
        yield f"line {number}", {"role": role, "message": {"content": "\n".join(said)}}


def _slug(path: str) -> str:
    return re.sub("[^a-z0-9]+", "-", path.lower()).strip("-")


def _folder(path: Path, config: Config | None) -> str | None:
    project = next((folder.parent for folder in path.parents if folder.name == _FOLDER), None)
    if not project:
        return None
    return folder_of_slug(project, _slug, [project / ".workspace-trusted", path], config)


def _time(prompt: str) -> str | None:
    """Records have no time, but newer prompts open with one: "Monday, Mar 2, 2026, 4:05 PM (UTC+3)"."""
    if not (found := _TIME.match(inside(prompt, "timestamp") or "")):
        return None
    month, rest, sign, hours, minutes = found.groups()
    zone = f"{sign or '+'}{hours or 0:0>2}{minutes or '00'}"
    with suppress(ValueError):
        return datetime.strptime(f"{month} {rest} {zone}", "%b %d, %Y, %I:%M %p %z").isoformat()
    return None


class _CursorReader(Reader):
    def __init__(self, path: Path, config: Config | None) -> None:
        super().__init__("cursor", path)
        self.draft.delegated = path.parent.name == "subagents"
        self.draft.header.id = path.parent.parent.name if self.draft.delegated else path.stem
        self.draft.header.folder = _folder(path, config)
        self._occurrences = Occurrences()

    def feed(self, record: Record) -> None:
        role, content = record.get("role"), as_record(record.get("message")).get("content")
        if role not in ("user", "assistant") or not isinstance(content, str | list):
            self.puzzled |= record.get("type") != "turn_ended"
            return
        self.understood = True
        text = joined(content)
        if role == "user":
            self._prompt(text)
            return
        # Cursor puts this word where the model's reasoning was.
        text = text.strip().removesuffix("[REDACTED]").strip()
        key = self._occurrences.key(self.path.stem, role, text)
        self.draft.agent(key, text)
        for number, block in enumerate(as_records(content)):
            name, call = as_text(block.get("name")), key_of(key, number)
            if block.get("type") == "tool_use":
                self.draft.unanswered(call, name, as_record(block.get("input")))

    def _prompt(self, text: str) -> None:
        self.draft.at(_time(text))
        query = inside(without_blocks(text), "user_query")
        words = own_words(text.rpartition("</timestamp>")[2] if query is None else query)
        key = self._occurrences.key(self.path.stem, "user", words)
        self.draft.injected(key, text)
        self.draft.person(key, words)
