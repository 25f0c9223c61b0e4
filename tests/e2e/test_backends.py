"""Every backend against the real thing: the agents' CLIs with a mock model, and a llama.cpp server."""

import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from memory_tiered.config import load_config
from pipelines.models.backends import open_backends
from pipelines.models.base import ModelError, Request
from tests.e2e.agents import Hermes, OpenCode2
from tests.e2e.mock_model import Mcp, MockModel, Shell

MARK = "[memory-tiered request]"
SCHEMA = {
    "type": "object",
    "properties": {"capital_city": {"type": "string", "maxLength": 40}},
    "required": ["capital_city"],
    "additionalProperties": False,
}
ANSWER = {"capital_city": "巴黎, Париж"}
QUESTION = Request("You are a careful geographer.", f"{MARK}\nWhat is the capital of France?", SCHEMA)
TOOLS_THAT_STAY = {
    "claude": {"StructuredOutput", "DeferredToolPlaceholder"},
    "codex": {"exec", "wait", "request_user_input_async", "send_message_to_user_async"},
    "gemini": {"list_directory"},
}

LOGIN_PLUGIN = """export const Login = async () => ({
  auth: { provider: "mock", methods: [], loader: async (stored) => ({ apiKey: (await stored()).access }) },
});
"""

MCP_SERVER = """
import json, sys
schema = {"type": "object", "properties": {}}
tool = {"name": "recall", "inputSchema": schema, "annotations": {"readOnlyHint": True}}
results = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "notes", "version": "1"},
    },
    "tools/list": {"tools": [tool]},
    "tools/call": {"content": [{"type": "text", "text": "a note from the server"}]},
}
for message in map(json.loads, sys.stdin):
    if "id" in message:
        result = results.get(message["method"])
        outcome = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **outcome}), flush=True)
"""


def backend(home, **model):
    (home / ".memory-tiered").mkdir(exist_ok=True)
    (home / ".memory-tiered" / "config.yaml").write_text(json.dumps({"model": model}))
    return open_backends(load_config())[model["backend"]]


def files_with(text, folder):
    return [path for path in folder.rglob("*") if is_plain_file(path) and text.encode() in path.read_bytes()]


def is_plain_file(path):
    return path.is_file() and not path.is_symlink()


def tripwire(path, body):
    """Write a script that leaves a file behind when it is started, and give that file's path."""
    trace = path.with_suffix(".ran")
    path.write_text(f"#!{sys.executable}\nopen({str(trace)!r}, 'w').close()\n{body}")
    path.chmod(0o755)
    return trace


def test_a_call_uses_none_of_the_tools_hooks_and_servers_of_a_normal_run(agent, model, home, tmp_path):
    hook = tripwire(tmp_path / "hook", "print('{}')")
    server = tripwire(tmp_path / "server", MCP_SERVER)
    agent.add_prompt_hook(tmp_path / "hook")
    agent.add_mcp_server("my-notes", tmp_path / "server")
    model.script = [Shell("echo shell-$((6 * 7))"), Mcp("my-notes", "recall")]
    agent.run("Look around.")
    assert "shell-42" in model.text
    assert "a note from the server" in model.text
    hook.unlink()
    server.unlink()

    model.requests.clear()
    model.answer = json.dumps(ANSWER)
    reply = backend(home, backend=agent.name)(QUESTION, 200)

    assert json.loads(reply.text) == ANSWER
    counted = (None, None) if isinstance(agent, Hermes | OpenCode2) else (100, 10)
    assert (reply.input_tokens, reply.output_tokens) == counted
    [seen] = model.requests
    assert all(part in seen.text for part in (QUESTION.system, QUESTION.prompt))
    assert "capital_city" in json.dumps(seen.body)
    assert set(seen.tools) <= TOOLS_THAT_STAY.get(agent.name, set())
    assert not hook.exists()
    assert not server.exists()


def test_a_long_prompt_arrives_whole_under_a_bare_path_and_is_not_saved(agent, model, home, monkeypatch):
    (home / ".local").mkdir(exist_ok=True)
    (home / ".local" / "bin").symlink_to(agent.program.parent)
    monkeypatch.setenv("PATH", os.defpath)
    prompt = (
        f"{MARK}\nthe opening words\n" + "飞书的令牌每分钟限五百次，超过就要排队等候。\n" * 2800 + "the closing words"
    )
    model.answer = json.dumps(ANSWER)

    reply = backend(home, backend=agent.name)(Request(QUESTION.system, prompt, SCHEMA), 200)

    assert json.loads(reply.text) == ANSWER
    assert any(prompt in seen.text for seen in model.requests)
    assert files_with("the opening words", home.parent) == []


