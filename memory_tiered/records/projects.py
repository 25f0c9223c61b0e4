"""Projects in the store: one for each repository."""

import os
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Literal

from memory_query.store import EXPECTING, since_format_2
from memory_tiered import places
from memory_tiered.places import Place
from memory_tiered.records import exposure, vault
from memory_tiered.records.entries import NOTE, Entry
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.cleaning import clean, one_line

NO_STEP = "none"  # a checkout with no commit yet


def names(store: Store) -> list[str]:
    return [row[0] for row in store.conn.execute("SELECT name FROM projects ORDER BY name")]


def roots(store: Store, project: str) -> list[str]:
    rows = store.conn.execute("SELECT path FROM project_roots WHERE project = ? ORDER BY path", (project,))
    return [row[0] for row in rows]


def remote(store: Store, project: str) -> str | None:
    row = store.conn.execute("SELECT remote FROM projects WHERE name = ?", (project,)).fetchone()
    return row[0] if row else None


def is_sealed(store: Store, project: str | None) -> bool:
    return bool(store.conn.execute("SELECT 1 FROM projects WHERE name = ? AND sealed", (project,)).fetchone())


def may_leave(store: Store, project: str | None, folder: str | None = None) -> bool:
    """Whether text from there may leave the machine. A project may be sealed or excluded after it was harvested."""
    patterns = (*store.config.sealed, *store.config.exclude)  # a search does not copy a new seal into the store
    folders = [*filter(None, [folder]), *(roots(store, project) if project and patterns else ())]
    return not is_sealed(store, project) and not covers(store, patterns, folders, project)


def may_send(store: Store, entry: Entry, to: Literal["model", "hub"]) -> bool:
    """Whether an entry may go to the hub, or to a model: a backend, the agent that runs `learn`, or an endpoint."""
    if entry.kind == NOTE and (to not in store.config.share_notes or _is_in_excluded_note(store, entry)):
        return False
    return may_leave(store, entry.project) and not exposure.holds_one(store, entry.id)


def _is_in_excluded_note(store: Store, entry: Entry) -> bool:
    """The next night ends such an entry, which then has no note to show where it came from."""
    notes = store.conn.execute("SELECT path, name, about FROM note_statements WHERE entry = ?", (entry.id,)).fetchall()
    cover = NoteCover(store, store.config.exclude)
    return any(cover.over(*note) for note in notes) if notes else bool(cover.patterns) and entry.status != "current"


class NoteCover:
    """Which of the person's own notes some patterns cover. It asks the disk once for each folder."""

    def __init__(self, store: Store, patterns: tuple[str, ...]) -> None:
        self.store, self.patterns = store, patterns
        self._matches = places.matcher(patterns)
        self._folders: dict[tuple[str, str, str], str | None] = {}

    def over(self, path: str, name: str, about: str) -> str | None:
        """The project that its properties name, a folder above it, or the file itself."""
        if not self.patterns:
            return None
        file = places.normal(path) if os.path.islink(path) else path
        key = (file.rpartition("/")[0], name.rpartition("/")[0], about)
        if key not in self._folders:
            self._folders[key] = self._over_folder(*key)
        return self._folders[key] or (file if self._matches(file) or self._matches(path) else None)

    def _over_folder(self, folder: str, name: str, about: str) -> str | None:
        if about and not is_path(about) and is_covered(self.store, self.patterns, None, None, about):
            return about
        real = places.normal(folder)
        if is_covered(self.store, self.patterns, real, places.locate(real)):
            return real
        # A bare name, or the way to a link, covers the folders from the followed one down.
        for above, called in zip(places.upwards(folder), reversed(name.split("/")), strict=False):
            if places.names_match(self.patterns, called) or self._matches(above):
                return places.normal(above)
        return None


def former_names(store: Store, project: str | None) -> list[str]:
    rows = store.conn.execute("SELECT name FROM former_names WHERE project = ? ORDER BY name", (project,))
    return [row[0] for row in rows]


def add_former_name(store: Store, name: str, project: str) -> None:
    store.conn.execute("INSERT OR REPLACE INTO former_names VALUES (?, ?)", (name, project))


def add_remote(store: Store, address: str, project: str) -> None:
    """A project that has a remote keeps it, and is known by this one too."""
    store.conn.execute("UPDATE projects SET remote = ? WHERE name = ? AND remote IS NULL", (address, project))
    if by_remote(store, address) != project:
        add_former_name(store, address, project)


