"""The one tokeniser: text becomes words, and a word becomes the term under which it is indexed and sought."""

import os
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import groupby

# Raise this whenever a text would give other terms than before. The next write then rebuilds the index.
VERSION = "3"

# Marks on index terms that stand in for a word: a stop word, a loose root, the pinyin of Chinese characters.
STOP_MARK, ROOT_MARK, PINYIN_MARK = "!", "~", "^"
SHORTEST_PINYIN = 5  # letters; shorter readings are too often English words

_JOINERS = "/\\._-+#"
_SEPARATORS = str.maketrans("\\-+#", "/_  ")
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")
# Accents, Arabic and Hebrew vowel points, the nukta and invisible characters, which writers use or leave out.
_OPTIONAL = (*range(0x300, 0x370), *range(0x64B, 0x660), *range(0x5B0, 0x5BE), 0x640, 0x93C, 0xAD, 0x200C, 0x200D)
_PLAIN = {**dict.fromkeys(_OPTIONAL), **str.maketrans("ıłøđةىँ", "ilodهيं")}


def _read_tables() -> dict[str, dict[str, str]]:
    tables: dict[str, dict[str, str]] = {}
    with open(os.path.join(os.path.dirname(__file__), "languages.txt"), encoding="utf-8") as file:
        for name, _, items in (line.partition(":") for line in file if not line.startswith("#")):
            tables.setdefault(name, {}).update(item.partition(">")[::2] for item in items.split())
    return tables


_TABLES = _read_tables()
STOP_WORDS = _TABLES["stop"].keys()


def words(text: str) -> list[str]:
    """Folded words. A code word gives its parts, then its whole. A script without spaces gives pairs."""
    if text.isascii() and (text.isdigit() or (text.isalpha() and text[1:].islower())):  # as most words are
        return [text.lower()]
    runs = groupby(unicodedata.normalize("NFKC", text), _splitter)
    return [word for split, run in runs if split for word in split("".join(run))]


def fold(text: str) -> str:
    """Without differences of case, accent or width."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN))


def stem(word: str) -> str:
    """What the forms of a folded word share. Latin letters are read as English; see `root` for the rest."""
    if (script := script_of(word)) == "LATIN":
        return _english_stem(word) if word.isalpha() else word
    if script not in _TABLES:
        return word
    prefix = next((p for p in _TABLES["prefixes"] if word.startswith(p) and len(word) > len(p) + 2), "")
    base = _TABLES["irregular"].get(word, word[len(prefix) :])
    return _strip(_strip(_strip(base, script, 2), script, 3), script, 3)


def root(word: str) -> str:
    """A looser stem, for languages other than English. It finds more forms, and counts for less."""
    if script_of(word) != "LATIN":
        return stem(word)[:5] + ROOT_MARK
    shorter = _strip(word, "LATIN", 4)
    return word + ROOT_MARK if shorter == word or len(word) > 40 else root(shorter)


def script_of(word: str) -> str:
    return "LATIN" if "a" <= word[0] <= "z" else unicodedata.name(word[0], "").partition(" ")[0]


def is_unspaced(word: str) -> bool:
    return not word.isascii() and script_of(word) in _UNSPACED


@cache
def _splitter(character: str) -> "Callable[[str], list[str]] | None":
    """How a run of such characters becomes words. None for what only separates them."""
    is_mark = unicodedata.category(character) in ("Mn", "Mc") and script_of(character) != "VARIATION"
    if character.isalnum() or is_mark or character in _JOINERS or ord(character) in _PLAIN:
        return _pairs if is_unspaced(character) else _code_words
    return None


def _pairs(run: str) -> list[str]:
    """Overlapping pairs of characters, and each character that stands alone between stop words."""
    size = 3 if script_of(run) == "THAI" else 2  # a Thai character is a letter, not a syllable
    pieces = "".join(" " if character in STOP_WORDS else character for character in run).split()
    alone = [piece for piece in pieces if len(piece) == 1 and piece != run]
    return [run[start : start + size] for start in range(max(1, len(run) - size + 1))] + alone


def _code_words(run: str) -> list[str]:
    core = run.strip(_JOINERS)
    if core[:1] in ("v", "V") and core[1:2].isdigit() and "." in core:
        core = core[1:]
    found = _parts(core if core.isalnum() else core.translate(_SEPARATORS))
    # The signs are what tells --force, .env and C++ from force, env and C.
    signed = fold(run.rstrip("/\\._-"))
    if found and (signed.lstrip("-.") != signed or signed.endswith(("++", "#"))) and signed[:2] != "..":
        found.append(signed)
    return found


def _parts(token: str) -> list[str]:
    """Split at each separator in turn, then at humps. get_user, get-user and getUser all give "getuser"."""
    if token.isascii() and token.isalpha() and token[1:].islower():
        return [token.lower()]
    if separator := next(filter(token.__contains__, " /._"), ""):
        pieces = list(filter(None, token.split(separator)))
        found, glue = [word for piece in pieces for word in _parts(piece)], separator.strip("_ ")
    else:
        pieces = _humps(token)
        found, glue = [word for word in map(fold, pieces) if word], ""
    return [*found, fold(glue.join(pieces)).replace("_", "")] if len(found) > 1 and len(pieces) > 1 else found


def _humps(name: str) -> list[str]:
    if name.isdigit() or (name.isalpha() and (name[1:].islower() or name.removesuffix("s").isupper())):
        return [name]
    cuts = [
        place
        for place, (before, here, after) in enumerate(zip(name, name[1:], name[2:] + " "), 1)
        if before.isdigit() != here.isdigit() or (here.isupper() and (before.islower() or after.islower()))
    ]
    pieces = [name[start:end] for start, end in zip([0, *cuts], [*cuts, len(name)])]
    # Letters and digits that keep alternating are a hash, whose parts mean nothing.
    return [name] if sum(piece.isdigit() for piece in pieces) > 1 else pieces


def _english_stem(word: str) -> str:
    base = _TABLES["irregular"].get(word, word)
    short = _strip(base, "english 1", 3)
    if base.endswith(("ed", "ing")) and len(short) > 3 and short[-1] == short[-2] and short[-1] not in "lsfz":
        short = short[:-1]
    return _strip(_strip(_strip(short, "english 2", 4), "english 2", 5), "english 3", 3)


def _strip(word: str, table: str, keep: int) -> str:
    """Replace the longest ending in the table that leaves at least `keep` letters."""
    endings = _TABLES[table]
    for cut in range(max(keep, len(word) - 9), len(word)):
        if word[cut:] in endings:
            return word[:cut] + endings[word[cut:]]
    return word
