"""Projects as documents, and telling which of another machine's projects are ours too. Folders do not travel."""

import subprocess
import uuid
from contextlib import suppress
from itertools import chain, count

from memory_tiered import places
from memory_tiered.hub.tables import Row
from memory_tiered.identity import merging
from memory_tiered.records import projects
from memory_tiered.review import questions
from memory_tiered.review.questions import Doubt
from memory_tiered.storage.store import Store

_GIT_SECONDS = 20


def read(store: Store, key: str) -> Row | None:
    found = store.conn.execute("SELECT key, name, remote, first_commit FROM projects WHERE key = ?", (key,)).fetchone()
    return dict(found) | {"former": projects.former_names(store, found["name"])} if found else None


def note_first_commits(store: Store) -> None:
    """Call it outside a transaction, since it runs git."""
    unknown = "SELECT DISTINCT name, first_commit FROM projects JOIN project_roots ON project = name"
    for name, before in store.conn.execute(f"{unknown} WHERE coalesce(first_commit, '') = ''").fetchall():
        found = next(filter(None, map(_first_commit, projects.roots(store, name))), "")
        if found != before:
            with store.write() as conn:
                conn.execute("UPDATE projects SET first_commit = ? WHERE name = ?", (found, name))


def _first_commit(root: str) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        if places.steps(root):
            command = ["git", "-C", root, "rev-list", "--first-parent", "--max-parents=0", "HEAD"]
            return subprocess.run(command, capture_output=True, text=True, timeout=_GIT_SECONDS).stdout.strip()
    return ""


def give_keys(store: Store) -> None:
    """A project that has no key is new here. It may be another machine's, which came before its folder was known."""
    for (name,) in store.conn.execute("SELECT name FROM projects WHERE key IS NULL ORDER BY name").fetchall():
        new = _row(store, name)
        elsewhere = [row for row in _every(store) if row["key"] and not projects.roots(store, row["name"])]
        if same := next((row for row in elsewhere if _is_same_repository(new, row)), None):
            merging.merge(store, name, same["name"])
            continue
        store.conn.execute("UPDATE projects SET key = ? WHERE name = ?", (uuid.uuid4().hex, name))
        for other in elsewhere:
            _ask_if_alike(store, new, other)


def merged(ours: Row, theirs: Row) -> Row:
    return theirs | {"former": sorted({*ours["former"], *theirs["former"]})}


def write(store: Store, theirs: Row, machine: str) -> None:
    """Make one project of all that are this one, under the hub's name."""
    conn, name = store.conn, theirs["name"]
    same = [row["name"] for row in _every(store) if _is_same(row, theirs)]
    holder = next((row for row in _every(store) if row["name"].casefold() == name.casefold()), None)
    displaced = holder if holder and holder["name"] not in same else None
    if displaced:
        displaced["name"] = _move_aside(store, displaced["name"], machine)
    conn.execute("DELETE FROM former_names WHERE name = ?", (name,))
    conn.execute("INSERT OR IGNORE INTO projects (name) VALUES (?)", (name,))
    for old in same:
        if old != name:
            merging.merge(store, old, name)
    conn.execute(
        "UPDATE projects SET key = :key, remote = coalesce(:remote, remote),"
        " first_commit = coalesce(nullif(:first_commit, ''), first_commit, :first_commit) WHERE name = :name",
        theirs,
    )
    for former in theirs["former"]:
        if not conn.execute("SELECT 1 FROM projects WHERE name = ? COLLATE NOCASE", (former,)).fetchone():
            conn.execute("INSERT OR IGNORE INTO former_names VALUES (?, ?)", (former, name))
    if displaced:
        _ask_if_alike(store, displaced, theirs)


def delete(store: Store, key: str) -> None:
    """One that is in use here stays."""
    in_use = "SELECT project FROM entries WHERE project NOTNULL UNION ALL SELECT project FROM project_roots"
    store.conn.execute(f"DELETE FROM projects WHERE key = ? AND name NOT IN ({in_use})", (key,))


def _every(store: Store) -> list[Row]:
    return [dict(row) for row in store.conn.execute("SELECT * FROM projects ORDER BY name")]


def _row(store: Store, name: str) -> Row:
    return dict(store.conn.execute("SELECT * FROM projects WHERE name = ?", (name,)).fetchone())


def _is_same(ours: Row, theirs: Row) -> bool:
    if ours["key"] == theirs["key"] or (
        ours["remote"] and ours["remote"].casefold() == (theirs["remote"] or "").casefold()
    ):
        return True
    if ours["key"]:
        return ours["name"] in theirs["former"] and not _has_other_remote(ours, theirs)
    # A project that is known only by name belongs to the first repository of that name.
    is_bare = ours["first_commit"] is None or theirs["first_commit"] is None
    is_named = ours["name"].casefold() in map(str.casefold, [theirs["name"], *theirs["former"]])
    return _is_same_repository(ours, theirs) or (is_bare and is_named and not _has_other_remote(ours, theirs))


def _has_other_remote(ours: Row, theirs: Row) -> bool:
    return bool(ours["remote"] and theirs["remote"] and ours["remote"] != theirs["remote"])


def _is_same_repository(ours: Row, theirs: Row) -> bool:
    """Two repositories from one template share their first commit, and then have different remotes."""
    return (
        bool(ours["first_commit"])
        and ours["first_commit"] == theirs["first_commit"]
        and not _has_other_remote(ours, theirs)
    )


def _move_aside(store: Store, name: str, machine: str) -> str:
    """The last part stays, so that a pattern in `sealed` or `exclude` goes on covering it."""
    choices = chain([f"{machine}/{name}"], (f"{machine}-{number}/{name}" for number in count(2)))
    free = next(each for each in choices if not projects.by_name(store, each))
    merging.rename(store, name, free)
    return free


def _ask_if_alike(store: Store, ours: Row, theirs: Row) -> None:
    last_parts = {row["name"].rpartition("/")[2].casefold() for row in (ours, theirs)}
    # The question names both, and only the seal of the first would cover it.
    may_ask = projects.may_leave(store, ours["name"]) and projects.may_leave(store, theirs["name"])
    if len(last_parts) == 1 and may_ask and not _has_other_remote(ours, theirs):
        questions.file(
            store, Doubt("same_project", project=ours["name"], detail={"with": theirs["name"]}, priority=0.9)
        )
