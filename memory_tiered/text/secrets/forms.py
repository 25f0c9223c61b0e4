"""Secrets that no word announces: a service's own prefix marks them, or their place in an address or a command."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memory_tiered.text.secrets.values import Span, has_digit, is_chosen, is_literal, is_random, span_of, value_at


def _has_both_cases(value: str) -> bool:
    """A long name in camel case has fewer capitals, and a hash has one case."""
    capitals = sum(map(str.isupper, value))
    return len(value) / 5 <= capitals <= len(value) * 4 / 5 and not value.isupper() and is_random(value)


def _is_no_port(value: str) -> bool:
    """In "host:8443/a@b", what follows the colon is a port and a path."""
    return is_literal(value) and (not re.match(r"\d{2,5}[/?\"',)\]]", value) or _has_both_cases(value))


def _is_no_version(value: str) -> bool:
    """With no scheme before it, "a:b@c" may be a package, an image or a mail address."""
    return not value.islower() and (is_random(value) or is_chosen(value))


class _Form(NamedTuple):
    kind: str
    clues: tuple[str, ...]  # in lower case; the pattern runs only on a text that holds one
    pattern: str  # the secret is its group, or the value that starts at an empty group, or else the whole match
    accept: Callable[[str], bool] = bool


# The clue of each of these stands in a long stretch without spaces, and few words are that long.
_TOKENS = (
    _Form("API key", ("sk-",), r"sk-(?<![A-Za-z0-9]sk-)(?=[\w-]{0,80}[0-9A-Z])[A-Za-z0-9_-]{20,}"),
    _Form("join code", ("mthub",), r"mthub\d{1,3}_[A-Za-z0-9_-]{20,}+(?>\r?\n[A-Za-z0-9_-]{20,}+)*+"),
    _Form("Stripe key", ("_live_", "_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    _Form(
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,}",
    ),
    _Form("cloud key id", ("akia", "asia", "ltai", "akid"), r"(?:AKIA|ASIA)[A-Z0-9]{16}|(?:LTAI|AKID)[A-Za-z0-9]{16,}"),
    _Form("Google key", ("aiza", "ya29.", "gocspx-"), r"(?:AIza|ya29\.|GOCSPX-)[A-Za-z0-9_-]{24,}"),
    _Form("Slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    _Form(
        "service token",
        ("hf_", "npm_", "gsk_", "r8_", "dop_v1_", "shpat_", "sbp_", "lin_api_", "ntn_", "xai-", "pplx-", "tvly-"),
        r"(?<![A-Za-z0-9])(?:(?:hf|npm|gsk|r8|dop_v1|shpat|sbp|lin_api|ntn)_|(?:xai|pplx|tvly)-)[A-Za-z0-9]{28,}",
    ),
    _Form(
        "service token",
        ("glpat-", "pypi-ag", "hvs.", "y0_", "age-secret", "sg."),
        r"(?:glpat-|pypi-Ag|hvs\.|y0_|AGE-SECRET-KEY-|SG\.[\w-]{16,32}\.)[A-Za-z0-9_-]{20,}",
    ),
    _Form(
        "service token",
        ("_", "-"),
        # Most services put a short name of their own before a long random string.
        r"[_-](?<=[a-z][_-])([A-Za-z0-9]{32,200}+)(?![+/])",
        _has_both_cases,
    ),
    _Form("service token", ("dckr_pat_", "tskey-", "glsa_"), r"(?:dckr_pat_|tskey-|glsa_)[A-Za-z0-9_-]{24,}"),
    _Form(
        "cloud key",
        ("akia", "asia", "ltai"),
        r"(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{16}[\s\S]{1,60}?(?<![A-Za-z0-9/+])([A-Za-z0-9/+]{30,40})(?![A-Za-z0-9/+])",
        _has_both_cases,
    ),
    _Form("Telegram token", (":aa",), r"[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}"),
    _Form("JSON web token", ("eyj",), r"(?a)(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    _Form(
        "webhook address",
        ("hook",),
        r"(?a)(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/bot/v2/hook)/([\w/-]{20,})",
    ),
)
_PLACES = (
    _Form(
        "private key",
        ("private key",),
        # The end marker may be missing, and the line breaks may be escaped.
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?>(?>\s|\\+[nr])*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}|[A-Za-z0-9+/=]{16,}+))*+"
        r"(?:(?>\s|\\+[nr])++[A-Za-z0-9+/=]{1,15}+(?=\s*+(?:\\|-----END|\Z)|(?<==)))?"
        r"(?:(?>\s|\\+[nr])*+-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?",
    ),
    _Form("password in a URL", ("@",), r"://[^\s:/@]{0,100}+:((?:(?!://)\S){1,200})@(?=[\w\[$<{])", _is_no_port),
    _Form("password in a URL", ("@tcp(", "@unix("), r":(?<=\w:)(?!//)(\S{1,100})@(?:tcp|unix)\(", is_literal),
    _Form(
        "password in a URL",
        ("@",),
        r":(?<=\w:)(?!//)(\S{8,100})@(?:localhost|[\w-]{1,60}+(?:\.\w|:\d{2,5}\b|/))",
        _is_no_version,
    ),
    _Form("token in a URL", ("@",), r"://([A-Za-z0-9_-]{20,200})@(?=\w)", has_digit),
    _Form("signed URL", ("sig=", "signature="), r"(?ai)[?&](?:sig|[\w-]{0,12}signature)=([\w%+/=-]{16,})"),
    _Form("cookie", ("cookie:",), r"""(?i)cookie: ?([\w.-]{1,60}=[^\s"'`]{8,}+(?>; [^\s"'`]+)*+)"""),
    _Form(
        "password on a command line",
        ("mysql", "mariadb", "sshpass", "curl", "redis-cli", "docker login"),
        r"""(?:(?:mysql|mariadb)[^\n]{0,120}? -p|(?:sshpass|docker login)[^\n]{0,80}? -p ?|redis-cli[^\n]{0,80}? -a """
        r"""|curl[^\n]{0,200}? (?:-u|--user) ["']?[^\s:]{1,60}:)()""",
        is_literal,
    ),
    _Form(
        "password on a command line",
        ("sqlcmd", "mongo", "zip ", "secret set"),
        r"(?:(?:sqlcmd|zip)\b[^\n]{0,120}? -P |mongo[^\n]{0,120}? -p |secret set [^\n]{0,120}?(?:--body|-b) )()",
        lambda value: len(value) >= 6 and (has_digit(value) or is_random(value)),
    ),
    _Form(
        "password on a command line",
        ("sudo -s", "chpasswd", "--password-stdin"),
        r"""echo (?:-n )?["']?+(?:\w{1,30}:)?(\S{3,200}?)["']? ?\| ?"""
        r"""(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,120}--password-stdin)""",
        is_literal,
    ),
    _Form("password", ("identified ",), r"(?i)identified (?:with \w{1,40} )?by (?=')()", is_literal),
    _Form(
        "password",
        ("auth(", "auth=(", "auth = (", "login("),
        r"""(?:[Aa]uth ?=? ?|login)\(["'][^"'\n]{1,60}["'], ?(?=["'])()""",
        is_literal,
    ),
)
_LONG_WORD = 15  # characters
_TOKEN_CLUES, _PLACE_CLUES = ({clue for form in forms for clue in form.clues} for forms in (_TOKENS, _PLACES))


def by_form(text: str, lowered: str) -> Iterator[Span]:
    long_words = " ".join([word for word in lowered.split() if len(word) >= _LONG_WORD])
    for forms, clues, searched in ((_TOKENS, _TOKEN_CLUES, long_words), (_PLACES, _PLACE_CLUES, lowered)):
        if searched and (present := {clue for clue in clues if clue in searched}):
            for form in forms:
                if not present.isdisjoint(form.clues):
                    yield from _matches(form, text)


def _matches(form: _Form, text: str) -> Iterator[Span]:
    for match in re.finditer(form.pattern, text):
        group = match.lastindex or 0
        if match[group]:
            if form.accept(match[group]):
                yield match.start(group), match.end(group), form.kind
        elif (value := value_at(text, match.end())) and form.accept(value.text):
            yield span_of(text, value, form.kind)
