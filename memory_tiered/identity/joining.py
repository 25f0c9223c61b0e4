"""Finding the projects that are one repository, and joining them. Where the signs leave a doubt, they stay apart."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

from memory_tiered import places
from memory_tiered.identity import merging
from memory_tiered.records import projects
from memory_tiered.storage.store import Store, hashed

# Names that unrelated repositories give their folders and files.
_STOCK = frozenset(
    """__init__ admin agents api app application auth backend base build cargo changelog claude cli client common
    compose conf config conftest constants controller core database db demo docker dockerfile docs env error errors
    frontend gitignore global globals handler handlers health helpers home index layout lib license logger login main
    makefile manage middleware mod model models my package page project pyproject readme repo requirements route
    router routes schema schemas server service services settings setup site spec src store style styles test tests
    tsconfig types ui urls user users util utils views web website
    """.split()  # noqa: SIM905
)
_FROM_HOME = re.compile(r"(?:[A-Za-z]:)?/(?:home|Users)/(.+/.+/.+)")


@dataclass(eq=False)
class _Repository:
    """What the store knows of one project."""

    name: str
    sealed: bool
    roots: list[str]
    sessions: int = 0
    files: set[str] = field(default_factory=set)
    remote: str | None = None  # a mark, as are the checkouts
    checkouts: set[str] = field(default_factory=set)

    @cached_property
    def labels(self) -> set[str]:
        """What its folders call it."""
        return {places.repository_name(root).casefold() for root in self.roots}

    @cached_property
    def marks(self) -> set[str]:
        return {hashed(root) for root in self.roots}

    @cached_property
    def is_gone(self) -> bool:
        return not any(os.path.exists(f"{root}/.git") for root in self.roots)

    @cached_property
    def is_worktrees(self) -> bool:
        """Whether its main checkout is unknown."""
        return all(map(places.worktree_around, self.roots))

    @cached_property
    def from_home(self) -> set[str]:
        return {found[1] for root in self.roots if (found := _FROM_HOME.fullmatch(root))}

    @cached_property
    def own_files(self) -> set[str]:
        return set(filter(is_telling, self.files))


def note(store: Store, entry_id: str, kind: str, values: Iterable[str]) -> None:
    """Keep what a session showed of its repository. Only its last remote counts."""
    if rows := [(entry_id, kind, hashed(value)) for value in values]:
        with store.write() as conn:
            if kind == "remote":
                conn.execute("DELETE FROM project_clues WHERE entry = ? AND kind = ?", (entry_id, kind))
            conn.executemany("INSERT OR IGNORE INTO project_clues VALUES (?, ?, ?)", rows)


def join_all(store: Store) -> int:
    """Returns the number of projects that were joined to another."""
    joined = 0
    while True:
        with store.write():
            known = _repositories(store)
            if not (pair := _next_pair(known)):
                for each in known:
                    _settle(store, each)
                return joined
            kept, other = _by_claim_to_name(*pair)
            merging.merge(store, other.name, kept.name)
        joined += 1


def _repositories(store: Store) -> list[_Repository]:
    roots = defaultdict(list)
    for path, project in store.conn.execute("SELECT path, project FROM project_roots ORDER BY path"):
        roots[project].append(path)
    rows = store.conn.execute("SELECT * FROM projects ORDER BY name").fetchall()
    known = {row["name"]: _Repository(row["name"], row["sealed"], roots[row["name"]]) for row in rows}
    for project, files in store.conn.execute(
        "SELECT project, files FROM sessions JOIN entries ON id = entry WHERE project NOTNULL"
    ):
        known[project].sessions += 1
        known[project].files.update(json.loads(files))
    for project, kind, mark in store.conn.execute(
        "SELECT project, c.kind, mark FROM project_clues c JOIN sessions USING (entry) JOIN entries ON id = entry"
        " WHERE project NOTNULL ORDER BY ended"
    ):
        if kind == "remote":
            known[project].remote = mark
        else:
            known[project].checkouts.add(mark)
    for row in rows:
        if row["remote"]:
            known[row["name"]].remote = hashed(row["remote"])
    return [each for each in known.values() if each.roots and not (each.sealed and _is_part(store, each))]


def _is_part(store: Store, sealed: _Repository) -> bool:
    """A sealed folder that is no repository, or only a part of one, is a project of its own on purpose."""
    is_whole = "SELECT 1 FROM project_roots WHERE project = ? AND NOT guessed"
    return not store.conn.execute(is_whole, (sealed.name,)).fetchone() and not sealed.remote


def _next_pair(known: list[_Repository]) -> tuple[_Repository, _Repository] | None:
    """The surest sign goes first, since each join adds to what is known."""
    pairs = [(a, b) for a, b in _alike(known) if not (a.remote and b.remote and a.remote != b.remote)]
    if sure := next((pair for pair in pairs if _is_shown_by_git(*pair)), None):
        return sure
    signs: list[Callable[[_Repository, _Repository], bool]] = [_is_same_path, _has_same_files, _is_named_by_tool]
    for sign in signs:
        matches = defaultdict(list)
        for stray, other in pairs:
            if stray.is_gone and sign(stray, other):
                matches[stray.name].append((stray, other))
        for found in matches.values():
            if _may_be_one([other for _, other in found], by_name=sign is _is_named_by_tool):
                return found[0]
    return None


def _alike(known: list[_Repository]) -> Iterator[tuple[_Repository, _Repository]]:
    """The pairs worth comparing: they share a mark, or the first word of a name."""
    groups = defaultdict(list)
    for each in known:
        words = {re.split(r"[-_.]", label)[0] for label in each.labels}
        for key in sorted({*words, *each.marks, *each.checkouts, each.remote or each.name}):
            groups[key].append(each)
    return iter(dict.fromkeys(pair for group in groups.values() for pair in permutations(group, 2)))


def _may_be_one(candidates: list[_Repository], by_name: bool) -> bool:
    """Whether a folder that resembles all of these leaves no choice to make."""
    rivals = [each for each in candidates if not (each.is_worktrees if by_name else each.is_gone)]
    return len(rivals) < 2 and len({each.remote for each in candidates if each.remote}) < 2


def _is_shown_by_git(a: _Repository, b: _Repository) -> bool:
    return bool(a.remote and a.remote == b.remote) or (b.is_gone and not a.checkouts.isdisjoint(b.marks))


def _is_same_path(stray: _Repository, other: _Repository) -> bool:
    """One person's ~/code/shop on a Mac and on Linux."""
    return not stray.from_home.isdisjoint(other.from_home)


