"""Any endpoint that speaks OpenAI's chat completions, such as Ollama or llama.cpp."""

import re
from typing import Any

from memory_tiered.config import Config, ModelConfig
from pipelines.models.base import Backend, ModelError, Reply, Request, dig, tokens, with_schema
from pipelines.models.failures import notice_in
from pipelines.models.http import StatusError, post_json

_ABOUT_FORMAT = re.compile("response_format|json_schema|json_object|grammar", re.IGNORECASE)
_ABOUT_SIZE = re.compile("context[ _](?:size|length|window)|too (?:long|large|many tokens)", re.IGNORECASE)


def backend(config: Config) -> Backend:
    return _Endpoint(config.model).ask


class _Endpoint:
    def __init__(self, model: ModelConfig) -> None:
        self._model = model
        base, mark, query = model.base_url.strip().partition("?")
        self._url = base.rstrip("/").removesuffix("/chat/completions") + "/chat/completions" + mark + query
        self._level = 0  # the first of `_formats` that this server is not known to reject

    def ask(self, request: Request, timeout: float) -> Reply:
        # The schema is spelled out too: a server may ignore it, or enforce it unseen by the model.
        messages = [
            {"role": "system", "content": with_schema(request.system, request.schema)},
            {"role": "user", "content": request.prompt},
        ]
        body = {"messages": messages, "stream": False} | ({"model": self._model.name} if self._model.name else {})
        formats, level = _formats(request), self._level
        while True:
            try:
                answer = post_json(self._url, body | formats[level], self._model.api_key_env, timeout)
            except StatusError as error:
                level += 1
                if level == len(formats) or not _may_reject_format(error):
                    raise
            else:
                self._level = level
                return _reply(answer, request)


def _formats(request: Request) -> list[dict[str, Any]]:
    """Ways to ask for JSON, the strictest first."""
    schema = {"name": "reply", "strict": True, "schema": request.schema}
    return [
        {"response_format": {"type": "json_schema", "json_schema": schema}},
        {"response_format": {"type": "json_object"}},
        {},
    ]


def _may_reject_format(error: StatusError) -> bool:
    if error.status in (400, 422):
        return not _ABOUT_SIZE.search(error.said)
    return error.status in (500, 501) and bool(_ABOUT_FORMAT.search(error.said))


def _reply(answer: dict[str, Any], request: Request) -> Reply:
    text = dig(answer, "choices", 0, "message", "content")
    if isinstance(text, list):
        text = "".join(part for item in text if isinstance(part := dig(item, "text"), str))
    if not isinstance(text, str) or not text.strip():
        raise ModelError(
            "The endpoint's answer holds no text. If this goes on, check model.base_url and model.name in config.yaml.",
            retry=True,
        )
    if notice_in(text, request):
        raise ModelError("The endpoint answered with a sign-in or quota notice. Check the account and its key.")
    usage = answer.get("usage")
    return Reply(text, tokens(dig(usage, "prompt_tokens")), tokens(dig(usage, "completion_tokens")))
