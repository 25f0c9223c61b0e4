"""OpenCode 2 as a one-shot model, through a server of its own that lives for one call.

Its logins are in the database of its sessions, so `opencode run` would either have no login or keep the prompt.
The server has a request that uses the logins, offers no tools and stores nothing.
"""

import json
import secrets
import threading
import time
from contextlib import ExitStack
from http import HTTPStatus
from typing import Any

import httpx2

from pipelines.models.accounts import last_used_in_opencode
from pipelines.models.backends.agent_cli import Invocation
from pipelines.models.base import ModelError, Reply, dig, json_object, with_schema
from pipelines.models.process import serving, timed_out

_SERVE = ("serve", "--stdio", "--hostname", "127.0.0.1", "--port", "0")
_GENERATE = "/api/experimental/generate/text"
_starting = threading.Lock()  # it migrates its database as it starts, and two that do so at once collide


def ask(call: Invocation, variables: dict[str, str]) -> Reply:
    password = secrets.token_urlsafe()
    variables = variables | {"OPENCODE_CONFIG_CONTENT": _without_mcp(call.env.get("OPENCODE_CONFIG_CONTENT", ""))}
    env = call.env | variables | {"OPENCODE_PASSWORD": password}
    with ExitStack() as server:
        with _starting:
            # Left to itself, it would turn to its makers' free service.
            if not (model := _model(call, variables)).startswith("opencode/"):
                env["OPENCODE_DISABLE_FREE_MODELS"] = "1"
            argv = [str(call.program), *_SERVE]
            started = server.enter_context(serving(argv, env, call.folder, call.deadline - time.monotonic()))
        prompt = f"{with_schema(call.request.system, call.request.schema)}\n\n{call.request.prompt}"
        body = {"prompt": prompt} | ({"model": _reference(model)} if model else {})
        if not (url := json_object(started.out).get("url")):
            raise call.diagnosis.error(f"{started.out}\n{started.err}")
        answer = {"service": "plugin"}
        while answer.get("service") == "plugin":  # it gives its plugins five seconds to load, and then refuses
            status, answer = _post(f"{url}{_GENERATE}", password, body, call.deadline - time.monotonic())
    if status != HTTPStatus.OK:
        raise call.diagnosis.error(f"HTTP {answer.get('status') or status}: {answer.get('message', '')}")
    return Reply(call.diagnosis.checked(str(dig(answer, "data", "text") or "")))


def _without_mcp(inline_settings: str) -> str:
    """The person's MCP servers are started by a built-in plugin, which a name with a minus takes out."""
    settings = json_object(inline_settings)
    return json.dumps(settings | {"plugins": [*settings.get("plugins", ()), "-opencode.config.mcp"]})


def _model(call: Invocation, variables: dict[str, str]) -> str:
    """Named in the request wherever it is known, so that no other provider stands in for one that is signed out."""
    if call.model_flags:
        return call.model_flags[-1]
    done = call.run("debug", "config", "--standalone", env=variables)
    if done.code:
        raise call.diagnosis.error(done.err)
    sources = json_object(f'{{"all": {done.out}}}').get("all") or []
    chosen = next(filter(None, (dig(source, "info", "model") for source in reversed(sources))), None)
    return f"{dig(chosen, 'providerID')}/{dig(chosen, 'model')}" if chosen else last_used_in_opencode(call.env)


def _reference(model: str) -> dict[str, str]:
    provider, _, name = model.partition("/")
    name, _, variant = name.partition("#")
    return {"providerID": provider, "id": name} | ({"variant": variant} if variant else {})


def _post(url: str, password: str, body: dict[str, Any], timeout: float) -> tuple[int, dict[str, Any]]:
    if timeout <= 0:
        raise timed_out("opencode")
    data, headers = json.dumps(body, ensure_ascii=False).encode(errors="replace"), {"Content-Type": "application/json"}
    try:
        response = httpx2.post(
            url, content=data, headers=headers, auth=("opencode", password), timeout=timeout, trust_env=False
        )
    except httpx2.TimeoutException:
        raise timed_out("opencode") from None
    except httpx2.HTTPError:
        raise ModelError("opencode broke off. If this goes on, check that it works by hand.", retry=True) from None
    return response.status_code, json_object(response.text)
