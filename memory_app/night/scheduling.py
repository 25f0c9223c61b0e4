"""Putting the night on the system's scheduler, and telling how it stands there."""

import time
from pathlib import Path

from cron import job as jobs
from cron import schedulers
from cron.job import Job
from cron.schedulers.base import SchedulerError
from memory_app.findings import Finding
from memory_app.night import probe
from memory_tiered.config import Config
from memory_tiered.storage.store import Store
from pipelines.agents import PLACE_VARIABLES

_START_SECONDS = 75  # cron looks once a minute
_REINSTALL = "Run `memory-tiered schedule install` again."


def variables(config: Config) -> dict[str, str]:
    """What the job needs from this environment, with the one key that the person named for it."""
    return Job(config).variables([*PLACE_VARIABLES, *config.key_variables])


def install(store: Store, scheduler: str, *, wait: bool) -> list[str] | None:
    """Install the job, and return what its probe found. Without `wait`, the probe is left to its first run."""
    job = Job(store.config)
    schedulers.install(job, scheduler, variables(store.config))
    probe.request(store)
    if not wait:
        return None
    deadline = time.monotonic() + _START_SECONDS
    if store.config.model.backend != "none":
        deadline += store.config.model.timeout_seconds
    try:
        schedulers.SCHEDULERS[scheduler].start(job)
        while (found := probe.result(store)) is None and time.monotonic() < deadline:
            time.sleep(0.5)
    finally:
        schedulers.SCHEDULERS[scheduler].install(job)
    return [f"{scheduler} did not start the job. Check that it is running."] if found is None else found


def checks(store: Store) -> list[Finding]:
    job = Job(store.config)
    if not job.file.exists():
        return []
    saved = jobs.load(job.file)
    problems = [*(probe.result(store) or ())]
    if not Path(saved.python).exists():
        problems.append(f"The job runs {saved.python}, which is gone.")
    problems += [f"The job lacks {name}." for name in store.config.key_variables if name not in saved.variables]
    try:
        if not schedulers.SCHEDULERS[saved.scheduler].is_installed(job):
            problems.append(f"The job is no longer in {saved.scheduler}.")
    except SchedulerError as error:
        problems.append(str(error))
    return [Finding("schedule", problem, _REINSTALL) for problem in problems]
