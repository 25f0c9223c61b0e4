"""Secrets stop at the door, and those that an earlier version let in are found, withheld and erased."""

import asyncio
import json
import sqlite3
import sys
import threading
from contextlib import closing, contextmanager

import pytest

from memory_app.mcp.server import build
from memory_tiered.records import exposure
from memory_tiered.text import redact
from memory_tiered.text.redact import MARKER
from tests.support import fake_model
from tests.support.commands import Command
from tests.support.embeddings import Server
from tests.support.released import unpack_store
from tests.support.secrets import is_left_in, secrets_in_text

KEY = "k8Jd92Lm" + "Qx7Pz0aB3cVn5RtY6uWe1sHg"
PASSWORD = "ZqeN0hUqs7x"
ROWS = [
    ("DB_PASSWORD_PROD={}", PASSWORD),
    ('api_key: str = "{}"', "6803f7714fa806c6" + "9eaa00c6dde6fce2"),
    ("define('DB_PASSWORD', '{}');", "ZqTYXS57M7x"),
    ('{{"name": "DB_PASSWORD", "value": "{}"}}', "ZqcZE2cKh7x"),
    ("DB_PASSWORD={}", "Zq7x(rOcCkuQF"),
    ("DB_PASSWORD={}", "my_ZqeN0hUqs7x"),
    ("postgres://app:{}@db.example.com/x", "Zq8/kT41mWx"),
    ("root:{}@tcp(db:3306)/shop", PASSWORD),
    ("AWS Secret Access Key [None]: {}", KEY + "T4mWx9Qp"),
    ("my app secret changed, the new one is {}", KEY + "5"),
    ("我的appsecret换了 新的是 {}", KEY),
    ("token给你 {}", KEY + "7"),
]


def written(world):
    return "\n".join(f"{file}\n{data.decode(errors='ignore')}" for file, data in world.files().items()).lower()


def failing(command, output):
    call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": "t1", "is_error": True, "content": f"Exit code 1\n{output}"}
    return [("assistant", [call]), ("user", [result])]


# At the door


@pytest.mark.parametrize(("frame", "secret"), ROWS)
def test_only_the_secret_goes(frame, secret):
    assert redact.redact(frame.format(secret)) == frame.format(MARKER)


@pytest.mark.parametrize("setting", ["PARTITION_KEY=customer_id", "CACHE_KEY=deps-linux-v12"])
def test_a_setting_that_is_only_named_key_is_kept(setting, cli):
    assert cli.json("add", f"The importer needs {setting}")["text"].endswith(setting)


def test_a_random_secret_is_left_in_no_byte_that_we_write(world):
    cases = [*secrets_in_text(seed=15, count=150), *((secret, frame.format(secret)) for frame, secret in ROWS)]
    for number, (secret, text) in enumerate(cases):
        world.talk(f"s{number}", text, f"I will use {secret} for that.", f"Remember that {secret} is for staging.")
    world.whole_night()
    everything = written(world)
    assert [text for secret, text in cases if is_left_in(secret.lower(), everything)] == []


def test_a_token_in_a_failing_command_goes_from_its_error_too(world):
    command = f'curl -H "Authorization: Bearer {KEY}" https://api.example.com'
    world.claude("one", ("user", "Call the API."), *failing(command, f"error: {KEY} was not accepted"))
    world.whole_night()
    assert f"error: {MARKER} was not accepted" in world.turns("L1-1")[1]
    assert world.holding(KEY.lower()) == []


def test_a_value_that_is_named_on_a_later_day_goes_from_what_was_stored_before(world):
    world.move_to("2026-03-02")
    world.talk("one", f"Remember that staging needs {KEY} to start.", "Noted.")
    world.whole_night()
    assert {"memory.db", "memory-2026-03-02.db"} <= set(world.holding(KEY.lower()))
    world.move_to("2026-03-03")
    world.talk("one", f"Careful, the API key is {KEY}")
    world.whole_night()
    assert world.holding(KEY[:10].lower()) == []
    assert world.lesson_texts() == [f"staging needs {MARKER} to start."]