def covers(store: Store, patterns: Iterable[str], folders: Iterable[str], project: str | None) -> bool:
    """A pattern that names a project goes on covering it under a new name."""
    patterns, folders = tuple(patterns), tuple(folders)
    if not patterns:
        return False
    called = [*filter(None, [project]), *former_names(store, project)]
    if not folders and _is_placed(store, project):  # on another machine, so a folder of that name here is not it
        return any(places.names_match(patterns, name) for name in called)
    if places.covers(patterns, folders, project):
        return True
    # Where only a tool's worktrees are known, the name alone can tell that a pattern means their checkout.
    if all((tree := places.worktree_around(folder)) and not tree.main for folder in folders):
        return any(places.covers(patterns, (), name) for name in called)
    return any(places.names_match(patterns, name) for name in called)


def _is_placed(store: Store, project: str | None) -> bool:
    """Whether some machine of the hub has a folder for it."""
    found = store.conn.execute("SELECT * FROM projects WHERE name = ?", (project,)).fetchone()
    return bool(found) and dict(found).get("first_commit") is not None  # search also reads format 1


def is_path(name: str) -> bool:
    return name in (".", "..") or name.startswith(("/", "~", "./", "../", "\\")) or name[1:3] in (":\\", ":/")


def absolute(path: str) -> str:
    return places.normal(os.path.abspath(path) if path.startswith(".") else path)


def by_name(store: Store, name: str) -> str | None:
    """By its name, or one that it had."""
    row = store.conn.execute("SELECT name FROM projects WHERE name = ? COLLATE NOCASE", (name,)).fetchone()
    return row[0] if row else _formerly(store, name)


def by_remote(store: Store, remote: str | None) -> str | None:
    row = store.conn.execute("SELECT name FROM projects WHERE remote = ? COLLATE NOCASE", (remote,)).fetchone()
    return row[0] if row else _formerly(store, remote)


