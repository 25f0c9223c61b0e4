"""Claude Code as a one-shot model."""

import json
import os

from memory_tiered.config import Config
from pipelines.models.accounts import SUBSCRIPTION_TOKEN, account_of
from pipelines.models.backends.agent_cli import Invocation, agent_backend, events
from pipelines.models.base import Backend, Reply, dig, json_object, tokens

_VARIABLES = {
    # Even with no tools, it would send along any file that a transcript mentions as @path.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    # Its ten tries would use up our time, and hide the cause behind a time-out.
    "CLAUDE_CODE_MAX_RETRIES": "2",
}
_SIGN_IN = (
    "Run `claude` and enter /login. If only scheduled nights fail, run `claude setup-token`, "
    f"set {SUBSCRIPTION_TOKEN} and run `memory-tiered model use claude`."
)
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def backend(config: Config) -> Backend:
    return agent_backend("claude", _SIGN_IN, account_of(config.model, os.environ).name, _ask)


def _ask(call: Invocation) -> Reply:
    done = call.run(
        *("-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--output-format", "json"),
        *("--settings", '{"verbose": false}'),
        *("--system-prompt-file", call.write("system.md", call.request.system)),
        *("--json-schema", json.dumps(call.request.schema)),
        *call.model_flags,
        stdin=call.request.prompt,
        env=_VARIABLES,
    )
    result = json_object(done.out) or dig(events(done.out, "result"), -1)
    if not result:
        raise call.diagnosis.error(f"{done.out}\n{done.err}")
    text = str(result.get("result") or "")
    if done.code or result.get("is_error"):
        raise call.diagnosis.error(f"{done.err}\n{text or result.get('subtype')}")
    if result.get("structured_output") is not None:
        text = json.dumps(result["structured_output"], ensure_ascii=False)
    usage = result.get("usage")
    read = tokens(*(dig(usage, count) for count in _INPUT_COUNTS))
    return Reply(call.diagnosis.checked(text), read, tokens(dig(usage, "output_tokens")))
