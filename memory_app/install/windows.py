"""Command lines for Windows, where an agent may hand the same one to PowerShell, to Git Bash or to cmd.

PowerShell takes a line that opens with a quote for a string, and its remedy, `&`, is an error in the other two.
So only the folder names that need it are quoted, as in C:/Users/"Ann Lee"/bin/x.cmd, which all three run.
"""

import ntpath
import re
from contextlib import suppress

# Between double quotes, PowerShell or bash would expand these, or take them for the closing quote.
_ACTIVE = re.compile(r"([$`“”„]+)")
_PLAIN = re.compile(r"[\w.:-]*")


def quoted(word: str) -> str:
    """For an absolute path, or a word that needs no quotes."""
    return "/".join(map(_quoted_name, re.split(r"[\\/]", word)))


def line_from_home(home: str, program: str, *arguments: str) -> str:
    """Without the user's name, for PowerShell and Git Bash. The first expands `~` only in the name of a program."""
    rest = _below(home, program)
    words = [f"~/{quoted(rest)}" if rest else quoted(program)]
    for argument in arguments:
        rest = _below(home, argument)
        words.append(f'"$HOME/{rest}"' if rest and not _ACTIVE.search(rest) else quoted(argument))
    return " ".join(words)


def launcher_script(folder: str, python: str, arguments: str, note: str) -> str:
    """A batch file for the `bin` folder of a home.

    cmd reads it in the console's code page, which chcp cannot change where there is no console. So a path
    that is not ASCII is written from the file's own folder, and chcp is the last resort.
    """
    program = python.replace("%", "%%")
    with suppress(ValueError):  # they are on different drives
        if not python.isascii() and (relative := ntpath.relpath(python, folder)).isascii():
            program = "%~dp0" + relative.replace("%", "%%")
    lines = [
        "@echo off",
        f"rem {note}",
        "setlocal",
        *([] if program.isascii() else ["chcp 65001 <nul >nul"]),  # or it would use up our input
        'if not defined MEMORY_TIERED_HOME for %%I in ("%~dp0..") do set "MEMORY_TIERED_HOME=%%~fI"',
        f'"{program}" {arguments}',
    ]
    return "\r\n".join(lines) + "\r\n"


def _quoted_name(name: str) -> str:
    if _PLAIN.fullmatch(name):
        return name
    return "".join(f"'{part}'" if _ACTIVE.match(part) else f'"{part}"' for part in _ACTIVE.split(name) if part)


def _below(home: str, path: str) -> str:
    """The rest of a path that lies in the home folder."""
    home, path = (each.replace("\\", "/") for each in (f"{home}/", path))
    return path[len(home) :] if path[: len(home)].lower() == home.lower() else ""
