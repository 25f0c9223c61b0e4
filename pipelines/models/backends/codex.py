"""Codex as a one-shot model."""

import json

from memory_tiered.config import Config
from pipelines.models.backends.agent_cli import Invocation, agent_backend, events
from pipelines.models.base import Backend, ModelError, Reply, dig, tokens

_UNWANTED_FEATURES = (
    "hooks",
    "shell_tool",
    "multi_agent",
    "goals",
    "memories",
    "view_image",
    "sleep_tool",
    "image_generation",
    "apps",
    "plugins",
)
_SETTINGS = (
    'web_search="disabled"',
    "project_doc_max_bytes=0",
    "agents.enabled=false",
    "skills.include_instructions=false",
    "notify=[]",
)


def backend(config: Config) -> Backend:
    return agent_backend("codex", "Run `codex login`.", config.model.name, _ask)


def _ask(call: Invocation) -> Reply:
    features = _features_off(call)
    instructions = json.dumps(call.write("system.md", call.request.system), ensure_ascii=False)
    settings = (*_SETTINGS, f"model_instructions_file={instructions}", _servers_off(call, features))
    answer = call.folder / "answer.txt"
    done = call.run(
        *("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules", "-s", "read-only"),
        *features,
        *(word for setting in settings for word in ("-c", setting)),
        *("--output-schema", call.write("schema.json", json.dumps(call.request.schema))),
        *("-o", str(answer), *call.model_flags, "-"),
        stdin=call.request.prompt,
    )
    if done.code or not answer.exists():
        failure = dig(events(done.out, "turn.failed"), -1, "error", "message")
        raise call.diagnosis.error(str(failure or f"{done.out}\n{done.err}"))
    text = call.diagnosis.checked(answer.read_text(encoding="utf-8", errors="replace"))
    usage = dig(events(done.out, "turn.completed"), -1, "usage")
    return Reply(text, tokens(dig(usage, "input_tokens")), tokens(dig(usage, "output_tokens")))


def _features_off(call: Invocation) -> list[str]:
    """Only features that this version has: an unknown one is fatal."""
    known = {line.partition(" ")[0] for line in _listing(call, "features", "list").splitlines()}
    return [word for feature in _UNWANTED_FEATURES if feature in known for word in ("--disable", feature)]


def _servers_off(call: Invocation, features: list[str]) -> str:
    """MCP servers can only be switched off one by one. Those of plugins go with their feature."""
    listing = _listing(call, *features, "mcp", "list", "--json")
    try:
        names = [json.dumps(server["name"], ensure_ascii=False) for server in json.loads(listing)]
    except (ValueError, LookupError, TypeError):
        raise ModelError("codex did not list its MCP servers, so they cannot be switched off. Update it.") from None
    return "mcp_servers={" + ",".join(f"{name}={{enabled=false}}" for name in names) + "}"


def _listing(call: Invocation, *arguments: str) -> str:
    done = call.run(*arguments)
    if done.code:
        raise call.diagnosis.error(f"{done.out}\n{done.err}")
    return call.diagnosis.checked(done.out)
