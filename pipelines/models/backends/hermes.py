"""Hermes as a one-shot model."""

import json
import re
from itertools import product

from memory_tiered.config import Config
from pipelines.agents import HERMES
from pipelines.models.backends.agent_cli import Invocation, agent_backend
from pipelines.models.base import Backend, Reply, with_schema


def backend(config: Config) -> Backend:
    return agent_backend("hermes", "Run `hermes model`.", config.model.name, _ask)


def _ask(call: Invocation) -> Reply:
    request = call.request
    # Hermes takes its query only as an argument, which is limited in size, and saves it. Prefill is neither.
    prefill = call.write("prompt.json", json.dumps([{"role": "user", "content": request.prompt}]))
    mark = request.prompt.partition("\n")[0][:100]
    done = call.run(
        # The toolset context_engine is empty.
        *("chat", "-Q", "--source", "tool", "--max-turns", "1", "--ignore-rules", "-t", "context_engine"),
        *call.model_flags,
        *("-q", f"{mark}\nAnswer the request above."),
        env={
            "HERMES_SAFE_MODE": "1",
            "HERMES_EPHEMERAL_SYSTEM_PROMPT": with_schema(request.system, request.schema),
            "HERMES_PREFILL_MESSAGES_FILE": prefill,
            "PYTHONUTF8": "1",
        },
    )
    if session := re.search(r"^session_id: (\w+)", done.err, re.MULTILINE):
        _remove_dumps(call, session[1])
    if done.code or not done.out.strip():
        raise call.diagnosis.error(f"{done.err}\n{done.out}")
    return Reply(call.diagnosis.checked(done.out))


def _remove_dumps(call: Invocation, session: str) -> None:
    """Hermes saves the whole of a request that failed, where `forget` would never reach it."""
    for home, folder in product(HERMES.folders(call.env), ("sessions", "profiles/*/sessions")):
        for dump in home.glob(f"{folder}/request_dump_{session}_*.json"):
            dump.unlink(missing_ok=True)
