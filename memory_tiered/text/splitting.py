"""Where sentences end."""

from collections.abc import Iterator

from memory_tiered import lazy
from memory_tiered.text.cleaning import shorten

PASSAGE_LENGTH = 380
TITLE_LENGTH = 80

_LITERAL = lazy.regex(
    r"`[^`]{1,300}`|\"[^\"]{1,300}\"|“[^”]{1,300}”|«[^»]{1,300}»|「[^」]{1,300}」"
    r"|'(?<!\w')[^']{1,200}'(?!\w)"
)
_END = lazy.regex(r"[.!?](?<!\.\.)(?<! \.)[*)]{0,2} +|[。！？]\*{0,2} *| (?<=[一-鿿] ) +")
# An abbreviation shows by its shape, or by the number that it leads into. Only the commonest others need naming.
_ABBREVIATION = lazy.regex(
    r"(?<![\w./'’-])(?:[а-зй-юё]|(?:[^\W\d]\.){1,3}[^\W\d]|[^\W\d]{2,6}(?=\. [~$]?\d(?!\d?[.)] ))"
    r"|vs|etc|cf|approx|incl|excl|esp|resp|Mrs?|Ms|Dr|Prof|St|ул|им|см|стр|напр|тыс|руб|[А-ЯЁ](?=\. [А-ЯЁ]))\. "
)
_LOOK_AROUND = 9  # characters
# A sentence that ends in a quotation, such as an error's text, says too little to be a title by itself.
_TITLE_END = lazy.regex(r"(?:\w{3}[.!?] |[。！？\n]) *$")
_LINE_END = lazy.regex(r"(?<=\n)")
# Passages are stored by their offsets. To cut them by `_END` instead needs a new `tokens.VERSION`.
_PASSAGE_END = lazy.regex(r"[.!?](?=\s)|[。！？；\n]")


def split(text: str) -> Iterator[str]:
    """Its sentences, which joined give the text again. None ends inside code, a quotation or an abbreviation."""
    for line in _LINE_END.split(text) if "\n" in text else [text]:
        start = 0
        for end in _END.finditer(blanked(line)) if _END.search(line) else ():
            if not _is_abbreviation(line, end.start()):
                yield line[start : end.end()]
                start = end.end()
        yield line[start:]


def _is_abbreviation(line: str, stop: int) -> bool:
    near = _ABBREVIATION.finditer(line, max(stop - _LOOK_AROUND, 0), stop + _LOOK_AROUND)
    return any(found.end() == stop + 2 for found in near)


def blanked(text: str) -> str:
    """With code and quotations blanked out, and of the same length."""
    return _LITERAL.sub(lambda found: f"`{'x' * (len(found[0]) - 2)}`", text)


def passages(text: str) -> Iterator[tuple[int, int]]:
    """The start and length of each stretch of a turn that fits a hit line, cut at the ends of sentences."""
    start = 0
    while len(text) - start > PASSAGE_LENGTH * 5 // 4:
        least, most = start + PASSAGE_LENGTH // 2, start + PASSAGE_LENGTH
        ends = [found.end() for found in _PASSAGE_END.finditer(text, least, most)]
        end = ends[-1] if ends else text.rfind(" ", least, most) + 1 or most
        yield start, end - start
        start = end
    yield start, len(text) - start


def title_for(text: str) -> str:
    """The title of an entry that was given none: its first sentence."""
    first = ""
    for sentence in split(text.strip()):
        first += sentence
        if _TITLE_END.search(sentence):
            break
    first = first.rstrip().rstrip("。！？")
    return shorten(first if len(first) >= 12 else text, TITLE_LENGTH).rstrip(".。")
