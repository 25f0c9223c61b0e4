"""Assembling a session from what a reader meets, by the rules that all agents share."""

from collections import deque
from dataclasses import replace
from typing import Any

from memory_tiered import lazy
from memory_tiered.clock import read_time
from memory_tiered.records.repeats import without_secrets
from memory_tiered.text.cleaning import clean, printable, shorten
from memory_tiered.text.redact import distinctive_secrets, without
from memory_tiered.text.secrets.nearby import REACH
from memory_tiered.text.splitting import split
from memory_tiered.transcript import Message, Recall, Role, Session
from pipelines.harvest.sources.injected import is_observer, is_template, without_blocks
from pipelines.harvest.sources.recalls import entries_in, framed_entries, is_learning, split_off_frames
from pipelines.harvest.sources.tools import ToolCall, commit_subjects, describe_call, describe_failure, refusal_of
from pipelines.harvest.sources.values import Record, key_of
from pipelines.models.base import CALL_FOLDER_PREFIX, OWN_PROMPT
from pipelines.shell.checkouts import Checkouts
from pipelines.shell.sequels import Sequels

PIECE_SIZE = 2**20

_RECORD_SIZE = 200  # what a message costs in memory beside its text
_REMEMBERED = 2000
# A command that works is not stored, but what it puts in a variable may be printed by one that fails.
_SET_VARIABLE = lazy.regex(r"(?<![^\s;])[A-Z_][A-Z0-9_]{2,60}=\S+")
_COMMAND_READ = 1000  # characters
# Where our own model calls run, and those of claude-mem.
_TOOL_FOLDER = lazy.regex(rf"[/\\](?:{CALL_FOLDER_PREFIX}[^/\\]*|\.claude-mem(?:[/\\]observer-sessions.*)?)[/\\]?$")


def remember(recent: dict[str, Any], key: str, value: object) -> None:
    """Add to a dictionary that drops its oldest item, so that a huge transcript cannot fill it."""
    recent[key] = value
    if len(recent) > _REMEMBERED:
        del recent[next(iter(recent))]


class Branch:
    """The line of talk that still stands, where the person can rewind to an earlier prompt."""

    def __init__(self) -> None:
        self.turns = 0
        self.rewound: list[str] = []  # the keys of the messages that were taken back
        self._keys: deque[list[str]] = deque(maxlen=_REMEMBERED)

    def begin_turn(self) -> None:
        self.turns += 1
        self._keys.append([])

    def add(self, key: str) -> None:
        if self._keys:
            self._keys[-1].append(key)

    def rewind(self, turns: int) -> None:
        """Take back the last so many prompts, each with what followed it."""
        for _ in range(min(turns, len(self._keys))):
            self.turns -= 1
            self.rewound += self._keys.pop()

    def abandon(self, turns: set[int]) -> None:
        """Take back these prompts, counted from 1, each with what followed it."""
        for turn, keys in enumerate(self._keys, self.turns - len(self._keys) + 1):
            self.rewound += keys if turn in turns else []


