"""The lessons whose trigger a tool call is. Nearly every call has none, and learns so from one look at an index."""

import sqlite3
from collections.abc import Iterator

from memory_app.hook.tool_call import ToolUse
from memory_query.store import since_format_2

# A command or a path that more lessons mention is part of the furniture: it does not say which of them is needed.
_MOST_MENTIONS = 2
_MOST_WORDS = 400  # that are looked up
_CLOSE_ERROR = 4  # words; a shorter stretch of an error could be another trouble in another project
# What these programs are given or print is looked at, and neither run nor suffered.
_LOOKERS = {"cat", "echo", "grep", "rg", "sed", "head", "tail", "nl", "less", "which", "type", "man", "printf", "ls"}
_RUNNERS = {"run", "exec", "-m", "npx", "bunx", "uvx"}  # the next word is a program too

_FOUND = """SELECT entry, sort, word, pattern, named FROM index_triggers
            WHERE sort = ?1 AND word IN (SELECT value FROM json_each(?2)) AND {} LIMIT 500"""
_LESSON = """SELECT id, version, text, flagged, project, kind, pinned, evidence_count, sealed
             FROM reaching WHERE id = ?"""


def found(conn: sqlite3.Connection, call: ToolUse) -> list[sqlite3.Row]:
    """The triggers that the call meets, in any project."""
    return [*_errors(conn, call), *_commands(conn, call.steps), *_paths(conn, call)]


def has_signature(conn: sqlite3.Connection, entry: str) -> bool:
    return bool(since_format_2(conn, "SELECT 1 FROM index_triggers WHERE entry = ? AND sort = 'error'", entry))


def lessons(conn: sqlite3.Connection, met: list[sqlite3.Row], here: str | None) -> Iterator[tuple[str, sqlite3.Row]]:
    """The sort of each trigger that holds here, with its lesson. The surest come first."""
    rows = {entry: conn.execute(_LESSON, (entry,)).fetchone() for entry in {trigger["entry"] for trigger in met}}
    run = {trigger["entry"] for trigger in met if trigger["sort"] == "command"}
    held = [each for each in met if rows[each["entry"]] and _holds(each, rows[each["entry"]], here, run)]

    def order(trigger: sqlite3.Row) -> tuple[int, ...]:
        lesson, words = rows[trigger["entry"]], len(trigger["pattern"].split())
        return trigger["sort"] == "error", trigger["named"], lesson["pinned"], words, lesson["evidence_count"]

    for trigger in sorted(held, key=order, reverse=True):
        sharing = {each["entry"] for each in held if each[1:4] == trigger[1:4]}
        if trigger["named"] or len(sharing) <= _MOST_MENTIONS:
            yield trigger["sort"], rows[trigger["entry"]]


def _holds(trigger: sqlite3.Row, lesson: sqlite3.Row, here: str | None, run: set[str]) -> bool:
    """`run` holds the lessons whose command the call ran."""
    if lesson["project"] in (None, here):
        return True
    is_close = len(trigger["pattern"].split()) >= _CLOSE_ERROR or lesson["id"] in run
    return trigger["sort"] == "error" and lesson["kind"] == "fix" and is_close and not lesson["sealed"]


def _look_up(conn: sqlite3.Connection, sort: str, words: list[str], test: str, *text: str) -> list[sqlite3.Row]:
    plain = [word for word in dict.fromkeys(words) if word.isprintable() and '"' not in word and "\\" not in word]
    listed = "[" + ",".join(f'"{word}"' for word in plain[:_MOST_WORDS]) + "]"
    return since_format_2(conn, _FOUND.format(test), sort, listed, *text) if plain else []


def _errors(conn: sqlite3.Connection, call: ToolUse) -> list[sqlite3.Row]:
    if not call.output or (not call.failed and all(step[0] in _LOOKERS or step[0] == "cd" for step in call.steps)):
        return []
    text = call.output.lower()
    words = "".join(character if "a" <= character <= "z" else " " for character in text).split()
    return _look_up(conn, "error", ["", *words], "instr(?3, pattern)", text)


def _commands(conn: sqlite3.Connection, steps: list[list[str]]) -> list[sqlite3.Row]:
    wrapped = [step[at + 1 :] for step in steps for at, word in enumerate(step[:-1][:4]) if word in _RUNNERS]
    rows = _look_up(conn, "command", [step[0] for step in steps + wrapped], "1")
    return [row for row in rows if any(_runs(step, row) for step in steps + wrapped)]


def _runs(step: list[str], trigger: sqlite3.Row) -> bool:
    program, *arguments = step
    wanted = trigger["pattern"].split()
    if program != trigger["word"]:
        return False
    if trigger["named"]:
        rest = (argument.partition("=")[0].removeprefix("./") for argument in arguments)
        return all(word.partition("=")[0].removeprefix("./") in rest for word in wanted)  # in this order
    plain = [word for word in arguments if not word.startswith("-")]
    return program not in _LOOKERS and plain[: len(wanted)] == wanted[: max(len(plain), 1)]


def _paths(conn: sqlite3.Connection, call: ToolUse) -> Iterator[sqlite3.Row]:
    """A mention of the working folder, or of one above it, says nothing of any one file."""
    above = call.folder.split("/")
    for path in call.paths:
        names = path.strip("/").split("/")
        rows = _look_up(conn, "path", [*names, "." + names[-1].rpartition(".")[2]], "?3 GLOB pattern", path)
        yield from (row for row in rows if row["named"] or row["word"] not in above)