def _is_named_by_tool(stray: _Repository, other: _Repository) -> bool:
    return stray.is_worktrees and not stray.labels.isdisjoint(other.labels)


def _has_same_files(stray: _Repository, other: _Repository) -> bool:
    """Under the same name, or as `shop-fix` beside `shop`. This is too weak a sign to move a seal."""
    if stray.sealed != other.sealed:
        return False
    labels, shared = stray.labels & other.labels, stray.own_files & other.own_files
    if any(map(_is_coined, labels)) and stray.files <= other.files and not all(map(_has_stock_name, stray.files)):
        return True
    is_beside = any(re.match(rf"{re.escape(root)}[-_.][^/]+$", path) for root in other.roots for path in stray.roots)
    enough = 3 if all(map(_is_stock, labels)) else 2
    smaller = min(len(stray.own_files), len(other.own_files))
    return bool(labels or is_beside) and len(shared) >= max(enough, smaller / 3)


def _is_stock(name: str) -> bool:
    return name in _STOCK or _STOCK.issuperset(re.findall(r"[^\W\d_]+", name))


def _is_coined(name: str) -> bool:
    """Two repositories may well be called `shop`, but hardly `kiwi-ledger`. Such a name needs little more."""
    return len(re.findall(r"[^\W\d_]+", name)) > 1 and not _is_stock(name)


def _has_stock_name(file: str) -> bool:
    return _is_stock(file.casefold().rpartition("/")[2].lstrip(".").partition(".")[0])


def is_telling(file: str) -> bool:
    """Files at the top, in hidden folders or with stock names are alike in all repositories of a kind."""
    return "/" in file and not re.match(r"[./~]|.:", file) and not _has_stock_name(file)


def _by_claim_to_name(a: _Repository, b: _Repository) -> list[_Repository]:
    """First the one whose name stays: one that the person chose, or else that of the main checkout."""

    def weakness(each: _Repository, other: _Repository) -> tuple[bool, bool, bool, bool, int]:
        name = each.name.casefold()
        endings = each.labels | {root.rpartition("/")[2].casefold() for root in each.roots}
        is_automatic = not endings.isdisjoint({name.rpartition("/")[2], re.sub(r"-\d+$", "", name)})
        is_offshoot = each.is_gone and name != other.name.casefold() and name.startswith(other.name.casefold())
        return is_automatic, name not in each.labels, is_offshoot, each.is_gone, -each.sessions

    return [a, b] if weakness(a, b) <= weakness(b, a) else [b, a]


def _settle(store: Store, each: _Repository) -> None:
    """A store from before the tools' folders were known has projects that are named after one worktree."""
    projects.expect_worktrees(store, each.name, each.roots)
    for root in each.roots if each.is_worktrees else ():
        name = places.repository_name(root)
        if each.name == root.rpartition("/")[2] and not projects.by_name(store, name):
            merging.rename(store, each.name, name)
            return
