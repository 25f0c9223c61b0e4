"""A Windows Python under Wine, with the product in an environment inside the user's folder."""

import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distribution

from tests.e2e.installs import CACHE, once, tool
from tests.support.paths import ROOT

USER = "张 三"
_CHANNEL = ["--override-channels", "-c", "conda-forge"]
# pip reads markers for the system that it runs on, so it would leave these out.
_ONLY_ON_WINDOWS = ["pywin32", "colorama", "tzdata"]
_PACKAGES = ("memory_app", "cron", "pipelines", "obsidian_sync", "memory_tiered", "memory_query")


def powershell():
    """PowerShell 7 for Linux, which has the same grammar."""
    folder = CACHE / "powershell"
    once(folder, [tool("micromamba"), "create", "-y", "-p", folder, *_CHANNEL, "powershell"])
    return folder / "bin" / "pwsh"


def _windows_python():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    folder, tools = CACHE / "windows-python", CACHE / "pip"
    once(tools, [sys.executable, "-m", "venv", tools])
    platform = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary=:all:"]
    into = ["--target", folder / "Lib" / "site-packages", "--upgrade"]
    once(
        folder,
        [tool("micromamba"), "create", "-y", "--platform", "win-64", "-p", folder, *_CHANNEL, "python=3.11"],
        [tools / "bin" / "python", "-m", "pip", "install", *platform, *into, *needed, *_ONLY_ON_WINDOWS],
    )
    return folder


class Windows:
    """A fresh Wine prefix. It sees nothing of the real home folder."""

    def __init__(self, folder):
        self.wine, self._server, self._linker = map(tool, ("wine", "wineserver", "ld"))
        self._base = _windows_python()
        self._drive = folder / "prefix" / "drive_c"
        self.home = self._drive / "users" / USER
        self.environment = {
            "HOME": str(folder),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "USER": USER,
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEPATH": self.path(self._base / "Library/bin"),
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",  # or it offers to download .NET
        }
        self.python = self.home / "my env" / "Scripts" / "python.exe"

    def start(self):
        self._drive.parent.mkdir()
        # These two outlive the call, and would hold its pipes open.
        for command in ([self._server, "--persistent=300"], [self.wine, "wineboot", "--init"]):
            nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            subprocess.run(command, env=self.environment, check=True, timeout=600, **nowhere)
        self._supply_random_numbers()
        environment = self.python.parents[1]
        self.run(
            self._base / "python.exe", "-m", "venv", "--without-pip", "--system-site-packages", self.path(environment)
        )
        self._install(environment / "Lib" / "site-packages")

    def _supply_random_numbers(self):
        """Rust code, such as pydantic's, asks for a library that Wine 8 lacks. An older function does the same."""
        library = self._drive / "windows" / "system32" / "bcryptprimitives.dll"
        if not library.exists():
            exports = library.with_suffix(".def")
            exports.write_text(f"LIBRARY {library.name}\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
            subprocess.run([self._linker, "-m", "i386pep", "--shared", "-e", "0", exports, "-o", library], check=True)

    def _install(self, packages):
        for name in _PACKAGES:
            shutil.copytree(ROOT / name, packages / name)
        own = distribution("memory-tiered")
        metadata = packages / f"memory_tiered-{own.version}.dist-info" / "METADATA"
        metadata.parent.mkdir()
        metadata.write_text(own.read_text("METADATA"), encoding="utf-8")

    def path(self, path):
        """As a Windows program writes it."""
        inside = path.is_relative_to(self._drive)
        return (f"C:/{path.relative_to(self._drive)}" if inside else f"Z:{path}").replace("/", "\\")

    def run(self, *words, input="", cwd=None):
        options = {"env": self.environment, "cwd": cwd or self.home, "capture_output": True, "timeout": 300}
        done = subprocess.run([self.wine, *words], input=input.encode(), **options)
        output, errors = (each.decode(errors="replace").replace("\r\n", "\n") for each in (done.stdout, done.stderr))
        assert (done.returncode, "Traceback" in errors) == (0, False), output + errors
        return output

    def close(self):
        """Ends the programs of this prefix, and no others."""
        subprocess.run([self._server, "--kill"], env=self.environment, check=False)
        shutil.rmtree(self.environment["WINEPREFIX"], ignore_errors=True)  # it takes 700 MB
