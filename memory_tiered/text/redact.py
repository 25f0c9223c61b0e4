"""Finding secrets in text, and replacing each with a marker.

Every pattern runs in linear time on any input, and only when the text holds one of its clues.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

MARKER = "[REDACTED]"

_PLACEHOLDER = re.compile(
    r"""(?ix) [$%<{\[(*.~/…] | \w+[(\[<] | x{3,} | (?:your|my|the|some)[-_ ] | dummy | redacted | placeholder
    | (?:os|process|self|this|env|config|cfg|settings|secrets|args|opts|req|request|ctx)\.[a-z_]
    | (?:str|string|int|bool|boolean|none|null|nil|true|false|undefined|required|optional|bearer|basic)\W*$
    | (?:password|passwd|pass|secret|token|api_?key|key)\W*$"""
)
_WORDS = re.compile(r"[^\W\d][^\W\d]*(?:[-./'’][^\W\d]+)*")


def _any_value(value: str) -> bool:
    return not _PLACEHOLDER.match(value) or _is_mixed(value)


def _is_mixed(value: str) -> bool:
    """A password may open with a symbol, as a placeholder does, but goes on in digits and both cases."""
    return value[0] in "$%*.~/(" and all(re.search(kind, value) for kind in ("[0-9]", "[a-z]", "[A-Z]"))


def _not_a_word(value: str) -> bool:
    """In prose and in code, what follows "token:" is usually a word, a name or a count."""
    is_word = _WORDS.fullmatch(value) and (len(value) < 32 or not value.isalpha())
    return _any_value(value) and not is_word


def _not_a_count(value: str) -> bool:
    return _not_a_word(value) and len(value) >= 8 and not re.fullmatch(r"[\d_,.]{1,11}", value)


def _has_digit(value: str) -> bool:
    return _not_a_word(value) and bool(re.search("[0-9]", value)) and bool(re.search("[A-Za-z]|[0-9]{6}", value))


def _is_phrase_or_has_digit(value: str) -> bool:
    is_phrase = len(value) >= 16 and (value.count("-") >= 2 or value.isalpha())
    return _has_digit(value) or (is_phrase and _any_value(value))


def _is_long_and_random(value: str) -> bool:
    return _has_digit(value) and bool(re.search("[A-Za-z0-9]{16}", value))


def _looks_random(value: str) -> bool:
    """A long name in camel case has fewer capitals, and a hash has one case."""
    capitals = sum(map(str.isupper, value))
    return len(value) / 4 <= capitals <= len(value) * 3 / 4 and not value.isupper() and not value.isalpha()


def _is_like_a_password(value: str) -> bool:
    """For a place that often holds something else, such as a path, a number or a name."""
    is_name = value.isdigit() or re.search(r"[/\\(=]|[a-z][._][a-z]", value)
    return len(value) >= 8 and _has_digit(value) and not is_name


@dataclass(frozen=True)
class _Secret:
    name: str
    clues: tuple[str, ...]  # in lower case
    pattern: str  # the last group that matched is the secret; with no group, the whole match
    accept: Callable[[str], bool] = bool


_ASSIGN = r"""\\?["'`*]{0,2}\]?[ \t]{0,20}(?::=|=>|=(?!=)|:|：)\*{0,2}[ \t]{0,20}"""
_QUOTED = r"""(?:\\?"([^"\\\n]{4,2000})\\?"|'([^'\n]{4,2000})')"""
_BARE = r"""[`"'“«]?((?:[!#-&(-+\--;=-_a-~]|<(?!/)){3,2000}(?<![.;:)\]}]))"""
_IS = (
    r"(?:(?: (?:for|of|to|on|от|для|к)(?: \S{1,40}){1,4}?)?(?: (?:is now|is|was|to|[—–-]|это):?|:) "
    r"| ?(?:就是|是|为|(?:改|设置?|换)[成为]了?)[:：]? ?)"
)
_NEXT_TO = r"(?: |(?<=[码碼令钥牌]))"
# Russian needs no verb: "пароль от базы ..."
_OWNED = r"(?: (?:от|для|к)(?: [^\W\d]{1,20}){1,3}| (?:бота|доступа|админа|api)):? "
# A cell of a table, the next line, an element, a call, or the value of a Kubernetes variable.
_APART = r"""(?:\*{0,2} ?\| ?|[:：]\s{1,8}|>|\((?=["'])|["']?\s{1,40}value: )"""

_SECRETS = (
    _Secret(
        "private key",
        ("private key",),
        # The end marker may be missing, and the line breaks may be escaped.
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:\s|\\+[nr])*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}|[A-Za-z0-9+/=]{16,}+))*+"
        r"(?:(?:\s|\\+[nr])++[A-Za-z0-9+/=]{1,15}+(?=\s*+(?:\\|-----END|\Z)|(?<==)))?"
        r"(?:(?:\s|\\+[nr])*+-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?",
    ),
    _Secret("API key", ("sk-",), r"(?<![A-Za-z0-9])sk-(?=[\w-]{0,80}[0-9A-Z])[A-Za-z0-9_-]{20,}"),
    _Secret("Stripe key", ("_live_", "_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    _Secret(
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,}",
    ),
    _Secret(
        "cloud key id", ("akia", "asia", "ltai", "akid"), r"(?:AKIA|ASIA)[A-Z0-9]{16}|(?:LTAI|AKID)[A-Za-z0-9]{16,}"
    ),
    _Secret("Google key", ("aiza", "ya29.", "gocspx-"), r"(?:AIza|ya29\.|GOCSPX-)[A-Za-z0-9_-]{24,}"),
    _Secret("Slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    _Secret(
        "service token",
        ("hf_", "npm_", "gsk_", "r8_", "dop_v1_", "shpat_", "sbp_", "lin_api_", "ntn_", "xai-", "pplx-", "tvly-"),
        r"(?<![A-Za-z0-9])(?:(?:hf|npm|gsk|r8|dop_v1|shpat|sbp|lin_api|ntn)_|(?:xai|pplx|tvly)-)[A-Za-z0-9]{28,}",
    ),
    _Secret(
        "service token",
        ("glpat-", "pypi-ag", "hvs.", "y0_", "age-secret", "sg."),
        r"(?:glpat-|pypi-Ag|hvs\.|y0_|AGE-SECRET-KEY-|SG\.[\w-]{16,32}\.)[A-Za-z0-9_-]{20,}",
    ),
    _Secret(
        "service token",
        ("_", "-"),
        # Most services put a short name of their own before a long random string.
        r"[_-](?<=[a-z][_-])([A-Za-z0-9]{32,200}+)(?![+/])",
        _looks_random,
    ),
    _Secret("service token", ("dckr_pat_", "tskey-", "glsa_"), r"(?:dckr_pat_|tskey-|glsa_)[A-Za-z0-9_-]{24,}"),
    _Secret(
        "cloud key",
        ("akia", "asia", "ltai"),
        r"(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{16}[\s\S]{1,60}?(?<![A-Za-z0-9/+])([A-Za-z0-9/+]{30,40})(?![A-Za-z0-9/+])",
        _looks_random,
    ),
    _Secret("Telegram token", (":aa",), r"[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}"),
    _Secret("JSON web token", ("eyj",), r"(?a)(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    _Secret(
        "webhook address",
        ("hook",),
        r"(?a)(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/bot/v2/hook)/([\w/-]{20,})",
    ),
    _Secret("password in a URL", ("://",), r"://[^\s:/@]{0,100}:([^\s/]{1,200})@(?=[\w\[])", _any_value),
    _Secret("token in a URL", ("://",), r"://([A-Za-z0-9_-]{20,200})@(?=\w)", _has_digit),
    _Secret(
        "signed URL", ("key=", "sig=", "signature="), r"(?ai)[?&](?:key|sig|[\w-]{0,12}signature)=([\w%+/=-]{16,})"
    ),
    _Secret(
        "authorisation header",
        ("bearer", "authorization"),
        r"""(?ai)(?:bearer|authorization\\?["']?[:=] ?\\?["']?(?:basic|token))\s{1,3}([\w.~+/=-]{8,})""",
        lambda value: _not_a_word(value) or (len(value) >= 16 and value.isalpha() and not value.islower()),
    ),
    _Secret("cookie", ("cookie:",), r"""(?i)cookie: ?([\w.-]{1,60}=[^\n"']{12,})"""),
    _Secret(
        "password on a command line",
        ("mysql", "mariadb", "sshpass", "curl", "redis-cli", "docker login"),
        r"""(?:(?:mysql|mariadb)[^\n]{0,120}? -p|(?:sshpass|docker login)[^\n]{0,80}? -p ?|redis-cli[^\n]{0,80}? -a """
        r"""|curl[^\n]{0,200}? (?:-u|--user) ["']?[^\s:]{1,60}:)["']?([^\s"']{3,})""",
        _any_value,
    ),
    _Secret(
        "password on a command line",
        ("sqlcmd", "mongo", "zip ", "keytool", "openssl", "requirepass", "secret set"),
        r"""(?:(?:sqlcmd|zip)\b[^\n]{0,120}? -P |mongo[^\n]{0,120}? -p |-(?:store|key)pass |-pass(?:in|out)? pass:"""
        r"""|requirepass |secret set [^\n]{0,120}?(?:--body|-b) )["']?([^\s"']{6,})""",
        _has_digit,
    ),
    _Secret(
        "password on a command line",
        ("sudo -s", "chpasswd", "--password-stdin"),
        r"""echo (?:-n )?["']?(?:\w{1,30}:)?([^\s"'|]{3,200})["']? ?\| ?"""
        r"""(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,120}--password-stdin)""",
        _any_value,
    ),
    _Secret("password", ("identified ",), r"(?i)identified (?:with \w{1,40} )?by '([^'\n]{3,200})'", _any_value),
    _Secret("password", ("auth",), r"""[Aa]uth ?=? ?\(["'][^"'\n]{1,60}["'], ?["']([^"'\n]{4,200})["']""", _any_value),
    _Secret(
        "password",
        (" is the password", " is my password"),
        r"(?<!\S)(\S{6,100}+) is (?:the|my) password",
        _is_like_a_password,
    ),
    _Secret(
        "password",
        ("cred", "login", "账号", "логин"),
        r"(?i)(?:cred(?:ential)?s|login|账号密码|логин и пароль)(?:(?: are| is|[:：是]){1,2} ?| )"
        r"[\w.@-]{2,60}(?::| ?/ ?)([!-~]{6,100}(?<![.,;]))",
        _is_like_a_password,
    ),
)
_CLUES = frozenset(clue for secret in _SECRETS for clue in secret.clues)


@dataclass(frozen=True)
class _Named:
    """A secret that is known only by the name before it."""

    kind: str
    clues: tuple[str, ...]
    name: str  # matched where a clue stands, in lower case
    values: tuple[tuple[str, Callable[[str], bool]], ...]  # what may follow the name, and which of that to accept


_KEY_OWNERS = ("api", "access", "secret", "private", "auth", "app", "account", "signing", "encryption", "master")
_AFTER_OWNER = "|".join(f"(?<={owner})|(?<={owner}[_ .-])" for owner in _KEY_OWNERS)
_NAMED = (
    _Named(
        "password",
        ("pass", "pwd", "密码", "密碼", "口令", "парол"),
        r"passw(?:or)?d|passphrase|(?<=[_.;-])(?:pass|pwd)|密[码碼]|口令|парол(?:ем|[ья])",
        (
            (rf"(?:{_ASSIGN}|{_IS}){_QUOTED}", _any_value),
            (rf"(?:=|(?<=--password) ){_BARE}", _any_value),
            (rf"{_ASSIGN}([a-z]{{6,}})[ \t]*$", _any_value),
            (rf"{_ASSIGN}{_BARE}", _not_a_word),
            (rf"{_NEXT_TO}{_BARE}", _has_digit),
            (rf"{_IS}{_BARE}", _is_phrase_or_has_digit),
            (rf"(?:{_OWNED}|{_APART}){_BARE}", _is_like_a_password),
            (rf"(?:{_ASSIGN}|{_IS}| )([а-яё]{{3,40}}\d[^\s,.;]{{0,40}})", bool),
        ),
    ),
    _Named(
        "password",
        ("pw", "pass"),
        r"(?<![a-z])(?:pwd?|pass)(?![a-z])",
        ((rf"(?:{_ASSIGN}| is ){_BARE}", _is_like_a_password),),
    ),
    _Named(
        "key or token",
        ("key", "token", "secret", "credential", "密钥", "秘钥", "令牌", "токен", "ключ", "секрет"),
        rf"(?:{_AFTER_OWNER})key(?:[_-]base)?|token|secret|credentials?|[密秘]钥|令牌|токен|ключ|секрет",
        (
            (rf"{_ASSIGN}{_QUOTED}", lambda value: " " not in value and _not_a_count(value)),
            (rf"{_ASSIGN}{_BARE}", _not_a_count),
            (rf"{_APART}{_BARE}", _is_long_and_random),
        ),
    ),
    _Named(
        "key or token",
        ("key", "token", "secret", "密钥", "秘钥", "令牌", "токен", "ключ", "секрет"),
        r"(?<![a-z])key|token|secret|[密秘]钥|令牌|токен|ключ|секрет",
        (
            (rf"(?-i:(?<=_KEY)|(?<=TOKEN)|(?<=SECRET))={_BARE}", lambda value: len(value) >= 8 and _any_value(value)),
            (rf"(?:{_IS}|{_NEXT_TO}){_BARE}", _is_long_and_random),
            (rf"{_OWNED}{_BARE}", _is_long_and_random),
        ),
    ),
    _Named(
        "key or token",
        ("auth", "key-data", "sk"),
        r"(?<![a-z])(?:auth|key-data|sk)",
        ((rf"{_ASSIGN}{_BARE}", _is_long_and_random),),
    ),
)
_SHORTEST = 6  # characters of the shortest text that can name a secret and hold it

Span = tuple[int, int, str]


def _find(text: str) -> Iterator[Span]:
    if len(text) >= _SHORTEST:
        lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
        yield from _by_form(text, lowered)
        yield from _by_name(text, lowered)


def _by_form(text: str, lowered: str) -> Iterator[Span]:
    present = {clue for clue in _CLUES if clue in lowered}
    for secret in _SECRETS if present else ():
        for match in () if present.isdisjoint(secret.clues) else re.finditer(secret.pattern, text):
            group = match.lastindex or 0
            if secret.accept(match[group]):
                yield match.start(group), match.end(group), secret.name


def _by_name(text: str, lowered: str) -> Iterator[Span]:
    """Words such as "key" are everywhere, so the patterns are tried only where one stands."""
    for named in _NAMED:
        for place in (place for clue in named.clues if clue in lowered for place in _places(clue, lowered)):
            if name := _compiled(named.name).match(lowered, place):
                yield from _values_at(text, name.end(), named)


def _values_at(text: str, place: int, named: _Named) -> Iterator[Span]:
    for pattern, accept in named.values:
        if (match := _compiled(pattern).match(text, place)) and accept(match[group := match.lastindex or 0]):
            yield match.start(group), match.end(group), named.kind


def _places(clue: str, text: str) -> Iterator[int]:
    place = -1
    while (place := text.find(clue, place + 1)) >= 0:
        yield place


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


def secret_in(text: str) -> str | None:
    """What kind of secret the text holds, if any."""
    return next((name for _, _, name in _find(text)), None)


def distinctive_secrets(text: str) -> set[str]:
    """The secrets that could be told anywhere. A password such as "postgres" is also an ordinary word."""
    values = (text[start:end] for start, end, _ in _find(text))
    return {value for value in values if len(value) >= _SHORTEST and _has_digit(value)}


def without(secrets: Iterable[str], text: str) -> str:
    """For secrets that were named once, and may be repeated with nothing to mark them."""
    for secret in sorted((each for each in secrets if each in text), key=len, reverse=True):
        text = text.replace(secret, MARKER)
    return text


def redact(text: str) -> str:
    """Call this before cutting text: half a secret no longer looks like one."""
    kept, place = [], 0
    for start, end, _ in sorted(_find(text)):
        if start >= place:
            kept += [text[place:start], MARKER]
        place = max(place, end)
    return "".join(kept) + text[place:]
