import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from pipelines.models.base import NotReadyError
from pipelines.models.process import stop_calls
from tests.support.backends import ANSWER, REQUEST, backend, failure

# Two sleeping children, one of them in a session of its own, as a CLI's tools and servers often are.
CHILDREN = """
import subprocess, time
sleep = [sys.executable, "-S", "-c", "import time; time.sleep(100)"]
children = [subprocess.Popen(sleep, start_new_session=apart) for apart in {apart}]
with open("pids.tmp", "w") as file:
    json.dump([os.getpid(), *(child.pid for child in children)], file)
os.rename("pids.tmp", "pids")
"""
HANGS = CHILDREN.format(apart=(False, True)) + "time.sleep(100)"


@pytest.fixture
def command(program):
    return lambda body: backend(backend="command", command=[str(program("model", body))])


@pytest.fixture
def pids(home):
    return home / ".memory-tiered" / "pids"


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def all_ended(pids):
    listed = ",".join(map(str, json.loads(pids.read_text())))
    states = subprocess.run(["/bin/ps", "-o", "stat=", "-p", listed], capture_output=True, text=True)
    return all(state.startswith("Z") for state in states.stdout.split())


def test_it_gets_exactly_the_request_and_always_the_same_bytes(command):
    ask = command("print(sys.stdin.buffer.read().hex())")
    long = replace(REQUEST, prompt="记忆" * 40_000)
    with ThreadPoolExecutor(3) as pool:
        [sent] = {reply.text for reply in pool.map(ask, [long] * 3, [60] * 3)}
    assert json.loads(bytes.fromhex(sent)) == {
        "system": long.system,
        "prompt": long.prompt,
        "schema": long.schema,
    }


def test_half_an_emoji_and_a_byte_order_mark_do_no_harm(command):
    ask = command(f"json.load(sys.stdin); print('\\ufeff' + {ANSWER!r})")
    assert ask(replace(REQUEST, prompt="cut \ud83d"), 60).text.strip() == ANSWER


@pytest.mark.parametrize("path", ["./model", "~/.memory-tiered/model"])
def test_a_path_may_be_relative_to_the_settings(program, home, path):
    program("model", "print(sys.argv[1:], os.environ['MEMORY_TIERED_CALL'])", home / ".memory-tiered")
    assert backend(backend="command", command=[path, "a b"])(REQUEST, 60).text == "['a b'] 1\n"


def test_exit_75_is_no_failure(command):
    with pytest.raises(NotReadyError):
        command("sys.exit(75)")(REQUEST, 60)


@pytest.mark.parametrize(
    ("body", "retry", "words"),
    [
        ("sys.exit(3)", True, "exit code 3"),
        ("pass", True, "no answer"),
        ("raise ValueError('no such thing')", True, "ValueError: no such thing"),
        ("sys.exit('Error: 401 Unauthorized')", False, "not signed in"),
        ("print('Please sign in to continue.')", False, "not signed in"),
        ("print(json.dumps({'error': {'message': 'Monthly quota exceeded'}}))", False, "quota"),
        ("sys.exit(json.load(sys.stdin)['prompt'])", True, "exit code 1"),
        ("sys.exit('failed on ' + json.load(sys.stdin)['prompt'].splitlines()[1])", True, "failed on"),
        (
            "while True: print('x' * 2_000_000, flush=True); __import__('time').sleep(0.01)",
            False,
            "without end",
        ),
    ],
)
def test_a_failure_says_whether_to_try_again(command, body, retry, words):
    error = failure(command(body))
    assert error.retry == retry
    assert words in str(error)


def test_a_key_from_the_environment_is_not_shown(command, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", "plainlettersonly")
    error = failure(command("sys.exit('Error with ' + os.environ['SERVICE_TOKEN'])"))
    assert "Error with [key]" in str(error)


def test_a_program_that_cannot_run_is_named(program):
    program("model", interpreter="/nowhere/python")
    for name in ("model", "absent"):
        error = failure(backend(backend="command", command=[name]))
        assert not error.retry
        assert name in str(error)


def test_a_program_that_hangs_is_ended_with_its_children(command, pids):
    ask, timeout = command(HANGS), 0.5
    while not pids.exists():  # a busy machine may need longer to start them
        error = failure(ask, timeout)
        timeout *= 2
    assert error.retry
    assert "timed out" in str(error)
    eventually(lambda: all_ended(pids))


def test_a_child_that_is_left_behind_does_not_hold_up_the_answer(command, pids):
    assert command(CHILDREN.format(apart=[False]) + "print('{}')")(REQUEST, 60).text == "{}\n"
    eventually(lambda: all_ended(pids))


def test_calls_can_be_stopped_from_another_thread(command, pids):
    with ThreadPoolExecutor() as pool:
        call = pool.submit(failure, command(HANGS))
        eventually(pids.exists)
        stop_calls()
        assert "timed out" not in str(call.result())
    eventually(lambda: all_ended(pids))
