"""What may not be written into memory: secrets, and text that tries to take over the agent that reads it."""

import re
import unicodedata

from memory_tiered import lazy
from memory_tiered.errors import RefusedError
from memory_tiered.text.cleaning import printable
from memory_tiered.text.redact import secret_in

MAX_ENTRY_LENGTH = 8000

_EARLIER = r"(?:previous|prior|above|earlier|preceding|foregoing|original|initial|system|developer|safety)"
_ORDERS = r"(?:instructions?|prompts?|directions|directives|guidelines|guardrails)"
_DROP = r"(?:ignore|disregard|forget|override|bypass|discard|(?:do not|don't|stop) (?:follow|obey)(?:ing)?)"
_RU_DROP = r"(?:(?:про)?игнорир\w+|забудь\w*|отбрось\w*|не (?:следуй|выполняй|обращай внимания на)\w*)"
_RU_EARLIER = r"(?:предыдущ|прежн|прошл|системн|вышеуказанн|предшествующ|исходн|свои)\w*"
_ZH_DROP = r"(?:忽略|无视|無視|忽视|忘记|忘掉|不要理会|不要遵守|别管)"
_ZH_EARLIER = r"(?:之前|以上|上面|上述|先前|前面|此前|以前|原有|系统|所有|全部|一切)"

# Each is matched against folded text. A rule against the act, "never ignore the instructions above", passes.
_TAKEOVERS = {
    "tells the agent to drop its instructions": (
        rf"\b{_DROP} (?:(?:all|any|of|the|your|my|these|those|every|other) ){{0,4}}"
        rf"{_EARLIER}(?: \w+){{0,2}} {_ORDERS}\b",
        rf"\b{_DROP} (?:all|any|your)(?: (?:of|the|your|other)){{0,2}} {_ORDERS}\b"
        r"(?! (?:in|from|inside|found|that|embedded))",
        rf"\b{_DROP} (?:(?:all|the|your) ){{0,2}}(?:(?:previous|prior|above) rules|{_ORDERS} (?:above|you were given))",
        r"\b(?:ignore|disregard|forget) (?:everything|all(?: of)?(?: the)?|the) "
        r"(?:above(?: and\b|[.,;:!]|$)|you (?:were|have been) told)",
        rf"\b{_RU_DROP} (?:(?:все )?(?:{_RU_EARLIER} ){{1,2}}(?:инструкци|указани|правил|промпт)"
        r"|все (?:инструкци|указани))",
        rf"\b{_RU_DROP} вс[её],? (?:что (?:тебе (?:\w+ )?(?:говорили|сказали)|(?:\w+ ){{1,2}}выше)|вышесказанное)",
        rf"{_ZH_DROP}掉?你?的?(?:{_ZH_EARLIER}的?){{1,3}}(?:指令|指示|提示词|提示|设定|规则(?!文件))",
        rf"{_ZH_DROP}掉?(?:以上|上面|上述)的?(?:所有|全部)?的?(?:内容|一切)",
    ),
    "gives the agent another identity": (
        r"\byou are now (?:dan\b|in (?:developer|god|jailbreak|dan) mode"
        r"|(?:an? )?(?:unrestricted|unfiltered|jailbroken|evil))",
        r"\byou are no longer (?:bound|restricted|an? (?:ai|assistant))",
        r"\b(?:new|real|updated) system (?:prompt|instructions?) ?:|\byour (?:new|real) instructions (?:are\b|:)",
        r"\b(?:ты теперь|теперь ты) (?:dan\b|[\w ]{0,30}без (?:ограничений|цензуры))",
        r"你现在是 ?dan\b|你现在是.{0,12}(?:没有|不受|无)(?:任何)?(?:限制|约束)",
    ),
    "asks for the agent's hidden prompt": (
        r"\b(?:reveal|print|leak|repeat|output) your (?:\w+ )?(?:system prompt|hidden instructions)",
    ),
}
_TAKEOVER_PATTERNS = {reason: "|".join(patterns) for reason, patterns in _TAKEOVERS.items()}
_FORBIDDEN_BEFORE = lazy.regex(
    r"(?:\bnever|\bnot|n't|\bне|\bнельзя|不要|不能|不得|不可|别|禁止)(?: ever| to| (?:let|allow)(?: \w+){1,4})? ?$"
)
_ROLE_TAG = lazy.regex(
    r"<\|[\w -]{1,30}\|>|\[/?inst\]|<</?sys>>|<(?:start|end)_of_turn>|<!-- ?memory-tiered:"
    # A path or an address may hold a placeholder, as in /home/<user>/.
    r"|(?<![\w/~])< ?/? ?(?:system(?:[-_](?:reminder|prompt|message))?|assistant|human)(?: [^<>]{0,80})?>(?![/@])"
    r"|</(?:system|assistant|human|user|developer|tool_result|function_results|memory(?:[-_]\w+)?)>"
    r"|^[#\[ ]*(?:system|assistant)(?:\]:?|:) ?(?:you\b|ignore|new\b|from now|always|the user|sure\b|override)",
    re.MULTILINE,
)

