"""OpenCode: its SQLite file and exports of either version, and the folder of JSON files that it once used."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from memory_tiered.config import Config
from memory_tiered.transcript import Session
from pipelines.agents import OPENCODE, OPENCODE_2_SESSIONS, OPENCODE_DATABASE, expand
from pipelines.harvest.sources.agents.opencode import version2
from pipelines.harvest.sources.base import Problem, Transcript, descend, file_transcripts, files_under
from pipelines.harvest.sources.database import bounded, has_table, placed, query, rows
from pipelines.harvest.sources.injected import own_words
from pipelines.harvest.sources.reader import BadRecordError, Reader
from pipelines.harvest.sources.records import Records, json_document
from pipelines.harvest.sources.values import Record, as_record, as_records, as_text, decoded, first_text, joined, key_of

_UNTITLED = ("New session - ", "Child session - ")

_Messages = Callable[[str, sqlite3.Connection], Iterator[Record]]


def places(env: Mapping[str, str]) -> list[Path]:
    """Its stores alone, because the same folder holds its keys."""
    folders = OPENCODE.transcript_places(env)
    named = env.get(OPENCODE_DATABASE.removeprefix("$"), "")
    # OpenCode takes a relative name to be in its data folder.
    files = [folders[0] / named, *expand(env, [OPENCODE_DATABASE])] if named else []
    stores = [store for folder in folders for store in _stores(folder)]
    return [*filter(os.path.isfile, files), *stores]


def _stores(folder: Path) -> list[Path]:
    """The databases, one for each release channel. The first of them took over the older files."""
    return sorted(folder.glob("opencode*.db")) or list(folder.glob("storage/session"))


def transcripts(path: Path, config: Config | None) -> Iterator[Transcript | Problem]:
    root = descend(path, ".local", "share", "opencode")
    if stores := _stores(root):
        files = [*stores, *sorted(root.glob("ses*.json")), *sorted(root.glob("export*/*.json"))]
    elif descend(root, "session").parts[-2:] == ("storage", "session"):
        files = [descend(root, "session")]
    else:
        files, problems = files_under(root, lambda file: file.suffix in (".json", ".db"))
        yield from problems
    # Session ids count down, so in a folder of exports the last name is the oldest session.
    for file in sorted(files, key=lambda file: (file.suffix != ".json", file.name), reverse=True):
        if os.path.isdir(file):
            yield from _in_storage(file)
        elif file.suffix == ".json":
            yield from file_transcripts("opencode", [file], _read_export)
        else:
            yield from _in_database(file)


def _read_export(path: Path) -> Iterator[Session | Problem]:
    return _OpenCodeReader("opencode", path).read(json_document(path))


def _in_database(path: Path) -> Iterator[Transcript | Problem]:
    roots: dict[object, object] = {}
    for session in list(query(path, "opencode", _sessions)):
        if isinstance(session, Problem):
            yield session
            continue
        parent = session["parent_id"]
        roots[session["id"]] = session["parentID"] = roots.get(parent) or parent
        # A session that version 2 took over stays in the older tables too, and may go on in either.
        if "version" in session:
            name, counts, messages = f"{path}#v2/{session['id']}", [session["stamp"]], version2.messages
        else:
            name, counts, messages = f"{path}#{session['id']}", [session["messages"], session["parts"]], _messages
        stamp = key_of(*counts, session["time_updated"], session["title"])
        yield Transcript("opencode", name, stamp, partial(_read_rows, path, name, session, messages))


def _sessions(connection: sqlite3.Connection) -> Iterator[Record]:
    # Only the tables of the conversation are ever named: the same file holds the person's credentials.
    has_newer = has_table(connection, OPENCODE_2_SESSIONS)
    if not has_newer or has_table(connection, "session"):
        yield from _older_sessions(connection)
    if has_newer:
        yield from version2.sessions(connection)


def _older_sessions(connection: sqlite3.Connection) -> Iterator[Record]:
    stamp = "(SELECT count(*) || ':' || max(t.time_updated) FROM {} t WHERE t.session_id = session.id)"
    return rows(
        connection,
        f"SELECT id, parent_id, directory, title, time_updated, {stamp.format('message')} AS messages,"
        f" {stamp.format('part')} AS parts FROM session ORDER BY time_created, id DESC",
    )


def _read_rows(path: Path, name: str, session: Record, messages: _Messages) -> Iterator[Session | Problem]:
    reader = _OpenCodeReader("opencode", path, name)
    reader.feed({"info": session})
    found = query(path, "opencode", partial(messages, session["id"]))
    return reader.read(placed(found, reader.name))


def _messages(session: str, connection: sqlite3.Connection) -> Iterator[Record]:
    """The rows of a session, in the shape of an export."""
    messages = f"SELECT id, time_created, {bounded('data', 'data')} FROM message WHERE session_id = ?"
    parts = f"SELECT id, {bounded('data', 'data')} FROM part WHERE message_id = ? ORDER BY id"
    message = None
    for message in rows(connection, f"{messages} ORDER BY time_created, id", session):
        # Only a prompt's row grows that long: it carries the diffs of its whole turn.
        info = decoded(message["data"]) or {"role": "user" if message["too_long"] else None}
        kept = []
        for part in rows(connection, parts, message["id"]):
            if part["too_long"]:
                yield part
            else:
                kept.append(decoded(part["data"]))
        info = {"time": {"created": message["time_created"]}, **as_record(info)}
        yield {"id": message["id"], "info": info, "parts": kept}
    if message is None and has_table(connection, "session_message") and not has_table(connection, OPENCODE_2_SESSIONS):
        # A session that lives only in this table is in a form that is not read, and must be reported.
        yield from rows(connection, "SELECT id FROM session_message WHERE session_id = ? LIMIT 1", session)


def _in_storage(sessions: Path) -> Iterator[Transcript | Problem]:
    storage = sessions.parent
    for file in sorted(sessions.glob("*/ses*.json"), key=lambda file: file.name, reverse=True):
        messages = sorted((storage / "message" / file.stem).glob("*.json"))
        found = list(file_transcripts("opencode", [file, *messages[-1:]], _read_export))
        stamp = key_of(len(messages), *(item.stamp for item in found if isinstance(item, Transcript)))
        yield Transcript("opencode", str(file), stamp, partial(_read_stored, file, messages, storage / "part"))


def _read_stored(session: Path, messages: list[Path], parts: Path) -> Iterator[Session | Problem]:
    def records() -> Records:
        for file in [session, *messages]:
            part_files = [] if file == session else sorted((parts / file.stem).glob("*.json"))
            found = [item for each in [file, *part_files] for item in json_document(each)]
            yield from (item for item in found if isinstance(item, Problem))
            values = [item[1] for item in found if not isinstance(item, Problem)]
            if values:
                yield file.name, {"info": values[0]} | ({} if file == session else {"parts": values[1:]})

    return _OpenCodeReader("opencode", session).read(records())


class _OpenCodeReader(Reader):
    def feed(self, record: Record) -> None:
        info = as_record(record.get("info"))
        if "parts" in record:
            self._message(info, record["parts"])
        elif "type" in record:
            if message := version2.in_older_shape(record):
                self.feed(message)
        elif as_text(info.get("id")):
            place = as_record(info.get("location")) or info
            header, title = self.draft.header, as_text(info.get("title"))
            self.draft.delegated = bool(info.get("parentID"))
            header.id, header.folder = first_text(info, "parentID", "id"), as_text(place.get("directory")) or None
            header.name = "" if self.draft.delegated or title.startswith(_UNTITLED) else title
        else:
            self.puzzled = True

    def _message(self, info: Record, parts: object) -> None:
        role, times = info.get("role"), as_record(info.get("time"))
        if role not in ("user", "assistant") or not self.draft.header.id:
            raise BadRecordError("is a message in an unknown form")
        self.understood = True
        self.draft.at(times.get("created"))
        # A fork gives its copies new ids and keeps their times, which are exact to the millisecond.
        place = key_of(times.get("created") or info.get("id"), role)
        if role == "user":
            self._prompt(place, as_records(parts))
        elif info.get("summary") is not True and info.get("mode") != "compaction":
            for part in as_records(parts):
                self._part(place, part, finished="completed" in times)
        if isinstance(parts, list) and None in parts:
            raise BadRecordError("has a part that is not valid JSON")

    def _prompt(self, place: str, parts: list[Record]) -> None:
        texts = [part for part in parts if part.get("type") == "text"]
        self.draft.injected(place, joined(texts))
        typed = (as_text(part.get("text")) for part in texts if not (part.get("synthetic") or part.get("ignored")))
        words = "\n".join(filter(None, map(own_words, typed)))
        self.draft.person(key_of(place, words), words)

    def _part(self, place: str, part: Record, finished: bool) -> None:
        if part.get("type") == "tool":
            self._tool(place, part, as_record(part.get("state")))
        elif part.get("type") == "text" and not part.get("synthetic"):
            times, text = as_record(part.get("time")), as_text(part.get("text"))
            if finished or "end" in times or not times:  # otherwise the model is still writing it
                self.draft.agent(key_of(place, text.strip()), text)

    def _tool(self, place: str, part: Record, state: Record) -> None:
        key, details = key_of(place, part.get("callID")), as_record(state.get("metadata"))
        arguments, error = as_record(state.get("input")), as_text(state.get("error"))
        self.draft.started(key, key, as_text(part.get("tool")), arguments)
        if state.get("status") == "error":
            self.draft.finished(key, error, -1)
            if error.startswith("The user rejected"):
                self.draft.person(key_of(key, "reason"), error.partition("following feedback:")[2].strip())
        elif state.get("status") == "completed":
            code = details.get("exit", 0)
            self.draft.finished(key, as_text(state.get("output")), code if isinstance(code, int) else None)
            if isinstance(answers := details.get("answers"), list):
                for question, answer in zip(as_records(arguments.get("questions")), answers, strict=False):
                    self.draft.answered(key, as_text(question.get("question")), joined(answer))
