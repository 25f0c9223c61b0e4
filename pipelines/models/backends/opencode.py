"""OpenCode as a one-shot model."""

import json
import re
from pathlib import Path
from typing import Any

from memory_tiered.config import Config
from pipelines.models.accounts import last_used_in_opencode
from pipelines.models.backends import opencode2
from pipelines.models.backends.agent_cli import Invocation, agent_backend, events
from pipelines.models.base import Backend, Reply, dig, json_object, tokens, with_schema
from pipelines.models.failures import SetUpError

_AGENT = "memory-tiered"
_OF_BOTH_VERSIONS = {
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    # It would look for settings in every folder above ours, and anyone may write to /tmp.
    "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
}
_VARIABLES = _OF_BOTH_VERSIONS | {"OPENCODE_DB": ":memory:"}
_SECOND_VERSION = re.compile(r"^(?:opencode v|[2-9]\.)\d", re.MULTILINE)


def backend(config: Config) -> Backend:
    versions: dict[Path, str] = {}  # asked once, since it takes a second

    def ask(call: Invocation) -> Reply:
        if not versions.get(call.program):
            versions[call.program] = call.run("--version", env=_VARIABLES).out
        if _SECOND_VERSION.search(versions[call.program]):
            return opencode2.ask(call, _OF_BOTH_VERSIONS)
        return _ask(call)

    return agent_backend("opencode", "Run `opencode auth login`.", config.model.name, ask)


def _ask(call: Invocation) -> Reply:
    """Plugins could keep or change the prompt, so they are loaded only if the login turns out to come from one."""
    try:
        return _run(call, "--pure")
    except SetUpError:
        return _run(call)


def _run(call: Invocation, *flags: str) -> Reply:
    done = call.run(
        *("run", *flags, "--agent", _AGENT, "--title", _AGENT, "--format", "json", *call.model_flags),
        *("--print-logs", "--log-level", "ERROR"),
        stdin=call.request.prompt,
        env=_VARIABLES | {"OPENCODE_CONFIG_CONTENT": json.dumps(_settings(call, flags), ensure_ascii=False)},
    )
    failure = dig(events(done.out, "error"), -1, "error")
    if failure:
        raise call.diagnosis.error(_cause(failure, done.err))
    text = "\n".join(str(dig(event, "part", "text") or "") for event in events(done.out, "text"))
    if done.code or not text:
        raise call.diagnosis.error(f"{done.out}\n{done.err}")
    usage = dig(events(done.out, "step_finish"), -1, "part", "tokens")
    read = tokens(dig(usage, "input"), dig(usage, "cache", "read"), dig(usage, "cache", "write"))
    return Reply(call.diagnosis.checked(text), read, tokens(dig(usage, "output"), dig(usage, "reasoning")))


def _cause(failure: object, log: str) -> str:
    """For a fault of its own, such as having no provider, the event only points to the log."""
    message, status = dig(failure, "data", "message") or dig(failure, "name"), dig(failure, "data", "statusCode")
    if status:
        return f"HTTP {status}: {message}"
    logged = re.search(r' ref=\S+ error="([^"]+)', log)
    return logged[1] if logged else str(message)


def _settings(call: Invocation, flags: tuple[str, ...]) -> dict[str, Any]:
    """What to lay over the user's settings for this call."""
    done = call.run("debug", "config", *flags, env=_VARIABLES)
    if done.code:
        raise call.diagnosis.error(done.err)
    theirs = json_object(done.out)
    # An agent of our own replaces the long coding prompt, and its permissions outrank the user's.
    system = call.write("system.md", with_schema(call.request.system, call.request.schema))
    agent = {"mode": "primary", "permission": {"*": "deny"}, "prompt": f"{{file:{Path(system).as_posix()}}}"}
    ours = json_object(call.env.get("OPENCODE_CONFIG_CONTENT", ""))
    ours |= {"agent": {_AGENT: agent}, "share": "disabled"}
    ours["mcp"] = {name: {"enabled": False} for name in theirs.get("mcp") or ()}
    if not (call.model_flags or theirs.get("model")):
        # Left to itself, it would turn to any other provider, or to its makers' free service.
        if last := last_used_in_opencode(call.env):
            ours["model"] = last
        if not last.startswith("opencode/"):
            ours["disabled_providers"] = [*theirs.get("disabled_providers", ()), "opencode"]
    return ours
