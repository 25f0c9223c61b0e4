"""The agent backends against fake programs. tests/e2e runs them against the real ones."""

import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from tests.support.backends import ANSWER, REQUEST, backend, failure

RECORD = """
arguments = sys.argv[1:]
if arguments[:2] == ["features", "list"]:
    sys.exit(print("hooks  stable  true\\nshell_tool  stable  true"))
if arguments[-3:] == ["mcp", "list", "--json"]:
    sys.exit(print('[{"name": "my.notes"}]'))
if arguments[:2] == ["debug", "config"]:
    sys.exit(print('{"mcp": {"notes": {}}}'))
files = "".join(open(name).read() for name in os.listdir() if os.path.isfile(name))
text = sys.stdin.read() + files
seen = {"arguments": arguments, "folder": os.getcwd(), "env": dict(os.environ), "input": text}
with open(os.path.expanduser("~/seen.json"), "w") as file:
    json.dump(seen, file)
"""
SAY = {
    "claude": "print(json.dumps({'type': 'result', 'result': text}))",
    "codex": "open(arguments[arguments.index('-o') + 1], 'w').write(text)",
    "hermes": "print(text)",
    "gemini": "print('Loaded credentials.'); print(json.dumps({'response': text}, indent=2))",
    "opencode": "print(json.dumps({'type': 'text', 'part': {'text': text}}, ensure_ascii=False))",
}


@pytest.fixture
def fake(program):
    def install(name, text):
        program(name, f"{RECORD}\ntext = {text!r}\n{SAY[name]}")
        return backend(backend=name)

    return install


def seen():
    return json.loads((Path.home() / "seen.json").read_text())


@pytest.mark.parametrize("name", SAY)
def test_a_call_is_marked_as_ours_and_keeps_the_prompt_out_of_the_arguments(fake, name):
    request = replace(REQUEST, prompt=REQUEST.prompt + "记忆" * 30_000 + "the end")
    answer = ANSWER.replace(" ", "\u2028")
    assert fake(name, answer)(request, 60).text.strip() == answer
    call = seen()
    folder = Path(call["folder"])
    assert folder.name.startswith("memory-tiered-call")
    assert not folder.exists()
    assert call["env"]["MEMORY_TIERED_CALL"] == "1"
    assert "the end" in call["input"]
    assert "teapot" not in str(call["arguments"])
    named = [after for flag, after in pairwise(call["arguments"]) if flag == "--model"]
    assert named == {"claude": ["sonnet"], "gemini": ["flash"]}.get(name, [])
    assert "additionalProperties" in str(call)


@pytest.mark.parametrize("name", SAY)
@pytest.mark.parametrize(
    ("notice", "words"),
    [("Not logged in · Please run /login", "not signed in"), ("You've hit your limit · resets 3am", "quota")],
)
def test_a_notice_in_place_of_the_answer_is_a_failure_also_with_exit_code_0(fake, name, notice, words):
    error = failure(fake(name, notice))
    assert not error.retry
    assert words in str(error)


@pytest.mark.parametrize("name", SAY)
@pytest.mark.parametrize(
    ("body", "retry"),
    [
        ("sys.exit('Error: your session has expired')", False),
        ("print('Please log in first.')", False),
        ("sys.exit(\"error: unknown option '--pure'\")", False),
        ("sys.exit('Error: 529 overloaded')", True),
        ("pass", True),
    ],
)
def test_a_cli_that_only_complains(program, name, body, retry):
    program(name, body)
    assert failure(backend(backend=name)).retry == retry


INELIGIBLE = """Error authenticating: IneligibleTierError: This client is no longer supported.
    at throwIneligibleOrProjectIdError (file:///lib/setup.js:155:15)
    at process.processTicksAndRejections (node:internal/process/task_queues:105:5) {
  ineligibleTiers: [ { reasonCode: 'UNSUPPORTED_CLIENT' } ]
}"""


@pytest.mark.parametrize(
    ("name", "said", "words", "wait"),
    [
        ("gemini", INELIGIBLE, "personal logins (Error authenticating", None),
        ("gemini", "Manual authorization is required but the session is non-interactive.", "/auth", None),
        ("claude", "API Error: Server is temporarily limiting requests (not your usage limit)", "slow down", 60),
        ("claude", "API Error: Request rejected (429)", "slow down", 60),
        ("claude", "You've run out of usage credits", "quota", None),
        ("claude", "Your organization has disabled Claude subscription access", "administrator", None),
        ("claude", "Not logged in", "setup-token", None),
        ("codex", "error 429: You've hit your usage limit", "quota", None),
        ("codex", "The 'x' model is not supported when using Codex with a ChatGPT account.", "model.name", None),
        ("gemini", "TypeError: boom\n    at failOver (file:///lib/a.js:1:2)", "(TypeError: boom)", 0),
    ],
)
def test_a_failure_gets_its_own_remedy_and_another_try_only_if_that_can_help(program, name, said, words, wait):
    program(name, f"sys.exit({said!r})")
    error = failure(backend(backend=name))
    assert words in str(error)
    assert (error.wait if error.retry else None) == wait


