"""Putting the day in place of "tomorrow", because a lesson is read long after it was said."""

import re
from datetime import date, timedelta
from functools import partial

from memory_tiered import lazy
from memory_tiered.text.cleaning import language_of
from memory_tiered.words import words_for

_DAYS = {
    -2: "the day before yesterday|позавчера|前天",
    -1: "yesterday|last night|вчера|вчерашнего дня|昨天|昨日|昨晚",
    0: "today|tonight|сегодня|сегодняшнего дня|今天|今日|今晚",
    1: "tomorrow|завтра|завтрашнего дня|明天|明日(?!志)|明晚",
    2: "the day after tomorrow|послезавтра|后天",
}
_WEEKDAYS = (
    "monday|понедельник\\w?|一",
    "tuesday|вторник\\w?|二",
    "wednesday|сред[уы]|三",
    "thursday|четверг\\w?|四",
    "friday|пятниц[уы]|五",
    "saturday|суббот[уы]|六",
    "sunday|воскресень[ея]|日|天",
)
_NUMBERS = ("an?|one|一", "two|два|две|两", "three|три|三", "four|четыре|四", "five|пять|五", "six|шесть|六")
_COUNT = rf"(?:\d{{1,3}}|{'|'.join(_NUMBERS)})"
_SPAN = rf"(?:{_COUNT} ?)?(?:days?|weeks?|день|дня|дней|недел[юиь]|天|周|个?星期)"
_WEEKDAY = "|".join(_WEEKDAYS)
_WEEK = lazy.regex("week|недел|周|星期", re.IGNORECASE)
# Not part of a longer word, a name in code or a quotation. Chinese needs no space around a word.
_EDGE = r"[a-zа-яё_/\\\"“”«»-]"
_RELATIVE = lazy.regex(
    rf"`[^`]*`|(?<!{_EDGE})(?<!\w\.)(?:"
    # Weeks, months and weekdays, which are kept, and followed by the day.
    rf"(?P<period>(?<!the )(?:next|last|this) (?:week(?:end)?|month|year|(?:{_WEEKDAY}))"
    rf"|(?:следующ|прошл|эт|будущ)\w{{1,3}} (?:недел\w|месяц\w|году?а?|(?:{_WEEKDAY}))"
    rf"|(?<![以线一])[下上本这]+个?(?:(?:周|星期|礼拜)(?:(?:{_WEEKDAY})(?![律定直志]))?(?!期)|月)|[明去今]年)"
    rf"|(?P<ahead>(?:(?:starts?|ends|begins?|due|will \w+) in|(?:начн|начина|законч)\w+ через)"
    rf" {_SPAN}(?! после| after))"
    rf"|(?P<later>{_COUNT} ?(?:天|周|个?星期)[以之]?后(?=开始|结束|上线|截止))"
    rf"|(?P<ago>{_SPAN} (?:ago|назад))"
    rf"|(?<![以之然提目说])(?P<day>{'|'.join(_DAYS.values())})(?P<whose>['’]s|的)?"
    rf")(?!{_EDGE}|\(|\.[a-z])",
    re.IGNORECASE,
)
_ANCHORED = lazy.regex(r" ?[（(][^()（）]{0,12}\d{4}-\d\d-\d\d[)）]")
# In a habit, "today" is whichever day it is done on.
_HABIT = lazy.regex(
    r"\b(?:always|never|every|each|daily|nightly|whenever|defaults?|всегда|никогда|кажд\w+|ежедневн\w+|умолчанию)\b"
    r"|每|总是|始终|永远|一律|默认",
    re.IGNORECASE,
)
_BOUND = lazy.regex(r"(?:\b(?:from|since|until|till|starting|as of|после|с|со|до)|从|自|到) ?$", re.IGNORECASE)
_PREPOSITION = lazy.regex(r"\b(?:on|by|for|of|to|before|after|through|than|is|was) $", re.IGNORECASE)


def anchored(text: str, said: str) -> str:
    """The text with each day that is relative to the day `said` made plain. Doing it twice changes nothing."""
    return _RELATIVE.sub(partial(_plain, date.fromisoformat(said)), text)


def _plain(said: date, found: re.Match[str]) -> str:
    words, before = found[0], found.string[: found.start()]
    is_bound = bool(_BOUND.search(before))
    if not found.lastgroup or _ANCHORED.match(found.string, found.end()):
        return words
    if _HABIT.search(found.string) and not is_bound:
        return words
    if found["period"]:
        day = _weekday(words, said)
        as_of: str = words_for("entries", language_of(words))["text"]["as_of"]
        return f"{words} ({day})" if day else as_of.format(words=words, day=said)
    if not found["day"]:
        count = re.search(rf"(?<![a-zа-я]){_COUNT}(?![a-zа-я])", words, re.IGNORECASE)
        number = 1 if not count else int(count[0]) if count[0].isdigit() else _place(count[0], _NUMBERS) + 1
        days = number * (7 if _WEEK.search(words) else 1)
        return f"{words} ({said + timedelta(days=-days if found['ago'] else days)})"
    offset = list(_DAYS)[_place(found["day"], tuple(_DAYS.values()))]
    day = said + timedelta(days=offset)
    if found["whose"]:
        # "Today's date" and "yesterday's logs" are most often meant of any day.
        return f"{words} ({day})" if offset > 0 and words.isascii() else f"{day} 的" if offset > 0 else words
    if language_of(words) == "zh":
        return f"{' ' if before[-1:].isalnum() else ''}{day}{' ' if found.string[found.end() :][:1].isalnum() else ''}"
    if not words.isascii() or is_bound or _PREPOSITION.search(before):
        return str(day)
    return f"{'On' if words[0].isupper() else 'on'} {day}"


def _weekday(words: str, said: date) -> date | None:
    """The day of "next Friday", unless people disagree on it: some mean the nearest, and some that of next week."""
    name = re.search(rf"(?:[ 周期拜])({_WEEKDAY})$", words, re.IGNORECASE)
    if not name or re.match("[下上]{2}", words):
        return None
    way = 1 if re.match("(?i)next|следующ|будущ|下", words) else -1 if re.match("(?i)last|прошл|上", words) else 0
    days = _place(name[1], _WEEKDAYS) - said.weekday() + 7 * way
    is_plain = language_of(words) == "zh" or (abs(days) <= 7 if way else days >= 0)
    return said + timedelta(days=days) if is_plain else None


def _place(word: str, patterns: tuple[str, ...]) -> int:
    return next(place for place, pattern in enumerate(patterns) if re.fullmatch(pattern, word, re.IGNORECASE))
