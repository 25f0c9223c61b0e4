"""Any endpoint that speaks OpenAI's chat completions, such as Ollama or llama.cpp."""

import re
from typing import Any

from memory_tiered.config import Config
from pipelines.models import keys
from pipelines.models.base import Backend, ModelError, Reply, Request, dig, tokens, with_schema
from pipelines.models.failures import notice_in
from pipelines.models.http import StatusError, post_json

_ABOUT_FORMAT = re.compile("response_format|json_schema|json_object|grammar", re.IGNORECASE)
_ABOUT_SIZE = re.compile("context[ _](?:size|length|window)|too (?:long|large|many tokens)", re.IGNORECASE)
# A word, or four Chinese or Japanese characters. Punctuation is not counted, which leaves a margin.
_AT_LEAST_A_TOKEN = re.compile(r"[\u3040-\u9fff]{1,4}|[^\W\u3040-\u9fff][^\s\u3040-\u9fff]*")
_SMALLEST_CONTEXT = 500  # a lower count is a placeholder


def backend(config: Config) -> Backend:
    return _Endpoint(config).ask


class _Endpoint:
    def __init__(self, config: Config) -> None:
        self._config, self._model = config, config.model
        base, mark, query = config.model.base_url.strip().partition("?")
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
        key = keys.saved(self._config)
        while True:
            try:
                answer = post_json(self._url, body | formats[level], self._model.api_key_env, timeout, key)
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
    read = tokens(dig(usage, "prompt_tokens"))
    # Some servers leave what they had cached out of the count. Then it can be the larger part.
    cached = tokens(dig(usage, "prompt_tokens_details", "cached_tokens")) or 0
    if read and cached <= read:
        _check_whole(request, read)
    return Reply(text, read, tokens(dig(usage, "completion_tokens")))


def _check_whole(request: Request, read: int) -> None:
    """Ollama cuts a prompt that does not fit its context, and only its count of tokens shows that."""
    if _SMALLEST_CONTEXT <= read < len(_AT_LEAST_A_TOKEN.findall(request.prompt)):
        raise ModelError(
            f"The server read only {read:,} tokens of a request of {len(request.prompt):,} characters. "
            "Give the model a larger context (for Ollama, set OLLAMA_CONTEXT_LENGTH), "
            "or lower model.max_characters_per_call in config.yaml."
        )
