"""Choosing a model, with `init` and with `model`."""

import json
import os
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cron import environment
from cron import job as jobs
from memory_tiered.config import ModelConfig, load_config
from tests.support.commands import InProcess
from tests.support.paths import AGENT_HOMES

KEY = "pasted-and-private"
READY = '{"words": ["ready"]}'
AGENT = f"""#!{sys.executable}
import json, os, sys
open(os.path.expanduser("~/called"), "a").write(sys.argv[0] + "\\n")
print(json.dumps({{"type": "result", "result": {READY!r}}}) if "-p" in sys.argv else "Not logged in")
"""
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fake agents are POSIX scripts")


@pytest.fixture
def cli(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable))
    return InProcess()


@pytest.fixture
def agents(home, write):
    """Claude Code and Hermes are installed. Hermes has a history, and so has Codex, which is gone."""
    for name in ("claude", "hermes"):
        write(f".local/bin/{name}", AGENT).chmod(0o755)
    for name in ("hermes", "codex"):
        shutil.copytree(AGENT_HOMES / name, home, dirs_exist_ok=True)


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            size = len(self.rfile.read(int(self.headers["Content-Length"])))
            mock.keys.append(self.headers["Authorization"])
            usage = {"prompt_tokens": min(size // 4, mock.context), "completion_tokens": 5}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": READY}}], "usage": usage}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.keys, mock.context, mock.url = [], 64_000, f"http://127.0.0.1:{mock.server_port}/v1"
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


def holders(home, text):
    return [path.name for path in home.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_init_recommends_the_agent_most_used_and_enter_chooses_nothing(agents, cli, home):
    shown = cli("init", input="\n" * 20, code=1).stdout
    order = ["Sessions to read: ", "1  Recommended: Hermes", "2  Claude Code", "3  Each agent", "catch up my memory"]
    assert sorted(order, key=shown.index) == order
    assert shown.count("Who pays") == shown.count("Who sees the text") == 2
    assert not load_config().home.exists()
    assert not (home / "called").exists()


def test_init_asks_for_the_main_agent_and_whether_it_may_read_the_others(agents, cli):
    cli("init", "--model", "auto", input="\n\n2\ny\n" + "n\n" * 9)
    assert load_config().model == ModelConfig("auto", main_agent="claude", main_also_reads=("codex",))


def test_yes_sends_nothing_unless_a_model_is_named(agents, cli, home):
    cli("init", "--yes")
    assert not (home / "called").exists()
    assert "Who sees the text: Anthropic" in cli("init", "--yes", "--model", "claude").stdout
    assert {os.path.basename(line) for line in (home / "called").read_text().splitlines()} == {"claude"}


def test_a_personal_google_login_is_not_recommended(cli, write):
    write(".local/bin/gemini", AGENT).chmod(0o755)
    write(".gemini/settings.json", json.dumps({"security": {"auth": {"selectedType": "oauth-personal"}}}))
    shown = cli("init", code=1).stdout
    assert "Personal logins no longer work" in shown
    assert "Recommended" not in shown
    write(".local/bin/claude", AGENT).chmod(0o755)
    cli("model", "use", "auto")
    assert [account["backend"] for account in cli.json("model")["accounts"]] == ["claude"]


@pytest.mark.parametrize(("locale", "word"), [("C", "Who pays"), ("zh_CN", "费用"), ("ru_RU", "Кто платит")])
def test_use_tells_the_cost_and_the_payer_and_calls_nothing(agents, cli, home, monkeypatch, locale, word):
    monkeypatch.setenv("LANG", locale)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    shown = cli("model", "use", "claude").stdout
    assert all(part in shown for part in (word, "ANTHROPIC_API_KEY", "sonnet", "Anthropic", "40"))
    assert KEY not in shown
    assert load_config().model.backend == "claude"
    assert not (home / "called").exists()


def test_auto_is_tried_agent_by_agent_and_shows_what_waits(agents, cli):
    assert "--main" in cli("model", "use", "auto", code=2).stderr
    assert "No model reads the sessions of codex" in cli("model", "use", "auto", "--main", "claude").stdout
    tried = cli("model", "test", code=1)
    assert tried.stdout == "claude answers.\n"
    assert "hermes is not signed in" in tried.stderr
    cli("harvest")
    standing = cli.json("model")
    assert (standing["backend"], standing["name"], standing["unattended"]) == ("auto", "sonnet", True)
    assert [account["backend"] for account in standing["accounts"]] == ["claude", "hermes"]
    assert 0 < standing["waiting"]["without_reader"]["codex"] < standing["waiting"]["sessions"]
    calls = cli.json("promote")[0]["counts"]["model calls"]
    assert cli.json("model")["used"]["calls"] == calls


@pytest.mark.parametrize("way", ["init", "use"])
def test_a_pasted_key_is_kept_in_one_private_file_that_a_scheduled_night_finds(cli, home, server, way):
    if way == "init":
        shown = cli("init", input=f"1\nlocalhost:11434\n{server.url}\nsmall\nUNSET_KEY\n{KEY}\n")
    else:
        cli("harvest")
        shown = cli("model", "use", "openai", "--base-url", server.url, "--paste-key", input=f"{KEY}\r\n")
        assert KEY not in shown.stdout + shown.stderr
    job = jobs.Job(load_config())
    job.save("cron", environment.needed(job.config))
    cli("model", "use", "openai", "--name", "large")
    cli("run", "--due", "--job", job.file)
    assert server.keys == [f"Bearer {KEY}"]
    assert holders(home, KEY) == ["model-key.json"]
    assert (job.config.home / "model-key.json").stat().st_mode & 0o777 == 0o600
    cli("model", "off")
    assert holders(home, KEY) == []


def test_a_key_goes_to_no_other_address(cli, server):
    cli("model", "use", "openai", "--base-url", server.url, "--paste-key", input=KEY)
    file = load_config().file
    file.write_text(file.read_text().replace("/v1", "/other"))
    cli("model", "test")
    assert server.keys == [None]


def test_the_test_shows_that_a_local_servers_context_is_too_small(cli, server):
    cli("model", "use", "openai", "--base-url", server.url)
    server.context = 4096
    assert "OLLAMA_CONTEXT_LENGTH" in cli("model", "test", code=1).stderr


def test_the_job_follows_the_model_and_gets_a_subscriptions_token_only_on_request(agents, cli, monkeypatch):
    job = jobs.Job(load_config())
    job.save("cron", environment.needed(job.config))
    mine = {"ANTHROPIC_BASE_URL": "http://gateway.invalid", "USER": "dev", "CLAUDE_CODE_OAUTH_TOKEN": KEY}
    for name, value in mine.items():
        monkeypatch.setenv(name, value)

    def kept_after(*words):
        cli("model", *words)
        return [name for name in mine if name in jobs.load(job.file).variables]

    assert kept_after("use", "claude") == ["ANTHROPIC_BASE_URL", "USER"]
    assert kept_after("use", "claude", "--key-env", "CLAUDE_CODE_OAUTH_TOKEN") == list(mine)
    assert kept_after("use", "hermes") == ["USER"]


def test_a_change_of_backend_keeps_the_limits_and_drops_the_name(agents, cli, write):
    write(".memory-tiered/config.yaml", "# mine\nmodel:\n  backend: claude\n  name: opus\n  parallel_calls: 1\n")
    cli("model", "use", "claude")
    assert load_config().model.name == "opus"
    cli("model", "use", "hermes")
    assert load_config().model == ModelConfig("hermes", parallel_calls=1)
    assert load_config().file.read_text().startswith("# mine\n")


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("test", 1, "No model is chosen"),
        ("use codex", 1, "Cannot find the program codex"),
        ("use auto", 1, "No agent"),
        ("use command", 1, "model.command"),
        ("use openai", 2, "--base-url"),
        ("use openai --base-url localhost", 1, "should look like"),
        ("use openai --base-url http://localhost:9 --paste-key", 1, "no key"),
        (f"use openai --base-url http://localhost:9 --key-env {KEY}", 2, "--paste-key"),
        ("use claude --base-url http://localhost:9", 2, "go with openai"),
        ("use openai --base-url http://localhost:9 --dry-run", 0, ""),
        ("", 0, ""),
    ],
)
def test_what_cannot_work_or_only_tells_writes_nothing(cli, home, words, code, said):
    done = cli("model", *words.split(), code=code)
    assert said in done.stderr
    assert KEY not in done.stderr
    assert list(home.iterdir()) == []