def test_opencodes_plugins_are_loaded_when_the_login_comes_from_one(program):
    refuse = "if '--pure' in arguments: sys.exit('Error: Unauthorized')"
    program("opencode", f"{RECORD}\n{refuse}\ntext = {ANSWER!r}\n{SAY['opencode']}")
    assert backend(backend="opencode")(REQUEST, 60).text == ANSWER


OPENCODE_2 = """
from http.server import BaseHTTPRequestHandler, HTTPServer
if sys.argv[1] == "--version":
    sys.exit(print("opencode v2.2.5"))
if sys.argv[1] == "debug":
    sys.exit(print('[{"info": {"model": {"providerID": "mine", "model": "small"}}}, {"info": {}}]'))
class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open(os.path.expanduser("~/seen.json"), "w") as file:
            json.dump({"body": body, "env": dict(os.environ), "pid": os.getpid()}, file)
        status, answer = answers.pop(0)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())
server = HTTPServer(("127.0.0.1", 0), Handler)
print(json.dumps({"url": f"http://127.0.0.1:{server.server_port}"}), flush=True)
server.serve_forever()
"""


def test_opencode_2_is_asked_again_while_its_plugins_load_and_is_then_stopped(program):
    answers = [(503, {"service": "plugin"}), (200, {"data": {"text": ANSWER}})]
    program("opencode", f"answers = {answers!r}{OPENCODE_2}")
    assert backend(backend="opencode")(REQUEST, 60).text == ANSWER
    call = seen()
    assert call["body"]["model"] == {"providerID": "mine", "id": "small"}
    assert REQUEST.prompt in call["body"]["prompt"]
    assert call["env"]["OPENCODE_DISABLE_FREE_MODELS"] == "1"
    assert "OPENCODE_DB" not in call["env"], "its logins are in that database"
    assert not psutil.pid_exists(call["pid"])


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (f"answers = [(503, {{'message': 'no supported model is available'}})]{OPENCODE_2}", "not signed in"),
        (f"answers = []{OPENCODE_2}", "broke off"),
        (OPENCODE_2.replace("server = ", "sys.exit('Error: no port'); "), "no port"),
    ],
    ids=["no login", "no reply", "no server"],
)
def test_opencode_2_fails_with_its_cause(program, body, words):
    program("opencode", body)
    assert words in str(failure(backend(backend="opencode")))


def test_codex_is_told_only_of_features_and_servers_that_it_has(program):
    program("codex", f"{RECORD}\ntext = '{{}}'\n{SAY['codex']}")
    backend(backend="codex", name="small")(REQUEST, 60)
    arguments = " ".join(seen()["arguments"])
    assert "--disable hooks --disable shell_tool -c" in arguments
    assert 'mcp_servers={"my.notes"={enabled=false}}' in arguments
    assert "--model small" in arguments


def test_gemini_sees_no_file_mention_and_its_quotes_come_back_unescaped(fake):
    ask = fake("gemini", json.dumps({"lessons": ["Pin \\@types/node", "Ask a@b"]}))
    reply = ask(replace(REQUEST, prompt="Pin @types/node"), 60)
    assert seen()["input"].startswith("Pin \\@types/node")
    assert json.loads(reply.text) == {"lessons": ["Pin @types/node", "Ask a@b"]}


@pytest.mark.parametrize(("last_used", "disabled"), [("anthropic", ["opencode"]), ("opencode", None)])
def test_opencodes_own_service_is_used_only_by_those_who_chose_it(fake, home, last_used, disabled):
    state = home / ".local/state/opencode"
    state.mkdir(parents=True)
    (state / "model.json").write_text(json.dumps({"recent": [{"providerID": last_used, "modelID": "any"}]}))
    fake("opencode", ANSWER)(REQUEST, 60)
    settings = json.loads(seen()["env"]["OPENCODE_CONFIG_CONTENT"])
    assert settings.get("disabled_providers") == disabled
    assert settings["model"] == f"{last_used}/any"
    assert "--pure" in seen()["arguments"]
    assert settings["mcp"] == {"notes": {"enabled": False}}
