"""Reading the items of `include`, `exclude` and `sealed` as people type them.

A pattern that is misread seals nothing, so each is read as it was meant or is refused. `places.covers` matches them.
"""

import os
import re
import unicodedata

from memory_tiered import lazy

KEYS = ("include", "exclude", "sealed")

_WIDE_SIGNS = str.maketrans("～〜˜∼／＼＊？＄", "~~~~/\\*?$")
_HOME = lazy.regex(r"(?i)(?:\$(?:env:)?(?:home|userprofile)\b|\$\{(?:home|userprofile)\}|%(?:home|userprofile)%)")
_FOLDER_OPENS = r"(?:[~/$%]|[A-Za-z]:[/\\])"
_IS_FOLDER = lazy.regex(_FOLDER_OPENS)
_BULLET = lazy.regex(r"^(?:[-–—−•·]+\s*|[*+]\s+|\d+[.)]\s+)")
_BETWEEN = lazy.regex(rf"[,，、;；|]|(?<![\\\s])\s+(?:[-–—]\s*)?(?=[\"']?{_FOLDER_OPENS})")
_QUOTES = "\"'`“”„‘’«»「」『』"
_BRACKETS = ("()", "（）", "【】", "［］")
_UNREADABLE = {
    r"\$[{(A-Za-z_]|%[A-Za-z_]+%": "has a variable, which the night would not know. Write the folder out",
    r"\{[^{}]*+\}": "has braces. Give each folder as an item of its own",
    r"^!": "opens with '!', but an item cannot be negated. List only what is meant",
    r"://|^\w+@[\w.-]+:": "is an address. Give the project's name or its folder",
    r"^\.\.?$|^\.\./": "depends on the working folder. Start it with ~/ or /",
}


def read(typed: str, key: str) -> list[str]:
    """The patterns in one item, which may be several run together. A ValueError names one that cannot be read."""
    visible = "".join(char for char in typed if unicodedata.category(char) != "Cf")
    return [pattern for line in visible.splitlines() for pattern in _read_line(line.strip(), key)]


def may_be_several(pattern: str) -> bool:
    return bool(_BETWEEN.search(pattern))


def _read_line(line: str, key: str) -> list[str]:
    if _is_on_disk(line):
        return [line]
    line = _HOME.sub("~", _bare(line).translate(_WIDE_SIGNS))
    if _is_on_disk(whole := _spelled(line)):
        return [whole]
    parts = [_spelled(part) for each in _BETWEEN.split(line) if (part := _bare(each))]
    for pattern in (whole, *parts):
        for sign, cause in _UNREADABLE.items():
            if re.search(sign, pattern):
                raise ValueError(f"'{key}' lists '{pattern}', which {cause}.")
    # "~/Acme, Inc" may be one folder that is gone, or a folder and a name.
    may_be_one = len(parts) > 1 and _IS_FOLDER.match(parts[0]) and not any(map(_IS_FOLDER.match, parts[1:]))
    return [*parts, whole] if may_be_one else parts


def _is_on_disk(pattern: str) -> bool:
    """A folder that exists is taken as it is written, whatever signs its name has."""
    folder = os.path.expanduser(pattern.removesuffix("/*"))
    return os.path.isabs(folder) and os.path.isdir(folder)


def _bare(text: str) -> str:
    """Without the bullet, quotes or brackets that YAML did not take for its own."""
    text = _BULLET.sub("", text.strip())
    if text[:1] + text[-1:] in _BRACKETS:
        text = text[1:-1]
    return text.strip().strip(_QUOTES).strip()


def _spelled(pattern: str) -> str:
    """With forward slashes, and one kind of star, which also stands for slashes."""
    pattern = pattern.replace("\\ ", " ").replace("\\", "/").replace("/**/", "/*").replace("**", "*")
    is_user = os.path.expanduser(pattern) != pattern
    return f"~/{pattern[1:]}" if pattern.startswith("~") and not is_user else pattern
