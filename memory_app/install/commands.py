"""The commands that agents are given, and the two launchers behind them.

An agent's settings name only a launcher in the home's `bin`. The launcher names the interpreter, so an upgrade
or a moved environment changes the launcher, and never a command that the person has told an agent to trust.
"""

import shlex
import sys
from pathlib import Path

from memory_app.install import windows
from memory_tiered.config import Config
from memory_tiered.files import write_if_changed

NAME = "memory-tiered"
HOOK = "memory_hook"
WINDOWS = sys.platform == "win32"

# -P: the working folder is someone's project, and no module may be loaded from it. -E: nor from its PYTHONPATH.
_STARTS = {
    HOOK: '-EP -c "from memory_app.hook import main; main()"',
    NAME: '-EP -c "from memory_app.cli import main; main()"',
}
_NOTE = "Starts memory-tiered for your agents. Edits to this file are lost."


def launcher(config: Config, name: str) -> Path:
    return config.launcher.with_name(f"{name}.cmd" if WINDOWS else name)


def is_launcher(path: Path) -> bool:
    """Whether this is, or once was, the launcher of some home, and not the program as a package installed it."""
    in_bin = path.is_absolute() and (path.parent.name, path.stem) == ("bin", NAME)
    return in_bin and (path.with_name("memory_query.py").exists() or not path.exists())


def write_launchers(config: Config) -> None:
    for name in _STARTS:
        write_if_changed(launcher(config, name), _script(config, name).encode(), mode=0o700)


def launchers_are_current(config: Config) -> bool:
    files = {launcher(config, name): _script(config, name).encode() for name in _STARTS}
    return all(path.is_file() and path.read_bytes() == script for path, script in files.items())


def remove_launchers(config: Config) -> None:
    for name in _STARTS:
        launcher(config, name).unlink(missing_ok=True)


def _script(config: Config, name: str) -> str:
    if WINDOWS:
        arguments = f"{_STARTS[name]} %*" + (" 2>nul & exit /b 0" if name == HOOK else "")
        return windows.launcher_script(str(config.launcher.parent), _python(), arguments, _NOTE)
    start = f'{shlex.quote(_python())} {_STARTS[name]} "$@"'
    lines = [
        "#!/bin/sh",
        f"# {_NOTE}",
        f'[ -n "$MEMORY_TIERED_HOME" ] || export MEMORY_TIERED_HOME={shlex.quote(str(config.home))}',
        f"{start} 2>/dev/null || true" if name == HOOK else f"exec {start}",
    ]
    return "\n".join(lines) + "\n"


def _python() -> str:
    """One spelling, whether this run was started as python, python3 or python3.11, or by a night as pythonw."""
    if WINDOWS:
        return str(Path(sys.executable).with_name("python.exe"))
    plain = Path(sys.executable).with_name("python")
    return str(plain) if plain.exists() and plain.samefile(sys.executable) else sys.executable


def store_option(config: Config) -> list[str]:
    return [] if config.db == config.home / "memory.db" else ["--db", str(config.db)]


def argv(config: Config, name: str, *words: str) -> list[str]:
    """For a caller that uses no shell. Without `call`, cmd would drop the first and the last quote of the line."""
    return [
        *(["cmd", "/d", "/c", "call"] if WINDOWS else []),
        str(launcher(config, name)),
        *words,
        *store_option(config),
    ]


def mcp_server(config: Config, *options: str) -> dict[str, object]:
    command, *args = argv(config, NAME, "mcp", *options)
    return {"command": command, "args": args}


def hook_line(config: Config, agent: str) -> str:
    """It stays silent even if the whole home is deleted. Changing its form would cost users their trust in it."""
    line = bare_hook_line(config, agent)
    return line if WINDOWS else f"{line} 2>/dev/null || true"


def bare_hook_line(config: Config, agent: str) -> str:
    return shell_line(str(launcher(config, HOOK)), agent, *store_option(config))


def search_words(config: Config) -> list[str]:
    """On Windows `python` may only open the Store, and a .cmd file would let an `&` in a keyword start a command."""
    return [_python() if WINDOWS else "python3", str(config.launcher), *store_option(config)]


def search_line(config: Config) -> str:
    """The read-only command, up to its subcommand."""
    return _typed(*search_words(config))


def program_line(config: Config) -> str:
    return _typed(str(launcher(config, NAME)), *store_option(config))


def shell_line(*words: str) -> str:
    return " ".join(map(windows.quoted if WINDOWS else shlex.quote, words))


def _typed(*words: str) -> str:
    """A path is written from `~`, because a project's rule file is often shared with other people."""
    if WINDOWS:
        return windows.line_from_home(str(Path.home()), *words)
    home = f"{Path.home()}/"
    return " ".join(
        f"~/{shlex.quote(word[len(home) :])}" if word.startswith(home) else shlex.quote(word) for word in words
    )
