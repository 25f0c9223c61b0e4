"""Whether a string looks random: is it shorter to describe as dice throws than as words, numbers and punctuation?"""

import math
import re
from functools import lru_cache
from itertools import pairwise

# The bits that a letter costs after another, from a to z. Counted in the words of Python's standard library.
_AFTER_LETTER = (
    "95449759596343959343667769",  # a
    "37563889449377459446399948",  # b
    "39683893594478289563589979",  # c
    "47752779299587479546589869",  # d
    "47436569798453757334867479",  # e
    "49764479299477379455498969",  # f
    "58772854399464579436478998",  # g
    "29872999398677389574599979",  # h
    "56455559999452459543969696",  # i
    "39682999596899269657299979",  # j
    "57761758399485668736684979",  # k
    "37752699399387369855589949",  # l
    "25862999498658339856599989",  # m
    "49433538596686479843569979",  # n
    "65448669696442549344465799",  # o
    "39763796498398349354588959",  # p
    "98878998899696679659198999",  # q
    "38552759396655379544678959",  # r
    "59582775396677548742487969",  # s
    "38672793399678469345587958",  # t
    "54564669599343649343999999",  # u
    "28791799399978589878998999",  # v
    "27753793299684479346997999",  # w
    "46363597399579739762889668",  # x
    "75564677499543529633865888",  # y
    "49981697399677479877999978",  # z
)
_SEPARATORS = "_-./"
_SYNTAX = "()[]{}:,=\"'"
_ALPHABETS = (
    ("[0-9a-f]+|[0-9A-F]+|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4,12}){4}", 16),
    ("[0-9a-z]+|[0-9A-Z]+", 36),
    (r"[\w+/=-]+", 64),
    (".+", 94),
)
_ENOUGH = 64  # characters


@lru_cache(maxsize=4096)
def randomness(value: str) -> float:
    """The bits by which dice explain an ASCII string better than a writer does. It is below zero for most names."""
    value = value[:_ENOUGH]
    size = next((size for pattern, size in _ALPHABETS if re.fullmatch(pattern, value)), 94)
    return sum(_cost(*pair) for pair in pairwise(f" {value}")) - len(value) * math.log2(size)


def _cost(before: str, char: str) -> float:
    if char.isdigit():
        return 3.8 if before.isdigit() else 9 if before.isalpha() else 7
    if not _is_letter(char):
        cost = 4 if char in _SEPARATORS else 7 if char in _SYNTAX else 10
        return 2 if char == before else cost
    if not _is_letter(before):
        opens_word = before in _SEPARATORS or before in _SYNTAX or before == " "
        return (4.5 if opens_word else 7.5) + char.isupper()
    if char.isupper() and before.islower():
        return 8.5
    return int(_AFTER_LETTER[ord(before.lower()) - ord("a")][ord(char.lower()) - ord("a")]) + before.isupper()


def _is_letter(char: str) -> bool:
    return char.isascii() and char.isalpha()
