"""Making stored text inert in Markdown, in a link, in a property and in a file name, and reading it back."""

import json
import re
import unicodedata

from memory_tiered.text.cleaning import one_line, shorten

_NAME_LENGTH = 60
_NAME_BYTES = 160  # leaves room, under every system's 255, for the id and a sync tool's suffix

_CODE = r"(?<!`)`(?P<code>[^`\n]+)`(?!`)"
# Plugins read code too: Templater runs "<%", and Dataview a leading "=" and "key:: value".
_ACTIVE_IN_CODE = re.compile(r"^\s*(?:=|\$=|%)|[<#]|\[\[|!\[|\]\(|%%|::|obsidian:|\\$")
_SIGN = re.compile(
    r"""
      [`*~\[$]
    | \\(?=[!-/:-@\[-`{-~]|\s|$)
    | <(?=[A-Za-z/!?%])
    | &(?=\#?\w+;)
    | (?<![A-Za-z0-9])\#
    | (?<![^\W_])_ | _(?![^\W_])
    | (?<=%)% | %(?=%)
    | (?<=:): | (?<!http)(?<!https):(?=//)
    | (?<==)=(?=\S)
    | (?<!\S)\^
    """,
    re.VERBOSE,
)
_ANY_SIGN = re.compile(r"[`*~\[$\\<&#_%:=^]")
_CODE_OR_SIGN = re.compile(f"{_CODE}|{_SIGN.pattern}", re.VERBOSE)
_BLOCK_START = re.compile(r"^([ \t]*(?:(?:[-+]|\d+[.)])[ \t]+)*)(=|>|-(?=[- \t]*$))", re.MULTILINE)
# Templater matches the rendered text, where an escape is gone, so only a character between the two stops it.
_BROKEN_OPENER = "&lt;\u200b"
_ESCAPED = re.compile(
    r"(?<!`)(?P<ticks>`+)(?!`)(?:.+?)(?<!`)(?P=ticks)(?!`)|\\(?P<sign>[\\`*~\[$&#_%:=^>-])|&lt;(?:\u200b(?=%))?",
    re.DOTALL,
)

# A link's label and a property know no escapes, so there the active signs become look-alikes.
_LOOK_ALIKES = str.maketrans({"`": None, **dict(zip("[]|<#$*\\", "()¦‹＃＄∗⧵", strict=True))})
_ACTIVE_IN_LABEL = re.compile(r"[%:~]{2,}|&(?=\w+;)|(?<!http)(?<!https):(?=//)")
_WIDE = str.maketrans("%:~&", "％∶∼＆")
_NAME_SIGNS = " …-_.,'’+()@!，。、！（）"


def prose(text: str) -> str:
    """Markdown that shows `text` as it is. Only harmless `code` keeps its meaning."""
    if _ANY_SIGN.search(text):  # much faster than the pattern that it spares
        text = _CODE_OR_SIGN.sub(_escape_code_or_sign, text)
    return _BLOCK_START.sub(lambda found: f"{found[1]}\\{found[2]}", text)


def _escape_code_or_sign(found: re.Match[str]) -> str:
    if found["code"] is None:
        return _escape_sign(found)
    return _SIGN.sub(_escape_sign, found[0]) if _ACTIVE_IN_CODE.search(found["code"]) else found[0]


def _escape_sign(found: re.Match[str]) -> str:
    if found[0] != "<":
        return "\\" + found[0]
    return _BROKEN_OPENER if found.string.startswith("%", found.end()) else "&lt;"


def unescape(markdown: str) -> str:
    """The reverse of `prose`. Code that a person typed is taken as it stands."""
    return _ESCAPED.sub(lambda found: found[0] if found["ticks"] else found["sign"] or "<", markdown)


def label(text: str) -> str:
    """One line that is safe as the label of a link."""
    if not text.isprintable():
        text = "".join(sign for sign in one_line(text) if sign.isprintable())
    return _ACTIVE_IN_LABEL.sub(lambda found: found[0].translate(_WIDE), one_line(text.translate(_LOOK_ALIKES)))


def quoted(text: str) -> str:
    """A YAML string that every parser reads as this text."""
    return json.dumps(label(text), ensure_ascii=False)


def file_name(title: str) -> str:
    """The start of a file's name, valid on every system and in a link. It may be empty."""
    title = unicodedata.normalize("NFC", re.sub(r"(?<=\w)/(?=\w)", "-", title[: _NAME_LENGTH * 3].replace("`", "")))
    kept = "".join(sign if sign in _NAME_SIGNS or unicodedata.category(sign)[0] in "LNM" else " " for sign in title)
    name = (
        shorten(re.sub(r"\.{2,}| [.,](?= |$)", " ", kept), _NAME_LENGTH).encode()[:_NAME_BYTES].decode(errors="ignore")
    )
    # Windows reserves these names, whatever follows the dot.
    return re.sub(r"(?i)^(con|prn|aux|nul|com\w|lpt\w) *\.", r"\1 ", name.strip(" .,-，。、"))


def tag(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))