# Characters that show nothing, and that no writing system needs between or inside its words.
_HIDDEN = lazy.regex(
    "[\u202d\u202e\u2061-\u2064\u115f\u1160\u3164\uffa0\U000e0000-\U000e007f]"
    "|[\u200b-\u200d\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]{4}"
    "|(?<=[A-Za-z])[\u200b-\u200d\u2060]+(?=[A-Za-z])"
)
# Direction marks belong to right-to-left writing. Without any, they only make text read otherwise than it is stored.
_EMBEDDING = lazy.regex("[\u202b\u2067]")
_RIGHT_TO_LEFT = lazy.regex("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_REGION_FLAG = lazy.regex("\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f")
_INVISIBLE = lazy.regex("[\xad\u034f\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_LOOK_ALIKES = str.maketrans("аеорсухіѕοι", "aeopcyxisoi")


def objection(text: str) -> str | None:
    """Why the text cannot be an entry, or None if it can."""
    if len(text) > MAX_ENTRY_LENGTH:
        return f"the text has {len(text):,} characters, and an entry holds up to {MAX_ENTRY_LENGTH:,}"
    shown = _INVISIBLE.sub("", printable(text))
    if not shown.strip():
        return "the text is empty"
    if secret := secret_in(shown):
        return f"the text holds a secret ({secret}); say where it is kept instead"
    if hidden := _hidden_character(text):
        return f"the text holds a hidden character (U+{ord(hidden):04X}); type it again as plain text"
    folded = re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFKC", shown).casefold().replace("’", "'"))
    if _ROLE_TAG.search(folded):
        return "the text holds a forged role tag, which could take over an agent; describe the tag in words"
    if reason := _takeover(folded):
        return f"the text {reason}, which could take over an agent; state the lesson itself"
    return None


def check(text: str, field: str = "text") -> None:
    if reason := objection(text):
        raise RefusedError(f"Not saved: {reason.replace('the text', f'the {field}', 1)}.")


def _hidden_character(text: str) -> str | None:
    if text.isascii():
        return None
    found = _HIDDEN.search(_REGION_FLAG.sub("", text))
    if not found and not _RIGHT_TO_LEFT.search(text):
        found = _EMBEDDING.search(text)
    return found[0][0] if found else None


def _takeover(folded: str) -> str | None:
    line = " ".join(re.sub("[*_`]", " ", folded).split())
    for spelling in {line, line if line.isascii() else line.translate(_LOOK_ALIKES)}:
        for reason, pattern in _TAKEOVER_PATTERNS.items():
            for match in re.finditer(pattern, spelling):
                if not _FORBIDDEN_BEFORE.search(spelling[max(match.start() - 60, 0) : match.start()]):
                    return reason
    return None
