"""Turning what a failed program or server said into an error that is safe to show."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from memory_tiered.text.cleaning import clean, one_line, shorten
from pipelines.models.base import ModelError, Request, dig, json_object

SIGN_IN = re.compile(
    r"not (?:logged|signed) in|(?:logged|signed) out|please (?:re-?)?(?:log|sign) ?in|/login\b"
    r"|(?:log|sign)[ -]?in (?:again|first|required|to )|run .{0,20}\b(?:login|auth|setup)\b"
    r"|(?:invalid|incorrect|missing|no)[ _](?:x-)?api[ _-]key|api key (?:is )?(?:not valid|missing)"
    r"|unauthori[sz]ed|unauthenticated|authenticat\w+[ _](?:error|failed|required)|failed to authenticate"
    r"|auth method|manual authorization|token (?:has been |was )?revoked|(?:token|session) (?:has |is )?expired"
    r"|missing environment variable|must specify the \w+_KEY"
    r"|no (?:\w+ )?providers? (?:is |are )?(?:configured|available)|no supported model is available|isn't configured"
    r"|(?:error|http|status|code)\W{1,3}40[13]\b",
    re.IGNORECASE,
)
QUOTA = re.compile(
    r"(?:usage|spend(?:ing)?|session|daily|weekly|monthly|hour) limit|(?:hit|reached) your (?:\w+ )?limit"
    r"|quota|credit balance|out of (?:(?:usage )?credits|extra usage)|insufficient[ _](?:credits|balance|funds)",
    re.IGNORECASE,
)
# These name a limit or a quota too, but one that passes within a minute.
_THROTTLE = re.compile(r"not your usage limit|temporarily limiting|per[ _-]?minute", re.IGNORECASE)
_BUSY = re.compile(r"too many requests|rate[ _]limit|(?:error|http|status|code)\W{1,3}429\b|\(429\)", re.IGNORECASE)
_PERSONAL_LOGIN = re.compile("IneligibleTierError|no longer supported for Gemini Code Assist")
_BARRED = re.compile(r"organi[sz]ation (?:has (?:been )?disabled|does not have access)", re.IGNORECASE)
_NOT_OFFERED = re.compile(
    r"model is not (?:supported|available)|not available (?:with|on) (?:your|the) ", re.IGNORECASE
)
_MISUSE = re.compile(
    r"(?:unknown|unexpected|unrecogni[sz]ed) (?:option|argument|feature)"
    r"|(?:error|http|status|code)\W{1,3}404\b"
    r"|model\W?not\W?found|issue with the selected model",
    re.IGNORECASE,
)
_STACK_FRAME = re.compile(r"at .*:\d+:\d+\)?(?: \{)?$")
_COMPLAINT = re.compile("error|fail", re.IGNORECASE)
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_LONGEST_NOTICE = 600
_SHORTEST_ECHO = 20
_ANOTHER = "or choose another backend with `memory-tiered model use`."
THROTTLE_SECONDS = 60.0  # limits are counted by the minute


class SetUpError(ModelError):
    """The program found no login, or not the model."""


def excerpt(said: str, sent: str, keys: Iterable[str]) -> str:
    """A short line of what was said, without keys, and cut off where it starts to repeat what was sent."""
    for key in keys:
        said = said.replace(key, "[key]")
    line, sent = shorten(clean(said), 200), one_line(sent)
    for start in range(len(line) - _SHORTEST_ECHO + 1):
        if line[start : start + _SHORTEST_ECHO] in sent:
            return line[:start] + "…"
    return line


def error_message(text: str) -> str:
    """The message in an API's JSON error, or else the text as it is."""
    body = json_object(text.strip().removeprefix("[").removesuffix("]"))  # Google's comes in a list
    found = (dig(body, "error", "message"), body.get("error"), body.get("message"), body.get("detail"))
    return next((message for message in found if isinstance(message, str)), text)


def notice_in(text: str, request: Request) -> bool:
    """Whether a reply that came with every sign of success is really about signing in or a quota."""
    if len(text) > _LONGEST_NOTICE or not (SIGN_IN.search(text) or QUOTA.search(text)):
        return False
    # A real answer may well be about logins, but it names the schema's fields.
    return not any(f'"{field}"' in text for field in request.schema.get("properties", ()))


@dataclass(frozen=True)
class Diagnosis:
    """Explains the failure of one program on one request."""

    program: str
    sign_in: str  # the remedy for being signed out
    request: Request
    env: Mapping[str, str]

    def error(self, said: str) -> ModelError:
        sent = f"{self.request.system}\n{self.request.prompt}"
        keys = [value for name, value in self.env.items() if _SECRET_NAME.search(name) and len(value) > 7]
        # Some programs echo the prompt, and a transcript may talk of quotas too.
        lines = [line for line in map(str.strip, said.splitlines()[-200:]) if line not in sent][::-1]
        lines = [line for line in lines if not _STACK_FRAME.match(line)]
        later, again = partial(ModelError, retry=True, wait=THROTTLE_SECONDS), partial(ModelError, retry=True)
        slower = "If this goes on, lower model.parallel_calls in config.yaml."
        causes: tuple[tuple[re.Pattern[str], Callable[[str], ModelError], str, str], ...] = (
            (_PERSONAL_LOGIN, ModelError, "no longer serves personal logins", f"Give it an API key, {_ANOTHER}"),
            (_BARRED, ModelError, "is barred by the organisation", f"Ask its administrator, {_ANOTHER}"),
            (_THROTTLE, later, "was told to slow down", slower),
            (QUOTA, ModelError, "has used up its quota", "The work waits until the quota is renewed."),
            (_NOT_OFFERED, ModelError, "cannot use that model on this account", "Set model.name in config.yaml."),
            (SIGN_IN, SetUpError, "is not signed in", self.sign_in),
            (_MISUSE, SetUpError, "refused the call", "Update it, and check model.name in config.yaml."),
            (_BUSY, later, "was told to slow down", slower),
            (_COMPLAINT, again, "failed", "If this goes on, check that it works by hand."),
        )
        for pattern, make, what, remedy in causes:
            for line in filter(pattern.search, lines):
                return make(f"{self.program} {what} ({excerpt(error_message(line), sent, keys)}). {remedy}")
        detail = excerpt(lines[0], sent, keys) if lines else "no output"
        return ModelError(
            f"{self.program} gave no answer ({detail}). If this goes on, check that it works by hand.",
            retry=True,
        )

    def checked(self, answer: str) -> str:
        """The answer of a run that claimed success, unless it is empty or a notice."""
        if not answer.strip() or notice_in(answer, self.request):
            raise self.error(answer)
        return answer
