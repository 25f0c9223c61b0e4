"""What every scheduler offers, and what they share."""

import subprocess
from pathlib import Path
from typing import Protocol

import jinja2

from cron.job import Job
from memory_tiered.errors import MemoryTieredError
from memory_tiered.text.cleaning import one_line

_TIMEOUT_SECONDS = 30


class SchedulerError(MemoryTieredError):
    """The system's scheduler is missing, or turned a request down."""


class Scheduler(Protocol):
    """Each module of this package is one."""

    def render(self, job: Job) -> dict[str, str]:
        """What `install` would write, by where it goes."""

    def is_installed(self, job: Job) -> bool: ...

    def install(self, job: Job) -> None: ...

    def remove(self, job: Job) -> None: ...

    def start(self, job: Job) -> None:
        """Have the job run as soon as the scheduler can. `install` undoes anything that this changes."""


def call(*command: str, input: bytes = b"", check: bool = True) -> subprocess.CompletedProcess[bytes]:
    try:
        done = subprocess.run(command, input=input, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = "is not installed" if isinstance(error, FileNotFoundError) else "does not answer"
        raise SchedulerError(f"`{command[0]}` {cause}. Pick another scheduler, or use `schedule daemon`.") from None
    if check and done.returncode:
        said = one_line((done.stderr or done.stdout).decode(errors="replace"))
        raise SchedulerError(f"`{' '.join(command[:3])}` failed: {said or done.returncode}")
    return done


def template(name: str, **values: object) -> str:
    source = (Path(__file__).with_name("templates") / name).read_text(encoding="utf-8")
    settings = jinja2.Environment(
        undefined=jinja2.StrictUndefined, keep_trailing_newline=True, autoescape=".xml" in name
    )
    return settings.from_string(source).render(values)
