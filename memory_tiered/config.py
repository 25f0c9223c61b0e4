"""Where things live, and what config.yaml says."""

import difflib
import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memory_tiered import patterns, query_entry
from memory_tiered.errors import ConfigError, RefusedError
from memory_tiered.files import read_text
from memory_tiered.words import LANGUAGES

AGENTS = ("claude", "codex", "hermes", "gemini", "opencode", "copilot", "cursor", "antigravity")
SOURCE_AGENTS = (*AGENTS, "openclaw", "pi", "inbox")  # these are harvested, and not installed
AGENT_BACKENDS = ("claude", "codex", "hermes", "gemini", "opencode")
BACKENDS = ("none", "auto", *AGENT_BACKENDS, "openai", "command")
FEWEST_CHARACTERS_PER_CALL = 8000
DEFAULT_SCHEDULE = {"harvest": "02:00", "promote": "03:00", "sync": "03:10", "distill": "04:00"}


@dataclass(frozen=True)
class SourceConfig:
    agent: str
    path: Path


@dataclass(frozen=True)
class ModelConfig:
    backend: str = "none"
    name: str = ""
    base_url: str = ""
    api_key_env: str = ""
    command: tuple[str, ...] = ()
    main_agent: str = ""  # with `auto`: it merges lessons and writes principles, and `name` is its model
    main_also_reads: tuple[str, ...] = ()  # with `auto`: the agents whose sessions go to the main one
    max_characters_per_call: int = 80_000
    max_calls_per_night: int = 40
    max_minutes_per_night: int = 60
    timeout_seconds: int = 300
    parallel_calls: int = 2

    @property
    def main_backend(self) -> str:
        return self.main_agent if self.backend == "auto" else self.backend


@dataclass(frozen=True)
class MeaningConfig:
    """The model that embeds, or the one that reranks."""

    backend: str = "none"
    name: str = ""
    base_url: str = ""
    api_key_env: str = ""
    timeout_seconds: int = 10

    @property
    def is_on(self) -> bool:
        return self.backend != "none"

    @property
    def is_remote(self) -> bool:
        return self.backend == "endpoint"


@dataclass(frozen=True)
class Config:
    home: Path
    db: Path
    vault: Path
    language: str | None = None  # None: whichever the person writes in
    include: tuple[str, ...] = ("*",)
    exclude: tuple[str, ...] = ()
    sealed: tuple[str, ...] = ()
    sources: tuple[SourceConfig, ...] = ()
    schedule: Mapping[str, str] = field(default_factory=DEFAULT_SCHEDULE.copy)
    model: ModelConfig = ModelConfig()
    embeddings: MeaningConfig = MeaningConfig()
    reranker: MeaningConfig = MeaningConfig()
    hermes_shared_chats: bool = False
    hub_auto_sync: bool = True
    hub_lends_sessions: bool = False
    seal_stamp: str = field(default="", compare=False)  # of the file that this was read from
    primer: int = 2500  # characters; 0 is off
    notes: tuple[Path, ...] = ()  # folders of the person's own notes
    share_notes: tuple[str, ...] = ()  # "model", "hub" or both

    @property
    def key_variables(self) -> list[str]:
        """The names of the environment variables in which the person keeps keys for us."""
        names = (section.api_key_env for section in (self.model, self.embeddings, self.reranker))
        return list(dict.fromkeys(filter(None, names)))

    @property
    def file(self) -> Path:
        return self.home / "config.yaml"

    @property
    def inbox(self) -> Path:
        return self.home / "inbox"

    @property
    def backups(self) -> Path:
        return self.home / "backups"

    @property
    def logs(self) -> Path:
        return self.home / "logs"

    @property
    def cache(self) -> Path:
        return self.home / "cache"

    @property
    def launcher(self) -> Path:
        return self.home / "bin" / "memory_query.py"

    @property
    def pause_marker(self) -> Path:
        return self.home / "paused"

    @property
    def hub_link(self) -> Path:
        """It exists while the store has a hub."""
        return self.db.with_name(f"{self.db.name}.hub")

    @property
    def syncs_by_itself(self) -> bool:
        return self.hub_auto_sync and self.hub_link.exists() and not self.pause_marker.exists()


