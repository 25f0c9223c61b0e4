"""Where the common tools put a repository's worktrees. A path is all that is left of one that was deleted."""

import glob
import re
from typing import NamedTuple

_HOME = r"(?:[A-Za-z]:)?(?:(?:/[^/]+)*?/(?:home|Users)(?:/[^/]+)?|/root)"
_TOOLS_BY_REPOSITORY = (
    r"conductor/workspaces|\.(?:cursor|windsurf|superset)/worktrees|\.claude-worktrees"
    r"|superpowers/worktrees|opencode/worktree"
)
_BY_TASK = re.compile(r"(?P<base>.*/(?:\.codex|\.?vibe-kanban)/worktrees)/[^/]+/(?P<repository>[^/]+)")
_BY_REPOSITORY = re.compile(
    rf"(?P<base>.*/(?:{_TOOLS_BY_REPOSITORY})|{_HOME}/\.?worktrees)/(?P<repository>[^/]+)/[^/]+"
)
_BY_CHECKOUT = re.compile(
    r"(?P<main>.*?/[^/.][^/]*?)(?P<base>/\.claude/worktrees|/\.(?:worktrees|trees|conductor|git)|(?:[.-]|__?)worktrees)/[^/]+"
)
_NUMBERED = re.compile(r"[0-9a-f-]{32,}")


class Worktree(NamedTuple):
    root: str
    siblings: str  # a pattern for SQLite's GLOB: every folder in a worktree of this repository, with a closing slash
    repository: str | None = None  # its name, where the path gives that
    main: str | None = None  # the main checkout, where the path gives that


def around(folder: str) -> Worktree | None:
    """The worktree that a folder seems to lie in."""
    if found := _BY_TASK.match(folder):
        siblings = f"{glob.escape(found['base'])}/*/{glob.escape(found['repository'])}/*"
        return Worktree(found[0], siblings, found["repository"])
    if found := _BY_REPOSITORY.match(folder):
        name = None if _NUMBERED.fullmatch(found["repository"]) else found["repository"]
        return Worktree(found[0], f"{glob.escape(found[0].rpartition('/')[0])}/*", name)
    if found := _BY_CHECKOUT.match(folder):
        main = found["main"]
        return Worktree(found[0], f"{glob.escape(main + found['base'])}/*", main.rpartition("/")[2], main)
    return None
