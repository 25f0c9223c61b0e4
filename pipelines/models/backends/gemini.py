"""Gemini CLI as a one-shot model."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

from memory_tiered.config import Config
from pipelines.agents import GEMINI
from pipelines.models.accounts import account_of
from pipelines.models.backends.agent_cli import Invocation, agent_backend
from pipelines.models.base import Backend, Reply, dig, json_object, tokens, with_schema

_SETTINGS = {
    "hooksConfig": {"enabled": False},
    # With none at all it sends an empty tool, which Google's API is reported to refuse. This one only lists.
    "tools": {"core": ["list_directory"]},
    "context": {"fileName": "NONE.md"},
}


def backend(config: Config) -> Backend:
    return agent_backend("gemini", "Run `gemini` and enter /auth.", account_of(config.model, os.environ).name, _ask)


def _ask(call: Invocation) -> Reply:
    call.write(".gemini/settings.json", json.dumps(_SETTINGS))
    _pin_env_file(call)
    system = call.write("system.md", with_schema(call.request.system, call.request.schema))
    env = {"GEMINI_SYSTEM_MD": system, "GEMINI_CLI_TRUST_WORKSPACE": "true", "NO_BROWSER": "true"}
    # After a failure it leaves a report with the whole prompt in the temporary folder.
    env |= dict.fromkeys(("TMPDIR", "TEMP"), str(call.folder))
    try:
        done = call.run(
            *("-e", "none", "--allowed-mcp-server-names", "none", "-o", "json", *call.model_flags),
            # Unescaped, an @path in a transcript would have that file sent along.
            stdin=call.request.prompt.replace("@", r"\@"),
            env=env,
        )
    finally:
        _remove_transcript(call)
    result = _last_object(done.out) or _last_object(done.err)
    text = result.get("response")
    if done.code or not isinstance(text, str):
        raise call.diagnosis.error(str(dig(result, "error", "message") or f"{done.out}\n{done.err}"))
    models = dig(result, "stats", "models")
    usage = [dig(model, "tokens") for model in models.values()] if isinstance(models, dict) else []
    read = tokens(*(dig(counts, "prompt") for counts in usage))
    written = tokens(*(dig(counts, kind) for counts in usage for kind in ("candidates", "thoughts")))
    unescaped = re.sub(r"\\{1,2}@", "@", text)  # so that quotes match the transcript again
    return Reply(call.diagnosis.checked(unescaped), read, written)


def _pin_env_file(call: Invocation) -> None:
    """Gemini loads the nearest .env above our folder. That must be the user's: anyone may write to /tmp."""
    if sys.platform != "win32":
        folder = GEMINI.folder(call.env)
        files = (folder / ".env", folder.parent / ".env")
        (call.folder / ".gemini" / ".env").symlink_to(next(filter(Path.is_file, files), os.devnull))


def _last_object(output: str) -> dict[str, object]:
    """The result is printed with indents, perhaps after some notices."""
    return json_object(output[output.rfind("\n{") + 1 :])


def _remove_transcript(call: Invocation) -> None:
    """Gemini always saves one, in a folder named after ours, where `forget` would never reach it."""
    name = "-".join(filter(None, call.folder.name.replace("_", "-").split("-")))
    for parent in ("tmp", "history"):
        shutil.rmtree(GEMINI.folder(call.env) / parent / name, ignore_errors=True)
