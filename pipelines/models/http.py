"""Posting JSON to an endpoint that the user named, with every failure as a ModelError."""

import email.utils
import ipaddress
import json
import os
import re
import ssl
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx2

from pipelines.models.base import ModelError, json_object
from pipelines.models.failures import THROTTLE_SECONDS, error_message, excerpt

_MOST_BYTES = 64_000_000
# Narrower than a CLI's quota notice: some servers call a per-minute limit a quota too.
_OUT_OF_CREDIT = re.compile("insufficient[ _](?:quota|credits|balance|funds)|current quota|credit balance", re.I)
# Google speaks of the "current quota" for a minute's limit too, and gives a delay even for a day's.
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([0-9]{1,9}(?:\.[0-9]+)?)s"')
_DAILY = re.compile("PerDay")
_trusted = cache(ssl.create_default_context)  # loading the certificates takes longer than a local call
_LATER = "If this goes on, check the server."


class StatusError(ModelError):
    """The server answered with an error status. `said` is its whole answer, which is not fit to show."""

    def __init__(self, message: str, status: int, said: str, *, retry: bool, wait: float) -> None:
        super().__init__(message, retry=retry, wait=wait)
        self.status = status
        self.said = said


def post_json(url: str, body: dict[str, Any], api_key_env: str, timeout: float, key: str = "") -> dict[str, Any]:
    """The JSON object that the server answers. `api_key_env` names the variable with the key, and outranks `key`."""
    server, key = server_of(url), _key(api_key_env) or key
    headers = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": "memory-tiered"}
    headers["Accept-Encoding"] = "identity"  # so that the size limit counts what is held in memory
    if key:
        headers["Authorization"] = f"Bearer {key}"
    data = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    try:
        response, said = _post(url, headers, data, timeout)
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise _unreachable(server, error) from None
    answer = json_object(said)
    if response.is_success and answer and not answer.get("error"):
        return answer
    detail = excerpt(error_message(said), " ".join(_texts(body)), [key] if key else [])
    raise _refusal(server, response, said, detail)


def server_of(url: str) -> str:
    """The host and port, which is all of the address that a message shows: the rest may hold a key."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username:
            return parts.netloc
    except ValueError:
        pass
    raise ModelError("base_url in config.yaml should look like http://localhost:11434/v1, with no password in it.")


def _key(variable: str) -> str:
    if not variable:
        return ""
    key = os.environ.get(variable, "").strip()
    if re.fullmatch("[!-~]+", key):
        return key
    if not re.fullmatch("[A-Z_][A-Z0-9_]{0,60}", variable):  # perhaps the key itself, so it is not shown
        raise ModelError("api_key_env in config.yaml should name a variable that is set and holds the key.")
    raise ModelError(f"The variable {variable} holds no usable key. Set it, for scheduled runs too.")


def _post(url: str, headers: dict[str, str], data: bytes, timeout: float) -> tuple[httpx2.Response, str]:
    """Through a bare transport. A client would log the address, which may hold a key, and look into redirects."""
    if " " in url:
        raise httpx2.InvalidURL("a space")
    deadline = time.monotonic() + timeout
    limits = {"timeout": httpx2.Timeout(timeout).as_dict()}
    request = httpx2.Request("POST", url, headers=headers, content=data, extensions=limits)
    with (
        httpx2.HTTPTransport(verify=_trusted(), proxy=_proxy(request.url)) as transport,
        closing(transport.handle_request(request)) as response,
    ):
        return response, _read(response, deadline)


def _proxy(url: httpx2.URL) -> str | None:
    """`all_proxy` is passed over: it often names a SOCKS proxy, which we cannot use."""
    proxy = urllib.request.getproxies().get(url.scheme)
    if not proxy or _is_loopback(url.host) or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    scheme, _, address = proxy.rpartition("://")
    # People write https:// or socks5:// in https_proxy for a port that takes a plain tunnel.
    return proxy if (scheme, url.scheme) == ("https", "http") else f"http://{address}"


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _read(response: httpx2.Response, deadline: float) -> str:
    """A socket's time-out starts again with every byte, so a server that trickles needs a deadline."""
    data = bytearray()
    for chunk in response.iter_raw():
        data += chunk
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("past the deadline")
        if len(data) > _MOST_BYTES:
            raise httpx2.ReadError("too long")
    return data.decode("utf-8-sig", errors="replace")


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _unreachable(server: str, error: Exception) -> ModelError:
    if isinstance(error, httpx2.TimeoutException):
        return ModelError(
            f"{server} timed out. If this goes on, check the server or raise timeout_seconds in config.yaml.",
            retry=True,
        )
    cause = _first_cause(error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return ModelError(f"The certificate of {server} is not trusted. Check base_url, or set SSL_CERT_FILE.")
    if isinstance(error, httpx2.InvalidURL | ValueError):
        return ModelError(f"The address of {server} cannot be used. Check base_url and the proxy variables.")
    if isinstance(error, httpx2.ConnectError | httpx2.ProxyError):
        reason = getattr(cause, "strerror", None) or "no connection"
        return ModelError(
            f"Cannot reach {server} ({reason}). Check that the server is running and the network is up.",
            retry=True,
        )
    return ModelError(f"{server} broke off its answer. {_LATER}", retry=True)


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.__context__) if error.__context__ and not isinstance(error, OSError) else error


def _refusal(server: str, response: httpx2.Response, said: str, detail: str) -> StatusError:
    status, retry = response.status_code, False
    delay = None if _DAILY.search(said) else _RETRY_DELAY.search(said)
    if status == 402 or (_OUT_OF_CREDIT.search(said) and not delay):
        remedy = "The quota is used up; the work waits until it is renewed."
    elif status < 300:
        retry, remedy = True, "That is not an API's answer: if this goes on, check base_url in config.yaml."
    elif status < 400:
        remedy = "Redirects are not followed: put the final address in base_url in config.yaml."
    elif status in (401, 403):
        remedy = "Check the key: the one that you pasted, or the variable that api_key_env names in config.yaml."
    elif status in (404, 405):
        remedy = "Check the model's name and base_url, which usually ends in /v1, in config.yaml."
    elif status in (408, 409, 425, 429) or status >= 500:
        retry, remedy = True, _LATER
    else:
        remedy = "Check the model's name in config.yaml, and the size of its context on the server."
    message = f"{server} answered HTTP {status} ({detail or 'no text'}). {remedy}"
    wait = _wait(response.headers.get("Retry-After", delay[1] if delay else ""))
    if wait is None:
        wait = THROTTLE_SECONDS if retry and status == 429 else 0.0
    return StatusError(message, status, said, retry=retry, wait=wait)


def _wait(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after.strip()):
        return float(retry_after)
    try:
        return max(0.0, email.utils.parsedate_to_datetime(retry_after).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
