"""Putting our own English messages into the person's language, at the moment that they are shown.

A message is written in English where it arises, and is logged, stored and given as JSON like that. So last night's
problems can be shown in any language. `messages/zh.toml` and `ru.toml` have one English sentence or label as each key,
with a `{blank}` for each part that varies. What fills a blank is copied, but what fills `{phrase}` is translated in
turn. A sentence with no key stays in English, so nothing is ever lost.
"""

import re
from collections.abc import Mapping
from functools import cache

from memory_tiered.words import words_for

_BLANK = re.compile(r"\{(\w+)\}")
# No sentence ends inside a path such as "/vault/01. Work" or "/vault/Dr. Li/notes".
_GAP = re.compile(r"((?<=[.?])(?<![/\\]\d\.)(?<![/\\]\d\d\.)\s++(?![\w-]+[/\\])|\s*\n\s*)")
_MOST_PIECES = 6  # of one sentence, since a path or a quoted error may hold full stops
_LONGEST = 2_000  # characters; matching is not linear
# At the start of a sentence, a blank must not swallow a label or the sentence before it.
_OPENING = r"(?:(?![.:] ).)+?"


def translated(message: str, language: str) -> str:
    """Only for our own words: a text of the person's could look like one of them."""
    if language == "en" or len(message) > _LONGEST:
        return message
    pieces, start, result = _GAP.split(message), 0, ""  # the gaps are at the odd places
    while start < len(pieces):
        ends = range(start + 1, min(start + 2 * _MOST_PIECES, len(pieces) + 1), 2)
        tries = ((end, _sentence("".join(pieces[start:end]), language)) for end in ends)
        end, said = next(((end, said) for end, said in tries if said), (start + 1, pieces[start]))
        gap = "".join(pieces[end : end + 1])
        result += said + (gap.strip(" ") if said.endswith(("。", "？")) else gap)
        start = end + 1
    return result


def counted(counts: Mapping[str, int], language: str) -> str:
    """As in "new sessions: 2, turns: 31". A count of nothing is left out."""
    colon, comma = (translated(mark, language) for mark in (": ", ", "))
    return comma.join(f"{translated(name, language)}{colon}{count:,}" for name, count in counts.items() if count)


def _sentence(english: str, language: str) -> str | None:
    known = _known(language)
    if english in known:
        return known[english]
    for key, fixed in _with_blanks(language):
        if all(part in english for part in fixed) and (found := _pattern(key).fullmatch(english)):
            values = found.groupdict()
            return known[key].format_map(values | {"phrase": _phrase(values.get("phrase", ""), language)})
    return _labelled(english, language)


def _labelled(english: str, language: str) -> str | None:
    """As in "harvest: The job lacks X.", where the label may also be a file's name."""
    label, colon, rest = english.partition(": ")
    if not colon or _GAP.search(label) or rest.count(": ") > _MOST_PIECES:
        return None
    known, said = _known(language), _sentence(rest, language)
    if not said and (label not in known or rest.endswith(".")):
        return None
    return (_sentence(label, language) or label) + known[colon] + (said or rest)


def _phrase(english: str, language: str) -> str:
    known, items = _known(language), english.split(", ")
    if len(items) > 1 and any(item in known for item in items):
        return known[", "].join(known.get(item, item) for item in items)
    return english and translated(english, language)


@cache
def _known(language: str) -> dict[str, str]:
    return {key: text for section in words_for("messages", language).values() for key, text in section.items()}


@cache
def _with_blanks(language: str) -> list[tuple[str, list[str]]]:
    """Each with its fixed parts. The key that fixes the most comes first."""
    keys = [(key, _BLANK.split(key)[::2]) for key in _known(language) if _BLANK.search(key)]
    return sorted(keys, key=lambda pair: -len("".join(pair[1])))


@cache
def _pattern(key: str) -> re.Pattern[str]:
    parts = _BLANK.split(key)
    for place in range(0, len(parts), 2):
        parts[place] = re.escape(parts[place])
    for place in range(1, len(parts), 2):
        parts[place] = f"(?P<{parts[place]}>{_OPENING if place == 1 and not parts[0] else '.+?'})"
    return re.compile("".join(parts))