# What an earlier version stored


@contextmanager
def looser_rules(world):
    """Whatever is stored meanwhile keeps its secrets, and the store has then yet to be looked through."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(redact, "_reading", lambda text: (text, ()))
        yield
    with world.store.write() as conn:
        conn.execute("DELETE FROM state WHERE name = 'secrets.looked'")
    world.close()


@pytest.fixture
def leaky(world):
    """The key is named in L1-1, and stands bare in L1-2 and in a lesson. L1-3 is clean."""
    world.move_to("2026-03-02")
    with looser_rules(world):
        world.talk("one", f"{'Go. ' * 12}My app secret changed to {KEY}", f"I set DB_PASSWORD_PROD={PASSWORD} too.")
        world.talk("two", f"Always start the zeppelin with {KEY} in staging.", "Noted.")
        world.talk("three", "Always tag the walrus images with the date.", "Noted.")
        world.whole_night()
        world.pin(world.lesson_with("zeppelin").id)
    return world


def has_either(text):
    return is_left_in(KEY.lower(), text.lower()) or is_left_in(PASSWORD.lower(), text.lower())


def test_the_first_night_tells_what_it_found_and_erases_nothing(leaky, cli):
    said = "An earlier version stored 2 secret(s) (key or token: 1, password: 1)."
    assert said in cli("run").stdout
    doctor = cli("doctor", "--fix", code=1)
    assert said in doctor.stdout
    assert "forget --secrets" in doctor.stdout
    assert "Secrets that an earlier version stored: 2" in (leaky.folder / "vault" / "Home.md").read_text("utf-8")
    shown = cli("forget", "--secrets", code=1)
    assert f"DB_PASSWORD_PROD={MARKER}" in shown.stdout
    assert "Add --yes" in shown.stderr
    assert not has_either(doctor.stdout + shown.stdout + cli("forget", "--secrets", "--json", "--dry-run").stdout)
    assert KEY in leaky.turns("L1-1")[0]


def test_one_command_erases_them_everywhere_and_keeps_the_rest(leaky, cli, query):
    first_day = leaky.folder / "backups" / "memory-2026-03-02.db"
    cli("run")
    leaky.configure(vault=str(leaky.folder / "second"))
    cli("sync")
    assert cli.json("forget", "--secrets", "--yes")["erased"]
    assert not has_either(written(leaky))
    assert f"zeppelin with {MARKER} in staging" in query("search", "zeppelin", "--tier", "L2").stdout
    assert "secret" not in cli("doctor", code=0).stdout.replace(str(leaky.home), "")
    assert "Secrets that" not in (leaky.folder / "second" / "Home.md").read_text("utf-8")
    assert "holds no secret" in cli("forget", "--secrets").stdout
    cli("restore", first_day, "--yes")
    cli("run")
    assert not has_either(written(leaky))


def test_a_backup_that_was_out_of_reach_is_cleared_by_a_later_night(leaky, cli):
    backup = leaky.folder / "backups" / "memory-2026-03-02.db"
    content = backup.read_bytes()
    backup.write_bytes(b"not a store" * 100)
    assert backup.name in cli("forget", "--secrets", "--yes").stdout
    backup.write_bytes(content)
    cli("run")
    assert not has_either(written(leaky))


def test_no_backend_gets_that_text_until_it_is_erased(leaky, cli, write):
    log = leaky.home / "requests"
    script = "import json, sys\nfrom runpy import run_path\nsent = sys.stdin.buffer.read()\n"
    script += f"open({str(log)!r}, 'ab').write(sent)\n"
    script += f"print(json.dumps(run_path({fake_model.__file__!r})['reply'](json.loads(sent)['prompt'])))"
    leaky.configure(model={"backend": "command", "command": [sys.executable, str(write("model.py", script))]})
    leaky.talk("four", f"Always fly the airship with {KEY} at night.", "Noted.")
    cli("run")
    assert "walrus" in log.read_text("utf-8")
    assert not has_either(log.read_text("utf-8"))
    cli("forget", "--secrets", "--yes")
    cli("run")
    assert "zeppelin" in log.read_text("utf-8")
    assert not has_either(log.read_text("utf-8"))


def test_no_agent_gets_that_text(leaky, cli, query):
    told = cli("learn", "next", "--all").stdout
    assert "walrus" in told
    lesson = leaky.lesson_with("zeppelin").id
    for words in (["primer"], ["recent"], ["search", "zeppelin secret"], ["show", "L1-1"], ["show", lesson]):
        told += query(*words).stdout + query(*words, "--json").stdout
    prompt = {"session_id": "x", "cwd": str(leaky.home), "prompt": "start the zeppelin in staging"}
    (leaky.folder / "cache").mkdir(exist_ok=True)
    (leaky.folder / "cache" / "night-started").touch()  # or the hook would start the overdue night
    told += Command("memory_hook")("claude", input=json.dumps(prompt)).stdout
    assert f"zeppelin with {MARKER}" in told
    assert not has_either(told)


def test_no_embedding_endpoint_gets_that_text(leaky):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        leaky.configure(embeddings=server.settings)
        try:
            leaky.whole_night()
        finally:
            server.shutdown()
    assert "walrus" in str(server.seen)
    assert not has_either(str(server.seen))


def test_the_mcp_tools_mask_it(leaky):
    lesson = leaky.lesson_with("zeppelin").id
    calls = [("show", {"id": "L1-1"}), ("history", {"id": lesson}), ("export", {}), ("recent", {})]
    told = [asyncio.run(build().call_tool(*call)).content[0].text for call in calls]
    assert [MARKER in each and not has_either(each) for each in told] == [True] * len(calls)


def test_forgetting_what_holds_a_secret_leaves_no_record_of_it(leaky, cli):
    cli("run")
    cli("forget", "L1-1.2", "--yes")
    assert leaky.holding(PASSWORD.lower()) == []
    assert exposure.kinds(leaky.store) == {"key or token": 1}


def test_a_transcript_that_is_read_again_shows_what_the_store_alone_cannot(world, cli):
    """The earlier version redacted the token in the command, so that nothing marks its copy."""
    output = f"error: {'the server said no, ' * 10}and {KEY} was refused"
    world.claude("one", ("user", "Call the API."), *failing(f"deploy --token {MARKER}", output))
    with looser_rules(world):
        world.whole_night()
    assert exposure.kinds(world.store) == {}
    world.claude("one", ("user", "Call the API."), *failing(f"deploy --token {KEY}", output))
    world.whole_night()
    assert exposure.kinds(world.store) == {"key or token": 1}
    cli("forget", "--secrets", "--yes")
    assert not has_either(written(world))


def test_a_store_of_format_1_and_the_backup_of_its_upgrade_are_cleared(world, cli):
    folder = unpack_store(world.home, 1)
    with closing(sqlite3.connect(folder / "memory.db")) as conn, conn:
        conn.execute("UPDATE turns SET text = text || ? WHERE rowid = 1", (f" DB_PASSWORD_PROD={PASSWORD}",))
    assert "stored 1 secret" in cli("run").stdout
    assert any("format-1" in name for name in world.holding(PASSWORD.lower()))
    cli("forget", "--secrets", "--yes")
    assert world.holding(PASSWORD.lower()) == []


def test_a_secret_in_a_sealed_project_is_listed_without_its_words(world, cli, repository):
    world.configure(sealed=["acme"])
    with looser_rules(world):
        world.talk("one", f"The zeppelin has DB_PASSWORD_PROD={PASSWORD}", project=repository("acme"))
        world.whole_night()
    shown = cli("forget", "--secrets", "--dry-run").stdout
    assert "(sealed)" in shown
    assert "zeppelin" not in shown
