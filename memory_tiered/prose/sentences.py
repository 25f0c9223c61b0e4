"""Cutting a turn into sentences, without its Markdown, code and logs."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memory_tiered import lately, lazy
from memory_tiered.prose import cues
from memory_tiered.prose.cues import Cue
from memory_tiered.text.splitting import blanked, split
from memory_tiered.transcript import Citation, Turn

MAX_LESSON = 400

_LONGEST_LINE = 3000
_KEPT = 600  # characters of a line whose sentences are remembered
_MOST_OPENINGS = 6
_LONGEST_SNIPPET = 100
_ITEM = lazy.regex(r"(?:[-*•+]|\d{1,2}[.)]) +|\d{1,2}、")
_HEADING = lazy.regex(r"#{1,6} +(.+)|\*\*([^*]{1,60})\*\*[:：]?$")
_NOT_PROSE = lazy.regex(r"[|>$❯│⨯{}<\[]|::|---|===|\+\+\+|@@|//|at \S+[:(]|\d+ +[|+-]|\d{4}-\d\d-\d\d[T ]\d")
_LINK = lazy.regex(r"\[([^\[\]]{1,200})\]\([^()]{1,500}\)")
_DECORATION = lazy.regex(r"\*\*(?![/*])|[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f\u200d]")
# Line numbers are wrong by the next commit.
_LINE_NUMBER = lazy.regex(
    r" \((?:lines? |[\w./-]{1,80}:)\d[\d, /-]{0,20}\)| (?:on|at|in) (?:lines?|step) \d[\d/-]{0,12}"
    r"|:(?<=\.[a-z]{2}:)\d[\d-]{0,10}|第 ?\d{1,6} ?行的"
)
_HOME_FOLDER = lazy.regex(r"/(?:Users|home)/[\w.-]{1,40}/")
_NAME = lazy.regex(
    r"`[^`]{2,80}`|(?<![\w-])(?:--?[a-z][\w-]{1,40}|\.?\w{1,40}(?:[./_-]\w{1,40}){1,8}|[A-Za-z][a-z]{0,20}[A-Z]\w{0,40}"
    r"|(?<=[a-z,] )[A-Z][a-z]{1,20})",
    re.ASCII,
)
_WORD = lazy.regex(r"[a-z_]{3,}|[а-я]{4,}|[가-힣]{2}|[一-鿿](?=([一-鿿]))")
# A first word that is no name. A command's name gives itself away by what follows, as in "pnpm is".
_PLAIN_START = lazy.regex(
    r"[а-яё]|(?:it|this|that|there|we|i)\b|[a-z']{1,20}(?:$|,? "
    r"(?![\d-]|v\d|(?:is|was|has|does|doesn't|can't|needs|requires|uses|install|run|test|build)\b))"
    r"|(?:the|a|always|never|don't|only|to|use|install|add|run|set) "
)
_DIGIT = lazy.regex("[0-9]")
_HAN = lazy.regex("[一-鿿]")
_COMMON = frozenset(
    re.findall(
        r"\w+",
        "the and for that this with was were are not but from have has had its you can will does doesn don when "
        "which into than then there they them all any only also just now use uses used using should would "
        "becaus instea",
    )
)
# What lies between an opening and the rest, short of the dot of ".env" or the dash of "--force".
_GAP = lazy.regex(r"(?:[ ,:;!—–，：；。！、]|[.-](?![\w/-]))+")
_EDGE = " ,:;.!—–-，：；。！、"


class Sentence(NamedTuple):
    text: str
    gist: str  # the text in lower case, with code and quotations blanked, so that cues in them do not count
    languages: tuple[str, ...]
    turn: str
    quote: str  # as it stands in the turn
    paragraph: int
    heading: str  # the heading that it stands under, in lower case
    is_item: bool
    snippet: str = ""  # a one-line block of code that it introduces

    @property
    def citation(self) -> Citation:
        return Citation(self.turn, self.quote)

    def has(self, *any_of: Cue) -> bool:
        return self._find(any_of) is not None

    def _find(self, any_of: tuple[Cue, ...]) -> re.Match[str] | None:
        gist = self.gist
        for finder in cues.finders(any_of, self.languages):
            if found := finder(gist):
                return found
        return None

    def after(self, *openings: Cue) -> "Sentence":
        """What is left once these openings are cut off, however many of them there are."""
        rest = self
        for _ in range(_MOST_OPENINGS):
            found = rest._find(openings)
            if not found or found.start():
                break
            rest = rest._from(found.end())
        return rest

    def starting_at(self, cue: Cue) -> "Sentence":
        """What follows this cue, or the whole sentence if it has none."""
        found = self._find((cue,))
        return self._from(found.end()) if found else self

    def _from(self, start: int) -> "Sentence":
        cut = found.end() if (found := _GAP.match(self.gist, start)) else start
        return self._replace(text=self.text[cut:], gist=self.gist[cut:])

    def before(self, cue: Cue) -> "Sentence":
        """What is left once everything from this cue on is cut off."""
        if not (found := self._find((cue,))):
            return self
        text = self.text[: found.start()].rstrip(_EDGE)
        return self._replace(text=text, gist=self.gist[: len(text)])

    @property
    def asks(self) -> bool:
        return "?" in self.gist or "？" in self.gist or self.has(Cue.QUESTION)

    @property
    def introduces(self) -> bool:
        return self.text.endswith((":", "："))


def sentences(turn: Turn, limit: int = 12_000) -> list[Sentence]:
    """Those on the lines that start within the first `limit` characters."""
    end = turn.text.find("\n", limit, limit + _LONGEST_LINE)
    found: list[Sentence] = []
    heading = ""
    for paragraph, line, is_code in _lines(turn.text[: end if end > 0 else limit + _LONGEST_LINE]):
        if is_code:
            if found and found[-1].introduces and len(line) <= _LONGEST_SNIPPET and "\n" not in line:
                found[-1] = found[-1]._replace(snippet=line)
        elif titled := _HEADING.match(line):
            heading = plain(titled[1] or titled[2]).lower() or "#"
        else:
            for text, gist, languages, quote, is_item in _parts(line) if len(line) > _KEPT else _parts_lately(line):
                found.append(Sentence(text, gist, languages, turn.id, quote, paragraph, heading, is_item))
    return found


def _parts(line: str) -> list[tuple[str, str, tuple[str, ...], str, bool]]:
    """The fields of a line's sentences that do not depend on where the line stands."""
    if _NOT_PROSE.match(line) and not _LINK.match(line):
        return []
    found, item = [], _ITEM.match(line)
    for quote in map(str.strip, split(line[item.end() if item else 0 : _LONGEST_LINE])):
        if text := plain(quote):
            gist = _folded(blanked(text))
            found.append((text, gist, cues.languages_in(gist), quote, bool(item)))
    return found


