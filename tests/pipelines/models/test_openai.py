import email.utils
import json
import socket
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pipelines.models.base import ModelError
from tests.support.backends import ANSWER, PROMPT, REQUEST, SCHEMA, backend, failure

KEY = "plainlettersonly"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append({"path": self.path, "key": self.headers["Authorization"], **body})
        self.server.plays.pop(0)(self)

    def do_CONNECT(self):
        self.server.seen.append({"tunnel": self.path})
        self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """Answers each request with the next of its `plays`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.seen, mock.plays, mock.over = [], [], threading.Event()
        mock.url = f"http://127.0.0.1:{mock.server_port}"
        mock.handle_error = lambda *_: None  # a client that gave up is part of the play
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.over.set()
        mock.shutdown()


@pytest.fixture
def ask(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    return backend(backend="openai", base_url=f"{server.url}/v1", name="small", api_key_env="MY_KEY")


def raw(status, data, headers=None):
    def play(handler):
        handler.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(data)

    return play


def says(content, **rest):
    return raw(200, json.dumps({"choices": [{"message": {"content": content}}], **rest}).encode())


def refuses(status, message="no", headers=None):
    return raw(status, json.dumps({"error": {"message": message}}).encode(), headers)


def hangs(handler):
    handler.server.over.wait()


def trickles(handler):
    raw(200, b"", {"Content-Length": 10**6})(handler)
    while not handler.server.over.wait(0.02):
        handler.wfile.write(b" ")


def test_it_asks_for_the_schema_and_reports_tokens(server, ask):
    server.plays = [says(ANSWER, usage={"prompt_tokens": 70, "completion_tokens": 9})]
    reply = ask(REQUEST, 60)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == (ANSWER, 70, 9)
    [seen] = server.seen
    assert (seen["path"], seen["key"], seen["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "small")
    assert seen["response_format"]["json_schema"]["schema"] == SCHEMA
    assert json.dumps(SCHEMA) in seen["messages"][0]["content"]
    assert seen["messages"][1] == {"role": "user", "content": PROMPT}


@pytest.mark.parametrize("path", ["/v1/", "/v1/chat/completions"])
def test_no_key_is_sent_unless_one_is_named(server, monkeypatch, path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.plays = [says(ANSWER)]
    backend(backend="openai", base_url=server.url + path)(REQUEST, 60)
    assert (server.seen[0]["path"], server.seen[0]["key"]) == ("/v1/chat/completions", None)


def test_a_server_that_rejects_the_format_is_asked_more_plainly_from_then_on(server, ask):
    server.plays = [refuses(400), refuses(500, "bad response_format"), says(ANSWER), says(ANSWER)]
    assert [ask(REQUEST, 60).text for _ in range(2)] == [ANSWER, ANSWER]
    formats = [seen.get("response_format", {}).get("type") for seen in server.seen]
    assert formats == ["json_schema", "json_object", None, None]


def test_a_request_that_fails_in_every_format_does_not_cost_later_ones_the_schema(server, ask):
    server.plays = [refuses(400)] * 3 + [says(ANSWER)]
    assert not failure(ask).retry
    ask(REQUEST, 60)
    assert server.seen[-1]["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    ("play", "retry", "words"),
    [
        (refuses(429, "Slow down"), True, "Slow down"),
        (refuses(429, "You exceeded your current quota"), False, "quota is used up"),
        (refuses(500), True, "500"),
        (raw(503, b"<html>\n\x1b[31m\xff</html>" * 500), True, "503"),
        (refuses(401), False, "api_key_env"),
        (refuses(402), False, "quota"),
        (refuses(404), False, "/v1"),
        (refuses(400, "exceeds the context size"), False, "context"),
        (refuses(200, "Upstream failed"), True, "Upstream failed"),
        (raw(200, b"<html>Welcome to the hotel</html>"), True, "not an API"),
        (raw(200, b"[" * 100_000), True, "not an API"),
        (raw(200, b'{"choices": [{"mess'), True, "not an API"),
        (raw(200, b'{"choices": [', {"Content-Length": 500}), True, "broke off"),
        (raw(200, b'{"choices": 7}'), True, "no text"),
        (says(None), True, "no text"),
        (says("You have hit your usage limit."), False, "notice"),
        (lambda handler: None, True, "broke off"),
        (lambda handler: handler.wfile.write(b"SSH-2.0\r\n"), True, "broke off"),
    ],
)
def test_a_failure_says_whether_to_try_again(server, ask, play, retry, words):
    server.plays = [play]
    error = failure(ask)
    assert (error.retry, error.wait, len(server.seen)) == (retry, 60 if retry and "HTTP 429" in str(error) else 0, 1)
    assert words in str(error)


@pytest.mark.parametrize("play", [hangs, trickles])
def test_a_slow_server_times_out(server, ask, play):
    server.plays = [play]
    error = failure(ask, 0.3)
    assert error.retry
    assert "timed out" in str(error)


def test_a_server_that_is_down_is_worth_another_try():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        error = failure(backend(backend="openai", base_url=f"http://127.0.0.1:{unused.getsockname()[1]}"), 3)
    assert error.retry
    assert "no connection" not in str(error)  # the system's own reason is given


def test_retry_after_is_passed_on(server, ask):
    in_an_hour = email.utils.formatdate(time.time() + 3600, usegmt=True)
    server.plays = [refuses(429, headers={"Retry-After": wait}) for wait in ("7", in_an_hour, "soon", "-1")]
    assert [failure(ask).wait for _ in range(4)] == [7, pytest.approx(3600, abs=120), 60, 60]


@pytest.mark.parametrize(("period", "retry"), [("PerMinute", True), ("PerDay", False)])
def test_googles_limit_for_a_minute_is_waited_out_and_that_for_a_day_is_not(server, ask, period, retry):
    details = [{"violations": [{"quotaId": f"GenerateRequests{period}PerProject"}]}, {"retryDelay": "41s"}]
    body = [{"error": {"code": 429, "message": "You exceeded your current quota.", "details": details}}]
    server.plays = [raw(429, json.dumps(body, indent=2).encode())]
    error = failure(ask)
    assert (error.retry, error.wait) == (retry, 41 if retry else 0)
    assert "(You exceeded your current quota.)" in str(error)
    assert ("used up" in str(error)) != retry


LONG_PROMPTS = [
    ("Run the migrations in a transaction. " * 1300, 7 * 1300),
    ("Всегда запускайте миграции внутри транзакции. " * 1000, 8 * 1000),
    ("迁移脚本一定要放在事务里执行。" * 1100, 8 * 1100),
    ("A table" + " " * 30_000 + "-" * 30_000 + " follows" * 2100, 2900),
]


@pytest.mark.parametrize(("prompt", "whole"), LONG_PROMPTS, ids=["en", "ru", "zh", "padded"])
def test_a_prompt_that_the_server_cut_is_a_failure_that_names_the_settings(server, ask, prompt, whole):
    cached = {"prompt_tokens": 600, "prompt_tokens_details": {"cached_tokens": whole}}
    accepted = [{"prompt_tokens": whole}, {"prompt_tokens": 0}, cached]
    server.plays = [says(ANSWER, usage=usage) for usage in ({"prompt_tokens": 2048}, *accepted)]
    request = replace(REQUEST, prompt=prompt)
    with pytest.raises(ModelError, match=r"2,048 tokens.*OLLAMA_CONTEXT_LENGTH.*max_characters_per_call") as raised:
        ask(request, 60)
    assert not raised.value.retry
    assert [ask(request, 60).text for _ in accepted] == [ANSWER] * 3


@pytest.mark.parametrize("text", [ANSWER[:20], f"Sure! {ANSWER} Enjoy.", '{"lessons": ["Mind the quota"]}'])
def test_the_text_is_passed_on_as_it_came(server, ask, text):
    server.plays = [says(text, usage={"prompt_tokens": "many"}), says([{"type": "text", "text": text}])]
    for reply in (ask(REQUEST, 60), ask(REQUEST, 60)):
        assert (reply.text, reply.input_tokens) == (text, None)


def test_an_error_that_repeats_the_key_and_the_prompt_shows_neither(server, ask):
    server.plays = [refuses(403, f"Key {KEY} may not send {PROMPT!r}")]
    message = str(failure(ask))
    assert "may not send" in message
    assert KEY not in message


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(server, ask, status):
    server.plays = [raw(status, b"", {"Location": f"{server.url}/elsewhere"})]
    assert "final address" in str(failure(ask))
    assert len(server.seen) == 1


def test_a_proxy_is_used_but_not_for_loopback(server, ask, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("all_proxy", server.url.replace("http", "socks5"))
    server.plays = [says(ANSWER)] * 2
    ask(REQUEST, 60)
    backend(backend="openai", base_url="http://model.invalid/v1")(REQUEST, 60)
    paths = [seen["path"] for seen in server.seen]
    assert paths == ["/v1/chat/completions", "http://model.invalid/v1/chat/completions"]


@pytest.mark.parametrize("scheme", ["", "http://", "https://", "socks5://"])
def test_https_goes_through_a_plain_tunnel(server, monkeypatch, scheme):
    monkeypatch.setenv("https_proxy", server.url.replace("http://", scheme))
    assert "Cannot reach" in str(failure(backend(backend="openai", base_url="https://model.invalid/v1")))
    assert server.seen == [{"tunnel": "model.invalid:443"}]


def test_a_key_in_the_address_is_not_logged(server, caplog):
    caplog.set_level("DEBUG")
    server.plays = [says(ANSWER)]
    backend(backend="openai", base_url=f"{server.url}/v1?key={KEY}")(REQUEST, 60)
    assert KEY in server.seen[0]["path"]
    assert KEY not in caplog.text


def test_an_answer_that_is_too_long_is_given_up(server, ask, monkeypatch):
    monkeypatch.setattr("pipelines.models.http._MOST_BYTES", 10)
    server.plays = [says(ANSWER)]
    assert "broke off" in str(failure(ask))


@pytest.mark.parametrize("variable", ["UNSET_KEY", "BROKEN_KEY", f"sk-{KEY}"])
def test_nothing_is_sent_without_the_named_key(server, monkeypatch, variable):
    monkeypatch.setenv("BROKEN_KEY", f"{KEY}\nключ")
    error = failure(backend(backend="openai", base_url=server.url, api_key_env=variable))
    assert (error.retry, server.seen) == (False, [])
    assert KEY not in str(error)


@pytest.mark.parametrize(
    "shape", ["{}/v1", "ftp://{}", "http://[{}", "http://{}x", "http://me:hunter2@{}", "http://{}/a b"]
)
def test_a_faulty_address_is_named_as_the_cause(server, shape):
    error = failure(backend(backend="openai", base_url=shape.format(server.url.removeprefix("http://"))))
    assert (error.retry, server.seen) == (False, [])
    assert "base_url" in str(error)
    assert "hunter2" not in str(error)
