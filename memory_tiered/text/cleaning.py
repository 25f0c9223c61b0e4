"""Making text fit to store and to show."""

import re

from memory_tiered.text.redact import redact

_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\))")
# Control characters, and the halves of an emoji that JSON allows and SQLite does not.
_UNSTORABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


def printable(text: str) -> str:
    """Without terminal codes or control characters, other than line breaks and tabs."""
    if not _UNSTORABLE.search(text):
        return text
    return _UNSTORABLE.sub("", _TERMINAL_CODE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))


def clean(text: str) -> str:
    """What every text passes through on its way into the store."""
    return redact(printable(text)).strip()


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where the language has spaces."""
    line = one_line(text)
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit * 2 // 3, limit)
    return line[: space if space > 0 else limit - 1].rstrip(" ,;:，；：") + "…"


def language_of(text: str) -> str:
    """en, zh or ru. Code and names are Latin in every language, so a small share of another script decides."""
    if text.isascii():
        return "en"
    latin = len(re.findall("[A-Za-z]+", text))
    chinese = 0 if re.search("[ぁ-ヿ]", text) else len(re.findall("[一-鿿]", text)) / 2
    russian = len(re.findall("[А-яЁё]+", text))
    if max(chinese, russian) * 2 <= latin:
        return "en"
    return "zh" if chinese > russian else "ru"
