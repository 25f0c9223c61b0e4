"""Random secrets, set into generated names and syntaxes."""

import json
import random
import string
from collections.abc import Iterator

_ALPHANUMERIC = string.ascii_letters + string.digits
_WIDE = _ALPHANUMERIC + string.punctuation
_OWNERS = ("", "db", "my", "stripe", "prod redis", "smtp")
_ENDINGS = ("", "", "prod", "2", "old value")
_PASSWORD_WORDS = ("password", "passwd", "passphrase")
_KEY_WORDS = ("secret", "token", "api key", "secret key", "access token", "client secret", "key")
_SYNTAXES = (
    "{name}={value}",
    "export {name}='{value}' && ./run",
    "{name} = {quoted}",
    "{name}: str = {quoted}",
    "const {name}: string = {quoted};",
    "{name}: {value}\nport: 8080",
    "{name} := {quoted}",
    "define('{name}', {quoted});",
    '{{"name": "{name}", "value": {quoted}}}',
    '{{"user":"app","{name}":{quoted},"port":5432}}',
    "- name: {name}\n  value: {value}",
    "'{name}' => {quoted},",
    "<{name}>{value}</{name}>",
    '<add key="{name}" value={quoted} />',
    'os.environ.setdefault("{name}", {quoted})',
    'os.getenv("{name}") or {quoted}',
    "| {name} | {value} |",
    "ENV {name} {value}",
    "deploy --{name} {value} --now",
    "{name} [None]: {value}",
    "Server=db;{name}={value};Encrypt=true",
    "my {name} changed this morning, the new one is {value}",
    "here is the {name} that you asked for:\n\n```\n{value}\n```",
    "{value} is the new {name}",
    "我的{name}换了 新的是 {value}",
    "{name}给你{value}别外传",
    "{name} поменял, теперь вот такой: {value}",
)
_PLACES = (
    "postgres://app:{value}@db.example.com/shop",
    "root:{value}@tcp(db:3306)/shop",
    "mysql -u root -p{value} shop",
    "数据库的密码我改了一下，现在用 {value}",
    "пароль от базы я сменил, держи {value}",
)


def _name(rng: random.Random, word: str) -> str:
    parts = f"{rng.choice(_OWNERS)} {word} {rng.choice(_ENDINGS)}".split()
    camel = parts[0] + "".join(map(str.title, parts[1:]))
    return rng.choice(["_".join(parts).upper(), "_".join(parts), "-".join(parts), camel])


def secrets_in_text(seed: int, count: int) -> Iterator[tuple[str, str]]:
    """A secret, and a text that holds it."""
    rng = random.Random(seed)
    for _ in range(count):
        is_password = rng.random() < 0.5
        if is_password:
            alphabet, length = rng.choice([(_WIDE, 20), (_WIDE, 32), (_ALPHANUMERIC, 20)])
        else:
            alphabet, length = rng.choice(
                [(_ALPHANUMERIC, 32), (_ALPHANUMERIC + "+/", 40), (_ALPHANUMERIC + "-_", 43), ("0123456789abcdef", 32)]
            )
        value = "".join(rng.choices(alphabet, k=length))
        name = _name(rng, rng.choice(_PASSWORD_WORDS if is_password else _KEY_WORDS))
        syntax = rng.choice(_SYNTAXES + _PLACES if is_password else _SYNTAXES)
        yield value, syntax.format(name=name, value=value, quoted=json.dumps(value))


def is_left_in(secret: str, text: str) -> bool:
    """Eight characters in a row count as a leak."""
    return any(secret[n : n + 8] in text for n in range(len(secret) - 7))