def _formerly(store: Store, name: str | None) -> str | None:
    row = store.conn.execute("SELECT project FROM former_names WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def find(store: Store, typed: str) -> str | None:
    """By its name, any folder in it, or its remote."""
    if is_path(typed):
        return by_name(store, typed) or store.here(absolute(typed))
    return by_name(store, typed) or by_remote(store, typed)


def ensure_named(store: Store, name: str) -> str:
    """A project known only by name. The first repository of that name takes it over."""
    name = one_line(clean(name))
    with store.write() as conn:
        if known := by_name(store, name):
            return known
        conn.execute("INSERT INTO projects (name) VALUES (?)", (name,))
    return name


def known_at(store: Store, place: Place) -> str | None:
    """The project that the store already has for this place."""
    conn = store.conn
    if known := by_remote(store, place.remote):
        return known
    # A folder that is gone may have been a subfolder of a repository; one on the disk speaks for itself.
    above = [] if place.on_disk else places.upwards(place.roots[0])
    for path in dict.fromkeys([*place.roots, *above]):
        row = conn.execute("SELECT * FROM project_roots JOIN projects ON name = project WHERE path = ?", (path,))
        root = row.fetchone()
        if root and (path in place.roots or not (root["guessed"] or (place.remote and root["remote"]))):
            return str(root["name"])
    if place.on_disk:
        return _moved_to(store, place.roots[0])
    expecting = since_format_2(conn, EXPECTING, place.roots[0])
    return expecting[0]["name"] if len(expecting) == 1 and not (place.remote and expecting[0]["remote"]) else None


def linked_above(store: Store, folder: str) -> str | None:
    """The project of a folder outside any repository. Only `projects link` gives it one."""
    for path in places.upwards(folder):
        row = store.conn.execute("SELECT project FROM project_roots WHERE path = ? AND NOT guessed", (path,)).fetchone()
        if row and os.path.isdir(path):
            return str(row[0])
    return None


def note_last_steps(store: Store, roots: Iterable[str]) -> None:
    """By its last step a checkout is known in another folder, even if it has no remote."""
    for root in roots:
        if os.path.isdir(f"{root}/.git"):
            steps = places.steps(root)
            store.set_state(_step_key(root), hashed(steps[-1]) if steps else NO_STEP)


def last_steps(store: Store, project: str) -> dict[str, str]:
    """For each root that was seen on this disk."""
    return {root: step for root in roots(store, project) if (step := store.state(_step_key(root)))}


def _step_key(root: str) -> str:
    return f"step.{hashed(root)}"


def _moved_to(store: Store, root: str) -> str | None:
    """A checkout that is still in its place was copied and not moved, perhaps as a template."""
    taken = set(map(hashed, places.steps(root)))
    rows = store.conn.execute("SELECT path, project FROM project_roots").fetchall() if taken else []
    found = {path: project for path, project in rows if store.state(_step_key(path)) in taken}
    is_sure = len(set(found.values())) == 1 and not any(os.path.exists(f"{path}/.git") for path in found)
    return str(found.popitem()[1]) if is_sure else None


def is_wanted(store: Store, folder: str | None, place: Place | None, name: str | None = None) -> bool:
    """Whether `include` and `exclude` let in work that was done in `folder`, which lies in the repository `place`."""
    is_included = is_covered(store, store.config.include, folder, place, name)
    return is_included and not is_covered(store, store.config.exclude, folder, place, name)


def is_covered(
    store: Store, patterns: Iterable[str], folder: str | None, place: Place | None, name: str | None = None
) -> bool:
    folders = [folder] if folder else []
    if place:
        known = known_at(store, place)
        folders += [*place.roots, *(roots(store, known) if known else ())]
        name = known or places.repository_name(place.roots[0])
    elif known := linked_above(store, folder) if folder else name and find(store, name):
        folders, name = [*folders, *roots(store, known)], known
    return covers(store, patterns, folders, name)


def ensure(store: Store, place: Place) -> str:
    """The project of a place, made if it is new."""
    with store.write():
        name = known_at(store, place) or ensure_named(store, _free_name(store, place))
        for root in () if place.guessed else place.roots:
            _absorb_inside(store, root, name)
        add_place(store, place, name)
    return name


def add_place(store: Store, place: Place, project: str) -> None:
    with store.write() as conn:
        conn.execute("UPDATE projects SET remote = ? WHERE name = ? AND remote IS NULL", (place.remote, project))
        conn.executemany(
            "INSERT INTO project_roots VALUES (?1, ?2, ?3)"
            " ON CONFLICT (path) DO UPDATE SET project = ?2, guessed = guessed AND ?3",
            [(root, project, place.guessed) for root in place.roots],
        )
        expect_worktrees(store, project, place.roots)
        note_last_steps(store, place.roots if place.on_disk else ())


def expect_worktrees(store: Store, project: str, roots: Iterable[str]) -> None:
    """A tool puts the next worktree beside the last, and that one belongs to the project before it is harvested."""
    rows = [(tree.siblings, project) for root in roots if (tree := places.worktree_around(root)) and tree.root == root]
    store.conn.executemany("INSERT OR IGNORE INTO project_globs VALUES (?, ?)", rows)


def _free_name(store: Store, place: Place) -> str:
    def is_taken(name: str) -> bool:
        known = by_name(store, name)
        return bool(known and (roots(store, known) or _is_placed(store, known)))

    return next(name for name in _names_for(place) if not is_taken(name))


def _names_for(place: Place) -> Iterator[str]:
    parts = [part for part in place.roots[0].split("/") if part] or ["root"]
    yield places.repository_name(place.roots[0]) or parts[-1]
    if place.remote:
        yield "/".join(place.remote.split("/")[-2:])
    yield "/".join(parts[-2:])
    yield from (f"{parts[-1]}-{number}" for number in count(2))


def _absorb_inside(store: Store, root: str, project: str) -> None:
    """A vanished subfolder that was harvested before its repository turns out not to be a project."""
    rows = store.conn.execute(
        "SELECT path, project FROM project_roots JOIN projects ON name = project"
        " WHERE substr(path || '/', 1, length(?1) + 1) = ?1 || '/' AND project != ?2"
        " AND remote IS NULL AND NOT sealed",
        (root, project),
    ).fetchall()
    for path, other in rows:
        if path == root or not os.path.exists(f"{path}/.git"):
            hand_over(store, other, project)
            # A name such as "src" or "web" is better left free for a repository.
            store.conn.execute("DELETE FROM former_names WHERE name = ?", (other,))


def hand_over(store: Store, old: str, new: str) -> None:
    """Give one project all that another has, and remove that one. The caller answers for its seal."""
    with store.write() as conn:
        for (entry_id,) in conn.execute("SELECT id FROM entries WHERE project = ?", (old,)).fetchall():
            move(store, entry_id, new)
        for table in ("versions", "project_roots", "project_globs", "former_names", "questions"):
            conn.execute(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", (new, old))
        vault.move_project_page(store, old, new)
        conn.execute(
            "UPDATE projects SET (key, first_commit) = (SELECT coalesce(projects.key, o.key),"
            " coalesce(projects.first_commit, o.first_commit) FROM projects o WHERE o.name = ?) WHERE name = ?",
            (old, new),
        )
        conn.execute("DELETE FROM projects WHERE name = ?", (old,))
        add_former_name(store, old, new)


def move(store: Store, entry_id: str, project: str | None) -> None:
    """File an entry, with its past, under another project. What it says is unchanged, so this is no version."""
    with store.write() as conn:
        conn.execute("UPDATE entries SET project = ? WHERE id = ?", (project, entry_id))
        conn.execute("UPDATE versions SET project = ? WHERE entry = ?", (project, entry_id))
        store.touch(entry_id)
        for (turn_id,) in conn.execute("SELECT id FROM turns WHERE entry = ?", (entry_id,)).fetchall():
            store.touch_turn(turn_id)