# A night reads the same lines for a summary, for lessons and for a report.
_parts_lately = lately.remembered(4400)(_parts)


def _lines(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line of prose and each whole block of code, with the number of its paragraph."""
    paragraph = 0
    for n, part in enumerate(text.split("```")):
        if n % 2:
            yield paragraph, part.partition("\n")[2].strip(), True
            continue
        for line in part.split("\n"):
            if line := line.strip():
                yield paragraph, line, False
            else:
                paragraph += 1


def _folded(text: str) -> str:
    """In lower case and of the same length, which İ would change."""
    return text.replace("İ", "i").lower().replace("’", "'").replace("ё", "е")


def plain(text: str) -> str:
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    if "**" in text or not text.isascii():
        text = _DECORATION.sub("", text)
    if "/" in text:
        text = _HOME_FOLDER.sub("~/", text)
    if _DIGIT.search(text):
        text = _LINE_NUMBER.sub("", text)
    return " ".join(text.split())


def finished(text: str) -> str:
    """As a sentence: with a capital, unless it opens with a name, and with a full stop."""
    text = text.rstrip(" ,:;—–-，：；")
    is_chinese = not text.isascii() and _HAN.search(text)
    if _PLAIN_START.match(text) and not is_chinese:
        text = text[0].upper() + text[1:]
    if text.endswith((".", "!", "?", "…", "。", "！", "？")):
        return text
    return text + ("。" if is_chinese else ".")


def joined(texts: Iterable[str]) -> str:
    return " ".join(map(finished, texts)).replace("。 ", "。")


def names(text: str) -> set[str]:
    """Identifiers, paths, flags and proper nouns. Among other scripts, every Latin word is one."""
    found = {name.strip("`").lower() for name in _NAME.findall(text)}
    if len(cues.languages_in(text)) > 1:
        found.update(re.findall("[a-z]{2,}", text.lower()))
    return found


def terms(text: str) -> set[str]:
    """Rough stems, for telling whether two texts are about the same thing."""
    return {found[0][:6] + (found[1] or "") for found in _WORD.finditer(text.lower())} - _COMMON


def size(text: str) -> int:
    """About how many words the text has, in any script."""
    han = 0 if text.isascii() else len(_HAN.findall(text))
    return len(_HAN.sub(" ", text).split() if han else text.split()) + han * 2 // 3
