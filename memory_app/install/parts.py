"""The things that an install puts into a file. Each can add itself to a text, and take itself out again."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from memory_app.install import block, commands
from memory_app.install.formats import Document, Keys
from memory_tiered.errors import RefusedError

_SKILLS = Path(__file__).parents[1] / "skills"
_TEMPLATES = Path(__file__).with_name("templates")
_OUR_HOOK = re.compile(rf"""(?:^|[/\\]){commands.HOOK}(?:\.cmd|\.exe)?['"]? (?:claude|codex|gemini|copilot|cursor)\b""")


class Part(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def label(self) -> str: ...

    def add(self, text: str) -> str: ...

    def remove(self, text: str, before: str) -> str:
        """`before` is the file as it was before the first install: what it already held is the person's."""


class RuleBlock(NamedTuple):
    path: Path
    block: str = ""
    opening: str = ""  # for a new file, which may displace something that the agent loaded until now
    label: str = "rule"

    def add(self, text: str) -> str:
        self.remove(text, "")
        return block.put(text or self.opening, self.block)

    def remove(self, text: str, before: str) -> str:
        try:
            return block.take(text)
        except ValueError as error:
            raise RefusedError(f"{self.path} was left alone, because {error}. Delete the block by hand.") from None


class Server(NamedTuple):
    """Our entry among the MCP servers. Keys that the person adds to it survive an upgrade."""

    path: Path
    section: str
    settings: Mapping[str, object]
    label: str = "MCP server"

    def add(self, text: str) -> str:
        document = Document(self.path, text)
        if document.get(self.section, commands.NAME) is None:
            document.put((self.section, commands.NAME), dict(self.settings))
        for key, value in self.settings.items():
            present = document.get(self.section, commands.NAME, key)
            both = {**present, **value} if isinstance(present, dict) and isinstance(value, dict) else value
            document.put((self.section, commands.NAME, key), both)
        return document.text

    def remove(self, text: str, before: str) -> str:
        document = Document(self.path, text)
        document.restore((self.section, commands.NAME), Document(self.path, before))
        return document.text

    def launcher(self) -> Path | None:
        """The launcher that the file names now, of whichever home. An entry written by hand names none."""
        document = Document.read(self.path)
        values = [document.get(self.section, commands.NAME, key) for key in ("command", "args")]
        words = [str(word) for value in values for word in (value if isinstance(value, list) else [value])]
        return next((Path(word) for word in words if commands.is_launcher(Path(word))), None)


class Hooks(NamedTuple):
    """Ours is added last and updated in place, because Codex files its trust in a hook under the hook's position."""

    path: Path
    command: str
    timeouts: Mapping[str, int]  # by event, in the agent's own unit
    matchers: Mapping[str, str]  # by event, the tools or causes that it is for. Any other starts no process
    label: str = "hooks"

    def missing(self) -> list[str]:
        """The events that do not run our hook."""
        document = Document.read(self.path)
        return [event for event in self.timeouts if not self.places(document, event)]

    def add(self, text: str) -> str:
        document = Document(self.path, text)
        for event, timeout in self.timeouts.items():
            if places := self.places(document, event):
                document.put((*places[0], "command"), self.command)
            else:
                matcher = {"matcher": self.matchers[event]} if event in self.matchers else {}
                hook = self._wrapped({"type": "command", "command": self.command, "timeout": timeout})
                document.put(("hooks", event, len(document.items("hooks", event))), {**matcher, **hook})
        return document.text

    def _wrapped(self, hook: dict[str, object]) -> dict[str, object]:
        return {"hooks": [hook]}

    def remove(self, text: str, before: str) -> str:
        document, original = Document(self.path, text), Document(self.path, before)
        for event in self.timeouts:
            theirs = [original.get(*keys, "command") for keys in self.places(original, event)]
            for keys in reversed(self.places(document, event)):
                if theirs:
                    document.put((*keys, "command"), theirs.pop())
                else:
                    alone = len(document.get(*keys[:-1])) == 1
                    document.drop(keys[:3] if alone else keys, original)
        return document.text

    @staticmethod
    def places(document: Document, event: str) -> list[Keys]:
        """Where the event runs our hook, from any home."""
        return [
            ("hooks", event, group, "hooks", place)
            for group in range(len(document.items("hooks", event)))
            for place in range(len(document.items("hooks", event, group, "hooks")))
            if _OUR_HOOK.search(str(document.get("hooks", event, group, "hooks", place, "command")))
        ]


class FlatHooks(Hooks):
    """The form of Copilot CLI and Cursor: an event lists its hooks with no groups, and the file needs a version."""

    def add(self, text: str) -> str:
        return super().add(self._version().add(text))

    def remove(self, text: str, before: str) -> str:
        rest = super().remove(text, before)
        return rest if Document(self.path, rest).get("hooks") else self._version().remove(rest, before)

    def _version(self) -> "Default":
        return Default(self.path, ("version",), 1, self.label)

    def _wrapped(self, hook: dict[str, object]) -> dict[str, object]:
        return hook

    @staticmethod
    def places(document: Document, event: str) -> list[Keys]:
        places: list[Keys] = [("hooks", event, place) for place in range(len(document.items("hooks", event)))]
        return [keys for keys in places if _OUR_HOOK.search(str(document.get(*keys, "command")))]


class Listed(NamedTuple):
    """Items in a list that the person also uses."""

    path: Path
    keys: Keys
    items: tuple[str, ...]
    label: str

    def add(self, text: str) -> str:
        document = Document(self.path, text)
        for item in self.items:
            if item not in (present := document.items(*self.keys)):
                document.put((*self.keys, len(present)), item)
        return document.text

    def remove(self, text: str, before: str) -> str:
        document, original = Document(self.path, text), Document(self.path, before)
        for item in self.items:
            if item in (present := document.items(*self.keys)) and item not in original.items(*self.keys):
                document.drop((*self.keys, present.index(item)), original)
        return document.text


class Default(NamedTuple):
    """A setting that is made only if the person has not made it."""

    path: Path
    keys: Keys
    value: str | int
    label: str

    def add(self, text: str) -> str:
        document = Document(self.path, text)
        if document.get(*self.keys) in (None, ""):
            document.put(self.keys, self.value)
        return document.text

    def remove(self, text: str, before: str) -> str:
        document, original = Document(self.path, text), Document(self.path, before)
        if document.get(*self.keys) == self.value:
            document.restore(self.keys, original)
        return document.text


class OwnFile(NamedTuple):
    """A file that is ours from top to bottom. One of the same name that does not mention us is someone else's."""

    path: Path
    text: str
    label: str

    def add(self, text: str) -> str:
        return self.text if commands.NAME in text or not text else text

    def remove(self, text: str, before: str) -> str:
        return "" if commands.NAME in text else text


class Absent(NamedTuple):
    """A part that must not be there, because something else does its job."""

    part: Part

    @property
    def path(self) -> Path:
        return self.part.path

    @property
    def label(self) -> str:
        return f"{self.part.label} not wanted here"

    def add(self, text: str) -> str:
        return self.part.remove(text, "")

    def remove(self, text: str, before: str) -> str:
        return self.part.remove(text, before)


def skills(folder: Path) -> list[OwnFile]:
    return [
        OwnFile(folder / "skills" / file.relative_to(_SKILLS), file.read_text(encoding="utf-8"), "skill")
        for file in sorted(_SKILLS.glob("*/SKILL.md"))
    ]


def template(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")
