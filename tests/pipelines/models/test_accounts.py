"""What the agents' settings tell about the model, the payer and the reader."""

import json
import os

import pytest

from memory_tiered.config import ModelConfig
from pipelines.models.accounts import account_of

CLAUDE, CODEX, GEMINI = ".claude/settings.json", ".codex/config.toml", ".gemini/settings.json"
OTHER_MAKER = json.dumps({"env": {"ANTHROPIC_BASE_URL": "https://me:pw@llm.example/a?key=1", "ANTHROPIC_MODEL": "q3"}})
OWN_SERVER = 'model = "m"\nmodel_provider = "p"\n[model_providers.p]\nbase_url = "http://box:1/v1"\nenv_key = "BOX"'
GOOGLE_LOGIN = json.dumps({"security": {"auth": {"selectedType": "oauth-personal"}}})
BEDROCK = {"AWS_PROFILE": "work", "CLAUDE_CODE_USE_BEDROCK": "1"}


@pytest.mark.parametrize(
    ("backend", "file", "text", "env", "expected"),
    [
        ("claude", CLAUDE, '{"model": "fable"}', {}, ("sonnet", "login", "Anthropic")),
        ("claude", CLAUDE, "{broken", {"ANTHROPIC_API_KEY": "k"}, ("sonnet", "key", "")),
        ("claude", CLAUDE, "[]", BEDROCK, ("sonnet", "cloud", "Amazon Bedrock")),
        ("claude", CLAUDE, OTHER_MAKER, {}, ("q3", "login", "llm.example")),
        ("codex", CODEX, "= broken", {}, ("", "login", "")),
        ("codex", CODEX, 'model = "m"', {}, ("m", "login", "OpenAI")),
        ("codex", CODEX, OWN_SERVER, {"BOX": "k"}, ("m", "key", "box:1")),
        ("gemini", GEMINI, GOOGLE_LOGIN, {}, ("flash", "google_login", "Google")),
        ("gemini", GEMINI, GOOGLE_LOGIN, {"GOOGLE_CLOUD_PROJECT": "p"}, ("flash", "login", "Google")),
        ("hermes", ".hermes/config.yaml", "model: {default: h, provider: nous}", {}, ("h", "login", "nous")),
        ("opencode", ".config/opencode/opencode.json", '{"model": "a/b"}', {}, ("a/b", "login", "")),
    ],
)
def test_an_agents_account(write, backend, file, text, env, expected):
    write(file, text)
    account = account_of(ModelConfig(backend), os.environ | env)
    assert (account.name, account.pays, account.sent_to) == expected
    assert account.variables == tuple(env)


def test_a_named_model_outranks_ours_and_keys_of_no_use_are_not_asked_for():
    unrelated = {"AWS_SECRET_ACCESS_KEY": "k", "OPENAI_API_KEY": "k", "CLAUDE_CODE_OAUTH_TOKEN": "t"}
    account = account_of(ModelConfig("claude", "opus"), os.environ | unrelated)
    assert (account.name, account.is_mid_priced, account.variables) == ("opus", False, ())
