"""What git's commands and their output show about the repository of a working folder."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from memory_tiered import lazy
from memory_tiered.places import plain_remote
from pipelines.shell.steps import bare, steps_of

_OUTPUT_READ = 20_000
_ORIGIN = lazy.regex(r"^origin\s+(\S+) \((?:fetch|push)\)", re.MULTILINE)
_EXCHANGED = lazy.regex(r"^(?:To|From) (\S+)\r?\n [ *+=!-] ", re.MULTILINE)
_ADDRESS = lazy.regex(r"^((?:\w+://|[\w.-]+@)\S+)\s*$", re.MULTILINE)
_LISTED = lazy.regex(r"^(?:worktree (.+)|(\S.*?) +(?:[0-9a-f]{7,40} [\[(].*|\(bare\)))$", re.MULTILINE)
_ABSOLUTE = lazy.regex(r"/|[A-Za-z]:/")
_TAKE_A_VALUE = ("-b", "-B", "--reason")


class Checkouts:
    """Follows the commands of one session. What is run in any other folder, such as a fresh clone, shows nothing."""

    def __init__(self) -> None:
        self.remote: str | None = None
        self.folders: dict[str, None] = {}  # the repository's other checkouts
        self.is_away = False  # the shell has left the session's folder

    def ran(self, folder: str, workdir: str, command: str, output: str, succeeded: bool) -> None:
        folder, output = _spelled(folder), output[:_OUTPUT_READ]
        if "git" not in command and "cd" not in command:
            return
        here = _resolved(folder, workdir) if workdir else None if self.is_away else folder
        calls: list[list[str] | None] = []
        for step in steps_of(command):
            program, words = step.program.lstrip("("), [bare(word.rstrip(")")) for word in step.words[1:]]
            if program in ("cd", "pushd", "Set-Location"):
                here = _resolved(here, words[-1]) if words else None
                self.is_away = here != folder
            elif program == "git":
                is_redirected = any(setting.startswith("GIT_DIR") for setting in step.settings)
                calls.append(None if is_redirected else _own_call(folder, here, words))
        # The output of several steps cannot be told apart, so all of them must be about this repository.
        if calls and all(calls):
            self._read(folder, [*filter(None, calls)], output, succeeded)

    def _read(self, folder: str, calls: list[list[str]], output: str, succeeded: bool) -> None:
        remotes = {plain_remote(url) for url in _origins(calls, output, succeeded)}
        if len(remotes) == 1:
            self.remote = remotes.pop() or self.remote
        paths = [path for call in calls for path in _worktrees(call, output, succeeded)]
        # Git names a worktree's own folder in the main checkout, as when it cannot take a lock there.
        own = rf"""(?:^|[\s'"])([^\s'"]+)/\.git/worktrees/{re.escape(posixpath.basename(folder))}(?![\w.-])"""
        paths += re.findall(own, output) if "/.git/worktrees/" in output else []
        self.folders |= dict.fromkeys(filter(None, (_resolved(folder, path) for path in paths)))


def _spelled(path: str) -> str:
    return path.replace("\\", "/").rstrip("/")


def _resolved(base: str | None, path: str) -> str | None:
    """None where only the shell knew."""
    path = _spelled(path)
    if _ABSOLUTE.match(path):
        return posixpath.normpath(path)
    return posixpath.normpath(f"{base}/{path}") if base and not re.search(r"^[~-]|[$`]", path) else None


def _own_call(folder: str, here: str | None, words: list[str]) -> list[str] | None:
    """The words from git's subcommand on, if it works on the repository in `folder`."""
    while words[1:] and words[0] in ("-C", "-c", "--no-pager"):
        here = _resolved(here, words[1]) if words[0] == "-C" else here
        words = words[1 if words[0] == "--no-pager" else 2 :]
    is_own = words and here == folder and words[0] not in ("clone", "submodule") and not words[0].startswith("-")
    return words if is_own else None


def _operands(call: list[str]) -> list[str]:
    return [word for before, word in pairwise(call) if not word.startswith("-") and before not in _TAKE_A_VALUE]


def _origins(calls: list[list[str]], output: str, succeeded: bool) -> Iterator[str]:
    """Only `origin` counts. Any other remote may be somebody else's repository."""
    exchanges = [call for call in calls if call[0] in ("push", "pull", "fetch")]
    if exchanges and all(_operands(call)[:1] in ([], ["origin"]) and "--all" not in call for call in exchanges):
        yield from _EXCHANGED.findall(output)
    for call in calls:
        words = [call[0], *_operands(call)]
        if words == ["remote"]:
            yield from _ORIGIN.findall(output)
        elif words in (["remote", "get-url", "origin"], ["config", "remote.origin.url"]):
            yield from _ADDRESS.findall(output)
        elif succeeded and words[:3] in (["remote", "add", "origin"], ["remote", "set-url", "origin"]):
            yield from words[3:4]


def _worktrees(call: list[str], output: str, succeeded: bool) -> list[str]:
    action, *paths = _operands(call) or [""]
    if call[0] != "worktree":
        return []
    if action == "list":
        return [path for found in _LISTED.findall(output) if _ABSOLUTE.match(path := "".join(found).strip())]
    return paths[:1] if succeeded and action in ("add", "remove") else []