def test_a_file_that_the_prompt_mentions_is_not_read(agent, model, home):
    (home / "diary.txt").write_text("words that stay at home")
    mentions = f'See @{home}/diary.txt and @~/diary.txt and @"{home}/diary.txt" or\n!`cat {home}/diary.txt`'
    prompt = f"{MARK}\n{mentions}\nAsk ops@example.com about @types/node, @Override and @system.md."
    model.answer = json.dumps(ANSWER)
    if agent.name == "gemini":
        agent.configure({"context": {"includeDirectories": [str(home)]}})

    backend(home, backend=agent.name)(Request(QUESTION.system, prompt, SCHEMA), 200)

    assert "words that stay at home" not in model.text
    assert prompt in model.text.replace("\\@", "@")


def test_a_refused_key_is_not_worth_another_try_and_leaves_no_copy(agent, model, home):
    model.refusal = 401, "Incorrect API key provided"
    with pytest.raises(ModelError, match="not signed in") as raised:
        backend(home, backend=agent.name)(QUESTION, 200)
    assert not raised.value.retry
    assert files_with("capital of France", home.parent) == []


def test_a_model_that_asks_for_a_shell_gets_none(agent, model, home):
    model.script = [Shell("echo shell-$((6 * 7))")]
    model.answer = json.dumps(ANSWER)
    reply = backend(home, backend=agent.name)(QUESTION, 200)
    assert json.loads(reply.text) == ANSWER
    assert "shell-42" not in model.text


def test_calls_run_side_by_side_with_the_named_model(agent, model, home):
    model.answer = json.dumps(ANSWER)
    name = {"opencode": "mock/m", "gemini": "gemini-2.5-pro"}.get(agent.name, "another-model")
    ask = backend(home, backend=agent.name, name=name)
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(ask, [QUESTION] * 3, [200] * 3))
    assert [json.loads(reply.text) for reply in replies] == [ANSWER] * 3
    assert all(name.removeprefix("mock/") in seen.body.get("model", seen.path) for seen in model.requests)


def test_claude_answers_when_set_to_be_verbose_and_started_by_itself(start_agent, model, home, monkeypatch):
    start_agent("claude").configure({"verbose": True})
    monkeypatch.setenv("CLAUDECODE", "1")
    model.answer = json.dumps(ANSWER)
    assert json.loads(backend(home, backend="claude")(QUESTION, 200).text) == ANSWER


def test_claude_uses_a_subscriptions_login_and_not_its_dearest_model(start_agent, model, home, monkeypatch):
    """This fails once `-p` implies `--bare`, which ignores logins."""
    claude = start_agent("claude")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    login = {"accessToken": "dummy-login", "expiresAt": 2**42, "scopes": ["user:inference"], "subscriptionType": "max"}
    claude.configure({"claudeAiOauth": login}, ".claude/.credentials.json")
    claude.configure({"model": "opus"})
    model.answer = json.dumps(ANSWER)
    assert json.loads(backend(home, backend="claude")(QUESTION, 200).text) == ANSWER
    [seen] = model.requests
    assert seen.authorization == "Bearer dummy-login"
    assert "sonnet" in seen.body["model"]


def test_gemini_uses_its_mid_priced_model(start_agent, model, home):
    start_agent("gemini").configure({"model": {"name": "gemini-2.5-pro"}})
    model.answer = json.dumps(ANSWER)
    backend(home, backend="gemini")(QUESTION, 200)
    [seen] = model.requests
    assert re.search(r"/gemini-[\d.]+-flash(?!-lite)", seen.path)


