"""Any program as a model: the request as JSON on standard input, the reply on standard output."""

import json
import os
from pathlib import Path

from memory_tiered.config import Config
from pipelines.models.base import Backend, NotReadyError, Reply, Request
from pipelines.models.failures import Diagnosis
from pipelines.models.process import run
from pipelines.models.programs import prepare

_NOT_READY = 75  # EX_TEMPFAIL


def backend(config: Config) -> Backend:
    name, *arguments = map(os.path.expanduser, config.model.command)
    if os.path.dirname(name):
        name = str(config.home / name)

    def ask(request: Request, timeout: float) -> Reply:
        program, env = prepare(name, os.environ)
        message = {"system": request.system, "prompt": request.prompt, "schema": request.schema}
        done = run([str(program), *arguments], json.dumps(message, ensure_ascii=False), env, config.home, timeout)
        if done.code == _NOT_READY:
            raise NotReadyError(f"{Path(name).name} has no answer yet. The next run asks again.")
        diagnosis = Diagnosis(Path(name).name, "Sign in to the service that it calls.", request, env)
        if done.code or not done.out.strip():
            raise diagnosis.error(f"exit code {done.code}\n{done.out}\n{done.err}")
        return Reply(diagnosis.checked(done.out))

    return ask
