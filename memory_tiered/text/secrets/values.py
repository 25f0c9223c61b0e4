"""Where a value ends, and what it looks like: a stand-in, a word, a password that a person chose, or dice."""

import re
from typing import NamedTuple

from memory_tiered import lazy
from memory_tiered.text.secrets.randomness import randomness

MARKER = "[REDACTED]"
SHORTEST = 6  # characters of a secret that can be told with nothing to mark it

Span = tuple[int, int, str]  # the start, the end and the kind of secret

_LONGEST = 200  # characters that are read before a value is judged, which keeps the work linear
# A password may hold any punctuation, so a value ends only at a space or where other syntax plainly goes on.
_NEXT_FIELD = (
    r"""[&;](?:[a-z_]{3,30}|[A-Z][a-z]{2,20}(?:[A-Z][a-z]+)?|[A-Z_]{3,30})=|</[\w:-]{3,60}>|\\n(?:[A-Z_]{3,40}=|\\n)"""
    r"""|\\?["']?[\]}]{0,3},[{\[]?\\?["'][\w-]{1,40}\\?["']:|@tcp\("""
)
_CLOSED = rf"""(?:[)\]}},;.:>/*|?!][)\]}},;.>/*"'`]{{0,5}})?(?![!-~])|{_NEXT_FIELD}"""
_VALUE = lazy.regex(
    rf"""(?P<quote>\\?["'`])(?:(?P<tight>\S{{1,{_LONGEST}}}?)(?P=quote)(?={_CLOSED})"""
    rf"""|(?P<spaced>[^\s"'`]{{1,{_LONGEST}}}+(?> [^\s"'`]{{1,40}}+){{0,24}}+)(?P=quote)(?![!-~]{{0,30}}[A-Za-z0-9]))"""
    rf"""|(?:\\?["'`]|[“«「])?(?P<bare>(?>(?!{_NEXT_FIELD})[!-~]){{1,{_LONGEST}}}+)"""
)
_REST = lazy.regex(r"[\w+/=.%~-]*", re.ASCII)
_STAND_IN = lazy.regex(
    r"""(?ix) [$%<{\[(*.~/…\\] | [a-z_][\w.]*[(\[<] | x{3,} | [\w-]*(?:\.\.\.|\*\*\*|xxxx)
    | (?:your|my|the|some)[-_ ]\D*$ | dummy | redacted | placeholder
    | (?:os|process|self|this|env|config|cfg|settings|secrets|args|opts|req|request|ctx)\.[a-z_]
    | (?:str|string|int|bool|boolean|none|null|nil|true|false|undefined|required|optional|bearer|basic)\W*$
    | (?:[a-z]+[_. ])*(?:password|passwd|pass|secret|token|api_?key|key)\W*$"""
)
# A name, a call or a path, perhaps in Markdown's marks.
_CODE = lazy.regex(
    r"""[*`("'\\<${&@-]{0,5}(?:[A-Za-z]{1,3}[._]|[._~]?/?)(?:[A-Z]?[a-z]{3,}|[A-Z]{4,}|[A-Z][a-z][A-Z][a-z]{3,})"""
    r"""[\w.:=/-]*+(?:[(\[{<"`]|\W*$)|\W{0,3}\[[\w-]{3,}\]"""
)
_WORDS = lazy.regex(r"[^\W\d]+(?:[-./'’][^\W\d]+)*\W*")


class Value(NamedTuple):
    start: int
    text: str
    is_quoted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def lower_case(text: str) -> str:
    """With every character in its place. "İ" is the one letter whose lower case is longer."""
    return text.replace("İ", "i").lower()


def value_at(text: str, place: int) -> Value | None:
    """The value that starts here, without its quotes or the punctuation that closes a sentence or a call."""
    if not (match := _VALUE.match(text, place)):
        return None
    if not match["bare"]:
        group = "tight" if match["tight"] else "spaced"
        return Value(match.start(group), match[group], True)
    bare = match["bare"].rstrip(".,;:)]}\"'`\\")
    if bare.endswith(MARKER[:-1]):
        bare += "]"
    return Value(match.start("bare"), bare, False) if bare else None


def span_of(text: str, value: Value, kind: str) -> Span:
    """A secret goes to its end, however long it is."""
    rest = _REST.match(text, value.end) if len(value.text) >= _LONGEST - 5 else None
    return value.start, rest.end() if rest else value.end, kind


def is_random(value: str, shortest: int = 8, bits: int = 3) -> bool:
    """As a whole, or in a long part that follows a readable prefix."""
    value = value.replace(MARKER, "")
    if len(value) < shortest or not value.isascii() or " " in value or not re.search("[A-Za-z]", value):
        return False
    if len(value) < 16 and re.fullmatch("[a-z]+|[A-Z]+", value):
        bits += 15  # it may be an abbreviation, or a word of another language
    return randomness(value) > bits or any(randomness(part) > 15 for part in re.findall("[A-Za-z0-9]{11,}", value))


def is_wild(value: str) -> bool:
    """A generated password that is so full of punctuation that by chance it reads almost as code would."""
    signs = set(re.findall(r"[^\w\s]|_", value))
    is_mixed = value not in (value.lower(), value.upper()) and value.isascii() and " " not in value
    if len(value) < 12 or len(signs) < 3 or not is_mixed or MARKER in value or _CODE.match(value):
        return False
    return randomness(value) > -len(value)


def is_generated(value: str) -> bool:
    """A long password whose case changes as no name's does, though by chance it may hold a syllable or a bracket."""
    if len(value) < 16 or MARKER in value:
        return False
    capitals, small = sum(map(str.isupper, value)), sum(map(str.islower, value))
    is_mixed = min(capitals, small) >= max(capitals + small, 5) / 5 or not re.search("[A-Za-z]{4}", value)
    is_plain = value.isascii() and " " not in value and capitals + small >= 4 and not _CODE.match(value)
    return is_plain and is_mixed and not re.search("[a-z]{3}://", value) and randomness(value) > -len(value) * 0.7


def is_literal(value: str) -> bool:
    """Not a variable, a call, a type or a placeholder. A password may open as one of those does."""
    if not _STAND_IN.match(value):
        return len(value) >= 3
    is_mixed = value[0] in "$%*.~(" and all(re.search(kind, value) for kind in ("[0-9]", "[a-z]", "[A-Z]"))
    is_template = re.fullmatch(r"\$\{?[A-Z][A-Z0-9_]*\}?|.*(?:\.\.\.|…|\*\*\*)", value)
    return not is_template and (
        is_random(value, bits=0) or is_wild(value) or (is_mixed and MARKER not in value and "/" not in value)
    )


def is_word(value: str) -> bool:
    return bool(_WORDS.fullmatch(value)) and not is_random(value)


def has_digit(value: str) -> bool:
    """Beside letters, or in a number as long as a PIN."""
    return bool(re.search("[0-9]", value) and re.search(r"[^\W\d]|[0-9]{6}", value)) and is_literal(value)


def is_chosen(value: str) -> bool:
    """Like a password that a person made up, and unlike a path, a number or a name in code."""
    is_name = value.isdigit() or re.search(r"[/\\(=:]|[a-z][._][a-z]", value)
    return len(value) >= 8 and has_digit(value) and not is_name
