"""The `memory_query` command: parse, call, print."""

from __future__ import annotations

import _sqlite3 as sqlite3
import os
import sys
from collections.abc import Callable

from memory_query import render, store
from memory_query.search import search

_FILTERS = "--tier --project --agent --since --as-of --limit"
_TAKES = {"--tier": "L1, L2 or L3", "--limit": "a whole number, 1 or more"}
_COMMANDS = {"search": _FILTERS, "show": "", "principles": "", "recent": "--project --limit", "primer": "--project"}
_WORDS = {"search": range(1, sys.maxsize), "show": range(1, 2)}  # how many a command takes, if any
_NAMED = f"SELECT max(name), name AS project FROM projects WHERE name = :name COLLATE NOCASE AND {store.VISIBLE}"
_NOTHING = {"search": "No hits. Try other or fewer words.", "principles": "No principles yet."}


class UsageError(Exception):
    """The command line makes no sense."""


def main(argv: list[str] | None = None, connect: Callable[[str], sqlite3.Connection] = store.connect) -> int:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        # Under a locale that is not UTF-8, Python leaves the bytes that it cannot decode as surrogates.
        given = [word.encode(errors="surrogateescape").decode(errors="replace") for word in sys.argv[1:]]
        words, options = _parse(given if argv is None else argv)
        print("".join(line + "\n" for line in _run(words, options, connect)), end="", flush=True)
    except (UsageError, store.QueryError) as error:
        print(f"memory_query: {render.one_line(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
    except KeyboardInterrupt:
        return 130
    return 0


def _parse(argv: list[str]) -> tuple[list[str], dict[str, str]]:
    words: list[str] = []
    options, rest = {}, iter(argv)
    for word in rest:
        name, equals, value = word.partition("=")
        if word == "--":
            words += rest
        elif word in ("--json", "--help", "-h"):
            options["--help" if word == "-h" else word] = ""
        elif name in (*_FILTERS.split(), "--db"):
            options[name] = _checked(name, value if equals else next(rest, ""))
        elif word.startswith("--") and len(word.split()) == 1:
            raise UsageError(f"Unknown option {word}. To search for it, put -- before it. See --help.")
        else:
            words.append(word)
    fits = words and words[0] in _COMMANDS and len(words) - 1 in _WORDS.get(words[0], [0])
    if "--help" not in options and not (fits and options.keys() <= {*_COMMANDS[words[0]].split(), "--json", "--db"}):
        raise UsageError(f"Give one of {', '.join(_COMMANDS)}, with only what it takes. See --help.")
    return words, options


def _checked(name: str, value: str) -> str:
    if name in ("--since", "--as-of"):
        from datetime import date  # slow to import

        try:
            return date.fromisoformat(value.partition("T")[0]).isoformat()
        except ValueError:
            raise UsageError(f"{name} takes a date, as YYYY-MM-DD.") from None
    fits = {"--tier": value.upper() in ("L1", "L2", "L3"), "--limit": value.isdecimal() and 0 < float(value) < 1e9}
    if not fits.get(name, value):
        raise UsageError(f"{name} takes {_TAKES.get(name, 'a name')}.")
    return value.upper() if name == "--tier" else value


def _run(words: list[str], options: dict[str, str], connect: Callable[[str], sqlite3.Connection]) -> list[str]:
    if "--help" in options:
        with open(os.path.join(os.path.dirname(__file__), "usage.txt"), encoding="utf-8") as file:
            return file.read().splitlines()
    conn = connect(path := options.get("--db") or store.default_path())
    try:
        conn.execute("BEGIN")  # one view of the store, whatever a writer does meanwhile
        found, lines = _answer(conn, words[0], " ".join(words[1:]), options)
    except sqlite3.Error as error:
        raise store.explain(error, path) from None
    finally:
        conn.close()
    if not found:
        print(_NOTHING.get(words[0], "Nothing here yet."), file=sys.stderr)
    if "--json" not in options:
        return lines
    import json  # slow to import, and most searches print plain text

    return [json.dumps(found, ensure_ascii=False)]


def _answer(conn: sqlite3.Connection, command: str, text: str, options: dict[str, str]) -> tuple[object, list[str]]:
    """What was found, and its plain text."""
    here, project = store.project_at(conn, os.curdir), store.project_meant(conn, options.get("--project"))
    limit = int(options.get("--limit", 0))
    filters = {name[2:].replace("-", "_"): options.get(name) for name in ("--tier", "--agent", "--since", "--as-of")}
    hits = search(conn, text, here=here, limit=limit or 10, project=project, **filters) if command == "search" else []
    if command == "search" and "--json" not in options:
        return hits, render.hit_lines(hits, None if limit else render.BUDGET)
    from memory_query import primer, records  # a plain search is the one that must be fast

    if command == "show":
        return (entry := records.show(conn, text, here)), records.entry_lines(entry)
    if command == "principles":
        return (found := records.principles(conn, here)), records.principle_lines(found)
    if command == "recent":
        return (found := records.recent(conn, here, project, limit)), records.session_lines(found)
    if command == "primer":
        rows = primer.lines(conn, conn.execute(_NAMED, {"name": project or here, "here": here}).fetchone()[0] or "")
        found = [{**records.record(conn, row["entry"]), "line": row["line"]} for row in rows if row["entry"]]
        return found, [row["line"] for row in rows]
    return [records.record(conn, hit.id, hit.row["version"]) for hit in hits], []
