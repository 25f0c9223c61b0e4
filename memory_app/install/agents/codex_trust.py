"""Asking Codex itself whether it trusts our hooks."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from threading import Timer
from typing import Any

from pipelines.agents import CODEX
from pipelines.models.base import ModelError
from pipelines.models.programs import prepare

_WAIT_SECONDS = 15


def ask_codex(folder: Path, command: str) -> bool | None:
    """None if Codex is not here, or is a version that cannot say."""
    try:
        program, env = prepare(CODEX.name, {**os.environ, CODEX.variable: str(folder)})
        ours = [hook for hook in _listed_hooks(program, env, folder) if hook["command"] == command]
        return all(hook["trustStatus"] == "trusted" and hook.get("enabled", True) for hook in ours) if ours else None
    except (ModelError, OSError, ValueError, LookupError, TypeError):
        return None


def _listed_hooks(program: Path, env: dict[str, str], folder: Path) -> Any:
    server = subprocess.Popen(
        [program, "app-server"],
        cwd=folder,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
    )
    limit = Timer(_WAIT_SECONDS, _stop, [server])
    limit.start()
    with server:
        try:
            _call(server, "initialize", {"clientInfo": {"name": "memory-tiered", "version": "1"}})
            return _call(server, "hooks/list", {"cwds": [str(folder)]})["data"][0]["hooks"]
        finally:
            limit.cancel()
            _stop(server)


def _call(server: subprocess.Popen[str], method: str, params: object) -> Any:
    assert server.stdin
    assert server.stdout
    print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
    return next((reply["result"] for reply in map(json.loads, server.stdout) if reply.get("id") == method), None)


def _stop(server: subprocess.Popen[str]) -> None:
    """From npm, Codex is a wrapper, and its child holds the pipes until its input ends."""
    assert server.stdin
    with suppress(OSError):
        server.stdin.close()
    server.terminate()
