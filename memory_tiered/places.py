"""Which repository a folder belongs to, read from the disk, and which folders a pattern covers."""

import glob
import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase, translate
from pathlib import Path

from memory_tiered import lazy, worktrees
from memory_tiered.worktrees import Worktree

_NEVER_A_PROJECT = lazy.regex(
    r"(?:[A-Za-z]:)?(?:/(?:home|Users)(?:/[^/]+(?:/(?:Desktop|Documents|Downloads))?)?|/root|(?:/private)?/tmp|/)?"
)


@dataclass(frozen=True)
class Place:
    roots: tuple[str, ...]  # the main checkout first, then its worktrees
    remote: str | None = None
    on_disk: bool = False
    guessed: bool = False  # the folder is gone, and nothing says that it was a repository


def normal(folder: str | Path) -> str:
    """One spelling for a folder, which may have come from another machine."""
    path = os.path.expanduser(folder)
    if os.path.isabs(path):
        path = os.path.realpath(path)
    return path.replace("\\", "/").rstrip("/") or "/"


def upwards(folder: str) -> list[str]:
    """The folder and each one above it."""
    parts = folder.split("/")
    return [path for size in range(len(parts), 0, -1) if (path := "/".join(parts[:size]))]


def locate(folder: str, remote: str | None = None, in_repository: bool | None = None) -> Place | None:
    """`remote` and `in_repository` are what a transcript recorded. They matter once the folder is gone."""
    remote = plain_remote(remote) if remote else None
    exists = os.path.isdir(folder)
    found = _checkout_above(folder) or (None if exists else _owner_of_deleted_worktree(folder))
    if found and (exists or not remote or found.remote in (remote, None)):
        return found
    was_repository = bool(remote or in_repository)
    if is_too_wide(folder) or (not was_repository and (exists or in_repository is False)):
        return None
    if tree := worktree_around(folder):
        return Place((tree.main, tree.root) if tree.main else (tree.root,), remote)
    return Place((folder,), remote, guessed=not was_repository)


def worktree_around(folder: str) -> Worktree | None:
    """A tool's folder in a home holds the worktrees of every repository, so the home is not their checkout."""
    tree = worktrees.around(folder)
    return None if tree and tree.main and is_too_wide(tree.main) else tree


def repository_name(root: str) -> str:
    """What the path of a checkout or a worktree calls its repository."""
    tree = worktree_around(root)
    return (tree and tree.root == root and tree.repository) or root.rpartition("/")[2]


def steps(root: str) -> list[str]:
    """The lines of a checkout's reflog. Each has its time, so not even a clone shares one, as it does a commit."""
    return _read(Path(root, ".git/logs/HEAD")).splitlines()


def plain_remote(url: str) -> str | None:
    """ "github.com/acme/api", however the address was written, and without any password in it."""
    found = re.fullmatch(r"(?:[\w+]+://)?(?:[^/]*@)?([\w.-]{2,})(?::\d+)?[:/]+(.+?)(?:\.git)?/?", url.strip())
    return f"{found[1]}/{found[2]}".lower() if found and not url.startswith(("file:", ".")) else None


def covering_folder(patterns: Iterable[str], folder: str) -> str | None:
    """The topmost of `folder` and those above it that a pattern matches."""
    return _topmost(_globs(patterns), folder)


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Whether a pattern matches this very path. For thousands of them, since the patterns are read only once."""
    patterns = tuple(patterns)
    globs = [*_globs(patterns), *(_folded(os.path.expanduser(each).replace("\\", "/")) for each in patterns)]
    either = re.compile("|".join([*map(translate, globs), *(rf"{re.escape(each)}\Z" for each in globs)]) or "(?!)")
    return lambda path: bool(either.match(_folded(path)))


def covers(patterns: Iterable[str], folders: Iterable[str], name: str | None) -> bool:
    """A pattern is a folder or a project's name, with wildcards. A name with no folder is sought on the disk."""
    patterns, folders = tuple(patterns), tuple(folders)
    if names_match(patterns, name or ""):
        return True
    if name and not folders:
        return _last(name) in map(_last, patterns) or bool(folders_called(patterns, name))
    globs = _globs(patterns)
    return any(_topmost(globs, folder) for folder in folders)


