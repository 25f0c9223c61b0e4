"""Which model a backend will run, who pays for it and who sees the text, as far as its settings tell.

No agent is started, and no stored login is opened.
"""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import yaml

from memory_tiered.config import ModelConfig
from memory_tiered.errors import RefusedError
from memory_tiered.files import read_text
from pipelines.agents import CLAUDE, CODEX, GEMINI, HERMES, OPENCODE, OPENCODE_RECENT_MODELS, expand
from pipelines.models.base import dig

Env = Mapping[str, str]

# It stands for a subscription, so it is kept only if the person names it in `api_key_env`.
SUBSCRIPTION_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"

_GOOGLE_CLOUD = ("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*")
_CLAUDE_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": ("Amazon Bedrock", ("AWS_*",)),
    "CLAUDE_CODE_USE_VERTEX": ("Google Cloud", (*_GOOGLE_CLOUD, "CLOUD_ML_REGION", "VERTEX_REGION_*")),
    "CLAUDE_CODE_USE_FOUNDRY": ("Microsoft Foundry", ("AZURE_*",)),
}
_ANTHROPICS_MODEL = re.compile("claude|default|best|fable|opus|sonnet|haiku", re.IGNORECASE)


@dataclass(frozen=True)
class Account:
    backend: str
    name: str = ""  # of the model; empty if only the backend knows
    is_mid_priced: bool = False  # chosen by us, because the person named none
    pays: Literal["login", "google_login", "key", "cloud", "server", "program"] = "login"
    key_variable: str = ""
    sent_to: str = ""  # empty if only the backend knows
    variables: tuple[str, ...] = ()  # the names of those that are set and lead it to this account

    @property
    def can_serve(self) -> bool:
        return self.pays != "google_login"


def account_of(model: ModelConfig, env: Env) -> Account:
    """For one backend: neither `none` nor `auto`."""
    if model.backend == "openai":
        return Account("openai", model.name, pays="server", sent_to=_host(model.base_url))
    if model.backend == "command":
        return Account("command", pays="program")
    account = _AGENTS[model.backend](env)
    return replace(account, name=model.name, is_mid_priced=False) if model.name else account


def last_used_in_opencode(env: Env) -> str:
    (state,) = expand(env, [OPENCODE_RECENT_MODELS])
    recent = dig(_settings(state), "recent", 0)
    provider, model = _text(recent, "providerID"), _text(recent, "modelID")
    return f"{provider}/{model}" if provider and model else ""


def _claude(shell: Env) -> Account:
    settings = _settings(CLAUDE.folder(shell) / "settings.json")
    own = dig(settings, "env")
    own = {name: str(value) for name, value in own.items()} if isinstance(own, dict) else {}
    env = {**shell, **own}
    switch = next((name for name in _CLAUDE_CLOUDS if env.get(name, "").lower() in ("1", "true")), "")
    cloud, more = _CLAUDE_CLOUDS.get(switch, ("", ()))
    names = _set(shell, "ANTHROPIC_*", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*_AUTH", *more)
    key = next(iter(_set(env, "ANTHROPIC_AUTH_TOKEN") + _set(env, "ANTHROPIC_API_KEY")), "")
    key = key or ("apiKeyHelper" if dig(settings, "apiKeyHelper") else "")
    # Another maker's server need not know the name "sonnet".
    theirs = env.get("ANTHROPIC_MODEL") or _text(settings, "model")
    is_foreign = bool(theirs) and not _ANTHROPICS_MODEL.search(theirs)
    return Account(
        "claude",
        theirs if is_foreign else "sonnet",
        is_mid_priced=not is_foreign,
        pays="cloud" if cloud else "key" if key else "login",
        key_variable="" if cloud else key,
        sent_to=cloud or _host(env.get("ANTHROPIC_BASE_URL", "")) or ("" if settings is None else "Anthropic"),
        variables=tuple(name for name in names if name not in own),  # it reads those by itself
    )


def _codex(env: Env) -> Account:
    """Codex has no name for "the mid-priced model", and which ones an account may use varies."""
    settings = _settings(CODEX.folder(env) / "config.toml", tomllib.loads)
    profile = dig(settings, "profiles", _text(settings, "profile"))
    name, provider = (_text(profile, key) or _text(settings, key) for key in ("model", "model_provider"))
    server = dig(settings, "model_providers", provider)
    keys = _set(env, _text(server, "env_key") or "CODEX_API_KEY")
    url = _text(server, "base_url") or _text(settings, "openai_base_url") or env.get("OPENAI_BASE_URL", "")
    return Account(
        "codex",
        name,
        pays="key" if keys else "login",
        key_variable=next(iter(keys), ""),
        sent_to=_host(url) or ("OpenAI" if settings is not None and provider in ("", "openai") else provider),
        variables=keys + _set(env, "OPENAI_BASE_URL"),
    )


def _gemini(env: Env) -> Account:
    method = _text(_settings(GEMINI.folder(env) / "settings.json"), "security", "auth", "selectedType")
    names = _set(env, "GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_*", "GOOGLE_*_BASE_URL", *_GOOGLE_CLOUD)
    sent_to = _host(env.get("GOOGLE_GEMINI_BASE_URL", "")) or "Google"
    account = Account("gemini", "flash", is_mid_priced=True, sent_to=sent_to, variables=names)
    if method == "oauth-personal":
        # A paid seat signs in the same way, but names its project.
        return account if _set(env, "GOOGLE_CLOUD_PROJECT*") else replace(account, pays="google_login")
    if method == "vertex-ai" or env.get("GOOGLE_GENAI_USE_VERTEXAI") == "true":
        return replace(account, pays="cloud", sent_to="Google Cloud")
    return replace(account, pays="key", key_variable="GEMINI_API_KEY") if "GEMINI_API_KEY" in names else account


def _hermes(env: Env) -> Account:
    model = dig(_settings(HERMES.folder(env) / "config.yaml", yaml.safe_load), "model")
    provider = _text(model, "provider")
    return Account(
        "hermes",
        _text(model) or _text(model, "default"),
        sent_to=_host(_text(model, "base_url")) or ("" if provider == "auto" else provider),
        variables=_set(env, "HERMES_INFERENCE_*"),
    )


def _opencode(env: Env) -> Account:
    folder, names = OPENCODE.folder(env), _set(env, "OPENCODE_CONFIG*")
    name = _text(_settings(folder / "opencode.json"), "model")
    if names or (folder / "opencode.jsonc").exists():  # these outrank that file
        name = ""
    elif not name and _settings(folder / "opencode.json") is not None:
        name = last_used_in_opencode(env)
    return Account("opencode", name, variables=names)


_AGENTS = {"claude": _claude, "codex": _codex, "gemini": _gemini, "hermes": _hermes, "opencode": _opencode}


def _settings(file: Path, parse: Callable[[str], Any] = json.loads) -> Any:
    """None if they cannot be read. Faulty settings are for their agent to report."""
    try:
        return parse(read_text(file)) if file.exists() else {}
    except (RefusedError, ValueError, yaml.YAMLError, RecursionError):
        return None


def _text(value: object, *path: str) -> str:
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def _set(env: Env, *patterns: str) -> tuple[str, ...]:
    return tuple(name for name in sorted(env) if env[name] and any(fnmatchcase(name, each) for each in patterns))


def _host(url: str) -> str:
    """The rest of an address may hold a key."""
    try:
        return urlsplit(url.strip()).netloc.rpartition("@")[2]
    except ValueError:
        return ""
