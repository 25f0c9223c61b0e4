"""The commands, paths and errors at which each lesson applies, in the form in which the hook looks them up."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterator

from memory_tiered.text import mentions

# With the plus, SQLite looks up the few ids and does not go through the whole tier.
_LESSONS = "SELECT id, text, triggers FROM entries WHERE +tier = 'L2' AND status = 'current' AND kind != 'note'"
_AMONG = "IN (SELECT value FROM json_each(?))"
_WILD = re.compile(r"[*?]")


def update(conn: sqlite3.Connection, entries: Collection[str] | None = None) -> None:
    """For these entries, or for all."""
    ids = () if entries is None else (json.dumps(list(entries)),)
    conn.execute("DELETE FROM index_triggers" + f" WHERE entry {_AMONG}" * len(ids), ids)
    rows = [
        (sort, *_FORMS[sort](trigger), entry_id, is_named)
        for entry_id, text, named in conn.execute(_LESSONS + f" AND id {_AMONG}" * len(ids), ids)
        for sort, trigger, is_named in _triggers(text, json.loads(named))
    ]
    conn.executemany("INSERT OR IGNORE INTO index_triggers VALUES (?, ?, ?, ?, ?)", rows)


def _triggers(text: str, named: list[str]) -> Iterator[tuple[str, str, bool]]:
    """Where a lesson has triggers of its own, what its text mentions is the cure and not the moment."""
    own = [trigger.partition(":")[::2] for trigger in named]
    own = [(sort, trigger) for sort, trigger in own if sort in _FORMS and trigger.strip(" ./~")]
    yield from ((sort, trigger, True) for sort, trigger in own)
    if not own:
        yield from (("command", command, False) for command in mentions.commands(text))
        yield from (("path", path, False) for path in mentions.paths(text))


def _command(trigger: str) -> tuple[str, str]:
    program, *rest = trigger.split()
    return program.rpartition("/")[2], " ".join(rest)


def _path(trigger: str) -> tuple[str, str]:
    """Its last fixed name or else its extension, and a GLOB for any path that ends so or lies below."""
    names = [name for name in trigger.lower().replace("\\", "/").split("/") if name not in ("", ".", "..", "~", "**")]
    fixed = [name for name in names if not _WILD.search(name)]
    word = fixed[-1] if fixed else "." + trigger.lower().rpartition(".")[2]
    return word, "*/" + "/".join(names).replace("[", "[[]") + "/*"


def _error(trigger: str) -> tuple[str, str]:
    """Its longest word. One in a script without spaces has none, and is tried on every error."""
    return max(re.findall("[a-z]+", trigger), key=len, default=""), trigger


_FORMS = {"command": _command, "path": _path, "error": _error}