def names_match(patterns: Iterable[str], name: str) -> bool:
    # A second repository called "api" is named "zenith/api", and which of the two came first is chance.
    names = {_folded(name), _last(name)}
    return any(fnmatchcase(each, _folded(pattern).rstrip("/")) for pattern in patterns for each in names)


def on_disk(pattern: str) -> list[str]:
    """The folders that a pattern names. One that gives only the end of a path is sought from the home folder."""
    if "/" not in pattern and not pattern.startswith("~"):
        return []
    path = os.path.join(Path.home(), os.path.expanduser(pattern))
    return [each for each in dict.fromkeys([path, *sorted(glob.glob(path))]) if os.path.isdir(each)]


def folders_called(patterns: Iterable[str], name: str) -> list[str]:
    """Those that bear a project's name, of the folders that the patterns name and the repositories just below."""
    found = [folder for pattern in patterns for folder in on_disk(pattern)]
    plain = [glob.escape(folder) for folder in found if not os.path.exists(f"{folder}/.git")]
    found += [os.path.dirname(git) for top in plain for way in ("*", "*/*") for git in glob.glob(f"{top}/{way}/.git")]
    return sorted({normal(folder) for folder in found if _last(folder) == _last(name)})


def _globs(patterns: Iterable[str]) -> list[str]:
    globs = []
    for pattern in patterns:
        path = normal(pattern)
        is_end_of_path = "/" in pattern and not re.match(r"/|\*|[A-Za-z]:/", path)
        globs.append(f"*/{path.removeprefix('./')}" if is_end_of_path else path)
        if "*" in pattern or is_end_of_path:  # folders are known by their real paths, and `normal` cannot see this far
            globs += [normal(each) for each in on_disk(pattern) if is_end_of_path or os.path.islink(each.rstrip("/"))]
    return [_folded(each) for each in globs]


def _topmost(globs: list[str], folder: str) -> str | None:
    for path in reversed(upwards(folder)):
        if any(_folded(path) == each or fnmatchcase(_folded(path), each) for each in globs):
            return path
    # "~/private/*" is meant to cover work done in ~/private itself too.
    is_top = any(each.endswith("/*") and fnmatchcase(_folded(folder), each[:-2]) for each in globs)
    return folder if is_top else None


def _folded(text: str) -> str:
    """macOS and Windows ignore case, and elsewhere it is safer to seal too much than too little."""
    return unicodedata.normalize("NFKC", text).casefold()


def _last(path: str) -> str:
    return _folded(path).replace("\\", "/").rstrip("/").rpartition("/")[2]


def is_too_wide(folder: str) -> bool:
    """A home folder under git holds dotfiles; it does not make one project of all below it."""
    return folder == normal(Path.home()) or bool(_NEVER_A_PROJECT.fullmatch(folder))


def _checkout_above(folder: str) -> Place | None:
    for root in upwards(folder) if os.path.isabs(folder) else ():
        if os.path.exists(f"{root}/.git") and not is_too_wide(root):
            return _checkout(root)
    return None


def _checkout(root: str) -> Place:
    git = Path(root, ".git")
    if link := _read(git).removeprefix("gitdir:").strip():
        git = Path(root, link)
    # A worktree's folder is <repository>/worktrees/<name>, which holds even after it was pruned.
    common = Path(normal(git.parent.parent if git.parent.name == "worktrees" else git))
    main = normal(common.parent) if common.name in (".git", ".bare") else root
    remotes = dict(re.findall(r'\[remote "([^"]+)"\][^\[]*?\burl\s*=\s*(\S+)', _read(common / "config")))
    url = remotes.get("origin") or next(iter(remotes.values()), "")
    return Place(tuple(dict.fromkeys([main, root, *_worktrees(common)])), plain_remote(url), on_disk=True)


def _worktrees(git: Path) -> list[str]:
    links = (_read(file) for file in sorted(git.glob("worktrees/*/gitdir")))
    return [normal(Path(link).parent) for link in links if os.path.isabs(link)]


def _owner_of_deleted_worktree(folder: str) -> Place | None:
    """Until it is pruned, a deleted worktree is still listed by its repository, usually a neighbour."""
    above = upwards(folder)
    parent = next((path for path in above if os.path.isdir(path)), None)
    for listing in sorted(Path(parent).glob("*/.git/worktrees")) if parent else ():
        if set(_worktrees(listing.parent)) & set(above):
            return _checkout(normal(listing.parent.parent))
    return None


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""
