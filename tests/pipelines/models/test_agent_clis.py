"""The agent backends against fake programs. tests/e2e runs them against the real ones."""

import json
from dataclasses import replace
from pathlib import Path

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
    assert "--model" not in call["arguments"]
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
    assert settings["mcp"] == {"notes": {"enabled": False}}
