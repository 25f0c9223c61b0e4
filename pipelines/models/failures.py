"""Turning what a failed program or server said into an error that is safe to show."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from memory_tiered.text.cleaning import clean, one_line, shorten
from pipelines.models.base import ModelError, Request, dig, json_object

SIGN_IN = re.compile(
    r"not (?:logged|signed) in|(?:logged|signed) out|please (?:re-?)?(?:log|sign) ?in|/login\b"
    r"|(?:log|sign)[ -]?in (?:again|first|required|to )|run .{0,20}\b(?:login|auth|setup)\b"
    r"|(?:invalid|incorrect|missing|no)[ _](?:x-)?api[ _-]key|api key (?:is )?(?:not valid|missing)"
    r"|unauthori[sz]ed|unauthenticated|authenticat\w+[ _](?:error|failed|required)|failed to authenticate"
    r"|auth method|(?:token|session) (?:has |is )?expired"
    r"|missing environment variable|must specify the \w+_KEY"
    r"|no (?:\w+ )?providers? (?:is |are )?(?:configured|available)|isn't configured"
    r"|(?:error|http|status|code)\W{1,3}40[13]\b",
    re.IGNORECASE,
)
QUOTA = re.compile(
    r"(?:usage|spend(?:ing)?|session|daily|weekly|monthly|hour) limit|(?:hit|reached) your (?:\w+ )?limit"
    r"|quota|credit balance|out of (?:credits|extra usage)|insufficient[ _](?:credits|balance|funds)",
    re.IGNORECASE,
)
_MISUSE = re.compile(
    r"(?:unknown|unexpected|unrecogni[sz]ed) (?:option|argument|feature)"
    r"|(?:error|http|status|code)\W{1,3}404\b"
    r"|model\W?not\W?found|issue with the selected model",
    re.IGNORECASE,
)
_COMPLAINT = re.compile("error|fail", re.IGNORECASE)
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_LONGEST_NOTICE = 600
_SHORTEST_ECHO = 20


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
    body = json_object(text)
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
        causes = (
            (QUOTA, "has used up its quota", "The work waits until the quota is renewed."),
            (SIGN_IN, "is not signed in", self.sign_in),
            (_MISUSE, "refused the call", "Update it, and check model.name in config.yaml."),
            (_COMPLAINT, "failed", "If this goes on, check that it works by hand."),
        )
        for pattern, what, remedy in causes:
            for line in filter(pattern.search, lines):
                detail = excerpt(error_message(line), sent, keys)
                return ModelError(f"{self.program} {what} ({detail}). {remedy}", retry=pattern is _COMPLAINT)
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
