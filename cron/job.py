"""The one job that every scheduler runs, and the variables that it needs."""

import json
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from memory_tiered.config import Config
from memory_tiered.errors import ConfigError
from memory_tiered.files import read_text, write_if_changed
from memory_tiered.storage.store import hashed

EVERY_MINUTES = 10

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_VARIABLES = (
    *("HOME", "USERPROFILE", "PATH", "LANG", "LC_ALL", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "HF_HOME"),
    *("USER", "LOGNAME"),  # on macOS, Claude Code finds its login by the user's name
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    *("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY"),  # for notifications
    *_PROXIES,
    *(name.lower() for name in _PROXIES),
)


@dataclass(frozen=True)
class Job:
    """The variables are in a private file and not in the scheduler's entry, where other users could read them."""

    config: Config
    every_minutes: int = EVERY_MINUTES

    @property
    def name(self) -> str:
        """Each store has a job of its own."""
        is_usual = self.config.db == Path.home() / ".memory-tiered" / "memory.db"
        return "memory-tiered" if is_usual else f"memory-tiered-{hashed(str(self.config.db))[:8]}"

    @property
    def file(self) -> Path:
        return self.config.home / f"{self.name}.job.json"

    @property
    def command(self) -> list[str]:
        python = Path(sys.executable)
        arguments = ["run", "--due", "--job", str(self.file)]
        windowless = python.with_name("pythonw.exe")
        return [str(windowless if windowless.exists() else python), "-P", "-m", "memory_app", *arguments]

    def variables(self, more: Iterable[str], env: Mapping[str, str]) -> dict[str, str]:
        found = {name: env[name] for name in (*_VARIABLES, *more) if env.get(name)}
        return found | {"MEMORY_TIERED_HOME": str(self.config.home), "MEMORY_TIERED_DB": str(self.config.db)}

    def save(self, scheduler: str, variables: Mapping[str, str]) -> None:
        SavedJob(scheduler, self.command[0], dict(variables)).write(self.file)


@dataclass(frozen=True)
class SavedJob:
    scheduler: str
    python: str
    variables: dict[str, str]

    def write(self, file: Path) -> None:
        write_if_changed(file, json.dumps(asdict(self), indent=2).encode())


def load(file: Path) -> SavedJob:
    try:
        return SavedJob(**json.loads(read_text(file)))
    except (ValueError, TypeError):
        raise ConfigError(f"{file} is damaged. Run `memory-tiered schedule install` again.") from None