def home_folder(home: str | Path | None = None) -> Path:
    return Path(home or os.environ.get("MEMORY_TIERED_HOME") or "~/.memory-tiered").expanduser().absolute()


def load_config(home: str | Path | None = None, db: str | Path | None = None) -> Config:
    """Read the settings. A missing file means the defaults; a faulty one is an error, never a default."""
    # A home named by the caller is complete in itself: the environment's store belongs to another.
    db = db or (None if home else os.environ.get("MEMORY_TIERED_DB"))
    folder = home_folder(home)
    file = folder / "config.yaml"
    stamp = query_entry.seal_stamp(file)  # first, so that an edit made meanwhile does not pass for read
    try:
        settings = read_settings(read_text(file) if file.exists() else "", folder)
    except RefusedError as error:
        raise ConfigError(str(error)) from None
    except ValueError as error:
        raise ConfigError(f"{file}: {error}") from None
    store = Path(db).expanduser().absolute() if db else folder / "memory.db"
    return Config(home=folder, db=store, seal_stamp=stamp, **{"vault": folder / "vault", **settings})


def read_settings(text: str, home: Path) -> dict[str, Any]:
    """The fields of Config that the text sets. A ValueError says what is wrong with it."""
    return _section(_parse(text), "", _readers(home))


def _parse(text: str) -> object:
    """YAML with every scalar left as text, so that `no` and `3:30` mean what they say."""
    if all(line.lstrip()[:1] in ("", "#") for line in text.splitlines()):
        return {}
    # Text pasted from a web page has no-break spaces where YAML needs plain ones.
    text = re.sub(r"(?m)^[ \xa0]+|(?<=:)\xa0", lambda found: " " * len(found[0]), text)
    import yaml  # slow to import, and most homes set nothing

    class Loader(yaml.BaseLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
            names = [key.value for key, _ in node.value]
            for place, (key, value) in enumerate(node.value):
                if key.value in names[:place]:
                    raise ValueError(f"line {key.start_mark.line + 1} sets '{key.value}' again. Keep one.")
                if key.value in patterns.KEYS:
                    _keep_as_typed(value.value if value.id == "sequence" else [value], text)
            return super().construct_mapping(node, deep)

    try:
        return yaml.load(text, Loader) or {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(
            f"line {line} is not valid YAML ({error.problem}). "
            "Indent with spaces, and put 'single quotes' round a value with * or \\ in it."
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise ValueError("it holds control characters or is nested too deeply. Save it as plain text.") from None


def _keep_as_typed(nodes: list[Any], text: str) -> None:
    """YAML joins lines that have no dashes into one, and takes a word after "!" for a tag."""
    for node in nodes:
        if node.id == "scalar" and node.style in (None, ">"):
            typed = text[node.start_mark.index : node.end_mark.index]
            node.value = typed.partition("\n")[2] if node.style else re.sub(r"^&\S+", "", typed)


Reader = Callable[[Any, str], Any]


def _readers(home: Path) -> dict[str, Reader]:
    def path(value: object, name: str) -> Path:
        return home / os.path.expanduser(_text(value, name))

    def folder_of_notes(value: object, name: str) -> Path:
        folder = Path(os.path.normpath(os.path.expanduser(_text(value, name).strip())))
        if not folder.is_absolute():
            raise ValueError(f"each item of '{name}' should be a folder's whole path, such as ~/Obsidian/Main/Dev.")
        return folder

    def source(value: object, name: str) -> SourceConfig:
        found = _section(value, name, {"agent": _one_of(SOURCE_AGENTS), "path": path})
        if len(found) < 2:
            raise ValueError(f"each item of '{name}' needs an agent and a path.")
        return SourceConfig(**found)

    times = dict.fromkeys(DEFAULT_SCHEDULE, _time_of_day)
    return {
        "vault": path,
        "language": _one_of(LANGUAGES),
        **dict.fromkeys(patterns.KEYS, _patterns),
        "sources": _list_of(source),
        "schedule": lambda value, name: DEFAULT_SCHEDULE | _section(value, name, times),
        "model": _model,
        "embeddings": _meaning,
        "reranker": _meaning,
        **dict.fromkeys(("hermes_shared_chats", "hub_auto_sync", "hub_lends_sessions"), _switch),
        "primer": _primer,
        "notes": _list_of(folder_of_notes),
        "share_notes": _list_of(_one_of(("model", "hub"))),
    }


def _model(value: object, name: str) -> ModelConfig:
    readers: dict[str, Reader] = {
        "backend": _one_of(BACKENDS),
        "name": _text,
        "base_url": _text,
        "api_key_env": _text,
        "command": _list_of(_text),
        "main_agent": _one_of(AGENT_BACKENDS),
        "main_also_reads": _list_of(_one_of(SOURCE_AGENTS)),
        "max_characters_per_call": _number_from(FEWEST_CHARACTERS_PER_CALL),
        "max_calls_per_night": _number_from(0),
        "max_minutes_per_night": _number_from(1),
        "timeout_seconds": _number_from(1),
        "parallel_calls": _number_from(1),
    }
    model = ModelConfig(**_section(value, name, readers))
    needed = {"command": "command", "openai": "base_url", "auto": "main_agent"}.get(model.backend)
    if needed and not getattr(model, needed):
        raise ValueError(f"the {model.backend} backend needs 'model.{needed}'. Add it.")
    return model


def _meaning(value: object, name: str) -> MeaningConfig:
    readers: dict[str, Reader] = {
        "backend": _one_of(("none", "local", "endpoint")),
        "name": _text,
        "base_url": _text,
        "api_key_env": _text,
        "timeout_seconds": _number_from(1),
    }
    section = MeaningConfig(**_section(value, name, readers))
    if section.is_remote and not (section.base_url and section.name):
        raise ValueError(f"an endpoint needs '{name}.base_url' and '{name}.name'. Add them.")
    return section


def _section(value: object, name: str, readers: Mapping[str, Reader]) -> dict[str, Any]:
    if not isinstance(value, dict):
        subject = f"'{name}'" if name else "the file"
        raise ValueError(f"{subject} should hold 'key: value' lines, with a space after each colon.")
    prefix = f"{name}." if name else ""
    for key in value:
        if key not in readers:
            raise ValueError(f"unknown key '{prefix}{key}'. {_suggest(key, readers)}")
    return {key: readers[key](item, prefix + key) for key, item in value.items() if item not in ("", "~", "null")}


def _suggest(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(known)}."


def _text(value: object, name: str) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError(f"'{name}' should be one piece of text.")
    if value.startswith(("“", "”", "‘", "«")):
        # YAML would keep them, and a pattern that silently matches nothing seals nothing.
        raise ValueError(f"'{name}' is in curly quotes. Type straight ones.")
    return value


def _list_of(read: Reader) -> Reader:
    return lambda value, name: tuple(read(item, name) for item in (value if isinstance(value, list) else [value]))


def _patterns(value: object, name: str) -> tuple[str, ...]:
    items = _list_of(_text)(value, name)
    return tuple(dict.fromkeys(pattern for item in items for pattern in patterns.read(item, name)))


def _one_of(choices: tuple[str, ...]) -> Reader:
    def read(value: object, name: str) -> str:
        word = _text(value, name).strip().lower()
        if word not in choices:
            raise ValueError(f"'{name}' cannot be {word[:20]!r}. {_suggest(word, choices)}")
        return word

    return read


def _switch(value: object, name: str) -> bool:
    return _one_of(("true", "yes", "on", "false", "no", "off"))(value, name) in ("true", "yes", "on")


def _primer(value: object, name: str) -> int:
    if _text(value, name).strip()[:1].isalpha():
        return Config.primer if _switch(value, name) else 0
    return int(_number_from(0)(value, name))


def _number_from(least: int) -> Reader:
    def read(value: object, name: str) -> int:
        digits = _text(value, name).strip()
        if not re.fullmatch(r"\d{1,12}", digits) or int(digits) < least:
            raise ValueError(f"'{name}' should be a whole number, {least} or more.")
        return int(digits)

    return read


def _time_of_day(value: object, name: str) -> str:
    found = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", _text(value, name).strip())
    if not found:
        raise ValueError(f"'{name}' should be a 24-hour time, such as \"02:00\".")
    return f"{int(found[1]):02}:{found[2]}"