class Draft:
    """A session being read. A reader fills in `header`, and reports events in the order they happened."""

    def __init__(self, agent: str, session: str = "", fallback_time: str = "") -> None:
        self.header = Session(agent, session)
        self.fallback_time = fallback_time
        self.delegated = False  # a subagent's transcript, which is filed under its parent's id
        self.skipped = False  # nothing in it is wanted
        self.size = 0
        self.branch = Branch()
        self._moment: object = None
        self._time = ""
        self._person_spoke = False
        self._asked: Message | None = None  # the person's last message
        self._is_learning = self._has_learned = False  # since that message, and ever
        self._report: Message | None = None
        self._messages: dict[str, Message] = {}
        self._recalls: dict[str, Recall] = {}
        self._files: dict[str, None] = {}
        self._commits: dict[str, None] = {}
        self._running: dict[str, ToolCall] = {}
        self._finished: dict[str, None] = {}
        self._unresolved: dict[str, list[Message]] = {}
        self._secrets: dict[str, None] = {}  # each may be repeated with nothing to mark it
        self._last_said = ""  # the end of the agent's last reply, which may ask for a secret
        self._sequels = Sequels(self._cleaned)
        self._checkouts = Checkouts()
        self._calls_sent = 0

    def at(self, moment: object) -> None:
        """Set the time of the events that follow. Most records hold none, so it is parsed on demand."""
        if moment:
            self._moment = moment

    def works_in(self, folder: str) -> None:
        """The working folder can change in a session, and the new one may be sealed or excluded."""
        header = self.header
        if folder and header.folder:
            self._checkouts.is_away = folder != header.folder
        if folder and folder != header.folder and folder not in header.visited and len(header.visited) < _REMEMBERED:
            header.visited += (folder,)

    def _now(self) -> str:
        if self._moment:
            self._time = read_time(self._moment) or self._time
            self._moment = None
        return self._time

    def _note_secrets(self, text: str) -> None:
        for secret in distinctive_secrets(printable(text)):
            remember(self._secrets, secret, None)

    def _cleaned(self, text: str) -> str:
        return clean(self._hidden(printable(text)))

    def _hidden(self, text: str) -> str:
        """Without the secrets that are known so far, for a text that is about to be cut."""
        self._note_secrets(text)
        return without(self._secrets, text)

    def _add(self, key: str, role: Role, text: str, independent: bool = True) -> Message:
        self._note_secrets(text)
        message = Message(key, role, text, self._now(), independent and not self.delegated)
        self._messages[key] = message
        self.branch.add(key)
        self.size += len(text) + _RECORD_SIZE
        return message

    def person(self, key: str, words: str) -> None:
        if not words or self.delegated:
            return
        is_tools = words.lstrip('"').startswith(OWN_PROMPT) or (self.header.headless and is_observer(words))
        if not self._person_spoke and is_tools:
            self.skipped = True
        elif not (self.header.headless and is_template(words)):
            self._person_spoke = True
            if len(words) < REACH:
                self._note_secrets(f"{self._last_said}\n{words}")
            self._asked, self._is_learning = self._add(key, "user", words), False

    def agent(self, key: str, text: str, independent: bool = True) -> None:
        if self._is_learning or not (text := without_blocks(text)):
            return
        self._last_said = text[-REACH:]
        if self.delegated:
            self._note_secrets(text)
            self._report = Message(key, "assistant", text, self._now(), independent=False)
        else:
            self._add(key, "assistant", text, independent and not self._has_learned)

    def answered(self, key: str, question: str, answer: str) -> None:
        """The agent asked through a tool. The question is kept, because the answer means little alone."""
        if answer.strip() and not self.delegated:
            self.agent(key_of(key, "question", question), question)
            self.person(key_of(key, "answer", question), answer.strip())

    def injected(self, key: str, text: str) -> None:
        """Text that reached the model, which may hold what the hook gave."""
        if entries := framed_entries(text):
            self._recall(key_of(key, "recall"), None, entries)

    def _recall(self, key: str, query: str | None, entries: list[str]) -> None:
        self._recalls.setdefault(key, Recall(key, self._now(), query and self._cleaned(query), entries))
        self.size += _RECORD_SIZE

    def started(self, call_id: str, key: str, name: str, arguments: Record) -> None:
        self._report = None  # a subagent that goes on working has not reported yet
        call = None if key in self._finished else describe_call(key, name, arguments)
        if call and is_learning(name, call.command):
            self._learns()
        elif call:
            self._calls_sent += 1
            if call.is_shell and "=" in call.command:
                self._note_secrets("\n".join(_SET_VARIABLE.findall(call.command, 0, _COMMAND_READ)))
            call.moment = self._calls_sent
            remember(self._running, call_id, call)

    def _learns(self) -> None:
        """An agent that has read other sessions through `learn` may repeat them, so its words are no more evidence."""
        self._is_learning = self._has_learned = True
        if self._asked and len([*filter(str.strip, split(self._asked.text))]) == 1:
            # It only asks for this. Left out, it leaves no session that a model must in turn read.
            self._messages.pop(self._asked.key, None)

    def awaits(self, call_id: str) -> bool:
        return call_id in self._running

    def finished(self, call_id: str, output: str, code: int | None) -> None:
        """`code` is 0 for success, and None where the transcript does not say how the call ended."""
        if not (call := self._running.pop(call_id, None)):
            return
        remember(self._finished, call.key, None)
        output = self._own_output(call, output)
        if call.is_shell and self.header.folder and not self.delegated:
            self._checkouts.ran(self.header.folder, call.workdir, call.command, output, code == 0)
        if call.is_shell:
            for subject in commit_subjects(call.command, output, code == 0):
                self._commits[shorten(self._cleaned(subject), 200)] = None
                self.size += _RECORD_SIZE
        if code or (code == 0 and not call.lookup and refusal_of(call, output, code)):
            self._failed(call, output, code)
            return
        for file in call.files:
            self._files[file] = None
            self.size += _RECORD_SIZE
        if call.lookup:
            self._recall(call.key, call.lookup.query, entries_in(output))
        if call.files:
            self._sequels.edited()
        if code == 0:
            self._succeeded(call)

    def _own_output(self, call: ToolCall, output: str) -> str:
        """Some agents save what the hook gave after a call as part of its result."""
        if call.lookup:
            return output
        own, given = split_off_frames(output)
        self.injected(call.key, given)
        return own

    def _succeeded(self, call: ToolCall) -> None:
        """A failure that left with an earlier piece is sent again, under the same key."""
        if call.is_shell and not (call.lookup or call.files):
            self._messages |= {failure.key: failure for failure in self._sequels.succeeded(call.command, call.moment)}
        if self._unresolved:
            for failure in self._unresolved.pop(_gist(call.command), ()):
                failure.resolved = True
                self._messages[failure.key] = failure

    def unanswered(self, key: str, name: str, arguments: Record) -> None:
        """A call in a format that records no results. An edit still names its file."""
        self.started(key, key, name, arguments)
        if (call := self._running.get(key)) and call.files:
            self.finished(key, "", None)
        self.cancelled(key)

    def cancelled(self, call_id: str) -> None:
        self._running.pop(call_id, None)

    def _failed(self, call: ToolCall, output: str, code: int) -> None:
        # A failed look-up may print entries, which must not come back as evidence.
        told = replace(call, command=self._hidden(call.command))
        output = self._hidden(output)
        refusal = refusal_of(told, output, code)
        if not call.lookup and (text := describe_failure(told, output, code, refusal)):
            failure = self._add(call.key, "tool", text)
            gist = _gist(call.command)
            earlier = self._unresolved.get(gist, [])[-20:]
            remember(self._unresolved, gist, [*earlier, failure])
            if call.is_shell:
                self._sequels.failed(failure, call.command, refusal, self._calls_sent)

    def take(self, last: bool = True) -> list[Session]:
        """What was gathered since the previous piece: one session, or none."""
        if last and self._report:
            self._messages[self._report.key] = self._report
        folder = printable(self.header.folder or "") or None
        name = self._cleaned(self.header.name)
        piece = replace(
            self.header,
            id=printable(self.header.id),
            name=name,
            folder=folder,
            seen_remote=self._checkouts.remote,
            checkouts=tuple(map(printable, self._checkouts.folders)),
            messages=[replace(each) if each.role == "tool" else each for each in self._messages.values()],
            recalls=list(self._recalls.values()),
            files=list(dict.fromkeys(_relative(printable(file), folder) for file in self._files)),
            commits=list(self._commits),
            rewound=self.branch.rewound,
            secrets=tuple(self._secrets),
        )
        self.branch.rewound = []
        self._messages, self._recalls, self._files, self._commits, self.size = {}, {}, {}, {}, 0
        if self.skipped or not piece.id or _TOOL_FOLDER.search(folder or ""):
            return []
        events: list[Message | Recall] = [*piece.messages, *piece.recalls]
        nearest = next((event.time for event in events if event.time), self._now() or self.fallback_time)
        for event in events:
            event.time = event.time or nearest
        return [without_secrets(piece)] if events or piece.files or piece.commits or piece.rewound else []


def _gist(command: str) -> str:
    """A command without what an agent varies between two tries: spacing, and a joined error stream."""
    return key_of(" ".join(command.replace("2>&1", "").split()))


def _relative(file: str, folder: str | None) -> str:
    """By text alone, because the transcript may come from another system."""
    root = (folder or "").replace("\\", "/").rstrip("/")
    file = file.replace("\\", "/")
    return file.removeprefix(f"{root}/") if root else file
