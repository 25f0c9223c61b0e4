"""Putting the night on the system's scheduler, and telling how it stands there."""

import os
import time
from pathlib import Path

from cron import environment, schedulers
from cron import job as jobs
from cron.job import Job
from cron.schedulers.base import SchedulerError
from memory_app.findings import Finding
from memory_app.night import probe
from memory_tiered import opening
from memory_tiered.config import Config
from memory_tiered.storage.store import Store
from pipelines.models.backends import in_use

_START_SECONDS = 75  # cron looks once a minute
_REINSTALL = "Run `memory-tiered schedule install` again."


def follow_model(config: Config) -> None:
    """Have the nights that run by themselves use the model that was just chosen, and the job try it."""
    environment.remember(config)
    if Job(config).file.exists():
        with opening.for_writing(config, create=True) as store:
            probe.request(store)


def install(store: Store, scheduler: str, *, wait: bool) -> list[str] | None:
    """Install the job, and return what its probe found. Without `wait`, the probe is left to its first run."""
    job = Job(store.config)
    schedulers.install(job, scheduler, environment.needed(store.config))
    environment.remember(store.config)  # the job's file is now the only one
    probe.request(store)
    if not wait:
        return None
    model = store.config.model
    deadline = time.monotonic() + _START_SECONDS + model.timeout_seconds * len(in_use(model, os.environ))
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
    here = [] if environment.is_inside_an_agent() else environment.account_variables(store.config)
    wanted = dict.fromkeys([*store.config.key_variables, *here])
    problems += [f"The job lacks {name}." for name in wanted if name not in saved.variables]
    try:
        if not schedulers.SCHEDULERS[saved.scheduler].is_installed(job):
            problems.append(f"The job is no longer in {saved.scheduler}.")
    except SchedulerError as error:
        problems.append(str(error))
    return [Finding("schedule", problem, _REINSTALL) for problem in problems]
