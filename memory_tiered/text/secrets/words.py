"""Finding the words for a secret, in English, Chinese and Russian, alone or in a name like `DB_PASSWORD_PROD`."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from memory_tiered import lazy


class Sense(IntEnum):
    """The surer a word is to mean a secret, the less random its value has to look."""

    VAGUE = 1  # "key" and "token" also name settings
    CREDENTIAL = 2
    PASSWORD = 3


class SecretWord(NamedTuple):
    start: int
    end: int  # of the whole name that it stands in
    sense: Sense
    ends_name: bool  # `DB_PASSWORD` holds a password, and `PASSWORD_POLICY` may not


_VAGUE, _CREDENTIAL, _PASSWORD = Sense
# By the letters to look for: the word in lower case, from where they stand.
_WORDS = {
    "pass": (
        (r"passw(?:or)?ds?|pass(?:phrase|code)|(?:(?<=[_.-])|(?<=db|re|ey))pass(?![a-z])", _PASSWORD),
        (r"(?<![a-z])pass(?=[\"']? ?[:=]| is )", _CREDENTIAL),
    ),
    "pw": ((r"(?<=[_.;-])pwd?(?![a-z])", _PASSWORD), (r"(?:pwd|(?<![a-z])pw)(?![a-z])", _CREDENTIAL)),
    "secret": ((r"secrets?(?!ar)", _CREDENTIAL),),
    "cred": ((r"cred(?:ential)?s?(?![a-z])", _CREDENTIAL),),
    "salt": ((r"salt(?![a-z])", _VAGUE),),
    "bearer": (("bearer", _CREDENTIAL),),
    "auth": ((r"authori[sz]ation|auth(?![a-z])", _VAGUE),),
    "login": ((r"login(?![a-z])", _VAGUE),),
    "token": ((r"token(?!i[sz]|s? (?:count|usage|limit|budget|used))s?", _VAGUE),),
    "key": ((r"keys?(?!word|board|frame|stroke|press|down|up|code|map|bind|error|note)", _VAGUE),),
    "sk": ((r"(?<![a-z])sk(?=[\"']? ?[:=：])", _VAGUE),),
    "密": (("密[码碼]", _PASSWORD), ("密[钥鑰匙]", _CREDENTIAL)),
    "钥": (("(?<=[秘私])钥", _CREDENTIAL),),
    "令": (("(?<=口)令", _PASSWORD), ("令牌", _CREDENTIAL)),
    "凭": (("凭[证据]", _CREDENTIAL),),
    "授权码": (("授权码", _CREDENTIAL),),
    "парол": (("парол[а-я]{0,3}", _PASSWORD),),
    "секрет": (("секрет(?!ар)[а-я]{0,3}", _CREDENTIAL),),
    "кред": (("кред(?:ы|ов|ами)", _CREDENTIAL),),
    "тк": (("(?<=уч[её])тк[аиу]", _CREDENTIAL),),
    "логин": (("логин", _VAGUE),),
    "токен": (("токен[а-я]{0,3}", _VAGUE),),
    "ключ": (("(?<![а-я])ключ(?!ев)[а-я]{0,3}", _VAGUE),),
}
_PATTERNS = {clue: [(lazy.regex(word), sense) for word, sense in words] for clue, words in _WORDS.items()}
_REST_OF_NAME = lazy.regex(r"(?>[_-]?[A-Za-z][a-z]{0,20}+\d{0,2}+(?![a-z\d])|[_-]?\d{1,2}(?![A-Za-z\d])){0,24}+")
_SECRET_OWNER = lazy.regex(
    r"(?:api|access|secret|private|auth|app|account|signing|encryption|master|refresh|bot|licen[cs]e)[_ .-]?$"
)
_PLAIN_OWNER = lazy.regex(
    r"(?<![a-z])(?:cache|partition|primary|foreign|sort|idempotency|public|pub|object|row|routing|dedupe?|lookup"
    r"|page|next|continuation|max|input|output|doc|file|folder|node)[_ .-]?$"
)
_ABOUT_ONE = lazy.regex(
    r"[_-]?(?:id|name|file|path|dir|ur[il]|arn|fingerprint|count|type|version|hasher|algorithm|policy|length|ttl)s?$"
)


def words_in(text: str, lowered: str) -> list[SecretWord]:
    return sorted(word for clue in _PATTERNS if clue in lowered for word in _words_at(clue, text, lowered))


def _words_at(clue: str, text: str, lowered: str) -> Iterator[SecretWord]:
    place = -1
    while (place := lowered.find(clue, place + 1)) >= 0:
        for pattern, sense in _PATTERNS[clue]:
            if match := pattern.match(lowered, place):
                if word := _word(text, lowered, match, sense):
                    yield word
                break


def _word(text: str, lowered: str, match: re.Match[str], sense: Sense) -> SecretWord | None:
    """The rest of a name can make its word surer, as in `api_key`, or harmless, as in `cache_key` and `key_id`."""
    start, end = match.span()
    if text.startswith("--- PASS", max(start - 4, 0)):
        return None  # a test's verdict
    rest = _REST_OF_NAME.match(text, end) if match[0].isascii() else None
    name_end = rest.end() if rest else end
    if name_end > end and _ABOUT_ONE.search(lowered, end, name_end):
        return None
    if sense is Sense.VAGUE and match[0].startswith(("key", "token")):
        if _SECRET_OWNER.search(lowered, max(start - 11, 0), start):
            sense = Sense.CREDENTIAL
        elif _PLAIN_OWNER.search(lowered, max(start - 13, 0), start):
            return None
    return SecretWord(start, name_end, sense, name_end == end)