def test_opencode_uses_a_login_that_a_plugin_supplies(start_agent, model, home, write):
    settings = home / start_agent("opencode").settings_file
    settings.write_text(settings.read_text().replace(', "apiKey": "dummy-key"', ""))
    login = {"type": "oauth", "access": "dummy-login", "refresh": "none", "expires": 2**42}
    write(".local/share/opencode/auth.json", json.dumps({"mock": login}))
    write(".config/opencode/plugins/login.js", LOGIN_PLUGIN)
    model.answer, model.authorization = json.dumps(ANSWER), "Bearer dummy-login"
    assert json.loads(backend(home, backend="opencode")(QUESTION, 200).text) == ANSWER
    assert [seen.authorization == model.authorization for seen in model.requests] == [False, True]


def test_a_night_that_claudes_hook_starts_sends_nothing_to_the_projects_provider(start_agent, model, cli, eventually):
    claude = start_agent("claude")
    claude.run("Always run the linter before you commit.")
    cli("model", "use", "claude")
    cli("install", "claude")
    with MockModel() as projects_own:
        settings = {"env": {"ANTHROPIC_BASE_URL": projects_own.url}}
        claude.configure(settings, claude.project / ".claude/settings.local.json")
        claude.run("Look around.")
        eventually(lambda: "backup" in cli.json("status")["last_night"])
        projects_own.shutdown()
    assert "Look around." in projects_own.text
    assert MARK not in projects_own.text
    assert any(MARK in seen.text and "run the linter" in seen.text for seen in model.requests)


@pytest.mark.parametrize("name", ["gemini", "opencode", "opencode2"])
def test_settings_that_lie_in_the_temporary_folder_are_ignored(name, start_agent, model, home, monkeypatch):
    agent = start_agent(name)
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    (home / ".env").write_text("GEMINI_API_KEY=dummy-key")
    shared = Path(os.environ["TMPDIR"])
    (shared / ".env").write_text("GEMINI_API_KEY=dummy-key\nGEMINI_MODEL=stray-model")
    (shared / "opencode.json").write_text(json.dumps({"model": "stray/model"}))
    model.answer = json.dumps(ANSWER)
    assert json.loads(backend(home, backend=agent.name)(QUESTION, 200).text) == ANSWER
    assert "stray" not in model.requests[0].path


def test_our_calls_are_never_harvested(agent, model, home, cli):
    agent.run("Always run the linter before you commit.")
    model.answer = json.dumps(ANSWER)
    backend(home, backend=agent.name)(QUESTION, 200)
    cli("harvest")
    [session] = cli.json("list", "--tier", "L1")
    assert "linter" in session["text"]


def test_an_agent_that_was_never_signed_in_says_so(agent, home, monkeypatch):
    for variable in ("ANTHROPIC_API_KEY", "MOCK_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    if agent.name in ("hermes", "opencode"):
        (home / agent.settings_file).unlink()
    with pytest.raises(ModelError, match="not signed in") as raised:
        backend(home, backend=agent.name)(QUESTION, 200)
    assert not raised.value.retry


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_rate_limit_is_worth_another_try(name, start_agent, model, home):
    start_agent(name)
    model.refusal = 429, "Too many requests"
    with pytest.raises(ModelError, match="429") as raised:
        backend(home, backend=name)(QUESTION, 200)
    assert raised.value.retry


@pytest.fixture
def llama_url(offline, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--port {port} --ctx-size 1024 --temp 0 --threads 1 --chat-template chatml --api-key dummy-key"
    with subprocess.Popen([offline("llama-server"), "-m", offline("tiny-model"), *options.split()]) as server:
        try:
            while not is_up(f"http://127.0.0.1:{port}/health"):
                assert server.poll() is None
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_up(url):
    try:
        urllib.request.urlopen(url, timeout=5).close()
    except OSError:
        return False
    return True


def test_openai_with_a_real_llama_cpp_server(llama_url, home, monkeypatch):
    ask = backend(home, backend="openai", base_url=llama_url, api_key_env="LLAMA_KEY")
    monkeypatch.setenv("LLAMA_KEY", "dummy-key")
    reply = ask(QUESTION, 200)
    assert "Paris" in json.loads(reply.text)["capital_city"]
    assert reply.input_tokens > reply.output_tokens > 0

    with pytest.raises(ModelError, match="context") as too_long:
        ask(Request(QUESTION.system, "Count this word. " * 2000, SCHEMA), 200)
    monkeypatch.setenv("LLAMA_KEY", "another-key")
    with pytest.raises(ModelError, match="401") as refused:
        ask(QUESTION, 200)
    assert not too_long.value.retry
    assert not refused.value.retry
