"""Values that are secrets because a word for one stands near.

Whatever lies between them, a value that looks random is a secret. One that does not, such as a password that a
person chose, has to be given to the word: assigned to it, or said to be it.
"""

import re
from collections.abc import Iterator

from memory_tiered import lazy
from memory_tiered.text.secrets.randomness import randomness
from memory_tiered.text.secrets.values import (
    MARKER,
    Span,
    Value,
    has_digit,
    is_chosen,
    is_generated,
    is_literal,
    is_random,
    is_wild,
    is_word,
    span_of,
    value_at,
)
from memory_tiered.text.secrets.words import SecretWord, Sense, words_in

REACH = 160  # characters after a word
_REACH_BACK = 40  # before it, on the same line
_LINES_APART = 2  # for a value so short that it may look random by chance
_SHORTEST = {Sense.VAGUE: 16, Sense.CREDENTIAL: 10, Sense.PASSWORD: 8}  # of a value that is merely near

_IS = r"(?:is now|is|are|was|to|be|[—–-]|это|теперь|будет|на)"
_IS_ZH = r"(?:就是|是|为|為|(?:改|设置?|换)[成为]了?)"
_GIVEN = lazy.regex(
    r"""(?P<assigned>\\?["'`*]{0,2}\]?(?:\??: ?&?[A-Za-z][\w\[\]| ]{1,20}(?= = ?["']))?[ \t]{0,20}"""
    r"""(?:[:?]=|=>|=(?!=)|:(?!:)|：)(?:\*\*(?= ))?[ \t]{0,20}(?=\S)"""
    r"""|(?<=--password) |(?:["'], ?|\()(?=["']\S{1,200}["']\)))"""
    r"""|(?P<apart>\*{0,2} ?\| ?|[:：]\s{1,8}|>|["']?,?\s{0,40}["']?value["']?[:=] ?)"""
    rf"|(?P<said>(?: (?:for|of|to|on|от|для|к)(?: \S{{1,40}}){{1,4}}?)?(?: {_IS}:?|:) | ?{_IS_ZH}[:：]? ?)"
    r"|(?P<beside>(?: (?:от|для|к)(?: [а-яё]{1,20}){1,3})?[ \t]{1,20}|(?<![ -~]))"
)
_CYRILLIC_PASSWORD = lazy.regex(r"[А-Яа-яЁё]{3,40}\d[^\s,.;]{0,40}")
_USER = lazy.regex(r"[\w.@-]{2,60}(?::| ?/ ?)(?=[!-~]{6})")

