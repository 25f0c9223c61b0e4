"""Finding the names in a text, and telling whether a text mentions a given name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from memory_query.tokens import STOP_WORDS
from memory_tiered import lazy


def _read_lists() -> dict[str, list[str]]:
    lists: defaultdict[str, list[str]] = defaultdict(list)
    for line in Path(__file__).with_name("entity_words.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            name, _, words = line.partition(":")
            lists[name] += words.split()
    return lists


def folded(name: str) -> str:
    """The one spelling under which a name is compared."""
    return " ".join(re.split(r"[\s_-]+", name.strip().lstrip("@"))).casefold().replace("ё", "е")


_LISTS = _read_lists()
_ORDINARY, _PERSON_VERBS = frozenset(_LISTS["ordinary"]), frozenset(_LISTS["person_verb"])
_NOT_NAMES = frozenset(_LISTS["not_a_name"]).union(STOP_WORDS)
# Each well-known name, with its kind and all the names of that thing, the usual one first.
KNOWN = {
    folded(name): (kind, tuple(group.replace("_", " ").split("=")))
    for kind in ("tool", "service")
    for group in _LISTS[kind]
    for name in group.split("=")
}

_LETTER = "0-9A-Za-zÀ-ɏЀ-ӿ"  # of scripts with spaces: a name may touch a Chinese character
_CAPITALISED = "[A-ZÀ-ÞА-ЯЁ][a-zß-ɏа-яё]+(?:[A-Z][a-z]+|[A-Z]+)?"  # more humps than that make it a name in code
_PROPER = lazy.regex(rf"(?<![{_LETTER}/._-]){_CAPITALISED}(?: {_CAPITALISED})*(?![{_LETTER}/_(]|\.\w)")
_HANDLE = lazy.regex(r"(?<![\w/`])@([A-Za-z][\w-]+)(?![\w/(]|\.\w)")
_SURNAME = f"[{''.join(_LISTS['surname'])}]"
_CHINESE_PERSON = lazy.regex(
    rf"[老小]{_SURNAME}|{_SURNAME}(?:老师|经理|总监)|{_SURNAME}[一-鿿]{{1,2}}?(?=负责|喜欢|偏好|说过|审批|要求|是我)"
)
_WORD = lazy.regex(rf"[{_LETTER}]+(?:\.js)?")
_SENTENCE_START = lazy.regex(r"(?:^|[.!?:;。！？：\n])[\s\"'«“(*>-]*$")
_NEXT_WORD = lazy.regex(rf" ([{_LETTER}]+)")
_VERB = lazy.regex(r"[a-z]{2,}(?:[^s]s|ed)|[а-я]{2,}(?:ет|ит|тся|[аеия]ла?|лся|лась)")
_AFTER_DATIVE = lazy.regex(r"[а-я]+(?:тся|лся|лась|лось)|нуж[а-я]+|надо|можно|нельзя|лучше")

_NAME = rf"{_CAPITALISED}(?: {_CAPITALISED})+|[{_LETTER}][{_LETTER}_-]*(?:\.[a-z]+)?|[一-鿿]{{2,6}}"
_ALIAS_CUE = lazy.regex(
    r"\b(?:aka|a\.k\.a\.|(?:also )?known as|also called|goes by|short for|nicknamed|он[ао]? же|также известн?\w+ как)\s"
    r"|又名|又叫|也叫|又称|简称|别名是?|昵称是?"
)
_BEFORE_CUE = lazy.regex(rf"({_NAME})[`\"”»]?(?:[\s,，(（—-]|\bis\b)*$")
_AFTER_CUE = lazy.regex(rf"[\s`\"“«@]*({_NAME})")

# The endings that a Russian name takes in its cases, by how it ends in the dictionary.
_CASES = (
    ("ий", "ий|ия|ию|ием|ии|ого|ому|им|ом"),
    ("ая", "ая|ой|ую"),
    ("а", "а|ы|и|е|у|ой|ей"),
    ("я", "я|и|е|ю|ей"),
    ("й", "й|я|ю|ем|е"),
    ("ь", "ь|я|ю|ем|е|и|ью"),
    ("ел", "ел|е?л(?:а|у|ом|е)"),
    ("", "|а|у|ом|ем|ым|е"),
)


def names_in(text: str) -> dict[str, str]:
    """Each name with its kind: tool, service, person, or "name" where nothing shows which."""
    found = dict(_proper_names(text))
    found |= dict.fromkeys(
        [*_HANDLE.findall(text), *(() if text.isascii() else _CHINESE_PERSON.findall(text))], "person"
    )
    words = set(_WORD.findall(text.casefold()))
    for name, (kind, spellings) in KNOWN.items():
        if (name in words or (not _WORD.fullmatch(name) and name in text.casefold())) and mentions(text, name):
            found[spellings[0]] = kind
    return found


def _proper_names(text: str) -> Iterator[tuple[str, str]]:
    for match in _PROPER.finditer(text):
        words = match[0].split()
        is_person = _word_after(text, match.end()) in _PERSON_VERBS
        is_subject = is_person or (len(words) > 1 and _reads_as_subject(text, match.end()))
        if _starts_sentence(text, match.start()) and not is_subject:
            words = words[1:]  # any word has a capital there
        if (name := _proper_part(words)) and not {folded(name), folded(match[0])} & KNOWN.keys():
            yield name, "person" if is_person else "name"


def _proper_part(words: list[str]) -> str:
    return " ".join(word for word in words if folded(word) not in _NOT_NAMES)


def mentions(text: str, name: str) -> bool:
    """In any grammatical case. "Рою яму" does not mention Рой, nor "Go to the page" Go."""
    name, text = folded(name), text.replace("ё", "е").replace("Ё", "Е")
    return any(name not in _ORDINARY or _is_meant_as(name, text, match) for match in _pattern(name).finditer(text))


@lru_cache(maxsize=1024)
def _pattern(name: str) -> re.Pattern[str]:
    body = r"[\s_-]+".join(map(_forms, name.split()))
    start = f"(?<![{_LETTER}])" if _WORD.match(name) else ""
    end = f"(?![{_LETTER}+#])" if _WORD.match(name[-1:]) else ""
    return re.compile(start + body + end, re.IGNORECASE)


def _forms(word: str) -> str:
    if not re.fullmatch("[а-я]{3,}", word):
        return re.escape(word)
    ending, cases = next(each for each in _CASES if word.endswith(each[0]))
    return f"{word.removesuffix(ending)}(?:{cases})"


def _is_meant_as(name: str, text: str, match: re.Match[str]) -> bool:
    before = text[max(match.start() - 1, 0) : match.start()]
    if before in ("`", "@") or "一" <= before <= "鿿":
        return True
    if not match[0][0].isupper():
        return False
    if not _starts_sentence(text, match.start()):
        return True
    if folded(match[0]) != name:  # another case opens a sentence mostly as in "Рою нравится" or "Вере нужен"
        return bool(_AFTER_DATIVE.fullmatch(_word_after(text, match.end())))
    return _reads_as_subject(text, match.end())


def _starts_sentence(text: str, place: int) -> bool:
    return bool(_SENTENCE_START.search(text, max(place - 8, 0), place))


def _word_after(text: str, place: int) -> str:
    found = _NEXT_WORD.match(text, place)
    return found[1].replace("ё", "е") if found else ""


def _reads_as_subject(text: str, end: int) -> bool:
    word = _word_after(text, end)
    if not word:  # punctuation or Chinese follows
        return True
    is_verb = word in _PERSON_VERBS or bool(_VERB.fullmatch(word))
    return is_verb or word in _LISTS["subject_sign"] or word[0].isupper() or word[0].isdigit()


def aliases_in(text: str) -> Iterator[tuple[str, str]]:
    """Pairs that the text gives as names of one thing, as "Robert, aka Bob" and "张伟又叫老张" do."""
    if stated := re.fullmatch(r'"(.+)" is also known as "(.+)"\.', text):
        yield stated[1], stated[2]
        return
    for cue in _ALIAS_CUE.finditer(text):
        first = _BEFORE_CUE.search(text, max(cue.start() - 60, 0), cue.start())
        second = _AFTER_CUE.match(text, cue.end())
        if first and second and (name := _proper_part(first[1].split())) and _proper_part([second[1]]):
            yield name, second[1]


def alias_statement(name: str, alias: str) -> str:
    """A sentence from which `aliases_in` reads both names whole."""
    return f'"{name}" is also known as "{alias}".'