_LAYOUT = lazy.regex(r"(?:\\[nt]){2}|\\n\\?$")  # of code that is quoted inside JSON
_HEAD = lazy.regex(r"[!-~]{6,40}$")
_RUN = lazy.regex(r"[!-~]{8}")
# The syntax that may open a run of characters before its value does: a label, a tag, a call, a bracket.
_OPENING = lazy.regex(
    r"""[)\]},;&?]{0,4}[{\[(]{0,3}(?:\\?["'])?-{0,2}(?:[a-z]{3,20}+|[A-Z][a-z]{2,20}+|[A-Z]{3,20}+|[Ii][Dd])"""
    r"""(?>[_.-][A-Za-z]{1,20}+|[A-Z][a-z]{1,20}+){0,8}+(?:\\?["']?(?:=>|[:=])|\((?=["'])|\\?["'],(?=\\?["']))"""
    r"""|</?[a-z][\w:-]{2,30}>|[(\[{=:,]{1,2}(?=\\?["'])|\*\*"""
)
_ID_LABEL = lazy.regex(
    r"(?:(?i:(?<![a-z])(?:[gu]?u?ids?|oid|commits?|sha-?\d*|md5|hash|digest|checksum|etag|rev|revision|fingerprint|integrity"
    r"|session|request|trace|nonce|build|branch|version|checkout|revert|show|pick|коммит\w*|хе?э?ш\w*))|[a-z]I[dD]"
    r"|Commit|Hash|Sha|Oid|提交|哈希)(?:(?: \([^()]{1,12}\))?\W{0,5}| is \W?|[是为] ?)$"
)
_PRESENTED = lazy.regex(
    rf"(?:[:=：|]|(?<!\w){_IS}(?<!to)(?<!на)(?<!-)|{_IS_ZH}|给你|вот|держи|use|new one|用)\s{{0,8}}\\?[\"'`]?$"
)
_HASH = lazy.regex(r"[0-9a-f]{7,12}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_ID = lazy.regex(r"\W?(?:req|msg|toolu|call|resp|ses|run|cus|price|prod|evt|chatcmpl|(?i:sha)\d+)[_:-]")
_PLACE = lazy.regex(
    r"://|^\W?(?:[\w.@~-]*[/\\])*?[a-z._-]{3,}[/\\](?:[a-z._-]{3,}(?:[/\\]|$)|.*\.[a-z]{1,5}\b)"
    r"|^\W?/(?:[a-z]{3,}|Users)/|^[\w.@/\\-]+\.[a-z]{2,5}(?::\d+){0,2}$"
)


def by_word(text: str, lowered: str) -> Iterator[Span]:
    taken = 0
    read: dict[Sense, int] = {}  # how far the text has been read for each sense, so that none is read twice
    for word in words_in(text, lowered):
        if word.start < taken:
            continue
        kind = "password" if word.sense is Sense.PASSWORD else "key or token"
        if given := _given(text, word):
            yield (span := span_of(text, given, kind))
            taken = span[1]
        start = max(read.get(word.sense, 0), _start_of_reach(text, word.start))
        read[word.sense] = end = max(word.end + REACH, start)
        for value in _values(text, start, end):
            if value.end > taken and _is_secret_near(text, word, value):
                span = span_of(text, value, kind)
                if word.sense is Sense.PASSWORD:
                    span = _true_start(text, max(word.end, taken), value), *span[1:]
                yield span
                taken = span[1] if value.start > word.start and span[1] > value.end else taken
            read[word.sense] = max(read[word.sense], value.end)


def _true_start(text: str, earliest: int, value: Value) -> int:
    """What was taken for a label, as in `x9#Qz;Irm=k2...`, is part of the password if it holds no word."""
    head = _HEAD.search(text, max(earliest, value.start - 40), value.start)
    is_part = head and head[0].endswith(("=", ":")) and not re.search("[a-z]{4}|[A-Z]{5}|//", head[0])
    return head.start() if head and is_part and randomness(head[0]) > 0 else value.start


def _given(text: str, word: SecretWord) -> Value | None:
    link = _GIVEN.match(text, word.end)
    if word.sense is Sense.PASSWORD and (link or text.startswith("==", word.end)):  # it may open with "="
        value = value_at(text, link.end() if link else word.end + 1)
        if value and is_generated(value.text):
            return value
    if not link:
        return None
    place, how = link.end(), link.lastgroup or ""
    if word.sense is Sense.PASSWORD and (cyrillic := _CYRILLIC_PASSWORD.match(text, place)):
        return Value(place, cyrillic[0], False)
    if _names_account(text[max(word.start - 8, 0) : word.end].lower()) and (user := _USER.match(text, place)):
        value = value_at(text, user.end())
        if value and is_chosen(value.text):
            return value
    if not (value := value_at(text, place)) or not is_literal(value.text):
        return None
    if word.sense is Sense.PASSWORD and word.ends_name and _is_password(text, value, how, link[0]):
        return value
    return value if _is_key(text, word, value, how, link[0]) else None


def _names_account(name: str) -> bool:
    """A name and a password follow such a word together."""
    return any(each in name for each in ("cred", "login", "账号", "логин", "кред"))


def _is_password(text: str, value: Value, how: str, link: str) -> bool:
    if how == "assigned":
        is_alone = re.fullmatch("[a-z]{6,}", value.text) and text[value.end : value.end + 1] in "\n"
        return value.is_quoted or link in "= " or bool(is_alone) or not is_word(value.text)
    if how == "said":
        is_phrase = len(value.text) >= 16 and (value.text.count("-") >= 2 or value.text.isalpha())
        return value.is_quoted or is_phrase or has_digit(value.text)
    return is_chosen(value.text) or (how == "beside" and has_digit(value.text) and value.text.isalnum())


def _is_key(text: str, word: SecretWord, value: Value, how: str, link: str) -> bool:
    is_sure = word.sense > Sense.VAGUE
    if _PLACE.search(value.text) and not (is_sure and how == "assigned" and is_random(value.text, bits=12)):
        return False
    if how == "assigned" and is_sure and " " not in value.text:
        is_variable = word.ends_name and link == "=" and text[word.start : word.end].isupper()
        is_made_up = has_digit(value.text) if word.ends_name else is_chosen(value.text)
        if len(value.text) >= 8 and (is_variable or is_made_up or is_random(value.text, bits=-2)):
            return True
    if how == "said" and is_sure and text[word.start] in "Pp" and is_chosen(value.text):
        return True
    if _HASH.fullmatch(value.text):
        return len(value.text) > 12
    if not is_sure and (_ID.match(value.text) or not _is_like_a_token(value.text)):
        return False
    return is_random(value.text, 8 if is_sure else 10 if how == "assigned" else 12, 0 if is_sure else 4)


def _is_like_a_token(value: str) -> bool:
    """What a service hands out is safe in an address. Brackets, quotes and backslashes are code, or a password."""
    return not re.search(r"""[\\"'`(){}\[\]<>]""", value) or randomness(value) > len(value) / 2


def _start_of_reach(text: str, place: int) -> int:
    """A value may come first, as in "... is my new token"."""
    start = max(place - _REACH_BACK, 0)
    if (line := text.rfind("\n", start, place)) >= 0:
        return line + 1
    earliest = max(start - REACH, 0)
    return max(text.rfind(" ", earliest, start), text.rfind("\n", earliest, start), earliest - 1) + 1


def _values(text: str, place: int, end: int) -> Iterator[Value]:
    """Each stretch that starts before `end` and is long enough to be a secret, out of its syntax."""
    while place < end and (run := _RUN.search(text, place, end + 8)):
        place = run.start()
        while place < end and (opening := _OPENING.match(text, place)):
            place = opening.end()
        if not (value := value_at(text, place)) or " " in value.text or not value.text.isascii():
            place += 1
            continue
        yield value
        place = value.end + value.is_quoted


def _is_secret_near(text: str, word: SecretWord, value: Value) -> bool:
    found = value.text
    if len(found) < _SHORTEST[word.sense] or MARKER in found or value.start <= word.start < value.end - 1 < word.end:
        return False
    before = text[max(value.start - 32, 0) : value.start]
    if value.start < word.start and len(found) < 10:
        return word.sense is Sense.PASSWORD and _is_chosen_near(text, word, value, before)
    if len(found) < 12 and text.count("\n", word.end, value.start) > _LINES_APART:
        return False
    is_password = word.sense is Sense.PASSWORD
    if _LAYOUT.search(found) or (word.sense is Sense.VAGUE and not _is_like_a_token(found)):
        return False
    if is_password and _is_handed_over(word, value, before):
        return True
    if not (is_random(found, bits=4 if is_password else 6) or (is_password and is_wild(found))):
        return is_password and _is_chosen_near(text, word, value, before)
    if _ID.match(found) or _PLACE.search(found) or _ID_LABEL.search(before) or not is_literal(found):
        return False
    if hashed := _HASH.search(found):
        if _HASH.fullmatch(found):
            return len(found) > 12 and value.start > word.start and bool(_PRESENTED.search(before))
        return (
            len(hashed[0]) < 12 or not re.search("[^0-9a-fA-F-]", found) or is_random(re.sub("[0-9a-f]{4,}", "", found))
        )
    return True


def _is_handed_over(word: SecretWord, value: Value, before: str) -> bool:
    if not is_generated(value.text) or value.start <= word.start < value.end:
        return False
    is_close = abs(value.start - word.end) <= _REACH_BACK or bool(_PRESENTED.search(before.rstrip("`\n")))
    return is_close and not (_ID_LABEL.search(before) or _ID.match(value.text))


def _is_chosen_near(text: str, word: SecretWord, value: Value, before: str) -> bool:
    """A word with a number on it, which the same sentence says is the password."""
    if not is_chosen(value.text) or not re.fullmatch(r"[A-Za-z]{3,}[!-/?@_]?\d{2,}[A-Za-z!-/?@]*", value.text):
        return False
    if value.start < word.start:
        return bool(
            re.fullmatch(r"\W? ?(?:is (?:the|my|our)(?: \w+)?|[—-]|это|是|就是) ?", text[value.end : word.start])
        )
    return bool(_PRESENTED.search(before)) and not re.search(r"[.!?] |[\n。]", text[word.end : value.start])
